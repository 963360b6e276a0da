//! Holds a command's output while it runs, in bounded memory.
//!
//! First `redraws` takes out the frames that later ones replace. The `window` keeps the latest output whole. In a
//! flood, which is more output than the window holds, the older lines pass through the `sampler`. It keeps the start,
//! the first line with each `fingerprint`, and a `pool` of what the `failure_scan` finds. Every line also passes the
//! `index`, which counts the files of a diff, a search or a listing.

mod failure_scan;
mod fingerprint;
mod index;
mod line;
mod pool;
mod redraws;
mod sampler;
mod window;

pub use index::Listing;
pub use line::{CLIP_MARKER_BYTES, Line, Source};
pub use redraws::Redraws;
pub use window::{ErrorPatterns, Output, Window};
