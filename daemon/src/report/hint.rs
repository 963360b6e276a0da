//! What to check or do next after a failure.

use super::clues::{Diagnosis, failed_stages, word_stages};
use super::{Directions, Failure, Report};
use crate::model::{Definition, Record};
use crate::text;

const LONGEST_HINT: usize = 300;

impl Report {
    /// What to check or do next, beyond what the failure's message says.
    pub fn advice(&self, directions: &Directions) -> Option<String> {
        let failure = self.failure()?;
        let advice = (self.diagnosis().map(|it| for_diagnosis(it, directions)))
            .or_else(|| for_kind(failure, &self.record, directions))
            .or_else(|| self.for_bare_exit_one())?;
        Some(text::start(&advice, LONGEST_HINT).to_owned())
    }

    /// For an exit 1 that may look like a query's answer.
    fn for_bare_exit_one(&self) -> Option<String> {
        let record = &self.record;
        let is_silent = record.extent.bytes == 0 && record.stages.last() == Some(&1);
        if let Some(stages) = is_silent.then(|| failed_stages(record)).flatten() {
            return Some(format!("Before the last stage, {}.", word_stages(&stages)));
        }
        // bash has said that it ran something else last.
        let query = &self.answer().filter(|_| !record.shell.ends_with("bash"))?.query;
        Some(format!("Either {} {}, or another command failed.", query.name, query.answer))
    }

    /// For a layout that shows no message: the advice, or else the message if the exit code does not tell the story.
    pub fn hint(&self, directions: &Directions) -> Option<String> {
        let needs_message = |it: &&Failure| matches!(it, Failure::Stopped | Failure::NotStarted(_) | Failure::Lost);
        self.advice(directions).or_else(|| self.failure().filter(needs_message).map(Failure::message))
    }
}

pub(super) fn for_diagnosis(diagnosis: &Diagnosis, directions: &Directions) -> String {
    match diagnosis {
        Diagnosis::CrLf(script) => {
            let name = script.as_deref().map(|name| text::one_line(name, 80));
            let subject = name.as_deref().unwrap_or("The command, or a script that it runs,");
            let file = name.as_deref().and_then(|name| shlex::try_quote(name).ok()).unwrap_or("FILE".into());
            format!(
                "{subject} has CRLF line endings, and the CR is read as text. `perl -pi -e 's/\\r$//' {file}` removes them."
            )
        }
        Diagnosis::WantedEditor => {
            "No editor opens here. Set EDITOR, in the command, to a script that edits the file that it is given."
                .to_owned()
        }
        Diagnosis::WantedTerminal => {
            format!("It seems to have wanted a terminal or an answer: {}.", directions.to_answer)
        }
        Diagnosis::FoundOwnShell => {
            "`pgrep -f` also finds a shell whose own command holds the pattern, so such a loop \
            never ends. Write the pattern as '[n]ame'."
                .to_owned()
        }
    }
}

fn for_kind(failure: &Failure, record: &Record, directions: &Directions) -> Option<String> {
    let folder = record.directory.display();
    Some(match failure {
        Failure::CommandNotFound { name: Some(name), definition: Some(it), .. } => about_definition(name, it, record),
        Failure::CommandNotFound { name: Some(name), similar, .. } if !name.contains('/') => match similar {
            Some(similar) => format!("`{name}` is not on PATH. Did you mean `{similar}`?"),
            None => {
                let source = record.conditions.path_source.as_ref().map(|it| format!(", which is from {it}"));
                format!("`{name}` is not on PATH{}. Install it, or give its full path.", source.unwrap_or_default())
            }
        },
        Failure::CommandNotFound { .. } => format!("Check the name; relative paths start from {folder}."),
        Failure::PermissionDenied if !record.conditions.is_sandboxed => {
            "Check the file's owner and mode; a script needs chmod +x.".to_owned()
        }
        Failure::PermissionDenied | Failure::Failed { sandbox_may_be_cause: true } => {
            directions.about_sandbox.to_owned()
        }
        Failure::FileNotFound => format!("Relative paths start from {folder}."),
        Failure::Killed(Some("SIGKILL")) => "Ended by SIGKILL, perhaps for using too much memory.".to_owned(),
        Failure::Killed(signal) => format!("Ended by {}.", signal.unwrap_or("a signal")),
        Failure::TimedOut(limit) => format!("Ended after {} s. {}", limit.as_secs_f64(), directions.after_timeout),
        _ => return None,
    })
}

fn about_definition(
    name: &str,
    Definition { shell, is_alias, needs_login, file }: &Definition,
    record: &Record,
) -> String {
    let kind = if *is_alias { "an alias" } else { "a function" };
    let way = match file.as_deref().filter(|_| *shell == record.shell).and_then(|file| shlex::try_quote(file).ok()) {
        Some(file) => format!("Load it first: `. {file}; {name} …`"),
        None => format!("Use `{shell} -{}ic '{name} …'`", if *needs_login { "l" } else { "" }),
    };
    format!("`{name}` is {kind} of the user's {shell}, not a program, and commands do not load those. {way}.")
}
