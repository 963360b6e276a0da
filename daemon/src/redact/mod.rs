//! Finds secrets in environments, command text and output, and masks them. Pure: values in, values out.
//!
//! [`Secrets`] holds the values known to be secret in one run. [`Masker`] hides those, and anything in a well-known
//! token format, in a stream.

mod arguments;
mod colours;
mod findings;
mod formats;
mod marks;
mod masker;
mod names;
mod secrets;
mod variables;
mod words;

pub use marks::{mark, marks_in};
pub use masker::Masker;
pub use names::is_secret_name;
pub use secrets::Secrets;
pub use variables::secret_looking;
