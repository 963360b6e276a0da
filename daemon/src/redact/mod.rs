//! Finds secrets in environments, command text and output, and masks them. Pure: values in, values out.
//!
//! [`Secrets`] holds the values known to be secret in one run, from its environment, its command (`arguments`, `piped`)
//! and its terminal (`typed`), and numbers their marks. [`Masker`] hides three things in a stream: those values in any
//! spelling (`known`), well-known `formats`, and secret `settings`. `names`, `values` and `look` are their judgement.

mod arguments;
mod env_files;
mod escapes;
mod findings;
mod formats;
mod known;
mod look;
mod marks;
mod masker;
mod names;
mod piped;
mod reader;
mod secrets;
mod settings;
mod typed;
mod values;
mod variables;
mod vocabulary;
mod words;

pub use env_files::env_files;
pub use marks::{mark, marks_in, shows_mark};
pub use masker::Masker;
pub use names::is_secret_name;
pub use secrets::Secrets;
pub use typed::{TypedLine, asks_for_secret, waits_for_password};
pub use variables::secret_looking;
