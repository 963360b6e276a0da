//! Output that is the answer: whole while it fits, and honest about what is missing when it does not.

use super::support::{BUDGET, Run, assert_accounted_for, assert_holds, lines, word};

#[test]
fn answers_pass_whole_however_much_they_look_like_logs() {
    let output = lines(0..200, |n| format!("test case_{n} ... ok"));
    let commands = "cat test.out; grep -r ok .; git diff; git log; git status; git branch; git stash list; jj log; \
                    ls -l; stat a; find .; ps aux; df; du; docker ps; docker images; kubectl get pods; \
                    kubectl describe pod a; iptables -L; netstat; ip addr; lsblk; mount; blkid; ollama run m; \
                    fail2ban-client status; systemctl status a; tar tf a.tar; unzip -l a.zip; make -n; pip list; \
                    cargo test --help; cargo test -- --list; pytest --collect-only; cargo test | grep ok; \
                    eslint --format json .; terraform output; ./unknown; cargo run; 'unclosed";
    for command in commands.split(';').chain(["cargo build && cat test.out"]) {
        let shown = Run::of(command).show(&output);
        assert_eq!((shown.text.as_str(), shown.gaps.len()), (output.as_str(), 0), "{command}");
    }
}

#[test]
fn an_enormous_line_does_not_hide_the_verdict() {
    let output = "x".repeat(3_000_000) + "\nerror: last\n";
    for compress in [true, false] {
        let shown = Run { compress, ..Run::failed("head -c 3000000 /dev/zero | tr '\\0' x; exit 3") }.show(&output);
        assert!(shown.text.ends_with("x\nerror: last\n") && shown.text.len() <= BUDGET);
        assert_accounted_for(&shown, output.as_bytes());
    }
}

#[test]
fn only_an_enormous_line_that_keeps_redrawing_itself_needs_no_marker() {
    assert_eq!(Run::of("./job").show(" 10%\r".repeat(400_000) + "100%\n").text, "100%\n");
    assert_eq!(Run::of("./job").show("x".repeat(2_000_000) + "\rdone\n").gaps, [1..=1]);
}

#[test]
fn lines_are_verbatim_and_each_gap_names_its_range() {
    let output = lines(1..=500, |n| format!("{n}:key{n}"));
    let run = Run::of("seq 500 | sed 's/^/key/' | grep -n key");
    assert_eq!(run.show(&output).text, output);
    for run in [Run { budget: 2_000, ..run.clone() }, Run { max_lines: Some(20), ..run }] {
        let shown = run.show(&output);
        assert_eq!(shown.gaps.len(), 1);
        assert_accounted_for(&shown, output.as_bytes());
    }
}

#[test]
fn nothing_is_left_out_unless_that_pays_for_the_markers_and_the_footer() {
    assert_eq!(Run::of("ls").show("a\nb\nc\n").text, "a\nb\nc\n");
    for count in 1..30 {
        let output = lines(0..count, |n| format!("test t{n} ... ok")) + "test result: ok. all passed\n";
        let shown = Run::of("cargo test").show(&output);
        assert!(shown.text == output || shown.text.len() + 100 < output.len(), "{}", shown.text);
    }
}

#[test]
fn a_long_diff_shows_the_start_of_every_file_and_counts_the_rest() {
    let file = |name: &str, count: usize| {
        format!("diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n@@ -1 +1,{count} @@\n-old {name}\n")
            + &lines(0..count, |n| format!("+{} = {}", word(n), word(n + 1)))
    };
    let output = file("big.lock", 3_000) + &file("small.rs", 1) + &file("other.lock", 3_000);
    let shown = Run::of("git diff").show(&output);
    assert_holds(&shown, &["-old small.rs", "[diff of 3 files, +6001 -3.", "other.lock (+3000 -1) at line 3012"]);
    assert_accounted_for(&shown, output.as_bytes());
}

#[test]
fn a_long_search_names_its_files() {
    let output = lines(0..30_000, |n| format!("src/{}.rs:{n}:let {} = key;", ["a", "b", "c"][n / 10_000], word(n)));
    let shown = Run::of("grep -rn key src").show(&output);
    assert_holds(&shown, &["[30000 matching lines in 3 files.", "src/b.rs (10000) at line 10001"]);
    assert_accounted_for(&shown, output.as_bytes());
}

#[test]
fn a_complaint_amid_results_is_shown() {
    let complaint = "find: './private': Permission denied";
    let output = lines(0..3_000, |n| if n == 2_000 { complaint.into() } else { format!("./src/{}.rs", word(n)) });
    assert_holds(&Run::failed("find .").show(output), &[complaint]);
}

#[test]
fn long_json_is_described() {
    let order = |n: usize| format!(r#"{{"id":{n},"state":"{}"}}"#, if n == 900 { "refused" } else { "paid" });
    let output = format!(r#"{{"orders":[{}]}}"#, (0..2_000).map(order).collect::<Vec<_>>().join(","));
    let shown = Run::of("curl -s localhost/orders").show(&output);
    assert_holds(&shown, &[".orders has 2000 items", r#".orders[].state = "paid" ×1999, "refused""#]);
}

#[test]
fn what_the_store_lost_is_told_from_what_can_be_fetched() {
    let mut compressor = Run::of("seq 9000").start();
    compressor.feed(1, b"1\n2\n");
    compressor.dropped(3, 8_999, 43_884, None);
    compressor.feed(9_000, b"9000\n");
    let notice = "[lines 3-8999 (43.9 KB) were over the size limit: not stored, not retrievable]";
    assert_eq!(compressor.finish(Some(0)).text, format!("1\n2\n{notice}\n9000\n"));
}

#[test]
fn a_long_file_is_read_from_its_start_whatever_fails_beside_it() {
    let source = lines(0..2_000, |n| format!("{} = {}({})", word(n), word(n + 1), word(n + 2)));
    for run in [Run::of("cat logs/log.py"), Run::failed("cat a.py; python b.py")] {
        assert!(run.show(&source).text.starts_with(&source[..10_000]), "{}", run.command);
    }
}

#[test]
fn a_long_table_from_an_unknown_command_is_an_answer() {
    type Row = fn(usize) -> String;
    let tables: [(&str, Row); 5] = [
        ("id    customer    state    total\n", |n| format!("{n}    {}    paid    {n}.50", word(n))),
        ("time,level,rows\n", |n| format!("2026-03-01T10:00:{:02},INFO,{n}", n % 60)),
        ("", |n| format!("order {n} for customer {} is paid in full", word(n))),
        ("", |n| format!("id={n} customer={} state=paid", word(n))),
        ("", |n| format!("| shipped | {n} | {} |", word(n))),
    ];
    for (header, row) in tables {
        let output = header.to_owned() + &lines(0..3_000, row);
        let shown = Run::of("python report.py").show(&output);
        assert!(shown.text.starts_with(&output[..10_000]), "{:.500}", shown.text);
        assert_accounted_for(&shown, output.as_bytes());
    }
    let progress = lines(0..3_000, |n| format!("Copying file {n} of 3000"));
    assert!(Run::of("python copy.py").show(progress).text.len() < 200);
}

#[test]
fn an_over_long_file_is_one_unbroken_start_and_says_where_to_go_on() {
    let line = |n| {
        if n % 500 == 499 { "    raise Failure('error: no such zone')\nERROR: x".into() } else { word(n).repeat(5) }
    };
    let source = lines(0..3_000, line);
    for command in ["cat a.py", "sed -n 1,4000p a.py", "git show main:a.py"] {
        let shown = Run::of(command).show(&source);
        let [gap] = &shown.gaps[..] else { panic!("{command}: {:?}", shown.gaps) };
        assert!(shown.text.starts_with(&source[..22_000]) && (2_985..3_006).contains(gap.end()), "{gap:?}");
        assert!(shown.text.ends_with(&format!("[to read on, start at line {}]\n", gap.start())));
        assert_accounted_for(&shown, source.as_bytes());
    }
}

#[test]
fn a_summary_of_json_gives_true_counts_or_none() {
    let note =
        |output: String| Run::of("curl -s localhost/orders").show(output).text.lines().last().unwrap().to_owned();
    let order =
        |n: usize| format!(r#"{{"tags":[1,2],"url":"https://example.com/a/very/long/shared/prefix/{}"}}"#, n % 2);
    let orders = |count| format!("[\n{}\n]\n", (0..count).map(order).collect::<Vec<_>>().join(",\n"));
    let whole = note(orders(1_000));
    assert!(whole.contains(". has 1000 items; [].tags has 2000 items in 1000 arrays"), "{whole}");
    assert_eq!(whole.matches("… ×500").count(), 2, "{whole}");
    // One was cut short by its server, and the other is too long to hold.
    for partial in [note(orders(1_000)[..60_000].to_owned()), note(orders(40_000))] {
        assert!(partial.contains("[].tags") && !partial.contains(|c: char| c.is_ascii_digit()), "{partial}");
    }
}
