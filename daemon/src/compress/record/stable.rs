//! Takes out of a line what differs between two runs of the same failure. A number that may be a value stays.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// A measured time has a fraction or a small unit. Whole seconds are more often a setting, and so a value.
const TIMING: &str = r"(?:[0-9]+\.[0-9]+ ?(?:[nµum]?s|secs?|seconds)|[0-9]+ ?[nµum]s)\b";

/// What is made up for each run, wherever it stands. In each of these patterns, the named groups are what stays.
static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // An address is known by a word before it, or else by its length and its alignment.
        r"(?<a>\b(?:at|[Aa]ddress|pc|bp|sp) |addr=)0x[0-9a-fA-F]{5,}|\b0x(?:0000)?[0-9a-f]{9,11}[08]\b",
        // The same in Java, in a mock, and in a repr that pytest has cut short.
        r"|(?<b>[a-z])@[0-9a-f]{7,8}\b|(?: id='|\.\.\.)[0-9a-fx]{5,}'?>",
        // A name in a temporary folder that has digits or capitals and no extension, or that starts with `tmp`.
        r"|(?:/tmp|/var/folders/[^/]+/[^/]+/T|\\Temp)[/\\]+(?:pytest-of-[^/\\]+[/\\]+)?",
        r"(?:\.?tmp\.?\w{6,}|[\w-]*[0-9A-Z][\w-]*(?<c>[^\w.-]|$))",
    ))
});

/// What differs between runs unless it stands in quotes, where it is a value.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r#"(?<a>File "[^"]*"), line [0-9]+|(?<b>\B'[^']*'|"[^"]*")"#,
        r" \+0x[0-9a-f]+$|(?<c>\b(?i:pid|tid|goroutine|loss record)[ =:]+)[0-9]+(?: of [0-9]+)?",
        // A line of a source file. After `example.com:` the number is a port.
        concat!(
            r"(?<d>\.(?:py|pyi|[cm]?[jt]sx?|vue|svelte|rb|go|rs|[ch](?:c|h|pp|xx)?|java|kt|cs|php|sh|bats|t|p[lm]))",
            r"(?:(?::[0-9]+){1,2}(?:: [0-9]+:[0-9]+)?|\([0-9]+,[0-9]+\)|,? line [0-9]+)",
        ),
        r"\(line [0-9]+\)|(?<e>(?:defined|declared|unused|scope) (?:\w+ )?(?:on|at|from) line )[0-9]+",
        &format!(r"\({TIMING}\)|(?<f>\b(?i:in|took|after|elapsed|duration)[ :=]+){TIMING}"),
    ];
    pattern(&patterns.join("|"))
});

/// The time and the process id with which a log's line starts, a time with a date, and any timing.
static LOGGED: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?";
    pattern(&format!(r"(?<a>^\W*(?:[A-Z]+\W+)?|[0-9][T :]){clock}|\[[0-9]{{3,7}}\]|\b{TIMING}"))
});

/// The text without addresses, process ids, temporary names, line numbers and timings.
pub fn stable(text: &str) -> String {
    INCIDENTAL.replace_all(&MADE_UP.replace_all(text, "$a$b$c"), "$a$b$c$d$e$f").into_owned()
}

/// The same for what a program printed as it ran, which also has the times of its log.
pub fn stable_output(text: &str) -> String {
    LOGGED.replace_all(&stable(text), "$a").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_between_runs_goes() {
        for (one, other) in [
            ("<Cart object at 0x7fcc9808d950>", "<Cart object at 0x000001F3A4B5C6D0>"),
            ("Address 0x4a400f8 is 0 bytes after", "Address 0x4a40210 is 0 bytes after"),
            ("got &{0xc000012340}", "got &{0xc0000a2000}"),
            ("<Mock id='140234987123456'>", "<Mock id='139934987120000'>"),
            ("no file /tmp/pytest-of-dev/pytest-3/a.db", "no file /tmp/pytest-of-dev/pytest-14/a.db"),
            ("open /tmp/tmpk3_x9a/a.db", "open /tmp/tmpzz01qb/a.db"),
            ("cart_test.go:52: expected 1", "cart_test.go:54: expected 1"),
            (r#"File "a.py", line 3, in f"#, r#"File "a.py", line 30, in f"#),
            ("already defined on line 4", "already defined on line 6"),
            ("gave up after 1.02s", "gave up after 0.98s"),
            ("#<Cart:0x00007f197cd9dab8>", "#<Cart:0x00007f4e11a2c5f0>"),
            ("<test_a.Cart ...7f8c86dd3cd0>", "<test_a.Cart ...7f11bc0d9a10>"),
            ("open '/tmp/build-Xy12ab'", "open '/tmp/build-q8ZZk0'"),
            ("{closure@src/a.rs:6:19: 6:21}", "{closure@src/a.rs:9:19: 9:21}"),
            ("adds (12 ms)", "adds (3 ms)"),
        ] {
            assert_eq!(stable(one), stable(other));
        }
        assert_eq!(stable_output("10:00:01,120 served, 3ms"), stable_output("11:20:09,004 served, 14ms"));
    }

    #[test]
    fn values_stay() {
        for (one, other) in [
            ("assert 0xdeadbeef == 1", "assert 0xcafebabe == 1"),
            ("expected 5s, got 3s", "expected 5s, got 4s"),
            ("assert '10:00:01' == x", "assert '10:00:02' == x"),
            ("got example.com:80", "got example.com:8080"),
            ("bad token on line 3", "bad token on line 4"),
            ("open /tmp/tmpk3_x9a/a.db", "open /tmp/tmpk3_x9a/b.db"),
            ("no file /tmp/orders.json", "no file /tmp/stock.yaml"),
            ("token expires in 90s", "token expires in 5s"),
            (r#"Received: "src/a.js:3:1""#, r#"Received: "src/a.js:4:9""#),
            ("no order with id 1700000000", "no order with id 1234567890"),
            ("mask 0xaabbccddeeff", "mask 0xffeeddccbbaa"),
            ("next run at 09:00:00", "next run at 17:30:00"),
        ] {
            assert_ne!(stable_output(one), stable_output(other));
        }
        assert_ne!(stable(r#"Received: "retry in 20ms""#), stable(r#"Received: "retry in 40ms""#));
    }
}
