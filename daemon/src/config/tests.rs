use std::path::Path;
use std::sync::Arc;

use shellkeep_link::Places;

use super::*;
use crate::shells::Kind;

const EXAMPLE: &str = include_str!("../../../config/config.example.toml");

fn parse(text: &str) -> Result<SettingsFile, String> {
    SettingsFile::parse(Path::new("c.toml"), text)
}

fn resolve(owner: &str, further: &str, flags: &[&str]) -> Result<Arc<Settings>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.toml"), owner).unwrap();
    std::fs::write(folder.path().join("more.toml"), further).unwrap();
    let flags: Vec<_> = flags.iter().chain(&["--config", "more.toml"]).map(Into::into).collect();
    Overlay::new(Options::of_shim(&flags, folder.path(), None)?)
        .settings(&SettingsSource::new(Places::all_in(folder.path())))
}

#[test]
fn the_example_shows_the_defaults() {
    let (example, defaults) = (resolve(EXAMPLE, "", &[]).unwrap(), resolve("", "", &[]).unwrap());
    let values = |it: &Settings| {
        (
            it.timeout,
            it.reply_within,
            it.compress,
            it.sandbox.clone(),
            it.history.clone(),
            it.limits.clone(),
            it.http.mcp,
        )
    };
    assert_eq!(values(&example), values(&defaults));
    assert!(!example.policy.is_restricted());
}

#[test]
fn the_example_is_valid_with_its_samples_switched_on_and_names_every_key() {
    let is_sample = |line: &&str| line.starts_with("#[") || (line.starts_with('#') && !line.starts_with("# "));
    let lines = EXAMPLE.lines().map(|line| Some(line).filter(is_sample).map_or(line, |sample| &sample[1..]));
    let switched_on = lines.collect::<Vec<_>>().join("\n");
    assert_eq!(parse(&switched_on).map(|file| file.profiles.len()), Ok(1));

    for section in ["commands", "rules", "sandbox", "history", "limits", "http", "shells.sh", "profiles.p"] {
        let error = parse(&format!("[{section}]\nzzzzzzzzzzzz = 1")).unwrap_err();
        for key in error.split_once("the keys here are ").unwrap().1.split(", ") {
            let is_named = switched_on.contains(&format!("\n{key} = ")) || switched_on.contains(&format!(".{key}]"));
            assert!(is_named, "{section}.{key}");
        }
    }
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let clean =
        parse("[commands]\nshell = 'bash'\n[rules]\ndeny = ['rm', 'git push']\n[limits]\noutput_bytes = 1048576\n");
    let typed = "\u{feff}[commands]\r\n shell = ' Bash ' \r\n[rules]\r\ndeny = ' rm ,git  push, '\r\n[limits]\r\noutput_bytes = '1 mib'";
    assert_eq!(parse(typed).unwrap(), clean.unwrap());
}

#[test]
fn errors_give_the_line_and_the_way_to_mend_it() {
    for (text, error) in [
        ("[rules]\n\ndenny = []", "c.toml:3: unknown key `denny`; did you mean `deny`?"),
        ("[Rules]\ndeny = []", "c.toml:1: unknown key `Rules`; did you mean `rules`?"),
        ("deny = ['rm']", "c.toml:1: unknown key `deny` here; it belongs under [rules]"),
        ("[commands]\ntimeout = 0", "c.toml:2: timeout: 0 is not a number of seconds above 0"),
        ("[shells.bahs]", "c.toml:1: unknown shell \"bahs\"; did you mean bash?"),
        ("[limits]\noutput_bytes = 'big'", "c.toml:2: output_bytes: \"big\" is not a size, such as \"256 MiB\""),
    ] {
        assert_eq!(parse(text).unwrap_err(), error);
    }
}

#[test]
fn a_connection_can_only_tighten() {
    let owner = "[rules]\ndeny = ['rm']\n[sandbox]\nenabled = true\nnetwork = false\n[shells.sh]\nenabled = false";
    let further = "[sandbox]\nenabled = false\nnetwork = true\nwritable = ['.']\n[shells.sh]\nenabled = true";
    let settings = resolve(owner, further, &["--allow", "rm"]).unwrap();
    assert_eq!(settings.policy.layers[0].deny, ["rm".parse().unwrap()]);
    let Sandbox { confines_writes, network, writable, .. } = &settings.sandbox;
    assert!(*confines_writes && !network && writable.is_empty());
    assert!(!settings.shells.contains_key(&Kind::Sh));

    let refusal = |further| resolve(owner, further, &[]).err().unwrap();
    assert!(refusal("[shells.bash]\nprogram = 'python3'").contains("only it can say how bash is run"));
    assert!(refusal("[history]\nenabled = false").contains("[history] is for the whole daemon"));
}

#[test]
fn a_shell_replaces_the_allow_list_and_adds_denials() {
    let owner = "[rules]\nallow = ['ls']\ndeny = ['rm']\n[shells.zsh]\ntimeout = 5\nrules = { allow = ['git'], deny = ['git push'] }";
    let settings = resolve(owner, "", &[]).unwrap();
    let (zsh, rules) = (&settings.shells[&Kind::Zsh], |list| crate::policy::Rule::parse_list(list).unwrap());
    assert_eq!((&zsh.policy.layers[0].allow, &zsh.policy.layers[0].deny), (&Some(rules("git")), &rules("rm,git push")));
    assert_eq!((zsh.timeout, settings.shells[&Kind::Bash].timeout), (Seconds::whole(5), Seconds::whole(600)));
}
