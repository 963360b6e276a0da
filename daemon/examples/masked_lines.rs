//! Measures how much source code masking changes: `cargo run --example masked-lines -- FOLDER…`.
//!
//! Every UTF-8 file under a folder is masked as if `cat` had printed it, with no known secrets. The changed lines go to
//! stderr as they were masked, and each folder's count to stdout.

use std::path::{Path, PathBuf};
use std::{fs, io};

use shellkeep::redact::Secrets;

#[derive(Default)]
struct Count {
    lines: usize,
    changed: usize,
}

fn main() -> io::Result<()> {
    for folder in std::env::args_os().skip(1).map(PathBuf::from) {
        let mut count = Count::default();
        measure(&folder, &mut count)?;
        let share = 100.0 * count.changed as f64 / count.lines.max(1) as f64;
        println!("{}: {} of {} lines changed ({share:.4}%)", folder.display(), count.changed, count.lines);
    }
    Ok(())
}

fn measure(path: &Path, count: &mut Count) -> io::Result<()> {
    let kind = path.symlink_metadata()?.file_type();
    if kind.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| measure(&entry?.path(), count));
    }
    let bytes = if kind.is_file() { fs::read(path)? } else { Vec::new() };
    let Ok(text) = str::from_utf8(&bytes) else { return Ok(()) };
    let masked = Secrets::default().mask(&bytes);
    for (number, (line, masked)) in (1..).zip(text.lines().zip(String::from_utf8_lossy(&masked).lines())) {
        count.lines += 1;
        if line != masked {
            count.changed += 1;
            eprintln!("{}:{number}: {:.200}", path.display(), masked.trim());
        }
    }
    Ok(())
}
