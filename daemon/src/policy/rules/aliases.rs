//! The other names that PowerShell and cmd have for their own commands.

use crate::policy::Grammar;
use crate::programs::is_listed;

/// Each line is a command and then its aliases, on Windows, where there are most.
const POWERSHELL: &str = include_str!("powershell-aliases.txt");
const CMD: &str = "del erase\nrmdir rd\nmkdir md\ncd chdir\nrename ren";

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
