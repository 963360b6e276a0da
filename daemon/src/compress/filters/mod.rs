//! The TOML filters, and which of them apply to a run.
//!
//! A `filter` is one file of patterns, and the `catalog` holds them all. `command` finds the programs that a command
//! line runs, and `selection` picks the filters for those and for the tools that show in the output.

mod catalog;
mod command;
mod filter;
mod selection;

pub use catalog::Filters;
pub use filter::{Filter, FilterError, Mark, Role};
pub use selection::Selection;
