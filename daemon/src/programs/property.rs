//! What the table can say of a program, and how to look it up.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::table::TABLE;
use super::{OptionTable, without_version};
use crate::syntax::Grammar;

/// How a program finds the command that it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    /// `nice X`. All its options are listed, so where the command starts is certain.
    Wrapper,
    /// `uv run X`. Only some options are listed, and a word after any other may be a value or the command.
    Launcher,
    /// `coverage run X`: a launcher whose operand is a file, or a module that may also be a program.
    Script,
    /// `python -m X`.
    Module,
    /// `yarn X`: a launcher whose operand is one of the project's tasks, or failing that a program.
    Task,
}

/// One thing that is known of a program. Lists have spaces between their words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    /// A version may follow its name, as in `gcc-12`. That holds for every shell too.
    Versioned,
    /// Options that come before its subcommand.
    Leading(OptionTable),
    /// Options that may stand anywhere among its operands.
    Takes(OptionTable),
    /// Some of its subcommands, with commas between the names of one. It never runs a program by such a name.
    Subcommands(&'static str),
    /// It has no subcommands, and does the same to a file wherever that stands among the others.
    TakesFiles,
    /// `--` only ends its options. To `git reset`, say, it also means that paths follow.
    PlainDashes,
    Shell(Grammar),
    /// A shell whose language is not parsed.
    ForeignShell,

    /// It runs a command that follows these options.
    Runs(Runner, OptionTable),
    /// The command comes after one of these words, and nowhere else.
    After(&'static str),
    /// One operand comes before the command, such as `timeout`'s duration.
    SkipsOperand,
    /// That operand may be left out.
    MaySkipOperand,
    /// It takes `NAME=value` before the command.
    Assigns,
    /// The command is named as a package: `jest@29`, `npm:jest`, `nixpkgs#hello`.
    Package,
    /// It reads its own options after the command's name too, up to a `--` that it removes.
    OptionsAnywhere,
    /// The command may be a shell builtin.
    BeforeBuiltins,
    /// Without a command it starts a shell.
    ElseShell,
    /// A wrapper's options with which it runs nothing.
    InertWith(&'static str),
    /// A wrapper's option whose value is the folder to run in.
    FolderIn(&'static str),
    /// A wrapper's option whose value is a file for its own report.
    ReportsTo(&'static str),

    /// It joins the command's words into text for a shell.
    JoinsText,
    /// It does so when given one of these options.
    JoinsTextWith(&'static str),
    /// The command's first word may be text for a shell, as in `yarn exec 'a && b'`.
    TakesText,
    /// Options whose value is text for a shell, which it runs in place of a command.
    TextIn(&'static str),
    /// Options whose value is text for a shell, which it runs any number of times as it works.
    RepeatsTextIn(&'static str),
    /// Options whose value is a command line to which it adds arguments, such as a pager.
    HelperIn(&'static str),

    /// Options whose value is a file to write, although its usual job is to print.
    WritesTo(&'static str),
    /// It writes to its second operand, although its usual job is to print.
    WritesSecondOperand,
    /// With `-i` it rewrites its input.
    EditsInPlace,

    /// Its exit 1 is an answer and no failure. These words after its name say which.
    ExitOne(&'static str),
}

/// A row of the table, under one of its program's names.
pub struct Program {
    pub name: &'static str,
    /// The words after the program's name to which the row applies.
    pub subcommand: Vec<&'static str>,
    pub properties: &'static [Property],
    /// How it runs a command, and after which options, from [`Property::Runs`].
    pub runner: Option<Runner>,
    pub options: OptionTable,
}

impl Program {
    pub fn has(&self, property: Property) -> bool {
        self.properties.contains(&property)
    }
}

pub(super) static BY_NAME: LazyLock<HashMap<&str, Vec<Program>>> = LazyLock::new(|| {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for (commands, properties) in TABLE {
        let runs = properties
            .iter()
            .find_map(|it| if let Property::Runs(how, table) = *it { Some((how, table)) } else { None });
        let (runner, options) = (runs.map(|it| it.0), runs.map_or("", |it| it.1));
        for mut words in commands.split(", ").map(|command| command.split(' ')) {
            for name in words.next().unwrap_or_default().split('|') {
                let row = Program { name, subcommand: words.clone().collect(), properties, runner, options };
                by_name.entry(name).or_default().push(row);
            }
        }
    }
    by_name
});

/// Every row of a program, by its name as [`super::program_name`] gives it.
pub(super) fn rows(name: &str) -> &'static [Program] {
    // The dynamic loader has its architecture in its name.
    let name = if name.starts_with("ld-linux") { "ld.so" } else { without_version(name) };
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

/// What is known of a subcommand, or with `None` of the program itself.
pub fn properties(name: &str, subcommand: Option<&str>) -> impl Iterator<Item = Property> {
    let applies = move |row: &&Program| match (row.subcommand.as_slice(), subcommand) {
        ([names], Some(word)) => names.split('|').any(|name| name == word),
        (words, _) => words.is_empty() && subcommand.is_none(),
    };
    rows(name).iter().filter(applies).flat_map(|row| row.properties).copied()
}

pub fn has(name: &str, property: Property) -> bool {
    properties(name, None).any(|it| it == property)
}

/// The options of a subcommand, or with `None` of the program itself.
pub fn options_of(name: &str, subcommand: Option<&str>) -> Option<OptionTable> {
    properties(name, subcommand).find_map(|it| if let Property::Takes(table) = it { Some(table) } else { None })
}

/// Every name of a subcommand, if the table lists it.
pub fn subcommand_names(name: &str, subcommand: &str) -> impl Iterator<Item = &'static str> {
    let lists =
        properties(name, None).filter_map(|it| if let Property::Subcommands(list) = it { Some(list) } else { None });
    let mut entries = lists.flat_map(str::split_whitespace).map(|entry| entry.split(','));
    entries.find(|names| names.clone().any(|name| name == subcommand)).into_iter().flatten()
}
