//! What can be known about an argument or a variable's value before the command runs.

use crate::programs;

/// The most alternatives kept apart. More are widened to one shape, since each expansion in a word multiplies them.
const MOST_SHAPES: usize = 64;

/// Text with a known start and end, and perhaps an unknown middle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub start: String,
    pub gap: Gap,
    pub end: String,
}

/// What the unknown middle of a [`Shape`] may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    #[default]
    None,
    Number,
    Anything,
}

fn is_numeral(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '-' | '+' | '.')
}

impl Shape {
    pub const ANYTHING: Self = Self { start: String::new(), gap: Gap::Anything, end: String::new() };
    pub const NUMBER: Self = Self { start: String::new(), gap: Gap::Number, end: String::new() };

    pub fn exactly(text: impl Into<String>) -> Self {
        Self { start: text.into(), ..Self::default() }
    }

    pub fn starting(start: impl Into<String>) -> Self {
        Self { start: start.into(), ..Self::ANYTHING }
    }

    pub fn exact(&self) -> Option<&str> {
        (self.gap == Gap::None).then_some(&self.start)
    }

    /// Whether arithmetic can read this without finding a name or a command in it.
    pub fn is_number(&self) -> bool {
        let hexadecimal =
            self.start.strip_prefix("0x").is_some_and(|digits| digits.chars().all(|c| c.is_ascii_hexdigit()));
        self.gap != Gap::Anything
            && (hexadecimal || self.start.chars().all(is_numeral))
            && self.end.chars().all(is_numeral)
    }

    pub fn may_be(&self, text: &str) -> bool {
        if self.gap == Gap::None {
            return self.start == text;
        }
        // Case is ignored, since the shell can be told to ignore it in globs.
        let (text, start, end) = (text.to_lowercase(), self.start.to_lowercase(), self.end.to_lowercase());
        let middle = text.strip_prefix(&start).and_then(|rest| rest.strip_suffix(&end));
        middle.is_some_and(|middle| self.gap == Gap::Anything || middle.chars().all(is_numeral))
    }

    /// Whether it may start with `text`. An unknown number's sign does not count: no option that runs something is one.
    pub fn may_start_with(&self, text: &str) -> bool {
        self.start.starts_with(text) || (self.gap == Gap::Anything && text.starts_with(&self.start))
    }

    pub fn may_contain(&self, characters: &[char]) -> bool {
        self.gap == Gap::Anything || self.start.contains(characters) || self.end.contains(characters)
    }

    pub fn append(&mut self, other: &Shape) {
        match (self.gap, other.gap) {
            (Gap::None, _) => {
                self.start.push_str(&other.start);
                (self.gap, self.end) = (other.gap, other.end.clone());
            }
            (_, Gap::None) => self.end.push_str(&other.start),
            _ => {
                let numeric = self.end.chars().chain(other.start.chars()).all(is_numeral);
                self.gap = if numeric { self.gap.max(other.gap) } else { Gap::Anything };
                self.end.clone_from(&other.end);
            }
        }
    }

    /// Splits `name=value`, if the name is known.
    pub fn split_assignment(&self) -> Option<(&str, Shape)> {
        let (name, value) = self.start.split_once('=')?;
        Some((name, Shape { start: value.into(), ..self.clone() }))
    }
}

/// One shape that covers all of `shapes`.
pub fn widened(shapes: &[Shape]) -> Shape {
    if shapes.iter().all(Shape::is_number) { Shape::NUMBER } else { Shape::ANYTHING }
}

/// The shapes, or one that covers them if they are too many.
pub fn capped(shapes: Vec<Shape>) -> Vec<Shape> {
    if shapes.len() > MOST_SHAPES { vec![widened(&shapes)] } else { shapes }
}

/// Every way of following one of `heads` with one of `tails`.
pub fn concatenated(mut heads: Vec<Shape>, tails: &[Shape]) -> Vec<Shape> {
    if tails.len() == 1 || heads.len() * tails.len() > MOST_SHAPES {
        let tail = if let [only] = tails { only } else { &widened(tails) };
        heads.iter_mut().for_each(|head| head.append(tail));
        return heads;
    }
    tails.iter().flat_map(|tail| concatenated(heads.clone(), std::slice::from_ref(tail))).collect()
}

/// A word of a command, as the program will get it.
#[derive(Clone, Debug, Default)]
pub struct Argument {
    /// Quotes removed, expansions as written.
    pub text: String,
    /// It will have one of these shapes.
    pub shapes: Vec<Shape>,
    /// It may turn into any number of words, or none.
    pub several: bool,
    /// It comes from an expansion, even if its value is known.
    pub computed: bool,
    /// It is `name=(…)`, whose elements the parser has seen.
    pub array: bool,
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::literal(text)
    }
}

impl programs::Word for Argument {
    fn start(&self) -> &str {
        self.start()
    }

    fn known(&self) -> Option<&str> {
        self.known()
    }
}

impl Argument {
    pub fn literal(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { shapes: vec![Shape::exactly(&text)], text, ..Self::default() }
    }

    pub fn computed(text: &str, shapes: Vec<Shape>) -> Self {
        Self { text: text.into(), shapes, computed: true, ..Self::default() }
    }

    /// Words that something else will add, such as what `xargs` reads.
    pub fn unknown_words() -> Self {
        Self { several: true, ..Self::computed("…", vec![Shape::ANYTHING]) }
    }

    /// Its value, if it is sure to be that one word.
    pub fn known(&self) -> Option<&str> {
        match self.shapes.as_slice() {
            [only] if !self.several => only.exact(),
            _ => None,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.known() == Some(text)
    }

    pub fn is_number(&self) -> bool {
        self.shapes.iter().all(Shape::is_number)
    }

    pub fn may_be(&self, text: &str) -> bool {
        self.shapes.iter().any(|shape| shape.may_be(text))
    }

    pub fn may_start_with(&self, text: &str) -> bool {
        self.shapes.iter().any(|shape| shape.may_start_with(text))
    }

    pub fn may_contain(&self, characters: &[char]) -> bool {
        self.shapes.iter().any(|shape| shape.may_contain(characters))
    }

    /// Whether a shell may take it for flags, which `+` starts as well as `-`.
    pub fn may_be_flags(&self) -> bool {
        self.may_start_with("-") || self.may_start_with("+")
    }

    /// The text that it is sure to start with, if it has one shape.
    pub fn start(&self) -> &str {
        if let [only] = self.shapes.as_slice() { &only.start } else { "" }
    }

    /// Its text as far as that names an option: all of it, or a start such as `--name=`.
    pub fn as_option(&self) -> Option<&str> {
        self.known().or(Some(self.start()).filter(|start| start.contains('=')))
    }

    /// What follows the first `length` bytes of [`Self::start`].
    pub fn after(&self, length: usize) -> Self {
        let cut = |shape: &Shape| Shape { start: shape.start[length..].into(), ..shape.clone() };
        Self { shapes: self.shapes.iter().map(cut).collect(), ..self.clone() }
    }

    /// This argument once a program has put one of `values` wherever it holds `marker`.
    pub fn with_replaced(&self, marker: &str, values: &[Shape]) -> Self {
        let Some(text) = self.known() else {
            return Self { several: self.several, ..Self::computed(&self.text, self.unknown_after(marker)) };
        };
        let mut pieces = text.split(marker).map(Shape::exactly);
        let first = pieces.next().into_iter().collect();
        let shapes = pieces.fold(first, |shapes, piece| concatenated(concatenated(shapes, values), &[piece]));
        // A rule matches an unknown word by how it is written, so a marker must not pass for the word that it spells.
        let written = if text.contains(marker) { text.replace(marker, "{}") } else { self.text.clone() };
        Self { shapes, text: written, computed: self.computed || text.contains(marker), ..self.clone() }
    }

    fn unknown_after(&self, marker: &str) -> Vec<Shape> {
        let vaguer = |shape: &Shape| match shape.start.contains(marker) || shape.end.contains(marker) {
            true => Shape::starting(shape.start.split(marker).next().unwrap_or_default()),
            false => shape.clone(),
        };
        self.shapes.iter().map(vaguer).collect()
    }
}

/// The arguments without the first, if that is sure to be `word`.
pub fn without_leading<'a>(word: &str, arguments: &'a [Argument]) -> &'a [Argument] {
    if arguments.first().is_some_and(|first| first.is(word)) { &arguments[1..] } else { arguments }
}

/// The arguments joined by spaces, as `eval` joins them.
pub fn joined_arguments(arguments: &[Argument]) -> Argument {
    let text = arguments.iter().map(|argument| argument.text.as_str()).collect::<Vec<_>>().join(" ");
    match arguments.iter().map(Argument::known).collect::<Option<Vec<_>>>() {
        Some(words) => Argument { text, ..Argument::literal(words.join(" ")) },
        None => Argument::computed(&text, vec![Shape::ANYTHING]),
    }
}
