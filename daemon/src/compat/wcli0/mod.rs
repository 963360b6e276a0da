//! `--compat wcli0`: six tools, the `cli://` resources and `config.json`.

mod config;
mod describe;
mod directory;
mod execute;
mod file;
mod flags;
mod journal;
mod layer;
mod log_files;
mod log_views;
mod output;
mod resources;
mod section;
mod transport;
mod wording;

use std::ffi::OsString;
use std::sync::Arc;

use serde_json::Value;

use super::setup::Setup;
use super::{Dialect, RpcError};
use crate::report::Reply;
use crate::session::{Scope, Session};
use crate::text;
use crate::tools::{Call, RawArguments, ToolSpec};
use config::Config;
use journal::Journal;
use log_files::LogFiles;

/// The key in a reply's `_meta` that the transport moves up beside `content`.
pub const METADATA: &str = "metadata";

pub struct Wcli0 {
    config: Config,
    journal: Journal,
    files: Option<Arc<LogFiles>>,
}

pub(super) fn set_up(arguments: &[OsString], setup: &mut Setup) -> Result<Dialect, String> {
    let mut flags = flags::Flags::read(arguments)?;
    let mut config = file::find(flags.take_config().as_deref(), setup)?;
    flags.apply(&mut config, setup)?;
    if flags.ours.shared.sandbox {
        layer::keep_to_allowed_paths(&mut config, setup);
    }
    let layer = layer::make(&mut config, setup)?;
    setup.options.layers.push(layer);
    setup.take_flags(&flags.ours)?;
    let files = LogFiles::new(&config.logging, flags.ours.shared.debug, setup)?.map(Arc::new);
    transport::check(&config.transport, arguments, setup)?;
    Ok(Dialect::Wcli0(Arc::new(Wcli0 { config, journal: Journal::default(), files })))
}

impl Wcli0 {
    /// Checks what needs the session, and returns warnings. Blocks.
    pub(super) fn begin(&self, session: &Session) -> Result<Vec<String>, String> {
        if let Some(files) = &self.files {
            // The daemon would write them, outside that run's sandbox.
            if session.is_inside_restricted_run() {
                return Err("inside a run that has rules, logDirectory and --debug cannot be used".to_owned());
            }
            files.begin()?;
        }
        let scope = session.scope_with_known_path()?;
        let unusable = self.config.enabled_shells().filter_map(|kind| scope.shell(Some(kind)).err());
        let mut warnings: Vec<_> = unusable.collect();
        if scope.visible_folders().is_some_and(|folders| folders.is_empty()) {
            let advice = "pass --allowedDir DIR or --allowAllDirs, or set global.paths.allowedPaths";
            warnings.push(format!("no folder is allowed, so every command will be refused; {advice}"));
        }
        Ok(warnings)
    }

    pub(super) fn tools(&self, scope: &Scope) -> Vec<ToolSpec> {
        let mut tools = vec![execute::spec(&self.config, scope), output::spec(&self.config.logging)];
        tools.extend(directory::specs(scope));
        tools.insert(4, describe::spec());
        tools
    }

    pub(super) async fn call(
        self: &Arc<Self>,
        name: &str,
        arguments: RawArguments,
        call: &Call,
    ) -> Result<Reply, RpcError> {
        let tool: fn(&Self, &Session, RawArguments) -> Result<Reply, RpcError> = match name {
            "execute_command" => return execute::call(self, call, arguments).await,
            "get_command_output" => return output::call(self, call, arguments).await,
            "get_current_directory" => directory::get,
            "set_current_directory" => directory::set,
            "validate_directories" => directory::validate,
            "get_config" => describe::call,
            _ => return Err(RpcError::refused(format!("Unknown tool: {}", text::one_line(name, 60)))),
        };
        let dialect = Arc::clone(self);
        call.session.blocking(move |session| tool(&dialect, session, arguments)).await
    }
}

/// Fields without a value are left out, as JavaScript leaves out `undefined`.
fn with_metadata(mut reply: Reply, metadata: Value) -> Reply {
    reply.meta.insert(METADATA.to_owned(), without_nulls(metadata));
    reply
}

fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    value
}

/// An argument that counts something, from 1.
fn count(name: &str, given: Option<f64>, most: u64) -> Result<Option<u64>, String> {
    match given {
        Some(number) if number.fract() != 0.0 || !(1.0..=most as f64).contains(&number) => {
            Err(format!("{name} must be a whole number from 1 to {most}, not {number}."))
        }
        given => Ok(given.map(|number| number as u64)),
    }
}
