//! The daemon's log: one bounded file and its predecessor. It holds no command text.

use std::path::Path;
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{fmt, registry};

const FILE_BYTES: usize = 1 << 20;

pub(super) fn start(path: &Path, also_to_stderr: bool) {
    let file =
        FileRotate::new(path, AppendCount::new(1), ContentLimit::BytesSurpassed(FILE_BYTES), Compression::None, None);
    let to_file = fmt::layer().with_target(false).log_internal_errors(false).with_writer(Mutex::new(file));
    let to_stderr = also_to_stderr.then(|| fmt::layer().with_target(false).with_writer(std::io::stderr));
    // The libraries' events quote requests, secrets and all.
    let _ =
        registry().with(to_file).with(to_stderr).with(Targets::new().with_target("shellkeep", Level::INFO)).try_init();
    // A panic's message may quote output too.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("internal error at {}", panic.location().map(ToString::to_string).unwrap_or_default());
    }));
}
