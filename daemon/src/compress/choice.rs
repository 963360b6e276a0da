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
const MAX_SUBJECTS: usize = 32;

#[derive(Clone)]
pub struct Choice<'a> {
    pub role: Role,
    pub filters: Vec<&'a Filter>,
    /// The output is known to be an answer; it is not merely from a program that nothing is known of.
    pub is_known_answer: bool,
    /// Some of it is.
    pub holds_answer: bool,
    pub views_log_file: bool,
    pub subjects: Vec<String>,
}

impl<'a> Choice<'a> {
    pub fn from_command(catalog: &'a Filters, command: &str) -> Self {
        let printers = command::printers(command).unwrap_or_default();
        let parts: Vec<Part> = printers.iter().filter_map(|invocation| Part::of(catalog, invocation)).collect();
        let mut choice = Self {
            role: parts.iter().map(Part::role).min().unwrap_or(Role::Answer),
            filters: Vec::new(),
            is_known_answer: !parts.is_empty() && parts.iter().all(Part::is_pure_answer),
            holds_answer: parts.iter().any(Part::is_pure_answer),
            views_log_file: printers.iter().any(Invocation::views_log_file),
            subjects: printers.iter().flat_map(Invocation::subjects).take(MAX_SUBJECTS).map(str::to_owned).collect(),
        };
        for part in &parts {
            if let Part::Filtered(filter) = part {
                choice.add(catalog, filter);
            }
        }
        if parts.len() > 1 && choice.role == Role::Answer {
            // One command's patterns must not eat another's answer. Beside a program that nothing is known of, those
            // of a tool with a format of its own are safe enough.
            choice
                .filters
                .retain(|filter| !choice.holds_answer && (filter.is_users || !filter.spec.recognise.is_empty()));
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

/// One pipeline's share of the output.
enum Part<'a> {
    Filtered(&'a Filter),
    /// A tool was asked for something other than its log.
    Asked,
    Unknown,
}

impl<'a> Part<'a> {
    /// `None` for a pipeline that shows nothing worth a choice.
    fn of(catalog: &'a Filters, invocation: &Invocation) -> Option<Self> {
        let part = match catalog.for_command(invocation) {
            Some(filter) if filter.is_excepted(&invocation.arguments) => Self::Asked,
            Some(filter) if filter.is_users => Self::Filtered(filter),
            _ if invocation.is_quiet() => return None,
            _ if asks_for_answer(invocation) => Self::Asked,
            Some(filter) => Self::Filtered(filter),
            None => Self::Unknown,
        };
        // A tool whose stdout goes to a file still prints its log on stderr.
        let prints_log = matches!(part, Self::Filtered(_)) && !part.is_pure_answer();
        (prints_log || !invocation.stdout_redirected).then_some(part)
    }

    fn role(&self) -> Role {
        if let Self::Filtered(filter) = self { filter.spec.output } else { Role::Answer }
    }

    fn is_pure_answer(&self) -> bool {
        match self {
            Self::Filtered(filter) => filter.spec.output == Role::Answer && !filter.has_rules(),
            Self::Asked => true,
            Self::Unknown => false,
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
