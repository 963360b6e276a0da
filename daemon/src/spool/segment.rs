//! The files of a segment, which is known by the place at which it starts.

use std::path::{Path, PathBuf};

use crate::model::Place;

pub(super) fn output_file(folder: &Path, start: Place) -> PathBuf {
    folder.join(format!("out.{}.{}", start.offset, start.line))
}

pub(super) fn spans_file(folder: &Path, start: Place) -> PathBuf {
    folder.join(format!("err.{}.{}", start.offset, start.line))
}

/// The start of the segment whose output file has this name.
pub(super) fn start_of(name: &str) -> Option<Place> {
    let (offset, line) = name.strip_prefix("out.")?.split_once('.')?;
    Some(Place { offset: offset.parse().ok()?, line: line.parse().ok()? })
}
