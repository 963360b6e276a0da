//! Reading rules, comparing them, their limits and the words of a refusal.

use super::*;

#[test]
fn lists_mean_the_same_however_they_are_typed() {
    assert_eq!(list("\u{feff} git   status ,ls,\r\n, wc\r\n"), list("git status,ls,wc"));
    let rule: Rule = r#" "C:\Program Files\x.exe"  'say "it' "#.parse().unwrap();
    assert_eq!(rule.program, r"C:\Program Files\x.exe");
    assert_eq!(rule.to_string().parse(), Ok(rule));
}

#[test]
fn quotes_around_a_whole_rule_mean_nothing() {
    for clean in ["git push", "rm -rf /", "/bin/rm -rf /", "./gradlew publish", "cat a/b", "rm"] {
        assert_eq!(list(&format!("'{clean}'")), list(clean));
    }
    assert_eq!(list(r#""git push", "'git tag'""#), list("git push, git tag"));
    for text in [r#""C:\Program Files\x.exe""#, "'/opt/my tools/x'", r#""/Applications/Some App""#] {
        let rule: Rule = text.parse().unwrap();
        assert_eq!((rule.program.as_str(), rule.to_string().parse()), (&text[1..text.len() - 1], Ok(rule.clone())));
    }
    assert!(Rule::parse_list("'git push,rm'").is_err() && Rule::parse_list("'git *'").is_err());
}

#[test]
fn a_rule_that_could_never_match_is_an_error() {
    for text in ["", " ", "git *", "git push:*", "mkfs.*", "rm; ls", "rm, ls", "a && b", "'rm"] {
        assert!(text.parse::<Rule>().is_err(), "{text:?}");
    }
    assert_eq!(
        "a)(b".parse::<ArgumentPattern>().unwrap_err().to_string(),
        r#""a)(b" is not a regular expression: unopened group"#
    );
}

#[test]
fn a_policy_survives_json() {
    let guards = Rules { blocked_arguments: ArgumentPattern::parse_list("-e, --x.*").unwrap(), ..denying("git tag") };
    let before = policy([allowing("git, >"), guards]);
    assert_eq!(serde_json::from_str::<Policy>(&serde_json::to_string(&before).unwrap()).unwrap(), before);
}

#[test]
fn every_layer_must_pass() {
    let (project, both) = (Project::new(), policy([allowing("git, ls"), allowing("git status, cat")]));
    let passes = |command| project.judge(&both, Grammar::Bash, command).is_ok();
    assert_eq!(["git status", "git log", "ls", "cat"].map(passes), [true, false, false, false]);
    assert_eq!(project.judge(&Policy::default(), Grammar::Bash, "'"), Ok(()));
}

#[test]
fn strictness_is_ordered() {
    let dirs = |dir: &str| Rules { allowed_dirs: Some(vec![dir.into()]), ..Rules::default() };
    let length = |most| Rules { max_command_length: Some(most), ..Rules::default() };
    let operators = Rules { blocked_operators: vec![";".into()], ..Rules::default() };
    for (tight, loose) in [
        (policy([allowing("git status")]), policy([allowing("git, ls")])),
        (policy([denying("git")]), policy([denying("git tag")])),
        (policy([denying("a"), denying("b, c")]), policy([denying("a, b")])),
        (policy([dirs("/a/b")]), policy([dirs("/a")])),
        (policy([length(5)]), policy([length(6)])),
        (policy([operators]), Policy::default()),
    ] {
        assert!(tight.is_at_least_as_strict_as(&loose) && tight.is_at_least_as_strict_as(&tight), "{tight:?}");
        assert!(!loose.is_at_least_as_strict_as(&tight), "{loose:?}");
    }
    assert!(!policy([dirs("/a")]).allows_dir(Path::new("/ab")));
}

#[test]
fn refusals_name_the_rule_and_the_part() {
    let project = Project::new();
    let short = Rules { max_command_length: Some(3), origin: "config.toml".into(), ..Rules::default() };
    assert_eq!(project.judge(&policy([short.clone()]), Grammar::Bash, "ééé"), Ok(()));
    for (rules, command, expected) in [
        (
            denying("git tag"),
            "ls && git -C . tag v1",
            "`git -C . tag v1` is refused by the deny rule `git tag` (--deny).",
        ),
        (
            allowing("ls, sh"),
            "sh -c 'ls; touch m'",
            "`touch m` is refused by the allow list (--allow).\n`touch` is not in it. It allows: ls, sh.",
        ),
        (
            allowing("ls"),
            "ls > m",
            "`ls > m` is refused by the allow list (--allow).\nIt writes a file, which needs `>` in the list.",
        ),
        (
            denying("rm"),
            "ls; $c m",
            "`$c m` is refused by the deny list (--deny).\n\
             It cannot be judged beforehand, since the command's name, `$c`, is computed: write the name out.",
        ),
        (
            denying("rm"),
            "ls\necho 'a",
            "`echo 'a` is refused by the deny list (--deny).\nIt cannot be judged: expected a closing ' on line 2. Correct the syntax.",
        ),
        (short, "echo", "`echo` is refused by the limit of 3 characters (config.toml).\nThe command has 4."),
    ] {
        assert_eq!(project.judge(&policy([rules]), Grammar::Bash, command).unwrap_err().to_string(), expected);
    }
}

#[test]
fn windows_names_ignore_case_and_extension() {
    let (project, rules) = (Project::new(), policy([allowing("git")]));
    assert_eq!(project.judge_with(&rules, "GIT.exe status", |context| context.windows = true), Ok(()));
    assert!(project.judge_with(&rules, "Path=. git status", |context| context.windows = true).is_err());
    assert!(project.judge(&rules, Grammar::Bash, "GIT.exe status").is_err());
}

#[test]
fn a_shell_to_type_into_is_refused_even_under_guards_alone() {
    let (project, rules) =
        (Project::new(), policy([Rules { blocked_operators: vec![";".into()], ..Rules::default() }]));
    assert!(project.judge_with(&rules, "bash", |context| context.interactive = true).is_err());
    assert_eq!(project.judge_with(&rules, "python3", |context| context.interactive = true), Ok(()));
}

#[test]
fn a_rule_keeps_to_the_owners_home_when_the_session_has_another() {
    let (project, rules) = (Project::new(), policy([denying("ls ~")]));
    let passes = |command| project.judge_with(&rules, command, |it| it.home = Some(Path::new("/home/owner"))).is_ok();
    assert_eq!(["ls ~", "ls /home/owner", "ls /home"].map(passes), [false, false, true]);
}

#[test]
fn the_end_of_options_is_advised_only_where_it_helps() {
    let project = Project::new();
    for (rule, command, helps) in [
        ("rm -rf", "rm $(ls)", true),
        ("git push --force", "git push origin $(ls)", true),
        ("git push --force", "git $(ls)", false),
        ("git reset --hard", "git reset --soft $(ls)", false),
        ("rm -rf /", "rm -rf $(ls)", false),
        ("npm publish", "npm $(ls)", false),
    ] {
        let refusal = project.judge(&policy([denying(rule)]), Grammar::Bash, command).unwrap_err();
        assert_eq!(refusal.advice.unwrap().contains(" -- "), helps, "{command}");
    }
}
