//! From a word of a command to the name of a program.

use super::Property::{ForeignShell, Shell, Versioned};
use super::is_listed;
use super::property::BY_NAME;
use crate::syntax::Grammar;

const EXTENSIONS: &[&str] = &[".exe", ".cmd", ".bat", ".com"];

/// A word that holds one of these is text for a shell, and no name.
pub(super) const SHELL_SYNTAX: [char; 6] = [' ', '\t', '\n', ';', '&', '|'];

/// Each line is one of the shell's own commands and then its aliases. PowerShell's are those on Windows.
const POWERSHELL: &str = include_str!("powershell-aliases.txt");
const CMD: &str = "del erase\nrmdir rd\nmkdir md\ncd chdir\nrename ren";

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The name in lower case, without an extension that Windows lets a command leave out.
pub fn without_extension(name: &str) -> String {
    let name = name.to_lowercase();
    // Windows ignores dots and spaces at the end of a name.
    let trimmed = name.trim_end_matches(['.', ' ']);
    EXTENSIONS.iter().find_map(|extension| trimmed.strip_suffix(extension)).map_or_else(|| name.clone(), String::from)
}

/// A program's name without folder, case or extension. macOS and WSL ignore those as Windows does.
pub fn program_name(path: &str) -> String {
    without_extension(file_name(path))
}

/// `gcc` for `gcc-12`. Only where the table says so, since `base64` is no version of `base`.
pub fn without_version(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    let mut properties = BY_NAME.get(stem).into_iter().flatten().flat_map(|row| row.properties);
    if properties.any(|it| matches!(it, Versioned | Shell(_) | ForeignShell)) { stem } else { name }
}

/// The one name that stands for `name`, which is in lower case, and for all its aliases.
pub fn canonical_name(grammar: Grammar, name: &str) -> &str {
    let table = match grammar {
        Grammar::PowerShell => POWERSHELL,
        Grammar::Cmd => CMD,
        _ => return name,
    };
    let line = table.lines().find(|line| is_listed(line, name));
    line.and_then(|line| line.split(' ').next()).unwrap_or(name)
}

/// The program that a package is named after, if `word` also has a source or a version: `npm:jest@29`, `rails:7.1`.
pub(super) fn package_name(word: &str) -> Option<&str> {
    let file = file_name(word);
    let name = file.rsplit([':', '#']).find(|piece| piece.starts_with(char::is_alphabetic))?;
    name.split(['@', '=', '<', '>', '~', '!', '[']).next().filter(|name| *name != file && !word.contains(SHELL_SYNTAX))
}
