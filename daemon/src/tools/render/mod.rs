//! The native layouts of a report.

mod directions;
pub mod json;
pub(super) mod plain;

pub(super) use directions::DIRECTIONS;
