//! What the parser returns. Every `source` is a slice of the parsed text.

use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Debug, Default)]
pub struct Script<'a> {
    pub list: List<'a>,
    pub documents: Vec<Rc<Document<'a>>>,
    /// Each operator in the text, with the offset at which it ends. A line break between commands is `"\n"`.
    pub operators: Vec<(&'static str, usize)>,
    pub doubts: Vec<Doubt<'a>>,
}

/// Text that some shell reads differently from this tree.
#[derive(Debug)]
pub struct Doubt<'a> {
    pub source: &'a str,
    pub shells: Shells,
    /// How to say the same thing plainly.
    pub advice: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shells {
    All,
    AllButBash,
    Sh,
}

pub type List<'a> = Vec<Pipeline<'a>>;

#[derive(Debug)]
pub struct Pipeline<'a> {
    pub commands: Vec<Command<'a>>,
    pub negated: bool,
    pub followed_by: Separator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Sequence,
    And,
    Or,
    Background,
}

#[derive(Debug)]
pub struct Command<'a> {
    pub kind: CommandKind<'a>,
    pub redirects: Vec<Redirect<'a>>,
    pub source: &'a str,
}

#[derive(Debug)]
pub enum CommandKind<'a> {
    Simple {
        assignments: Vec<Assignment<'a>>,
        words: Vec<Word<'a>>,
    },
    Subshell(List<'a>),
    Group(List<'a>),
    /// Each branch is a condition and a body.
    If {
        branches: Vec<(List<'a>, List<'a>)>,
        otherwise: List<'a>,
    },
    /// `while` or `until`.
    While {
        condition: List<'a>,
        body: List<'a>,
    },
    /// `for` or `select`. Without `values` it walks the positional parameters.
    For {
        variable: String,
        values: Option<Vec<Word<'a>>>,
        body: List<'a>,
    },
    ArithmeticFor {
        header: Word<'a>,
        body: List<'a>,
    },
    /// Each arm is its patterns and a body.
    Case {
        subject: Word<'a>,
        arms: Vec<(Vec<Word<'a>>, List<'a>)>,
    },
    Arithmetic(Word<'a>),
    /// The words of `[[ … ]]`, without its parentheses and its `&&`, `||`, `<` and `>`.
    Test(Vec<Word<'a>>),
    Function {
        name: Word<'a>,
        body: Box<Command<'a>>,
    },
    Coprocess {
        name: Option<String>,
        body: Box<Command<'a>>,
    },
}

#[derive(Debug)]
pub struct Assignment<'a> {
    pub name: String,
    pub subscript: Option<Word<'a>>,
    pub appends: bool,
    pub value: Word<'a>,
}

#[derive(Debug)]
pub struct Redirect<'a> {
    pub descriptor: Descriptor,
    pub operator: &'static str,
    pub target: Target<'a>,
    pub source: &'a str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// As written, or the 0 or 1 that the operator implies.
    Number(u32),
    /// `{name}>file`, which sets the variable.
    Variable(String),
}

#[derive(Debug)]
pub enum Target<'a> {
    Word(Word<'a>),
    Document(Rc<Document<'a>>),
}

/// A here document. Its text comes after the command that reads it, so the parser fills `body` in later.
#[derive(Debug)]
pub struct Document<'a> {
    pub(super) body: OnceCell<Word<'a>>,
    /// The empty slice at the end of the text, which is the body if no line follows the command.
    pub(super) end: &'a str,
    pub delimiter: String,
    pub strips_tabs: bool,
    pub expands: bool,
}

#[derive(Debug, Default)]
pub struct Word<'a> {
    pub parts: Vec<Part<'a>>,
    pub source: &'a str,
}

#[derive(Debug)]
pub enum Part<'a> {
    /// Unquoted text, in which globs, braces and `~` are live.
    Bare(String),
    Quoted(String),
    Expansion {
        kind: Expansion<'a>,
        quoted: bool,
        source: &'a str,
    },
}

#[derive(Debug)]
pub enum Expansion<'a> {
    Parameter(Box<Parameter<'a>>),
    Command(List<'a>),
    /// The text between backticks, unescaped. The shell parses it only when it runs it.
    Backticks(String),
    Process(List<'a>),
    Arithmetic(Word<'a>),
    /// `(a [1]=b)` after `name=`: each element's subscript and value.
    Array(Vec<(Option<Word<'a>>, Word<'a>)>),
}

/// `$name`, or `${` prefix, name, `[` subscript `]`, operator, operand `}`.
#[derive(Debug, Default)]
pub struct Parameter<'a> {
    /// `#`, `!` or nothing.
    pub prefix: &'static str,
    pub name: String,
    pub subscript: Option<Word<'a>>,
    pub operator: &'static str,
    pub operand: Word<'a>,
}

impl<'a> Document<'a> {
    /// The lines before the delimiter, leading tabs included.
    pub fn body(&self) -> &Word<'a> {
        self.body.get_or_init(|| Word { parts: Vec::new(), source: self.end })
    }
}

impl Word<'_> {
    /// The word without its quotes, expansions as written.
    pub fn text(&self) -> String {
        self.parts.iter().map(Part::text).collect()
    }

    /// The word without its quotes, if it holds no expansion.
    pub fn literal(&self) -> Option<String> {
        self.parts.iter().all(|part| !matches!(part, Part::Expansion { .. })).then(|| self.text())
    }

    /// The pieces of its text that are neither quoted nor expanded.
    pub fn bare_parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter(|part| matches!(part, Part::Bare(_))).map(Part::text)
    }

    /// The word, if none of it is quoted or expanded.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

impl Part<'_> {
    pub fn text(&self) -> &str {
        match self {
            Part::Bare(text) | Part::Quoted(text) => text,
            Part::Expansion { source, .. } => source,
        }
    }
}

impl Redirect<'_> {
    /// Whether this gives the command other input.
    pub fn replaces_stdin(&self) -> bool {
        self.descriptor == Descriptor::Number(0)
    }

    /// Whether this sends the command's stdout elsewhere.
    pub fn replaces_stdout(&self) -> bool {
        self.descriptor == Descriptor::Number(1)
    }
}

impl<'a> CommandKind<'a> {
    /// The lists that a compound command holds, in source order.
    pub fn lists(&self) -> Vec<&List<'a>> {
        match self {
            Self::Subshell(body) | Self::Group(body) | Self::For { body, .. } | Self::ArithmeticFor { body, .. } => {
                vec![body]
            }
            Self::If { branches, otherwise } => {
                branches.iter().flat_map(|(condition, body)| [condition, body]).chain([otherwise]).collect()
            }
            Self::While { condition, body } => vec![condition, body],
            Self::Case { arms, .. } => arms.iter().map(|(_, body)| body).collect(),
            Self::Simple { .. }
            | Self::Arithmetic(_)
            | Self::Test(_)
            | Self::Function { .. }
            | Self::Coprocess { .. } => Vec::new(),
        }
    }
}
