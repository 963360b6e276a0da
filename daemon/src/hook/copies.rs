//! Masked copies of shortened outputs, in folders that Claude Code reads without asking, also from its sandbox.
//!
//! `shellkeep output` would need an allow rule and a way out of the sandbox. A file needs neither.

use std::cmp::Reverse;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::sys;

/// What one folder keeps. The oldest go first.
const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = 256 << 20;
const LONGEST_KEPT: Duration = Duration::from_secs(7 * 24 * 3600);

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"shellkeep-[0-9a-f]{8}\.log").expect("the pattern is valid"));

/// An unused path in the folder. `None` if it could not be named in a reply.
pub fn new_path(folder: &Path) -> Option<String> {
    let path = folder.join(format!("shellkeep-{:08x}.log", uuid::Uuid::new_v4().as_fields().0));
    path.to_str().filter(|_| path.is_absolute()).map(str::to_owned)
}

pub fn is_named_in(text: &str) -> bool {
    // Most commands are spared the cost of compiling the pattern.
    text.contains("shellkeep-") && NAME.is_match(text)
}

/// Writes a copy that only its owner can read, and removes those that are now too many or too old.
pub fn write(path: &Path, output: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    if !folder.is_dir() {
        sys::make_private_folder(folder)?;
    }
    make_room(folder, output.len() as u64);
    // Sandboxed commands may write to the folder, so a link that stands in the file's place is not followed.
    let mut file = sys::private_file().create_new(true).open(path)?;
    file.write_all(output).inspect_err(|_| drop(fs::remove_file(path)))
}

fn make_room(folder: &Path, mut bytes: u64) {
    let is_copy = |name: &str| is_named_in(name) && NAME.find(name).is_some_and(|found| found.len() == name.len());
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut copies: Vec<_> = files
        .filter(|file| file.file_name().to_str().is_some_and(is_copy))
        .filter_map(|file| file.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len(), file.path()))))
        .collect();
    copies.sort_by_key(|(written, ..)| Reverse(*written));
    for (index, (written, size, path)) in copies.into_iter().enumerate() {
        bytes += size;
        if index + 1 >= MOST_FILES || bytes > MOST_BYTES || written.elapsed().is_ok_and(|age| age > LONGEST_KEPT) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_folder_is_bounded_by_count_size_and_age_and_keeps_other_files() {
        let (hour, day) = (Duration::from_secs(3600), Duration::from_secs(24 * 3600));
        for (count, size, age, left) in
            [(300, 1, hour, MOST_FILES - 1), (5, MOST_BYTES / 3, hour, 2), (3, 1, 8 * day, 0)]
        {
            let folder = tempfile::tempdir().unwrap();
            let path = |number: usize| folder.path().join(format!("shellkeep-{number:08x}.log"));
            let other = folder.path().join("my-shellkeep-00000000.log");
            for (number, path) in (0..count).map(path).chain([other.clone()]).enumerate() {
                let file = fs::File::create(path).unwrap();
                file.set_len(size).unwrap();
                file.set_modified(SystemTime::now() - age - Duration::from_secs(number as u64)).unwrap();
            }
            let new = new_path(folder.path()).unwrap();
            write(new.as_ref(), b"all lines").unwrap();
            assert_eq!(Vec::from_iter((0..count).filter(|&number| path(number).exists())), Vec::from_iter(0..left));
            assert!(other.exists() && fs::read(new).unwrap() == b"all lines");
        }
    }
}
