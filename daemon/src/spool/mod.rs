//! A live run's output: files that its keeper writes and the daemon reads.
//!
//! Output is cut into segments named `out.OFFSET.LINE`. Past the size cap the oldest segment of the
//! second half is deleted, which keeps the start and the end. Where the streams are told apart,
//! `err.OFFSET.LINE` lists a segment's stderr spans, as pairs of little-endian u32: start and length.

mod reader;
mod writer;

pub use reader::{extent, scan, scan_streams};
pub use writer::SpoolWriter;

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Segment {
    offset: u64,
    first_line: u64,
}

impl Segment {
    fn output(self, folder: &Path) -> PathBuf {
        folder.join(format!("out.{}.{}", self.offset, self.first_line))
    }

    fn stderr_spans(self, folder: &Path) -> PathBuf {
        folder.join(format!("err.{}.{}", self.offset, self.first_line))
    }

    fn named(name: &str) -> Option<Self> {
        let (offset, first_line) = name.strip_prefix("out.")?.split_once('.')?;
        Some(Self { offset: offset.parse().ok()?, first_line: first_line.parse().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::model::{Extent, Position};

    #[test]
    fn past_the_cap_start_and_end_stay_under_their_own_numbers() {
        let folder = tempfile::tempdir().unwrap();
        let text: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
        let mut writer = SpoolWriter::create(folder.path()).unwrap();
        writer.set_cap(64 << 10);
        text.as_bytes().chunks(7001).for_each(|piece| writer.write(Stream::Stdout, piece));

        let mut kept = Vec::new();
        scan(folder.path(), Position::Line(1), &mut |chunk| {
            let lines = str::from_utf8(chunk.bytes).unwrap().lines();
            kept.extend((chunk.first_line..).zip(lines.map(|line| line.parse::<u64>().unwrap())));
            ControlFlow::Continue(())
        })
        .unwrap();

        assert!(kept.iter().all(|(number, line)| number == line));
        assert_eq!((kept[0].0, kept[kept.len() - 1].0), (1, 100_000));
        let bytes: usize = kept.iter().map(|(_, line)| line.to_string().len() + 1).sum();
        assert!((48 << 10..=64 << 10).contains(&bytes), "{bytes}");
        assert_eq!(extent(folder.path()).unwrap(), Extent { bytes: text.len() as u64, lines: 100_000 });
    }

    #[test]
    fn streams_come_apart_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = SpoolWriter::create(folder.path()).unwrap();
        let written = [(Stream::Stdout, 1, "a\nb"), (Stream::Stderr, 2, "c\n"), (Stream::Stdout, 3, "d\n")];
        written.iter().for_each(|(stream, _, text)| writer.write(*stream, text.as_bytes()));

        let mut read = Vec::new();
        scan_streams(folder.path(), &mut |stream, chunk| {
            read.push((stream, chunk.first_line, String::from_utf8(chunk.bytes.to_vec()).unwrap()));
        })
        .unwrap();
        assert_eq!(read, written.map(|(stream, line, text)| (stream, line, text.to_owned())));
    }
}
