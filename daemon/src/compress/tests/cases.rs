//! Test data: sample diagnostics, and the captures in config/filters/fixtures, whose README describes them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::support::Run;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A burst with this many lines ends before the next line that is not indented.
const BURST_LINES: usize = 8;

/// Sample diagnostics. A program's own output can turn up inside any tool's.
pub const DIAGNOSTICS: &[&str] = &[
    "error: linking with `cc` failed: exit status: 1",
    "error[E0308]: mismatched types",
    "fatal: unable to access 'https://example.com/a.git/': Could not resolve host",
    "src/a.c:3:45: error: ‘n’ undeclared (first use in this function)",
    "src/a.c:9:1: warning: control reaches end of non-void function [-Wreturn-type]",
    "src/a.ts(3,4): error TS2345: Argument of type 'string' is not assignable",
    "./route.go:8:2: undefined: openSink",
    "/usr/bin/ld: main.o: undefined reference to `crc32'",
    "Traceback (most recent call last):",
    "ModuleNotFoundError: No module named 'yaml'",
    "E       assert 41 == 42",
    "FAILED tests/test_a.py::test_b - KeyError: 'id'",
    "thread 'main' panicked at src/main.rs:2:5:",
    "panic: runtime error: index out of range [3] with length 3",
    "--- FAIL: TestFare (0.00s)",
    "not ok 7 - keeps the remainder",
    "Caused by: java.net.UnknownHostException: db",
    "[ERROR] Failed to execute goal compile on project app",
    "npm error code ERESOLVE",
    "E: Unable to locate package nosuch",
    "make: *** [Makefile:4: all] Error 2",
    "CONFLICT (content): Merge conflict in src/a.c",
    "Segmentation fault (core dumped)",
    "sh: 1: protoc: not found",
    "cp: cannot create regular file '/etc/x': Permission denied",
    "write: No space left on device",
    "Illegal instruction",
    "touch /etc/x: Read-only file system",
    "./route.go:9:2: declared and not used: sink",
    "WARNING: the certificate expires tomorrow",
    "Killed",
    "Aborted",
    "Downloading https://example.com/a.tgz failed: connection reset",
    "Fetching https://example.com/a.tgz ... FAILED",
    "checking for zlib... configure: error: zlib is required",
    "[3/9] Linking app: Permission denied",
];

#[derive(Deserialize)]
pub struct Case {
    pub command: String,
    pub exit_code: i32,
    pub kind: String,
    must_keep: Vec<String>,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Both streams, interleaved.
    #[serde(skip)]
    pub output: Vec<u8>,
}

impl Case {
    fn read(folder: PathBuf) -> Self {
        let [stdout, stderr] = ["stdout", "stderr"].map(|stream| fs::read(folder.join(stream)).unwrap_or_default());
        let described = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        Self { folder, output: interleave(&stdout, &stderr), ..described }
    }

    pub fn run(&self) -> Run<'_> {
        Run { exit_code: self.exit_code, ..Run::of(&self.command) }
    }

    pub fn facts(&self) -> Vec<&str> {
        self.must_keep.iter().map(String::as_str).collect()
    }
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn cases() -> Vec<Case> {
    let tools = entries(&Path::new(ROOT).join("config/filters/fixtures"));
    tools.iter().filter(|path| path.is_dir()).flat_map(|tool| entries(tool)).map(Case::read).collect()
}

/// Merges the streams in bursts, so that both advance at the same pace.
fn interleave(stdout: &[u8], stderr: &[u8]) -> Vec<u8> {
    let mut timed = Vec::new();
    for (stream, other) in [(stdout, stderr), (stderr, stdout)] {
        let mut written = 0;
        for burst in bursts(stream) {
            written += burst.len();
            // The share that is written, times the product of the two lengths.
            timed.push((written * other.len(), burst));
        }
    }
    timed.sort_by_key(|(time, _)| *time);
    let mut output = Vec::new();
    for (_, burst) in timed {
        if output.last().is_some_and(|&byte| byte != b'\n') {
            output.push(b'\n');
        }
        output.extend(burst);
    }
    output
}

fn bursts(stream: &[u8]) -> Vec<Vec<u8>> {
    let mut bursts: Vec<Vec<&[u8]>> = Vec::new();
    for line in stream.split_inclusive(|&byte| byte == b'\n') {
        let may_end = |burst: &[&[u8]]| burst.len() >= BURST_LINES || burst[burst.len() - 1].trim_ascii().is_empty();
        match bursts.last_mut() {
            Some(burst) if line[0].is_ascii_whitespace() || !may_end(burst) => burst.push(line),
            _ => bursts.push(vec![line]),
        }
    }
    bursts.iter().map(|lines| lines.concat()).collect()
}

#[test]
fn streams_alternate_between_paragraphs() {
    let output = interleave(b"one\n\n  more\n\ntwo\n\nthree", b"first\n\nlast\n");
    assert_eq!(output, b"one\n\n  more\n\nfirst\n\ntwo\n\nthree\nlast\n");
}
