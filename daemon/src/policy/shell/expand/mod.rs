//! Words to arguments: judges the commands inside a word, and works out what the word can turn into.

mod braces;
mod output;
mod substitutions;

use crate::policy::values::{Argument, Fact, Gap, Shape, concatenated};
use crate::policy::{Grammar, Judge, Refusal};
use crate::syntax::{DECLARATIONS, Expansion, Part, Word, is_name};

/// Copying this many bytes counts as one step, so that values which double, as in `a=$a$a`, run out of steps.
const COPIED_BYTES_PER_STEP: usize = 64;
const SPLITS_OR_GLOBS: &[char] = &[' ', '\t', '\n', '*', '?', '[', '('];

impl Judge<'_> {
    /// Expands a simple command's words.
    pub fn arguments(&mut self, words: &[Word]) -> Result<Vec<Argument>, Refusal> {
        if !words.first().and_then(Word::bare).is_some_and(|name| DECLARATIONS.contains(&name)) {
            return self.expand_all(words);
        }
        let associative = words.iter().filter_map(Word::bare).any(|word| word.starts_with('-') && word.contains('A'));
        let mut arguments = Vec::new();
        for word in words {
            match (assigned_name(word), word.parts.last()) {
                (Some(name), Some(Part::Expansion { kind: Expansion::Array(elements), .. })) => {
                    self.array(name, elements, associative)?;
                    arguments.push(Argument { array: true, ..Argument::literal(name) });
                }
                (None, Some(Part::Expansion { kind: Expansion::Array(_), .. })) => {
                    self.unknowable("the array's name is not plain", "write name=(…)")?;
                }
                (Some(_), _) if !braces::has_braces(word) => arguments.push(self.value(word)?),
                _ => self.expand(word, &mut arguments)?,
            }
        }
        Ok(arguments)
    }

    pub fn expand_all(&mut self, words: &[Word]) -> Result<Vec<Argument>, Refusal> {
        let mut arguments = Vec::with_capacity(words.len());
        words.iter().try_for_each(|word| self.expand(word, &mut arguments))?;
        Ok(arguments)
    }

    /// Expands a word that is neither split nor matched against file names, such as an assignment's value.
    pub fn value(&mut self, word: &Word) -> Result<Argument, Refusal> {
        let mut value = self.join_parts(word, false)?;
        // In an assignment `~` also expands after `=` and `:`.
        if word.bare_parts().any(|text| text.contains("=~") || text.contains(":~")) {
            for shape in &mut value.shapes {
                *shape = Shape::starting(shape.start.split('~').next().unwrap_or_default());
            }
        }
        Ok(Argument { several: false, ..value })
    }

    pub fn expand(&mut self, word: &Word, arguments: &mut Vec<Argument>) -> Result<(), Refusal> {
        if !braces::has_braces(word) {
            match self.known_words(word)? {
                Some(words) => arguments.extend(words),
                None => arguments.push(self.join_parts(word, true)?),
            }
        } else if braces::builds_expansions(word) {
            self.unknowable("its braces can put a new expansion together", "write the words out")?;
        } else if let Some(texts) = word.bare().filter(|_| self.grammar == Grammar::Bash).and_then(braces::alternatives)
        {
            for text in texts.into_iter().filter(|text| !text.is_empty()) {
                let alternative = Word { parts: vec![Part::Bare(text)], source: word.source };
                arguments.push(Argument { computed: true, ..self.join_parts(&alternative, true)? });
            }
        } else {
            self.join_parts(word, true)?;
            arguments.push(Argument { several: true, ..Argument::computed(&word.text(), vec![braces::shape(word)]) });
        }
        Ok(())
    }

    /// The words of a lone unquoted `$name`, if it has one value and that is known.
    fn known_words(&mut self, word: &Word) -> Result<Option<Vec<Argument>>, Refusal> {
        let [Part::Expansion { kind: Expansion::Parameter(parameter), quoted: false, source }] = word.parts.as_slice()
        else {
            return Ok(None);
        };
        if source.len() != parameter.name.len() + 1 || !is_name(&parameter.name) || self.splits_unusually() {
            return Ok(None);
        }
        let value = self.value(word)?;
        let Some(text) = value.known().filter(|text| !text.contains(['*', '?', '[', '('])) else { return Ok(None) };
        let pieces = text.split([' ', '\t', '\n']).filter(|piece| !piece.is_empty());
        let mut words: Vec<_> = pieces.map(|piece| Argument::computed(source, vec![Shape::exactly(piece)])).collect();
        if words.is_empty() {
            words.push(Argument { several: true, ..value });
        }
        Ok(Some(words))
    }

    fn splits_unusually(&mut self) -> bool {
        self.state.may_hold(Fact::Assigned("IFS".into()))
            || (self.context.variable)("IFS").is_some_and(|value| value != " \t\n")
    }

    fn join_parts(&mut self, word: &Word, splits: bool) -> Result<Argument, Refusal> {
        self.spend(word.parts.len())?;
        self.check_unquoted_text(word)?;
        if self.grammar == Grammar::Zsh {
            self.zsh_word(word)?;
        }
        let mut argument = Argument { text: word.text(), shapes: vec![Shape::default()], ..Argument::default() };
        let mut anything = false;
        let may_close = |part: &Part| !matches!(part, Part::Quoted(_)) && part.text().contains([']', '$', '`']);
        let last_bracket = word.parts.iter().rposition(may_close);
        for (index, part) in word.parts.iter().enumerate() {
            let shapes = match part {
                Part::Quoted(text) => {
                    if text.contains(['$', '`']) && text.contains(['(', '`']) {
                        self.state.note(Fact::QuotesSubstitution);
                    }
                    vec![Shape::exactly(text)]
                }
                Part::Bare(text) => {
                    let mut text = text.as_str();
                    if index == 0 && text.starts_with('~') {
                        let (user, path) = text.split_at(text.find('/').unwrap_or(text.len()));
                        let is_home = user == "~" && (!path.is_empty() || word.parts.len() == 1);
                        argument.shapes = if is_home { self.variable("HOME") } else { vec![Shape::ANYTHING] };
                        (argument.computed, text) = (true, path);
                    }
                    let closed_later = last_bracket.is_some_and(|last| last > index);
                    let glob = glob_shape(text, closed_later, argument.several).filter(|_| splits);
                    argument.several |= glob.is_some();
                    vec![glob.unwrap_or_else(|| Shape::exactly(text))]
                }
                Part::Expansion { kind, quoted, source } => {
                    let value = self.substitution(kind, source)?;
                    argument.computed = true;
                    if splits && !quoted && !matches!(kind, Expansion::Process(_)) {
                        anything |=
                            !value.is_number() && (value.may_contain(SPLITS_OR_GLOBS) || self.splits_unusually());
                        argument.several |= word.parts.len() == 1 && value.shapes.contains(&Shape::default());
                    }
                    anything |= value.several && argument.text.len() > source.len();
                    argument.several |= value.several;
                    value.shapes
                }
            };
            let bytes: usize = shapes.iter().map(|shape| shape.start.len() + shape.end.len()).sum();
            self.spend(bytes * argument.shapes.len() / COPIED_BYTES_PER_STEP)?;
            argument.shapes = concatenated(argument.shapes, &shapes);
        }
        if anything {
            (argument.shapes, argument.several) = (vec![Shape::ANYTHING], true);
        }
        Ok(argument)
    }
}

/// The name in a word that starts `name=` or `name+=`.
fn assigned_name<'w>(word: &'w Word) -> Option<&'w str> {
    let Some(Part::Bare(text)) = word.parts.first() else { return None };
    Some(text.split_once('=')?.0.trim_end_matches('+')).filter(|name| is_name(name))
}

/// The shape of the file names that unquoted text matches, if it is a glob or the end of one.
fn glob_shape(text: &str, bracket_closes_later: bool, inside_glob: bool) -> Option<Shape> {
    let bracket = text.find('[').filter(|&at| bracket_closes_later || text[at..].contains(']'));
    let group = text.find('(').map(|at| text.floor_char_boundary(at.saturating_sub(1)));
    let closing = text.find([']', ')']).filter(|_| inside_glob);
    let first = [text.find(['*', '?']), bracket, group, closing].into_iter().flatten().min()?;
    let last = text.rfind(['*', '?', '[', ']', '(', ')']).unwrap_or(first);
    Some(Shape { start: text[..first].into(), gap: Gap::Anything, end: text[last + 1..].into() })
}
