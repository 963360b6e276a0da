//! What programs do with their arguments: one table, read by the rules, the compressor and the hook.
//!
//! `table` holds the data and `property` its vocabulary. `names` reduces a word to a program's name, `options` reads
//! one option, and `launch` finds the command that a program runs in turn. `query` knows where exit 1 is an answer.

mod launch;
mod names;
mod options;
mod property;
mod query;
mod table;
#[cfg(test)]
pub mod tests;

pub use launch::{Launch, Word, innermost, launches};
pub use names::{canonical_name, file_name, program_name, without_extension, without_version};
pub use options::{OptionTable, Reading, ValueAt, is_option, read_option, spellings, takes_value, with_dashes};
pub use property::{Program, Property, Runner, has, options_of, properties, subcommand_names};
pub use query::{Query, query};

/// Whether `word` is in a list with spaces between its entries. `LD_*` stands for all that start with `LD_`.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry.strip_suffix('*').map_or(entry == word, |start| word.starts_with(start)))
}
