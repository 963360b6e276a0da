//! Makes each line a `Row`: its text after the filters' replacements, what their patterns say of it, and how alarming
//! it is. Nothing here knows a particular tool.

mod read;
mod row;

pub use read::{rewrite, rows};
pub use row::Row;
