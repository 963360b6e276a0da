//! The values that every layer shares: ids, outcomes and pieces of output.

mod id;
mod login;
mod output;
mod record;
mod savings;
mod screen;
mod source;

pub use id::{IdSource, RunId};
pub use login::{Definition, Login};
pub use output::{Chunk, Extent, Place, Position, Stream};
pub use record::{Conditions, Loss, Record, Status, TIMEOUT_EXIT_CODE, Trace};
pub use savings::Savings;
pub use screen::{Cursor, Highlight, Look, Row, Screen};
pub use source::{Source, decode_spans, encode_span};
