//! Takes an output apart into stdout and stderr again.

use std::io;
use std::sync::Arc;

use super::{Cursor, Item, Selection};
use crate::model::{Chunk, Position, Source, Stream};
use crate::text::Returns;

/// Visits the output in order from the byte at `from`, each piece with the stream that it came from. A gap goes with
/// the stream that follows it. Unless the run told its streams apart, all of it is stdout.
pub fn by_stream(source: &Arc<dyn Source>, from: u64, mut visit: impl FnMut(Stream, Item<Chunk>)) -> io::Result<()> {
    let rest = Selection::starting_at(Position::Offset(from));
    let (mut cursor, mut gap) = (Cursor::open(source, rest, Returns::default())?, None);
    while let Some(item) = cursor.read()? {
        let mut rest = match item {
            Item::Text(chunk) => chunk,
            Item::Gap(found) => {
                gap = Some(found);
                continue;
            }
        };
        let mut pass_on = |stream, piece: Chunk| {
            if !piece.bytes.is_empty() {
                gap.take().into_iter().for_each(|gap| visit(stream, Item::Gap(gap)));
                visit(stream, Item::Text(piece));
            }
        };
        for span in source.stderr_spans(rest.start.offset..rest.end())? {
            let (before, from_span) = rest.split_at(Position::Offset(span.start));
            let (errors, after) = from_span.split_at(Position::Offset(span.end));
            pass_on(Stream::Stdout, before);
            pass_on(Stream::Stderr, errors);
            rest = after;
        }
        pass_on(Stream::Stdout, rest);
    }
    Ok(())
}
