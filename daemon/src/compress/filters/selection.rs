//! Decides from the command, and then from its output, whether that output is an answer or a log, and which filters
//! apply to it.

use super::catalog::Filters;
use super::command::{self, Invocation};
use super::filter::{Filter, Role};
use crate::compress::capture::Line;
use crate::compress::weights::TOO_SHORT_FOR_RECORDS;
use crate::programs::is_listed;
use crate::text::Returns;

/// Options with which any tool prints what the caller asked to read instead of its usual log.
const ANSWER_OPTIONS: &str = "--help -help --version -version --json -json --format --output-format --message-format \
                              --porcelain --list --dry-run --explain --print-config --show-config --diff";
/// The filter for lines that are noise in any log.
const COMMON: &str = "common";
const MAX_OPERANDS: usize = 32;

#[derive(Clone)]
pub struct Selection<'a> {
    catalog: &'a Filters,
    pub role: Role,
    pub filters: Vec<&'a Filter>,
    /// All of the output is known to be an answer. That of an unknown program is only assumed to be one.
    pub is_known_answer: bool,
    /// At least one of the command's pipelines prints a known answer.
    pub holds_answer: bool,
    /// At least one of them is a tool that prints logs, or may run one.
    pub runs_tool: bool,
    /// All of the output is the text of files, as from `cat`, or at least some of it is.
    pub views_file: bool,
    holds_file: bool,
    /// The command is like `tail server.log`.
    pub views_log_file: bool,
    /// The packages, files and tests that the command names.
    pub operands: Vec<String>,
}

impl<'a> Selection<'a> {
    pub fn from_command(catalog: &'a Filters, command: &str) -> Self {
        let printers = command::printers(command).unwrap_or_default();
        let parts: Vec<Part> = printers.iter().filter_map(|invocation| Part::of(catalog, invocation)).collect();
        let mut selection = Self {
            catalog,
            role: parts.iter().map(Part::role).min().unwrap_or(Role::Answer),
            filters: Vec::new(),
            is_known_answer: !parts.is_empty() && parts.iter().all(Part::is_pure_answer),
            holds_answer: parts.iter().any(Part::is_pure_answer),
            runs_tool: parts.iter().any(|part| part.role() != Role::Answer),
            views_file: printers.iter().all(|it| it.is_quiet() || it.views_file()),
            holds_file: printers.iter().any(Invocation::views_file),
            views_log_file: printers.iter().any(Invocation::views_log_file),
            operands: printers.iter().flat_map(Invocation::subjects).take(MAX_OPERANDS).map(str::to_owned).collect(),
        };
        for part in &parts {
            if let Part::Filtered(filter) = part {
                selection.add(filter);
            }
        }
        if parts.len() > 1 && selection.role == Role::Answer {
            // One command's patterns must not drop lines of another's answer, so none apply beside a known answer.
            // Beside an unknown program, the user's filters stay, and those of tools with a recognisable format.
            selection
                .filters
                .retain(|filter| !selection.holds_answer && (filter.is_users || !filter.spec.recognise.is_empty()));
        }
        selection
    }

    /// How carriage returns are read. Only what is known to be a log may lose text to them unexamined.
    pub fn returns(&self) -> Returns {
        match self.role {
            Role::Log => Returns::Overwrite,
            _ if self.is_known_answer && !self.views_log_file => Returns::Keep,
            _ => Returns::Guess,
        }
    }

    /// Whether output of this size passes as it is if it fits, whatever it holds.
    pub fn passes_whole(&self, bytes: usize) -> bool {
        let has_rules = self.filters.iter().any(|filter| filter.has_rules());
        self.role == Role::Answer && !has_rules && (bytes <= TOO_SHORT_FOR_RECORDS || !self.may_hold_records(true))
    }

    /// Whether output that is not known to be a log is searched for records. What an unknown program prints as it
    /// succeeds is its answer, however much that looks like failures. So is a file.
    pub fn may_hold_records(&self, failed: bool) -> bool {
        if self.holds_answer { self.runs_tool && !self.holds_file } else { failed || self.runs_tool }
    }

    /// Adds the filters of the tools that show in the output. A runner that ran one of them prints a log.
    pub fn recognise(&mut self, lines: &[Line]) {
        for filter in self.catalog.recognised(lines.iter().map(|line| line.text.as_str())) {
            if filter.spec.output == Role::Log {
                self.role = Role::Log;
            }
            self.add(filter);
        }
        if self.role == Role::Log {
            self.treat_as_log();
        }
    }

    pub fn treat_as_log(&mut self) {
        self.role = Role::Log;
        self.catalog.named(COMMON).into_iter().for_each(|common| self.add(common));
    }

    /// The filters' names joined by `+`, for the record of the run.
    pub fn names(&self) -> Option<String> {
        let names: Vec<&str> = self.filters.iter().map(|it| it.name.as_str()).filter(|name| *name != COMMON).collect();
        (!names.is_empty()).then(|| names.join("+"))
    }

    /// Whether some filter describes the format to expect, so that output in another can be told from it.
    pub fn expects_format(&self) -> bool {
        self.filters.iter().any(|filter| filter.name != COMMON && filter.has_rules())
    }

    /// The patterns for lines that must survive a flood: the filters' errors, and what the user's own keep.
    pub fn error_patterns(&self) -> Vec<String> {
        let patterns = self
            .filters
            .iter()
            .flat_map(|filter| filter.spec.error.iter().chain(filter.spec.keep.iter().filter(|_| filter.is_users)));
        patterns.map(|pattern| pattern.get_ref().clone()).collect()
    }

    fn add(&mut self, filter: &'a Filter) {
        if self.filters.iter().all(|added| added.name != filter.name) {
            self.filters.push(filter);
            for used in filter.spec.uses.iter().filter_map(|name| self.catalog.named(name.get_ref())) {
                self.add(used);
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
    /// `None` for a pipeline that prints next to nothing, such as `cd x` or `ls > file`.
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

    /// Whether it is known to print an answer, from which no pattern takes anything.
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
    let is_answer_option = |word: &String| is_listed(ANSWER_OPTIONS, word.split('=').next().unwrap_or(word));
    arguments.iter().any(is_answer_option)
        || arguments.first().is_some_and(|word| matches!(word.as_str(), "help" | "version"))
        || arguments.last().is_some_and(|word| word == "-h" && arguments.len() <= 2)
}
