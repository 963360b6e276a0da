//! The parser against a table, hostile nesting and random text.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Pipelines joined by ` ; `, stages by ` | `, words by commas, with `>` after a redirected stage.
fn sketch(text: &str) -> String {
    let stage = |stage: &Stage| stage.words.join(",") + if stage.stdout_redirected { ">" } else { "" };
    let pipelines = outline(text).unwrap_or_else(|error| panic!("{text:?}: {error}")).pipelines;
    pipelines
        .iter()
        .map(|stages| stages.iter().map(stage).collect::<Vec<_>>().join(" | "))
        .collect::<Vec<_>>()
        .join(" ; ")
}

#[test]
fn outlines_commands() {
    for (text, expected) in [
        ("", ""),
        ("cd x && A=1 cargo test 2>&1 | tail -5", "cd,x ; cargo,test | tail,-5"),
        (r#"echo "a b" 'c;d' e\ f "$x" $(ls | wc) # no"#, "echo,a b,c;d,e f,$x,$(ls | wc)"),
        ("a >f; b 2>f; c &>f; d >&2; e <f", "a> ; b ; c> ; d> ; e"),
        ("(a; b) | c", " | c ; a ; b"),
        ("{ a; } >f", "> ; a>"),
        ("( ( a ) )", " ;  ; a"),
        ("((a); b)", " ;  ; a ; b"),
        ("((a + 1))", ""),
        ("if a; then b; elif c; then d; else e; fi", " ; a ; b ; c ; d ; e"),
        ("for f in *; do a $f; done; while b; do c; done", " ; a,$f ;  ; b ; c"),
        ("for ((i=0; i<3; i++)); do a; done", " ; a"),
        ("case $x in a|b) c;; (*) d;& e) esac", " ; c ; d"),
        ("echo $(case x in x) a;; esac)", "echo,$(case x in x) a;; esac)"),
        ("f() { a; }; time -p ! f", " ; f"),
        ("[[ $a =~ ^(b|c d)$ && e < f ]] || g", " ; g"),
        ("cat <<E | a\nb )\nE\nc", "cat | a ; c"),
        ("a \"$(cat <<'E'\nit's )\nE\n)\"; b", "a,$(cat <<'E'\nit's )\nE\n) ; b"),
        ("l\\\ns &\\\n& b", "ls ; b"),
        (r"$'\x6c\163\0x' $'\u00e9\'' é", "ls,é',é"),
        ("a=(1 [2]=b) b[1]=2; declare c=(d e)", " ; declare,c=(d e)"),
        ("diff <(a) <(b) 99999999999>f", "diff,<(a),<(b),99999999999>"),
        ("ls !(a|b) {a,b} ${x:-a b}", "ls,!(a|b),{a,b},${x:-a b}"),
    ] {
        assert_eq!(sketch(text), expected, "{text:?}");
    }
}

#[test]
fn rejects_broken_text() {
    for text in
        ["a 'b", "a \"b", "a $(b", "a `b", "a |", "a &&", "; a", "a )", "if a; then b", "a >", "a (b)", "a\0", "${}"]
    {
        assert!(matches!(outline(text), Err(SyntaxError::Expected { .. })), "{text:?}");
    }
}

const NESTINGS: &[(&str, &str)] = &[
    ("( ", " )"),
    ("(", " )"),
    ("{ ", "; }"),
    ("a $(", ")"),
    ("a \"$(", ")\""),
    ("a <(", ")"),
    ("a ${x:-", "}"),
    ("a ${x[", "]}"),
    ("a $((", "))"),
    ("a $((", ") )"),
    ("a $[", "]"),
    ("a=($(", "))"),
    ("a[$(", ")]"),
    ("if a; then ", "; fi"),
    ("while a; do ", "; done"),
    ("case a in a) ", "\nesac"),
    ("f() { ", "; }"),
    ("coproc ", ""),
    ("[[ $(", ") ]]"),
];

#[test]
fn nesting_is_capped_before_the_stack_or_the_clock_runs_out() {
    let check = || {
        for (open, close) in NESTINGS {
            let nest = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
            assert!(outline(&nest(30)).is_ok(), "{open}");
            assert_eq!(parse(&nest(5000), usize::MAX).err(), Some(SyntaxError::TooDeep { limit: NESTING_CEILING }));
        }
        for chain in ["a && ", "a | ", "! ", "a\n"] {
            assert!(outline(&(chain.repeat(20_000) + "a")).is_ok(), "{chain}");
        }
        assert!(outline(&format!("[[ {}a ]]", "! ( a && ".repeat(10_000))).is_ok());
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_tree_or_an_error_inside_it(text in r#"(\$\(|\$\{|\$'|<<|\\\n|a=|case |é|[-aE1 \t\n;&|()<>{}\[\]'"`$\\#=!@:]){0,24}"#) {
        match parse(&text, 8) {
            Ok(script) => prop_assert!(script.operators.iter().all(|(_, end)| text.is_char_boundary(*end))),
            Err(SyntaxError::Expected { offset, .. }) => prop_assert!(text.is_char_boundary(offset)),
            Err(SyntaxError::TooDeep { limit }) => prop_assert_eq!(limit, 8),
        }
    }
}
