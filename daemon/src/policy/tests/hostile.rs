//! Deep, long and random text gets a verdict on a small stack, without a panic.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::syntax::NESTING_CEILING;

const LONGEST_COMMAND: usize = 100 << 10;

const NESTINGS: &[(&str, &str)] = &[
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("eval ", ""),
    ("env ", ""),
    ("command ", ""),
    ("xargs ", ""),
    ("npx ", ""),
    ("python -m ", ""),
    ("git bisect run ", ""),
    ("f() { ", "; }"),
    ("x=${y:-", "}"),
    ("x=($(", "))"),
    (": | <a declare x=($(", ")) &"),
    ("find -exec ", ""),
    ("echo ${a[${#b}+", "]}"),
    ("cat >$(", ")"),
    ("if :; then ", "; fi"),
    ("for i in a; do cd .; ", "; done"),
    ("case a in a) ", ";; esac"),
];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", ";", "\n", "&&", "|", "&", "(", ")", "{", "}", "[", "]", "'", "\"", "`", "\\", "$", "#", "=", ",", "..", "*", "~", "/", "-", "é",
    "$(", "${", "$((", "))", "<<E", "\nE\n", "<(", ">", ">&", "a", "1", "$a", "\"$@\"", "$(a)", "a=", "a=$a", "a[", "{a,b}", "$'\\x", "%", "^",
];

fn on_a_small_stack(check: impl FnOnce(&Project, &Policy) + Send + 'static) {
    let run = || {
        let project = Project::new();
        let folders = Rules { allowed_dirs: Some(vec![project.root.clone()]), ..Rules::default() };
        check(&project, &policy([denying("touch, git tag, rm -rf"), folders]));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_is_refused() {
    on_a_small_stack(|project, rules| {
        for (open, close) in NESTINGS {
            let judge = |depth| {
                let command = format!("{}ls{}", open.repeat(depth), close.repeat(depth));
                project.judge_with(rules, &command, |context| context.max_nesting = usize::MAX)
            };
            assert_eq!(judge(8), Ok(()), "{open}");
            for refusal in [NESTING_CEILING / 2 - 1, NESTING_CEILING - 1]
                .into_iter()
                .filter_map(|depth| judge(depth).err())
                .chain([judge(5000).unwrap_err()])
            {
                assert!(refusal.to_string().contains("Split it into several calls"), "{open}: {refusal}");
            }
        }
    });
}

#[test]
fn long_plain_commands_pass() {
    on_a_small_stack(|project, rules| {
        for command in [
            "echo a && ls;".repeat(7800),
            format!("git add {}", "src/a.rs ".repeat(11_000)),
            format!("cat > f <<E\n{}E", "a line with $HOME in it\n".repeat(4200)),
            format!("a=x; {} echo {}", "a=$a$a$a$a;".repeat(40), "{a,b}".repeat(40)),
        ] {
            assert_eq!(project.judge(rules, Grammar::Bash, &command), Ok(()));
        }
    });
}

/// Splices the commands of the tables with each other and with stray syntax. Now and then a slice is repeated up to
/// the longest command allowed, which would stall the test if any step were not bounded.
#[test]
fn mangled_commands_get_a_verdict() {
    on_a_small_stack(|project, rules| {
        let commands: Vec<_> = tables::ALL.iter().flat_map(|table| tables::cases(table, project)).collect();
        let (count, seed) = count_and_seed(4000);
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let mut below = |bound: usize| rng.next_u32() as usize % bound;
        let mut passed = 0;
        for round in 0..count {
            let case = &commands[below(commands.len())];
            let mut text = case.command.clone();
            for _ in 0..below(4) {
                let other = &commands[below(commands.len())].command;
                let splice = &other[other.floor_char_boundary(below(other.len()))..];
                let at = text.floor_char_boundary(below(text.len() + 1));
                let end = text.floor_char_boundary(at + below(3));
                text.replace_range(at..end, if below(4) == 0 { splice } else { PIECES[below(PIECES.len())] });
            }
            if round % 200 == 0 {
                let at = text.floor_char_boundary(below(text.len() + 1));
                let slice = text[at..text.floor_char_boundary(at + below(24))].to_owned();
                text.insert_str(at, &slice.repeat(LONGEST_COMMAND / slice.len().max(1)));
            }
            for rules in [rules, &case.policy] {
                match project.judge(rules, case.grammar, &text) {
                    Ok(()) => passed += 1,
                    Err(refusal) => assert!(refusal.to_string().len() < 4000, "{refusal}"),
                }
            }
        }
        assert!(passed > count / 10, "only {passed} passed");
    });
}
