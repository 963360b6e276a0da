//! The values that every layer shares: ids, outcomes and pieces of output.

mod id;
mod login_path;
mod output;
mod record;
mod savings;

pub use id::{IdSource, RunId};
pub use login_path::LoginPath;
pub use output::{Chunk, Extent, Position, Visit};
pub use record::{Cause, Exit, Record, Status, TIMEOUT_EXIT_CODE};
pub use savings::Savings;
