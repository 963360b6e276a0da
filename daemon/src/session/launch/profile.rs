//! Gives one call the variables of a profile.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::Settings;
use crate::environ::Variables;
use crate::shells::Kind;
use crate::text;

const LIST_SEPARATOR: &str = if cfg!(windows) { ";" } else { ":" };

/// What is expanded in a profile's value: `${NAME}` anywhere, but `~` and `$NAME` only as the first folder of a path,
/// since a password may hold either.
static REFERENCE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(r"\$\{{(?<braced>[^}}]+)\}}|(?<before>^|{LIST_SEPARATOR})(?:~|\$(?<bare>\w+))")).ok()
});

pub(super) fn apply(settings: &Settings, name: &str, shell: Kind, variables: &mut Variables) -> Result<(), String> {
    let profile = settings.profiles.get(name).ok_or_else(|| {
        let names: Vec<_> = settings.profiles.keys().map(String::as_str).collect();
        format!("Unknown profile {}. The profiles are: {}.", text::one_line(name, 60), names.join(", "))
    })?;
    if !profile.shells.0.is_empty() && !profile.shells.0.contains(&shell) {
        let shells: Vec<_> = profile.shells.0.iter().map(|kind| kind.name()).collect();
        return Err(format!("The profile {name} is for {}, not {shell}.", shells.join(", ")));
    }
    let before = variables.clone();
    profile.env.iter().for_each(|(name, value)| variables.set(name, expanded(value, &before)));
    Ok(())
}

fn expanded(value: &str, variables: &Variables) -> String {
    let replace = |found: &Captures| {
        if let Some(name) = found.name("braced") {
            return variables.get(name.as_str()).unwrap_or_default().to_string_lossy().into_owned();
        }
        let rest = &value[found.get(0).map_or(0, |whole| whole.end())..];
        let is_folder =
            rest.is_empty() || rest.starts_with(std::path::is_separator) || rest.starts_with(LIST_SEPARATOR);
        let folder = found.name("bare").map_or(variables.home(), |name| variables.get(name.as_str()).map(Into::into));
        match folder.filter(|_| is_folder) {
            Some(folder) => format!("{}{}", &found["before"], folder.display()),
            None => found[0].to_owned(),
        }
    };
    REFERENCE.as_ref().map_or(value.into(), |reference| reference.replace_all(value, replace)).into_owned()
}
