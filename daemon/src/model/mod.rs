//! The values that every layer shares: ids, outcomes and pieces of output.

mod id;
mod output;
mod record;

pub use id::{IdSource, RunId};
pub use output::{Chunk, Extent, Position};
pub use record::{Cause, Exit, Record, Status, TIMEOUT_EXIT_CODE};
