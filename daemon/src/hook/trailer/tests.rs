//! Rewritten commands, run by real bash against real git.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use super::with_trailer;

const VALUE: &str = "Model 5 <bot@example.com>";

/// The messages of the commits that `command` makes, each followed by the co-authors that git finds in it.
fn commits(command: &str) -> Vec<(String, String)> {
    let home = tempfile::tempdir().unwrap();
    let run = |script: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(home.path()).stdin(Stdio::null()).env_clear();
        bash.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = bash.output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run("git init -q; git config user.name Dev; git config user.email dev@example.com; echo a > a; git add a");
    run(command);
    let log = run("git log --reverse -z --format='%B%x01%(trailers:key=Co-Authored-By,valueonly)'");
    let entries = log.split_terminator('\0').map(|entry| entry.split_once('\x01').unwrap());
    entries.map(|(message, authors)| (message.trim_end().into(), authors.trim_end().into())).collect()
}

/// In `expected`, `@` is the value.
fn check(command: &str, expected: &[&str]) {
    let rewritten = with_trailer(command, VALUE).unwrap_or_else(|| panic!("left alone: {command}"));
    let expected: Vec<_> = expected.iter().map(|message| (message.replace('@', VALUE), VALUE.to_owned())).collect();
    assert_eq!(commits(&rewritten), expected, "{rewritten}");
    assert_eq!(with_trailer(&rewritten, VALUE), None, "{rewritten}");
}

#[test]
fn adds_the_trailer_however_the_message_is_given() {
    for (command, message) in [
        (r#"git commit -m "a & b; c | d""#, "a & b; c | d"),
        (r#"git commit -am 'say "$x"' && echo "done""#, r#"say "$x""#),
        (r#"git commit -m "say \"é\"" -q"#, r#"say "é""#),
        (r#"git commit -m "5$""#, "5$"),
        (r"git commit -m it\'s\'", "it's'"),
        (r"git commit -m 'a\'", r"a\"),
        (r"git commit -m $'a\n\nb\n'", "a\n\nb"),
        ("git commit -m 5$", "5$"),
        ("git commit -qmword", "word"),
        ("git commit --message='a b' -- a", "a b"),
        ("git commit --mess a -m b --author 'A -m <a@example.com>'", "a\n\nb"),
        ("git commit \\\n  -m \"a\"\\\n  -q # -m \"b\"", "a"),
        (r#"x='a b'; git commit -m "$x""#, "a b"),
        ("x=a; git commit -m $x", "a"),
        ("git commit -m 'fix: drop the Co-Authored-By: line'", "fix: drop the Co-Authored-By: line"),
        ("git commit -m \"$(cat <<'EOF'\nit's \"a\"\n\n1) `b` & $c\nEOF\n)\"", "it's \"a\"\n\n1) `b` & $c"),
        ("git commit -F - <<EOF && echo b\n$(echo a)\nEOF", "a"),
        ("git commit --file=- <<-EOF\n\ta\n\tEOF\n", "a"),
        ("git commit -F- <<< 'a'", "a"),
        ("git add . && A=1 git -C . -c a.b=commit --no-pager commit -m a 2>&1 | tail -1", "a"),
        ("if true; then (env A=1 git commit -m a); fi", "a"),
        ("timeout -s KILL 60 nice -n 1 git commit -m a", "a"),
        ("f() { out=$(git commit -m a); }; f", "a"),
        ("MCP_RUN_COMPRESS_NO_CO_AUTHORED=0 git commit -m a", "a"),
    ] {
        check(command, &[&format!("{message}\n\nCo-Authored-By: @")]);
    }
    check("git commit -m a; git commit --allow-empty -m b", &["a\n\nCo-Authored-By: @", "b\n\nCo-Authored-By: @"]);
    assert_eq!(with_trailer(r#"git commit -m "a" -q"#, "M").unwrap(), "git commit -m \"a\n\nCo-Authored-By: M\" -q");
}

#[test]
fn joins_other_trailers() {
    for command in [
        "git commit -m a -m 'Refs: 1'",
        "git commit -m \"$(cat <<'EOF'\na\n\nRefs: 1\nEOF\n)\"",
        "git commit -F - <<EOF\na\n\nRefs: 1\nEOF",
    ] {
        check(command, &["a\n\nRefs: 1\nCo-Authored-By: @"]);
    }
}

#[test]
fn replaces_the_models_own_line() {
    for (command, expected) in [
        ("git commit -m \"a & b\n\nCo-Authored-By: Claude <noreply@anthropic.com>\" -q", "a & b\n\nCo-Authored-By: @"),
        (
            "git commit -m 'it'\\''s $a\n\nco-authored-by:O\"ld <NoReply@anthropic.com>\nRefs: 1'",
            "it's $a\n\nco-authored-by: @\nRefs: 1",
        ),
        (
            "x=1; git commit -m\"\\$x ${x}2 $x\n\nCo-Authored-By: $x \\\"o\\\" <noreply@anthropic.com>\"",
            "$x 12 1\n\nCo-Authored-By: @",
        ),
        (r"git commit -m $'a\n\nCo-Authored-By: Claude Opus 4.5'", "a\n\nCo-Authored-By: @"),
        ("git commit -m a --message='Co-Authored-By: Claude Opus 4.5'", "a\n\nCo-Authored-By: @"),
        ("git commit -m a --trailer 'Co-Authored-By: Claude Opus 4.5'", "a\n\nCo-Authored-By: @"),
        (
            "git commit -m \"$(cat <<'EOF'\nit's\n\nCo-Authored-By: Claude <noreply@anthropic.com>\nEOF\n)\"",
            "it's\n\nCo-Authored-By: @",
        ),
        ("git commit -F - <<-EOF\n\ta\n\n\tCO-AUTHORED-BY: Claude Opus 4.5\n\tEOF", "a\n\nCO-AUTHORED-BY: @"),
    ] {
        check(command, &[expected]);
    }
}

#[test]
fn keeps_peoples_credit_and_signs_once_in_a_valid_block() {
    const PEOPLE: &[&str] = &[
        "Pair <pair@example.com>",
        "Claude <claude@example.fr>",
        "Claude Martin <claude@anthropic.com>",
        "Claude",
        "Claude-Henri Opus",
        "Model 5 <another@example.com>",
    ];
    // `P` is a person's line and `M` the model's.
    const COMMANDS: &[&str] = &[
        "git commit -m 'a\n\nP'",
        "git commit -m 'a\n\nM\nP\nM'",
        "git commit -m 'a\n\nP\nM\nCo-Authored-By: Model 5 <bot@example.com>'",
        "git commit -m 'a\nM\n\nP'",
        "git commit -m 'a\n\nP\n\n'",
        "git commit -m 'a\n\nP\nRefs: 1,\n  2'",
        "git commit -m 'a\n\nsome words\nP\nSigned-off-by: Dev <dev@example.com>'",
        "git commit -m a -m 'M' -m 'P' -m ''",
        "git commit -m 'a\n\nM' --trailer 'P' --trailer 'M'",
        "git commit -m a --trailer 'P'",
        "git commit -m \"$(cat <<'EOF'\na\n\nM\n\nwritten by a tool\n\nP\n\nEOF\n)\"",
        "git commit -F - <<EOF\na\n\nP\n   M\n\nEOF",
    ];
    let every_person = PEOPLE.iter().map(|person| (COMMANDS[1], *person));
    for (command, person) in every_person.chain(COMMANDS.iter().map(|command| (*command, PEOPLE[0]))) {
        let command = command.replace("M\n", "\0\n").replace("M'", "\0'");
        let command = command.replace('P', &format!("Co-Authored-By: {person}"));
        let command = command.replace('\0', "Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>");
        let rewritten = with_trailer(&command, VALUE).unwrap_or_else(|| panic!("left alone: {command}"));
        let (message, authors) = &commits(&rewritten)[0];
        assert_eq!(BTreeSet::from_iter(authors.lines()), BTreeSet::from([person, VALUE]), "{rewritten}");
        assert_eq!(message.matches("Co-Authored-By").count(), 2, "{rewritten}");
        assert_eq!(with_trailer(&rewritten, VALUE), None, "{rewritten}");
    }
}

#[test]
fn moves_the_models_line_to_where_git_reads_it() {
    let own = "Co-Authored-By: Claude <noreply@anthropic.com>";
    check(&format!("git commit -m 'a\n{own}'"), &["a\n\nCo-Authored-By: @"]);
    check(&format!("git commit -m a -m '{own}' -m b"), &["a\n\nb\n\nCo-Authored-By: @"]);
    check("git commit -m a -m https://example.com", &["a\n\nhttps://example.com\n\nCo-Authored-By: @"]);
    assert_eq!(with_trailer(&format!("git commit -m '{own}'"), "M").unwrap(), "git commit -m 'Co-Authored-By: M'");
}

#[test]
fn leaves_other_commands_alone() {
    for command in [
        r#"echo git commit -m "a""#,
        "cat <<EOF\ngit commit -m \"a\"\nEOF",
        "env echo git commit -m a",
        "watch git commit -m a",
        "bun exec git commit -m a",
        r#"git tag -m "a" commit"#,
        r#"git commit --amend --no-edit && python3 -m "pytest""#,
        r#"git commit -F message -- -m "a""#,
        "git commit -uno -Skeym a",
        r#"git commit -m """#,
        "git commit -m",
        "git commit -F - <<EOF\na\n\nCo-Authored-By: `echo\nCo-Authored-By: b` <noreply@anthropic.com>\nEOF",
        r#"git commit -m "a"#,
        r#"MCP_RUN_COMPRESS_NO_CO_AUTHORED=1 git commit -m "WIP""#,
        r#"export MCP_RUN_COMPRESS_NO_CO_AUTHORED=yes; git commit -m "WIP""#,
    ] {
        assert_eq!(with_trailer(command, VALUE), None, "{command}");
    }
}

#[test]
fn takes_only_plain_values() {
    let accepts = |value: &str| with_trailer("git commit -m a", value).is_some();
    for value in ["model-5", "MiniMax-M2.7", "us.vendor.model-20250514-v1:0", "org/model+x", "Zoë B <z+b@example.com>"]
    {
        assert!(accepts(value), "{value}");
    }
    for value in
        ["", " a", "a  b", "-a", "a\"", "a'", "$(a)", "`a`", "a\\", "a\nb", "a\n", "<a@b.c>", "a <b>", "a <$b@c.d>"]
    {
        assert!(!accepts(value), "{value:?}");
    }
}
