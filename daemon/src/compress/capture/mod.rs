//! Holds a command's output while it runs, in bounded memory.
//!
//! The `window` keeps the latest output whole. In a flood, which is more output than the window holds, the older lines
//! pass through the `sampler`. It keeps the start, the first line of each kind, and what the `failure_scan` finds.
//! Every line also passes the `index`, which counts the files of a diff, a search or a list of paths.

mod failure_scan;
mod index;
mod line;
mod sampler;
mod span;
mod window;

pub use index::Listing;
pub use line::{CLIP_MARKER_BYTES, Line, Source};
pub use window::{Output, Window};
