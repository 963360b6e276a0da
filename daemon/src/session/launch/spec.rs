//! The last step of a launch: writes down all that a keeper needs to run the command.

use shellkeep_link::hello::OsText;

use super::command::NotRun;
use super::judge::Allowed;
use super::resolve::Resolved;
use crate::keeper::Spec;
use crate::session::client::Client;
use crate::session::scope::Scope;
use crate::shells::paths;
use crate::sys::Wiring;

/// Also hands back the scope that the command runs in. Blocks.
pub(super) fn spec(
    resolved: Resolved,
    Allowed { header, secrets }: Allowed,
    client: &Client,
) -> Result<(Spec, Scope), NotRun> {
    let Resolved { command, scope, shell, directory, .. } = resolved;
    // Only now, so that a folder which the rules forbid is refused whether or not it exists.
    let advice = if command.working_dir.is_none() { " Choose another with set_current_directory." } else { "" };
    paths::check_is_folder(&directory).map_err(|problem| NotRun::Unable(problem + advice))?;
    let spec = Spec {
        header,
        shell,
        command: command.text.clone(),
        directory: OsText(directory.into()),
        environment: scope.variables.iter().map(|(name, value)| (OsText(name.into()), OsText(value.into()))).collect(),
        umask: client.umask,
        resources: client.resources.clone(),
        wiring: match (command.interactive, command.split_streams) {
            (true, _) => Wiring::Terminal,
            (_, true) => Wiring::Split,
            _ => Wiring::Merged,
        },
        stdin: command.stdin.clone(),
        output_cap: scope.settings.limits.output_bytes.0,
        secrets,
        wants_state: command.persist,
    };
    Ok((spec, scope))
}
