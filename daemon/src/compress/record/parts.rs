//! A record: its name, location and message, and the part that each of its rows plays.

use std::ops::Range;

use crate::compress::failure::Severity;

/// What a record is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A test that failed. It is known by its name.
    #[default]
    Test,
    /// What a compiler or a linter says of a place in the source.
    Finding,
    /// A stack that belongs to no test: an uncaught exception, a panic or a report on memory.
    Crash,
}

/// What a row is to its record, from the most needed to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Title,
    Location,
    Message,
    /// What was expected or found, a line of a diff, or more of the message.
    Value,
    /// The source line that failed.
    Statement,
    /// The project's innermost frame in a further stack, such as the one that allocated the memory.
    InnerFrame,
    /// One of the project's next few frames.
    Frame,
    /// A note, a hint or a function's arguments.
    Remark,
    /// What the test printed.
    Output,
    /// One of its frames further from the failure.
    OuterFrame,
    /// Source around the statement, and the frames of a deep stack.
    Source,
    Library,
    /// Advice and bookkeeping that every failure has.
    Boilerplate,
    /// A blank line or a ruler. Its loss needs no marker.
    Spacing,
}

impl Part {
    pub fn words(self) -> &'static str {
        match self {
            Self::Title => "name",
            Self::Location => "location",
            Self::Message => "message",
            Self::Value => "value",
            Self::Statement => "statement",
            Self::InnerFrame | Self::Frame | Self::OuterFrame => "own frame",
            Self::Remark => "note",
            Self::Output => "output",
            Self::Source => "source",
            Self::Library => "library frame",
            Self::Boilerplate => "boilerplate",
            Self::Spacing => "spacing",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    pub format: &'static str,
    pub subject: Subject,
    /// `Error` or `Warning`.
    pub severity: Severity,
    /// A test's name. Other records have none.
    pub name: String,
    /// What its one-line form starts with. If a format leaves this empty, it is the first `Title` row.
    pub title: String,
    /// If a format leaves this empty, it is the first `Message` row.
    pub message: String,
    /// Its location, and then its other places in the project's code. Each is spelled as the tool printed it.
    pub places: Vec<String>,
    /// The file of a finding, with which its location starts. For a test, whatever sets it apart from others of its
    /// name.
    pub file: String,
    /// The tool names the file only once, above its findings.
    pub is_under_file: bool,
    /// The row with the innermost statement. Two tests with one message may have failed for different reasons.
    pub statement: Option<usize>,
    /// Rows that it shares with its neighbours, and that are shown above the first of them: a file, or a function.
    pub heading: Range<usize>,
    /// A row in a closing list that gives the name by which the test can be run again. The `title` has that name, and
    /// is shown above the record's own rows.
    pub alias: Option<usize>,
    /// The record whose error the tool printed for this one as well, counted back from this one.
    pub shares_error: Option<usize>,
    /// Its rows, in the order in which they are shown. The first is where the record stands in the reply.
    pub pieces: Vec<(usize, Part)>,
}

impl Record {
    /// A failed test that the row at `title` names.
    pub fn test(title: usize, name: &str) -> Self {
        Self { name: name.to_owned(), pieces: vec![(title, Part::Title)], severity: Severity::Error, ..Self::default() }
    }

    pub fn crash() -> Self {
        Self { subject: Subject::Crash, severity: Severity::Error, ..Self::default() }
    }

    /// `place` starts with `file`.
    pub fn finding(severity: Severity, file: &str, place: &str, message: &str) -> Self {
        let (file, places, message) = (file.to_owned(), vec![place.to_owned()], message.to_owned());
        Self { subject: Subject::Finding, severity, file, places, message, ..Self::default() }
    }

    pub fn add(&mut self, row: usize, part: Part) {
        self.pieces.push((row, part));
    }

    pub fn add_all(&mut self, rows: Range<usize>, part: Part) {
        self.pieces.extend(rows.map(|row| (row, part)));
    }

    /// Gives it the name that the row at `alias` has. Its first row then needs showing only if it says more.
    pub fn add_alias(&mut self, alias: usize, name: &str, title: String) {
        if title.ends_with(&self.name) {
            self.pieces[0].1 = Part::Spacing;
        }
        (self.name, self.title, self.alias) = (name.to_owned(), title, Some(alias));
    }

    /// Its own rows, its heading and its alias.
    pub fn all_rows(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().map(|piece| piece.0).chain(self.heading.clone()).chain(self.alias)
    }

    pub fn rows_of(&self, part: Part) -> impl DoubleEndedIterator<Item = usize> {
        self.pieces.iter().filter(move |piece| piece.1 == part).map(|piece| piece.0)
    }

    pub fn has(&self, part: Part) -> bool {
        self.rows_of(part).next().is_some()
    }

    pub fn location(&self) -> &str {
        self.places.first().map_or("", String::as_str)
    }

    /// From its first row to its last, spacing aside.
    pub fn span(&self) -> Range<usize> {
        let rows = || self.pieces.iter().filter(|piece| piece.1 != Part::Spacing).map(|piece| piece.0);
        let first = self.pieces[0].0;
        rows().fold(first, usize::min)..rows().fold(first, usize::max) + 1
    }

    /// What to call it in a sentence.
    pub fn label(&self) -> &str {
        [self.name.as_str(), self.location()].into_iter().find(|it| !it.is_empty()).unwrap_or(&self.message)
    }
}
