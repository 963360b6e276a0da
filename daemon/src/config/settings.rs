//! The settings in force for one session.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Base, History, Http, Layer, Limits, Profile, Seconds, ShellKeys};
use crate::compress::Filters;
use crate::policy::Policy;
use crate::shells::{Kind, paths};

/// When a call returns with the output so far. Some clients give up on a call after 60 seconds.
const DEFAULT_REPLY_WITHIN: Seconds = Seconds::whole(50);

/// What holds unless the settings say otherwise, and differs between shellkeep's tools and those that it stands in for.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    pub timeout: Seconds,
    /// Exit 1 is no failure where it is an answer, as `grep`'s is.
    pub knows_answers: bool,
}

impl Default for Conventions {
    /// A call hands its run over long before this timeout, which is only there to end a run that hangs.
    fn default() -> Self {
        Self { timeout: Seconds::whole(600), knows_answers: true }
    }
}

pub struct Settings {
    pub conventions: Conventions,
    pub default_shell: Option<Kind>,
    pub timeout: Seconds,
    pub reply_within: Seconds,
    /// A file or flag has set `reply_within`.
    pub is_reply_within_chosen: bool,
    pub compress: bool,
    pub max_output_lines: Option<usize>,
    /// The rules for all shells. The first layer is the owner's.
    pub policy: Policy,
    pub sandbox: Sandbox,
    /// The enabled shells, which need not exist here.
    pub shells: BTreeMap<Kind, ShellSettings>,
    pub profiles: BTreeMap<String, Profile>,
    pub history: History,
    pub limits: Limits,
    pub http: Http,
    pub filters: Filters,
    /// Where shellkeep keeps its settings and its state.
    pub own_folders: [PathBuf; 2],
}

pub struct ShellSettings {
    pub program: Option<PathBuf>,
    pub arguments: Option<Vec<String>>,
    /// Nothing but the owner's file has a say in `program` and `arguments`.
    pub is_owners: bool,
    pub timeout: Seconds,
    pub mount_point: String,
    pub policy: Policy,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sandbox {
    pub confines_writes: bool,
    /// The owner's file asks for the sandbox, so a connection's folders can only narrow it.
    pub is_owners: bool,
    pub network: bool,
    pub writable: Vec<PathBuf>,
    /// The links through which these and the allowed folders were reached.
    pub detours: Vec<paths::Detour>,
}

impl Settings {
    pub fn new(base: &Base, further: &[&Layer], conventions: Conventions) -> Result<Self, String> {
        let owner = &base.layer.keys;
        let layers: Vec<&Layer> = [&base.layer].into_iter().chain(further.iter().copied()).collect();
        let limits = owner.limits.clone().unwrap_or_default();
        further.iter().try_for_each(|layer| check_only_tightens(layer, &base.layer))?;
        layers.iter().try_for_each(|layer| check_timeouts(layer, limits.timeout))?;

        let latest_first = || layers.iter().rev().map(|layer| &layer.keys);
        let usual_timeout = if limits.timeout < conventions.timeout { limits.timeout } else { conventions.timeout };
        let policy = |shell| Policy { layers: layers.iter().map(|layer| layer.rules(shell)).collect() };
        let shell = |kind: Kind| {
            let own = || latest_first().filter_map(|keys| keys.shells.get(&kind));
            let timeout = latest_first()
                .find_map(|keys| keys.shells.get(&kind).and_then(|it| it.timeout).or(keys.commands.timeout));
            let settings = ShellSettings {
                program: own().find_map(|keys| keys.program.clone()),
                arguments: own().find_map(|keys| keys.arguments.clone()),
                is_owners: !further.iter().filter_map(|layer| layer.keys.shells.get(&kind)).any(is_replaced),
                timeout: timeout.unwrap_or(usual_timeout),
                mount_point: own().find_map(|it| it.mount_point.clone()).unwrap_or(paths::DEFAULT_MOUNT_POINT.into()),
                policy: policy(Some(kind)),
            };
            own().all(|keys| keys.enabled != Some(false)).then_some((kind, settings))
        };
        let may_widen = if owner.sandbox.enabled { &layers[..1] } else { &layers[..] };
        Ok(Self {
            conventions,
            default_shell: latest_first().find_map(|keys| keys.commands.shell),
            timeout: latest_first().find_map(|keys| keys.commands.timeout).unwrap_or(usual_timeout),
            reply_within: latest_first().find_map(|keys| keys.commands.reply_within).unwrap_or(DEFAULT_REPLY_WITHIN),
            is_reply_within_chosen: latest_first().any(|keys| keys.commands.reply_within.is_some()),
            compress: latest_first().find_map(|keys| keys.commands.compress).unwrap_or(true),
            max_output_lines: latest_first().find_map(|keys| keys.commands.max_output_lines).map(Into::into),
            policy: policy(None),
            sandbox: Sandbox {
                confines_writes: latest_first().any(|keys| keys.sandbox.enabled),
                is_owners: owner.sandbox.enabled,
                detours: layers.iter().flat_map(|layer| layer.detours.clone()).collect(),
                network: latest_first().all(|keys| keys.sandbox.network != Some(false)),
                writable: may_widen.iter().flat_map(|layer| layer.keys.sandbox.writable.0.clone()).collect(),
            },
            shells: Kind::ALL.into_iter().filter_map(shell).collect(),
            profiles: layers.iter().flat_map(|layer| layer.keys.profiles.clone()).collect(),
            history: owner.history.clone().unwrap_or_default(),
            limits,
            http: owner.http.clone().unwrap_or_default(),
            filters: base.filters.clone(),
            own_folders: [base.places.config.clone(), base.places.state.clone()],
        })
    }
}

fn is_replaced(keys: &ShellKeys) -> bool {
    keys.program.is_some() || keys.arguments.is_some()
}

fn check_only_tightens(layer: &Layer, owner: &Layer) -> Result<(), String> {
    let Layer { origin, keys, .. } = layer;
    let daemon_wide =
        [("history", keys.history.is_some()), ("limits", keys.limits.is_some()), ("http", keys.http.is_some())];
    if let Some((section, _)) = daemon_wide.iter().find(|(_, is_set)| *is_set) {
        return Err(format!("{origin}: [{section}] is for the whole daemon, so it belongs in {}", owner.origin));
    }
    // Another program would read the text by another grammar than the one that the rules judged.
    let is_ruled = |kind: Kind| Policy { layers: vec![owner.rules(Some(kind))] }.is_restricted();
    match keys.shells.iter().find(|(kind, keys)| is_replaced(keys) && is_ruled(**kind)) {
        Some((kind, _)) => {
            Err(format!("{origin}: {} has rules for {kind}, so only it can say how {kind} is run", owner.origin))
        }
        None => Ok(()),
    }
}

fn check_timeouts(Layer { origin, keys, .. }: &Layer, limit: Seconds) -> Result<(), String> {
    let mut timeouts = keys.shells.values().map(|shell| shell.timeout).chain([keys.commands.timeout]).flatten();
    match timeouts.find(|timeout| *timeout > limit) {
        Some(timeout) => Err(format!("{origin}: timeout {timeout} is over {limit} (limits.timeout); it is in seconds")),
        None => Ok(()),
    }
}
