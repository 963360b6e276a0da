//! What a settings file can say, and the errors for what it cannot.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Address, Bytes, List, Seconds};
use crate::policy::{ArgumentPattern, Rule};
use crate::shells::Kind;
use crate::{syntax, text};

const SECTIONS: [&str; 6] = ["commands", "rules", "sandbox", "history", "limits", "http"];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsFile {
    pub commands: Commands,
    pub rules: RuleKeys,
    pub sandbox: SandboxKeys,
    pub history: Option<History>,
    pub limits: Option<Limits>,
    pub http: Option<Http>,
    pub shells: BTreeMap<Kind, ShellKeys>,
    pub profiles: BTreeMap<String, Profile>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    pub shell: Option<Kind>,
    pub timeout: Option<Seconds>,
    pub reply_within: Option<Seconds>,
    pub compress: Option<bool>,
    pub max_output_lines: Option<NonZeroUsize>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleKeys {
    pub allow: Option<List<Rule>>,
    pub deny: List<Rule>,
    pub blocked_operators: Option<List<String>>,
    pub blocked_arguments: List<ArgumentPattern>,
    pub max_command_length: Option<NonZeroUsize>,
    pub allowed_dirs: Option<List<PathBuf>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxKeys {
    pub enabled: bool,
    pub network: Option<bool>,
    pub writable: List<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShellKeys {
    pub enabled: Option<bool>,
    pub program: Option<PathBuf>,
    pub arguments: Option<Vec<String>>,
    pub timeout: Option<Seconds>,
    pub mount_point: Option<String>,
    pub rules: RuleKeys,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub description: Option<String>,
    /// The shells that it may be used with. If empty, all.
    pub shells: List<Kind>,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    pub enabled: bool,
    pub mask_secrets: bool,
    #[serde(deserialize_with = "days")]
    pub max_age_days: f64,
    pub max_bytes: Bytes,
}

impl Default for History {
    fn default() -> Self {
        Self { enabled: true, mask_secrets: true, max_age_days: 30.0, max_bytes: Bytes(2 << 30) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub command_bytes: Bytes,
    #[serde(deserialize_with = "depth")]
    pub nesting: usize,
    pub request_bytes: Bytes,
    pub reply_bytes: Bytes,
    pub output_bytes: Bytes,
    pub concurrent_runs: NonZeroUsize,
    pub timeout: Seconds,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            command_bytes: Bytes(100 << 10),
            nesting: syntax::DEFAULT_MAX_NESTING,
            request_bytes: Bytes(16 << 20),
            reply_bytes: Bytes(24_000),
            output_bytes: Bytes(256 << 20),
            concurrent_runs: NonZeroUsize::MIN.saturating_add(255),
            timeout: Seconds::whole(3600),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    pub address: Option<Address>,
    pub mcp: bool,
}

fn days<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let problem = "the age must be above 0 days; to keep no history, set enabled = false";
    Some(f64::deserialize(deserializer)?).filter(|&days| days > 0.0).ok_or_else(|| serde::de::Error::custom(problem))
}

fn depth<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let depth = Some(usize::deserialize(deserializer)?).filter(|depth| (1..=syntax::NESTING_CEILING).contains(depth));
    depth.ok_or_else(|| serde::de::Error::custom(format!("the depth must be 1 to {}", syntax::NESTING_CEILING)))
}

impl SettingsFile {
    /// Reads a settings file's text. An error starts with `FILE:LINE`.
    pub fn parse(path: &Path, source: &str) -> Result<Self, String> {
        let source = source.trim_start_matches('\u{feff}');
        toml::from_str(source).map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            let written = source.lines().nth(line - 1).unwrap_or_default();
            format!("{}:{line}: {}", path.display(), explain(error.message().trim(), written))
        })
    }
}

fn explain(message: &str, line: &str) -> String {
    let Some((key, known)) = text::unknown_field(message) else {
        let message = text::in_plain_types(message);
        // The line itself is not quoted: a profile's may hold a secret.
        return match line.split_once('=') {
            Some((key, _)) if key.trim_ascii().chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) => {
                format!("{}: {message}", key.trim())
            }
            _ if line.contains('\r') => "lines must end in LF or CRLF, not in CR alone".to_owned(),
            _ if line.contains('\u{a0}') => "the line holds a no-break space; use an ordinary one".to_owned(),
            _ => message,
        };
    };
    let takes_key = |section: &&str| {
        let trial = toml::from_str::<SettingsFile>(&format!("{section}.{key:?} = {{}}"));
        trial.is_err_and(|error| text::unknown_field(error.message()).is_none())
    };
    match (text::nearest(key, known.iter().copied()), SECTIONS.into_iter().find(takes_key)) {
        (_, Some(section)) => format!("unknown key `{key}` here; it belongs under [{section}]"),
        (Some(near), _) => format!("unknown key `{key}`; did you mean `{near}`?"),
        (None, None) => format!("unknown key `{key}`; the keys here are {}", known.join(", ")),
    }
}
