//! Decides from the command, and then from its output, whether that output is an answer or a log, and which filters
//! apply to it.

use super::catalog::Filters;
use super::command::{self, Invocation};
use super::filter::{Filter, Role};
use super::line::Line;

/// Options with which any tool prints what the caller asked to read instead of its usual log.
const ANSWER_OPTIONS: &[&str] = &[
    "--help",
    "-help",
    "--version",
    "-version",
    "--json",
    "-json",
    "--format",
    "--output-format",
    "--message-format",
    "--porcelain",
    "--list",
    "--dry-run",
    "--explain",
    "--print-config",
    "--show-config",
    "--diff",
];
/// Holds the patterns for lines that are noise in any log.
const COMMON: &str = "common";

#[derive(Clone)]
pub struct Choice<'a> {
    pub role: Role,
    pub filters: Vec<&'a Filter>,
    /// A filter says that this output is an answer; it is not merely from an unknown command.
    pub is_known_answer: bool,
    pub views_log_file: bool,
}

impl<'a> Choice<'a> {
    pub fn from_command(catalog: &'a Filters, command: &str) -> Self {
        let printers = command::printers(command).unwrap_or_default();
        let views_log_file = printers.iter().any(Invocation::views_log_file);
        let mut choice = Self { role: Role::Log, filters: Vec::new(), is_known_answer: false, views_log_file };
        let (mut printing, mut answers) = (0, 0);
        for invocation in &printers {
            let own = catalog.own_for(invocation);
            let filter = own.or_else(|| catalog.builtin_for(invocation));
            let prints_log = filter.is_some_and(|filter| filter.spec.output != Role::Answer);
            // A tool whose stdout goes to a file still prints its log on stderr.
            if (own.is_none() && invocation.is_quiet())
                || (invocation.stdout_redirected && filter.is_none_or(|it| !it.has_rules()) && !prints_log)
            {
                continue;
            }
            printing += 1;
            let asks_for_answer = (own.is_none() && asks_for_answer(invocation))
                || filter.is_some_and(|filter| filter.is_excepted(&invocation.arguments));
            let role = filter.filter(|_| !asks_for_answer).map_or(Role::Answer, |filter| filter.spec.output);
            answers += usize::from(asks_for_answer || (filter.is_some() && !prints_log));
            choice.role = choice.role.min(role);
            filter.filter(|_| !asks_for_answer).into_iter().for_each(|filter| choice.add(catalog, filter));
        }
        choice.is_known_answer = answers > 0 && answers == printing;
        if printing == 0 {
            choice.role = Role::Answer;
        } else if printing > 1 && choice.role == Role::Answer {
            // One command's patterns must not eat another's answer. Beside an unknown command, those of a tool with
            // a format of its own are safe enough.
            choice.filters.retain(|filter| answers == 0 && !filter.spec.recognise.is_empty());
        }
        choice
    }

    /// Whether output that fits passes as it is, whatever it holds.
    pub fn passes_whole(&self) -> bool {
        self.role == Role::Answer && !self.filters.iter().any(|filter| filter.has_rules())
    }

    /// Adds the filters of the tools that show in the output. A runner that ran one of them prints a log.
    pub fn recognise(&mut self, catalog: &'a Filters, lines: &[Line]) {
        for filter in catalog.recognised(lines.iter().map(|line| line.text.as_str())) {
            if filter.spec.output == Role::Log {
                self.role = Role::Log;
            }
            self.add(catalog, filter);
        }
        if self.role == Role::Log {
            self.treat_as_log(catalog);
        }
    }

    pub fn treat_as_log(&mut self, catalog: &'a Filters) {
        self.role = Role::Log;
        catalog.named(COMMON).into_iter().for_each(|common| self.add(catalog, common));
    }

    pub fn names(&self) -> Option<String> {
        let names: Vec<&str> = self.filters.iter().map(|it| it.name.as_str()).filter(|name| *name != COMMON).collect();
        (!names.is_empty()).then(|| names.join("+"))
    }

    /// Whether some filter describes the format to expect, so that output in another can be told from it.
    pub fn expects_format(&self) -> bool {
        self.filters.iter().any(|filter| filter.name != COMMON && filter.has_rules())
    }

    fn add(&mut self, catalog: &'a Filters, filter: &'a Filter) {
        if self.filters.iter().all(|added| added.name != filter.name) {
            self.filters.push(filter);
            for used in filter.spec.uses.iter().filter_map(|name| catalog.named(name.get_ref())) {
                self.add(catalog, used);
            }
        }
    }
}

fn asks_for_answer(invocation: &Invocation) -> bool {
    let arguments = &invocation.arguments;
    let is_answer_option = |word: &String| ANSWER_OPTIONS.contains(&word.split('=').next().unwrap_or(word));
    arguments.iter().any(is_answer_option)
        || arguments.first().is_some_and(|word| matches!(word.as_str(), "help" | "version"))
        || arguments.last().is_some_and(|word| word == "-h" && arguments.len() <= 2)
}
