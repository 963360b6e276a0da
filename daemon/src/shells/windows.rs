//! What cmd, Git Bash and WSL need beyond their arguments.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::invocation::TEXT_VARIABLE;
use super::{Invocation, Kind};

/// The variable that keeps cmd from running a `git.bat` in the working folder in place of the `git` that an allow list
/// means.
pub const NO_PROGRAMS_FROM_FOLDER: (&str, &str) = ("NoDefaultCurrentDirectoryInExePath", "1");

/// Git Bash reads its Windows command line by rules of its own, which halve backslashes and cut long arguments. So a
/// first bash takes the text from a variable and hands it to a second. Under `-p` the first leaves `BASH_ENV` unread.
const RELAY: &str = r#"set -- "$@" "$SHELLKEEP_COMMAND"; unset SHELLKEEP_COMMAND; exec -a bash "$BASH" "$@""#;

/// Reports the folder, and the variables that Git Bash translates as it starts, in Windows' form. Where a name comes
/// twice, the later value counts.
pub(super) const GIT_BASH_STATE: &str = r#"command printf '%s\0' "$(pwd -W)"; /usr/bin/env -0; for _n in PATH HOME TEMP TMP TMPDIR; do [ -z "${!_n-}" ] || command printf '%s=%s\0' "$_n" "$(/usr/bin/cygpath -wp "${!_n}")"; done; "#;

impl Invocation {
    /// With `/s`, cmd removes the outer quotes and reads the rest as if it had been typed.
    pub(super) fn for_cmd(mut self, command: &str) -> Self {
        self.verbatim_argument = Some(format!("\"{}\"", command.trim_matches(['\r', '\n'])));
        self
    }

    pub(super) fn for_git_bash(mut self, command: &str) -> Self {
        self.arguments.splice(..0, ["--norc", "-p", "-c", RELAY, "bash"].map(OsString::from));
        self.variables.push((TEXT_VARIABLE.into(), command.into()));
        self
    }
}

impl Kind {
    /// Refuses what cmd would get wrong and still report as a success.
    pub fn check(self, command: &str, directory: &Path) -> Result<(), &'static str> {
        match self {
            Self::Cmd if command.trim().contains(['\r', '\n']) => {
                Err("cmd would run only the first line: join the lines with && or &, or put them in a .cmd file")
            }
            Self::Cmd if dunce::simplified(directory).to_string_lossy().starts_with(r"\\") => {
                Err("cmd cannot start in a network folder, or one with a very long path: use pushd, or powershell")
            }
            _ => Ok(()),
        }
    }
}

/// Joins a command's words, as far as cmd and PowerShell agree on how to quote them.
pub fn join_plain_words(words: &[String]) -> Result<String, String> {
    let is_plain = |c: char| c.is_alphanumeric() || r"-_./:=+\".contains(c);
    let spell = |(index, word): (usize, &String)| match word {
        _ if !word.is_empty() && word.chars().all(is_plain) => Ok(word.clone()),
        _ if index > 0 && word.ends_with(|c| c != '\\') && word.chars().all(|c| is_plain(c) || c == ' ') => {
            Ok(format!("\"{word}\""))
        }
        _ => Err(format!("each shell quotes {word:.60?} its own way: give the whole command as one argument")),
    };
    Ok(words.iter().enumerate().map(spell).collect::<Result<Vec<_>, _>>()?.join(" "))
}

/// Where Git Bash may be, given a `git.exe` in Git's `cmd`, `bin` or `mingw64\bin`. The `bash.exe` on PATH is WSL's.
pub(super) fn git_bash_beside(git: &Path) -> impl Iterator<Item = PathBuf> {
    git.ancestors().skip(2).take(2).map(|root| root.join("bin").join("bash.exe"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_takes_one_line_in_a_local_folder() {
        let local = Path::new(r"C:\work");
        assert_eq!(Kind::Cmd.check("\r\necho a & echo b\r\n", local), Ok(()));
        assert!(Kind::Cmd.check("echo a\necho b", local).unwrap_err().contains("only the first line"));
        assert!(Kind::Cmd.check("del *", Path::new(r"\\server\share")).unwrap_err().contains("network folder"));
        assert_eq!(Kind::PowerShell.check("a\nb", Path::new(r"\\server\share")), Ok(()));
    }

    #[test]
    fn words_are_joined_only_where_no_shell_would_misread_them() {
        let join = |words: &[&str]| join_plain_words(&words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>());
        assert_eq!(join(&["dir", "/b", r"C:\x\", r"C:\my files"]).unwrap(), r#"dir /b C:\x\ "C:\my files""#);
        for words in [["echo", "a&b"], ["echo", "%OS%"], ["echo", "$x"], ["echo", ""], ["dir", r"a b\"], ["a b", "c"]] {
            assert!(join(&words).unwrap_err().contains("one argument"), "{words:?}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn the_relay_hands_on_the_text_and_the_prelude_untouched() {
        use crate::shells::{Report, Reporting, Shell};

        let scratch = tempfile::tempdir().unwrap();
        let report = scratch.path().join("report");
        let reporting =
            Reporting { path: report.to_str().unwrap(), state: false, scratch: scratch.path(), environment: &[] };
        let shell = Shell { kind: Kind::GitBash, program: "bash".into(), arguments: None };
        let command = r#"printf '%s|' 'a\\b "c"' * $0 $# "${SHELLKEEP_COMMAND-}${BASH_ENV-}"; (exit 4) | cat"#;
        let invocation = shell.invocation(command, false, Some(reporting)).unwrap();
        let mut bash = std::process::Command::new(&shell.program);
        let output = bash.args(invocation.arguments).envs(invocation.variables).current_dir(&scratch).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), r#"a\\b "c"|prelude.sh|bash|0||"#);
        assert_eq!(Report::parse(&std::fs::read(report).unwrap()).stages, [4, 0]);
    }
}
