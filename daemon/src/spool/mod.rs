//! A live run's output: files that its keeper writes and the daemon reads.
//!
//! Output is cut into segments named `out.OFFSET.LINE`. Past the size cap the oldest segment of the
//! second half is deleted, which keeps the start and the end. Where the streams are told apart,
//! `err.OFFSET.LINE` lists a segment's stderr spans, as pairs of little-endian u32: start and length.

mod reader;
mod segment;
mod writer;

pub use reader::Spool;
pub use writer::SpoolWriter;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Extent, Place, Source, Stream};

    #[test]
    fn past_the_cap_start_and_end_stay_under_their_own_numbers() {
        let folder = tempfile::tempdir().unwrap();
        let text: String = (1..=100_000).map(|number| format!("{number}\n")).collect();
        let mut writer = SpoolWriter::create(folder.path());
        writer.set_cap(64 << 10);
        text.as_bytes().chunks(7001).for_each(|piece| writer.write(Stream::Stdout, piece));

        let (spool, mut place, mut buffer) = (Spool::open(folder.path()).unwrap(), Place::START, Vec::new());
        let (mut kept, mut extent) = (Vec::new(), Extent::default());
        while let Some(chunk) = spool.next_chunk(&mut place, &mut buffer).unwrap() {
            let lines = str::from_utf8(chunk.bytes).unwrap().lines();
            kept.extend((chunk.start.line..).zip(lines.map(|line| line.parse::<u64>().unwrap())));
            extent = chunk.extent();
        }

        assert!(kept.iter().all(|(number, line)| number == line));
        assert_eq!((kept[0].0, kept[kept.len() - 1].0), (1, 100_000));
        let bytes: usize = kept.iter().map(|(_, line)| line.to_string().len() + 1).sum();
        assert!((48 << 10..=64 << 10).contains(&bytes), "{bytes}");
        assert_eq!(extent, Extent { bytes: text.len() as u64, lines: 100_000 });
    }

    #[test]
    fn streams_come_apart_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut writer = SpoolWriter::create(folder.path());
        for (stream, text) in [(Stream::Stdout, "a\nb"), (Stream::Stderr, "c\n")].repeat(2) {
            writer.write(stream, text.as_bytes());
        }
        let spool = Spool::open(folder.path()).unwrap();
        assert_eq!(spool.stderr_spans(0..10).unwrap(), [3..5, 8..10]);
        assert_eq!(spool.stderr_spans(4..9).unwrap(), [4..5, 8..9]);
    }
}
