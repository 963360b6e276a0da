//! One filter: its TOML form, checked with line numbers, and its patterns, compiled on first use.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use regex::{Regex, RegexSet};
use serde::Deserialize;
use toml::Spanned;

/// A filter file that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {message}", file.display())]
pub struct FilterError {
    pub file: PathBuf,
    pub line: usize,
    pub message: String,
}

/// What a command's output is to its caller.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Role {
    /// Loses only what the filter's own patterns name.
    Answer,
    /// An answer, unless a tool that prints logs is recognised in it.
    Runner,
    /// Also loses repeats, and is ranked.
    #[default]
    Log,
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.trim().to_lowercase().as_str() {
            "answer" => Ok(Self::Answer),
            "runner" => Ok(Self::Runner),
            "log" => Ok(Self::Log),
            _ => Err(format!("`output` is \"log\", \"runner\" or \"answer\", not {word:?}")),
        }
    }
}

/// What a filter says about a line. Of several, the greatest holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// A repeat of the other lines that match the pattern with this number.
    Fold(usize),
    /// An echoed command. It is folded if the run failed, and dropped if not.
    Echo,
    Drop,
    DropBlock,
    Error,
    Keep,
}

type Patterns = Vec<Spanned<String>>;

/// A filter file as it is written. docs/compression.md explains the keys.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// For the reader, and for the table in the manual.
    #[serde(rename = "description")]
    _description: String,
    pub commands: Patterns,
    except: Patterns,
    pub output: Role,
    #[serde(alias = "recognize")]
    pub recognise: Patterns,
    pub uses: Patterns,
    drop: Patterns,
    drop_block: Patterns,
    fold: Patterns,
    echo: Patterns,
    pub error: Patterns,
    pub keep: Patterns,
    replace: Vec<Replacement>,
    pub head: Option<usize>,
    pub tail: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Replacement {
    pattern: Spanned<String>,
    with: String,
}

#[derive(Debug)]
struct Compiled {
    lines: RegexSet,
    marks: Vec<Mark>,
    replacements: Vec<Regex>,
}

#[derive(Debug)]
pub struct Filter {
    pub name: String,
    pub is_users: bool,
    pub spec: Spec,
    except: OnceLock<RegexSet>,
    compiled: OnceLock<Compiled>,
}

const CHECKED: &str = "a user's patterns are checked on loading, and the built-in ones by a test";

impl Filter {
    /// Reads the TOML, and leaves the patterns for later.
    pub fn parse(file: &Path, source: &str, is_users: bool) -> Result<Self, FilterError> {
        let spec = toml::from_str(source)
            .map_err(|error| fault(file, source, error.span().map_or(0, |span| span.start), error.message()))?;
        let name = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(Self { name, is_users, spec, except: OnceLock::new(), compiled: OnceLock::new() })
    }

    /// Finds every fault that would otherwise show only when the filter is used.
    pub fn check(&self, file: &Path, source: &str, is_filter: impl Fn(&str) -> bool) -> Result<(), FilterError> {
        let spec = &self.spec;
        let at = |value: &Spanned<String>, message: &str| fault(file, source, value.span().start, message);
        let replaced = spec.replace.iter().map(|replacement| &replacement.pattern);
        for pattern in self.marked_patterns().map(|(pattern, _)| pattern).chain(&spec.except).chain(replaced) {
            if let Err(error) = Regex::new(pattern.get_ref()) {
                let error = error.to_string();
                let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                return Err(at(pattern, &format!("bad regex {:?}: {reason}", pattern.get_ref())));
            }
        }
        if let Some(blank) = spec.commands.iter().chain(&spec.recognise).find(|text| text.get_ref().trim().is_empty()) {
            return Err(at(blank, "an entry of `commands` or `recognise` is empty"));
        }
        if let Some(unknown) = spec.uses.iter().find(|name| !is_filter(name.get_ref())) {
            return Err(at(unknown, &format!("`uses` names {:?}, but there is no such filter", unknown.get_ref())));
        }
        if let Some(bad) = spec.replace.iter().find(|replacement| replacement.with.contains(char::is_control)) {
            return Err(at(&bad.pattern, "`with` holds a line break or another control character"));
        }
        if spec.commands.is_empty() && spec.recognise.is_empty() {
            return Err(fault(file, source, 0, "the filter would never apply: give `commands` or `recognise`"));
        }
        let too_big = |error: regex::Error| fault(file, source, 0, &error.to_string());
        let (except, compiled) = (self.compile_except().map_err(too_big)?, self.compile().map_err(too_big)?);
        for (pattern, replacement) in compiled.replacements.iter().zip(&spec.replace) {
            if let Some(group) = unknown_group(pattern, &replacement.with) {
                let message =
                    format!("`with` uses ${group}, which the pattern lacks; write ${{1}} before a letter, $$ for $");
                return Err(at(&replacement.pattern, &message));
            }
        }
        self.except.get_or_init(|| except);
        self.compiled.get_or_init(|| compiled);
        Ok(())
    }

    pub fn has_rules(&self) -> bool {
        self.marked_patterns().next().is_some() || !self.spec.replace.is_empty() || self.limits_lines()
    }

    pub fn limits_lines(&self) -> bool {
        self.spec.head.is_some() || self.spec.tail.is_some()
    }

    /// Whether these arguments ask for an answer instead of the tool's usual log.
    pub fn is_excepted(&self, arguments: &[String]) -> bool {
        !self.spec.except.is_empty()
            && self.except.get_or_init(|| self.compile_except().expect(CHECKED)).is_match(&arguments.join(" "))
    }

    pub fn mark(&self, line: &str) -> Option<Mark> {
        let compiled = self.compiled();
        // Asking whether any pattern matches is much cheaper than asking which.
        let matching = compiled.lines.is_match(line).then(|| compiled.lines.matches(line))?;
        matching.iter().map(|number| compiled.marks[number]).max()
    }

    pub fn rewrite<'a>(&self, mut line: Cow<'a, str>) -> Cow<'a, str> {
        for (pattern, replacement) in self.compiled().replacements.iter().zip(&self.spec.replace) {
            if let Cow::Owned(changed) = pattern.replace_all(&line, &replacement.with) {
                line = Cow::Owned(changed);
            }
        }
        line
    }

    fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| self.compile().expect(CHECKED))
    }

    fn marked_patterns(&self) -> impl Iterator<Item = (&Spanned<String>, Mark)> {
        let Spec { drop, drop_block, fold, echo, error, keep, .. } = &self.spec;
        let lists = [
            (echo, Mark::Echo),
            (drop, Mark::Drop),
            (drop_block, Mark::DropBlock),
            (error, Mark::Error),
            (keep, Mark::Keep),
        ];
        let folds = fold.iter().enumerate().map(|(number, pattern)| (pattern, Mark::Fold(number)));
        lists.into_iter().flat_map(|(patterns, mark)| patterns.iter().map(move |pattern| (pattern, mark))).chain(folds)
    }

    fn compile_except(&self) -> Result<RegexSet, regex::Error> {
        RegexSet::new(self.spec.except.iter().map(Spanned::get_ref))
    }

    fn compile(&self) -> Result<Compiled, regex::Error> {
        let replacements = self.spec.replace.iter().map(|replacement| Regex::new(replacement.pattern.get_ref()));
        Ok(Compiled {
            lines: RegexSet::new(self.marked_patterns().map(|(pattern, _)| pattern.get_ref()))?,
            marks: self.marked_patterns().map(|(_, mark)| mark).collect(),
            replacements: replacements.collect::<Result<_, _>>()?,
        })
    }
}

/// A group that `with` refers to and `pattern` lacks. The regex crate would silently put nothing in its place.
fn unknown_group<'a>(pattern: &Regex, with: &'a str) -> Option<&'a str> {
    let references = with.split("$$").flat_map(|part| part.split('$').skip(1));
    let name =
        |rest: &'a str| rest.trim_start_matches('{').split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
    references.filter_map(name).find(|name| match name.parse::<usize>() {
        Ok(number) => number >= pattern.captures_len(),
        Err(_) => !name.is_empty() && !pattern.capture_names().any(|known| known == Some(name)),
    })
}

fn fault(file: &Path, source: &str, offset: usize, message: &str) -> FilterError {
    let line = source.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
    FilterError { file: file.to_owned(), line, message: message.to_owned() }
}
