//! Which part of a run's output `shellkeep output` prints.

use serde::{Deserialize, Serialize};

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
    pub fn start(self) -> Position {
        self.lines.map_or(Position::Offset(self.offset.unwrap_or(0)), |(first, _)| Position::Line(first))
    }

    pub fn last_line(self) -> u64 {
        self.lines.map_or(u64::MAX, |(_, last)| last)
    }
}

fn range(text: &str) -> Result<(u64, u64), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() { Some(u64::MAX) } else { last.trim().parse().ok() };
    let range = first.trim().parse().ok().zip(last).filter(|(first, last)| (1..=*last).contains(first));
    range.ok_or("give FIRST-LAST, counting from 1")
}
