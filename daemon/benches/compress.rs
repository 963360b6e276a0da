//! Shows that the compressor's time is linear in its input, that its memory is flat, and what filters cost a reply.

use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use shellkeep::compress::{Compressor, Filters, Request, Shown};

const MB: usize = 1_000_000;
const READ_BYTES: usize = 64 << 10;

/// Writes the line with this number.
type Printer = fn(&mut Vec<u8>, u64) -> std::io::Result<()>;

const FLOODS: &[(&str, &str, Printer)] = &[
    ("numbers", "seq 20000000", |out, n| writeln!(out, "{n}")),
    ("one short word", "yes ready", |out, _| writeln!(out, "ready")),
    ("service log", "./server", |out, n| {
        let (level, event) =
            [("INFO", "order stored"), ("DEBUG", "cache hit"), ("INFO", "mail queued")][n as usize % 3];
        let level = if n % 50_000 == 0 { "ERROR" } else { level };
        writeln!(
            out,
            "2026-03-01T10:{:02}:{:02}Z {level} {event} id={:x} took={}ms",
            n / 60 % 60,
            n % 60,
            mix(n),
            n % 900
        )
    }),
    ("access log", "docker logs web", |out, n| {
        let status = if n % 70_000 == 0 { 502 } else { 200 };
        writeln!(
            out,
            "10.0.{}.{} - - [01/Mar/2026:10:00:00] \"GET /items/{n} HTTP/1.1\" {status} {}",
            n % 7,
            n % 251,
            n % 4000
        )
    }),
    ("passing tests", "cargo test", |out, n| writeln!(out, "test {}::{}_{} ... ok", word(n / 50), word(n), word(!n))),
    ("errors, all different", "make test", |out, n| {
        writeln!(out, "src/{}.c:{}:5: error: unknown type name '{}'", word(n / 9), n % 900, word(n))
    }),
    ("search", "grep -rn x .", |out, n| writeln!(out, "src/{}.rs:{}:    let {} = x;", word(n / 40), n % 900, word(n))),
    ("0 failed", "./job", |out, n| writeln!(out, "INFO batch {n} stored, 0 failed")),
    ("null errors", "./job", |out, n| writeln!(out, r#"{{"user":"{}","error":null,"status":200}}"#, word(n))),
    ("pytest -v", "pytest -v", |out, n| writeln!(out, "tests/test_{}.py::test_{} PASSED", word(n / 50), word(n))),
    ("one line", "cat bundle.js", |out, n| write!(out, "var {}={n};", word(n))),
];

fn mix(n: u64) -> u64 {
    let n = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (n ^ (n >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

fn word(n: u64) -> String {
    mix(n).to_le_bytes().iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

fn compressor(command: &str) -> Compressor {
    Compressor::new(
        &Filters::builtin(),
        Request { command, budget: 24_000, max_lines: None, compress: true, on_terminal: false },
    )
}

/// The time spent in the compressor alone. The input is made a read at a time, so that it takes no memory.
fn flood(command: &str, print: Printer, size: usize) -> std::io::Result<Duration> {
    let mut compressor = compressor(command);
    let (mut read, mut fed, mut number, mut line, mut spent) = (Vec::new(), 0, 0, 1, Duration::ZERO);
    while fed < size {
        read.clear();
        while read.len() < READ_BYTES {
            number += 1;
            print(&mut read, number)?;
        }
        let start = Instant::now();
        compressor.feed(line, &read);
        spent += start.elapsed();
        line += memchr::memchr_iter(b'\n', &read).count() as u64;
        fed += read.len();
    }
    let start = Instant::now();
    black_box(compressor.finish(Some(1)));
    Ok(spent + start.elapsed())
}

/// The most memory that this process has held, where the system tells.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).map_or("unknown", str::trim).to_owned()
}

fn reply(command: &str, output: &str) -> Shown {
    let mut compressor = compressor(command);
    compressor.feed(1, output.as_bytes());
    compressor.finish(Some(0))
}

fn timed(work: impl FnOnce() -> Shown) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn main() -> std::io::Result<()> {
    println!("{:<24}{:>12}{:>12}", "short reply", "first", "later");
    let listing = "-rw-r--r-- 1 dev dev 120 Mar  1 10:00 notes.txt\n".repeat(20);
    let tests: String = (0..40).map(|n| format!("test {} ... ok\n", word(n))).collect();
    for (command, output) in [("echo hi", "hi\n"), ("ls -l", &listing), ("cargo test", &tests)] {
        let first = timed(|| reply(command, output));
        let later = (0..200).map(|_| timed(|| reply(command, output))).min().unwrap_or_default();
        println!("{command:<24}{first:>12.1?}{later:>12.1?}");
    }

    let best = |size| -> std::io::Result<Vec<Duration>> {
        let thrice = |&(_, command, print): &(&str, &str, Printer)| {
            (0..3).try_fold(Duration::MAX, |best, _| Ok(best.min(flood(command, print, size)?)))
        };
        FLOODS.iter().map(thrice).collect()
    };
    let (small, small_peak) = (best(10 * MB)?, peak_memory());
    let (large, large_peak) = (best(100 * MB)?, peak_memory());
    println!("\n{:<24}{:>12}{:>12}{:>8}{:>8}", "flood", "10 MB", "100 MB", "ratio", "MB/s");
    for (((name, ..), small), large) in FLOODS.iter().zip(small).zip(large) {
        let (ratio, speed) = (large.div_duration_f64(small), 100.0 / large.as_secs_f64());
        println!("{name:<24}{small:>12.1?}{large:>12.1?}{ratio:>8.1}{speed:>8.0}");
    }
    println!("{:<24}{small_peak:>12}{large_peak:>12}", "peak memory");

    // A flood is sampled, so only a shorter output shows what a single long record costs.
    let [short, long] = [1_500, 15_000].map(|count| {
        let printed: String = (0..count).map(|n| format!("retry {n} of the upload\n")).collect();
        let output = format!("---- saves stdout ----\n{printed}Error: Timeout\n\nfailures:\n");
        (0..3).map(|_| timed(|| reply("cargo test", &output))).min().unwrap_or_default()
    });
    println!("\n{:<24}{:>12}{:>12}{:>8}", "lines", "1,500", "15,000", "ratio");
    println!("{:<24}{short:>12.1?}{long:>12.1?}{:>8.1}", "one failure", long.div_duration_f64(short));
    Ok(())
}
