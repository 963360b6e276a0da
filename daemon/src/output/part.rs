//! Which part of a run's output `shellkeep output` prints.

use serde::{Deserialize, Serialize};

use super::selection::Selection;
use crate::model::Position;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Part {
    /// Only these lines, as a reply numbers them: 40-75, 40- or 40
    #[arg(long, value_name = "RANGE", value_parser = range)]
    lines: Option<(u64, u64)>,
    /// Start at this byte, as inside a very long line
    #[arg(long, value_name = "BYTE", conflicts_with = "lines")]
    offset: Option<u64>,
}

impl Part {
    pub fn selection(self) -> Selection {
        let from_offset = Selection::starting_at(Position::Offset(self.offset.unwrap_or(0)));
        self.lines.map_or(from_offset, |(first, last)| Selection::lines(first, last))
    }
}

fn range(text: &str) -> Result<(u64, u64), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() { Some(u64::MAX) } else { last.trim().parse().ok() };
    let range = first.trim().parse().ok().zip(last).filter(|(first, last)| (1..=*last).contains(first));
    range.ok_or("give FIRST-LAST, counting from 1")
}
