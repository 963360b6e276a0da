//! Filters that users write.

use super::support::{Run, assert_holds, lines, word};
use crate::compress::filters::{Filter, FilterError, Filters};

const DEPLOY: &str = r#"commands = ["deploy.sh"]
except = ['--status']
output = "answer"
drop = ['^uploading ']
fold = ['^waiting']
keep = ['index\.html']

[[replace]]
pattern = '^/srv/releases/[0-9]+/'
with = ''
"#;

fn load(name: &str, source: &str) -> Result<Filters, FilterError> {
    Filters::with_user(&[(name.into(), source.to_owned())])
}

fn deploy_log() -> String {
    lines(0..50, |n| format!("uploading {}", word(n)))
        + "uploading index.html\n"
        + &lines(1..=30, |n| format!("waiting {n} s"))
        + "/srv/releases/17/app is live\n"
}

#[test]
fn a_filter_works_however_its_file_was_saved() {
    let expected = "[lines 1-50 omitted]\nuploading index.html\nwaiting 1 s [+28 similar]\n[lines 53-80 omitted]\n\
                    waiting 30 s\napp is live\n";
    let sources = [
        DEPLOY.to_owned(),
        format!("\u{feff}{}", DEPLOY.replace('\n', "  \r\n")),
        DEPLOY.replace("\"answer\"", "\" Answer\"").replace("\"deploy.sh\"", "\" ./Deploy.sh \""),
    ];
    for source in sources {
        let run = Run { filters: load("Deploy.toml", &source).unwrap(), ..Run::of("cd web && ./deploy.sh prod") };
        let shown = run.show(deploy_log());
        assert_eq!((shown.text.as_str(), shown.filter.as_deref()), (expected, Some("deploy")));
        assert_eq!(Run { command: "./deploy.sh --status", ..run }.show(deploy_log()).text, deploy_log());
    }
}

#[test]
fn a_fault_is_reported_with_file_and_line() {
    let cases = [
        ("drop = [\n  'a',\n  '(b',\n]", "my.toml:4: bad regex \"(b\": unclosed group"),
        ("\ndorp = ['a']", "my.toml:3: unknown field `dorp`"),
        ("Drop = ['a']", "my.toml:2: unknown field `Drop`"),
        ("drop = 'a'", "my.toml:2: invalid type: string"),
        ("drop = [\"\\d\"]", "my.toml:2: "),
        ("output = 'quiet'", "my.toml:2: `output` is \"log\", \"runner\" or \"answer\""),
        ("uses = ['pytets']", "my.toml:2: `uses` names \"pytets\""),
        ("recognise = [' ']", "my.toml:2: an entry of `commands` or `recognise` is empty"),
        ("tail = -1", "my.toml:2: "),
        ("[[replace]]\npattern = '['\nwith = ''", "my.toml:3: bad regex"),
        ("[[replace]]\npattern = 'a'\nwith = \"\\n\"", "my.toml:3: `with` holds a line break"),
        ("[[replace]]\npattern = '(a)'\nwith = '$1st'", "my.toml:3: `with` uses $1st"),
    ];
    for (source, expected) in cases {
        let error = load("my.toml", &format!("commands = ['x']\n{source}")).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(load("my.toml", "drop = ['a']").unwrap_err().message.contains("would never apply"));
}

#[test]
fn a_file_with_a_built_in_name_takes_that_filters_place() {
    let output = lines(0..99, |n| format!("test t{n} ... ok"));
    let filters = load("cargo.toml", "commands = ['cargo build']").unwrap();
    assert_eq!(Run { filters, ..Run::of("cargo test") }.show(&output).text, output);
}

#[test]
fn errors_outlast_head_and_tail() {
    let filters = load("job.toml", "commands = ['job']\nhead = 1\ntail = 1").unwrap();
    let output = lines(1..=99, |n| if n == 50 { "error: no disk".into() } else { word(n) });
    let shown = Run { filters, ..Run::failed("job") }.show(output);
    assert_holds(&shown, &[&word(1), "[lines 2-49 omitted]\nerror: no disk\n[lines 51-98 omitted]", &word(99)]);
}

#[test]
fn a_filter_that_drops_everything_leaves_the_last_line() {
    for output in ["log", "answer"] {
        let filters = load("job.toml", &format!("commands = ['job']\noutput = '{output}'\ndrop = ['']")).unwrap();
        let shown = Run { filters, ..Run::of("job") }.show(lines(1..=99, |n| format!("step {n}")));
        assert_eq!(shown.text, "[lines 1-98 omitted]\nstep 99\n");
    }
}

#[test]
fn the_manuals_example_loads() {
    let manual = include_str!("../../../../docs/compression.md");
    let example = manual.split("```toml").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let shown = Run { filters: load("deploy.toml", example).unwrap(), ..Run::of("./deploy.sh") }.show(deploy_log());
    assert_holds(&shown, &["[lines 1-51 omitted]", "\napp is live"]);
}

#[test]
fn a_filter_that_panics_costs_only_compression() {
    // Only loading checks a pattern, so this one panics when it is first used.
    let source = "commands = ['job']\ndrop = ['(']";
    let broken = Filter::parse("job.toml".as_ref(), source, true).unwrap();
    let filters = Filters::unchecked(broken);
    for output in ["step done\n".repeat(50), "step done\n".repeat(5_000)] {
        let shown = Run { filters: filters.clone(), ..Run::of("job") }.show(&output);
        let plain = Run { compress: false, ..Run::of("job") }.show(&output);
        assert_eq!((shown.text, shown.gaps, shown.filter), (plain.text, plain.gaps, None));
    }
}
