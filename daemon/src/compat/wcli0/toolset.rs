//! Sets wcli0 up from its flags and files, and hands each call to its tool.

use std::ffi::OsString;
use std::sync::Arc;

use super::journal::Journal;
use super::log_files::LogFiles;
use super::state::Wcli0;
use super::{describe, directory, execute, file, flags, layer, output, transport};
use crate::compat::setup::Setup;
use crate::report::Reply;
use crate::session::{Scope, Session};
use crate::text;
use crate::tools::{Call, Calling, RawArguments, Resources, RpcError, ToolSpec, Toolset};

pub fn set_up(arguments: &[OsString], setup: &mut Setup) -> Result<Arc<dyn Toolset>, String> {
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
    Ok(Arc::new(Wcli0 { config, journal: Journal::default(), files }))
}

impl Toolset for Wcli0 {
    fn server_name(&self) -> &'static str {
        "wcli0"
    }

    fn begin(&self, session: &Session) -> Result<Vec<String>, String> {
        if let Some(files) = &self.files {
            // The daemon would write them, outside that run's sandbox.
            if session.is_inside_restricted_run() {
                return Err("inside a run that has rules, logDirectory and --debug cannot be used".to_owned());
            }
            files.begin()?;
        }
        let scope = session.scope_with_known_login()?;
        let unusable = self.config.enabled_shells().filter_map(|kind| scope.shell(Some(kind)).err());
        let mut warnings: Vec<_> = unusable.collect();
        if scope.visible_folders().is_some_and(|folders| folders.is_empty()) {
            let advice = "pass --allowedDir DIR or --allowAllDirs, or set global.paths.allowedPaths";
            warnings.push(format!("no folder is allowed, so every command will be refused; {advice}"));
        }
        Ok(warnings)
    }

    fn list(&self, scope: &Scope) -> Vec<ToolSpec> {
        let mut tools = vec![execute::spec(&self.config, scope), output::spec(&self.config.logging)];
        tools.extend(directory::specs(scope));
        tools.insert(4, describe::spec());
        tools
    }

    fn call<'a>(self: Arc<Self>, name: &'a str, arguments: RawArguments, call: &'a Call) -> Calling<'a> {
        let tool: fn(&Self, &Session, RawArguments) -> Result<Reply, RpcError> = match name {
            "execute_command" => return Box::pin(execute::call(self, call, arguments)),
            "get_command_output" => return Box::pin(output::call(self, call, arguments)),
            "get_current_directory" => directory::get,
            "set_current_directory" => directory::set,
            "validate_directories" => directory::validate,
            "get_config" => describe::call,
            _ => {
                return Box::pin(async {
                    Err(RpcError::refused(format!("Unknown tool: {}", text::one_line(name, 60))))
                });
            }
        };
        Box::pin(call.blocking(move |call| tool(&self, &call.session, arguments)))
    }

    fn resources(self: Arc<Self>) -> Option<Arc<dyn Resources>> {
        Some(self)
    }
}
