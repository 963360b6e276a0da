//! Brace expansion: the exact words for flat lists such as `{a,b}.txt`, and a shape for the rest.

use crate::policy::values::Shape;
use crate::syntax::{Part, Word};

/// Lists multiply each other. Past this many words, one shape stands for them all.
const MOST_ALTERNATIVES: usize = 64;

fn unquoted_text(word: &Word) -> String {
    word.parts.iter().map(|part| if let Part::Bare(text) = part { text } else { "_" }).collect()
}

/// Whether the shell may expand braces in this word.
pub fn has_braces(word: &Word) -> bool {
    if !word.source.contains('{') {
        return false;
    }
    let text = unquoted_text(word);
    let inside = text.find('{').zip(text.rfind('}')).and_then(|(open, close)| text.get(open..close));
    inside.is_some_and(|inside| inside.contains(',') || inside.contains(".."))
}

/// Whether the braces may build an expansion that no parser has seen. They expand first, so `{$,}{x@P}` does, and so
/// does `{Z..a}`, whose range holds a backtick.
pub fn builds_expansions(word: &Word) -> bool {
    let text = unquoted_text(word);
    let crosses_cases = |range: &[u8]| matches!(range, [b'{', from, b'.', b'.', to] if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() && from.is_ascii_lowercase() != to.is_ascii_lowercase());
    text.contains('$') || text.as_bytes().windows("{Z..a".len()).any(crosses_cases)
}

/// The words that unquoted text expands to, if its braces are flat lists and few.
pub fn alternatives(mut text: &str) -> Option<Vec<String>> {
    let mut words = vec![String::new()];
    while let Some((before, rest)) = text.split_once('{') {
        let (list, after) = rest.split_once('}')?;
        if before.contains('}')
            || list.contains('{')
            || !list.contains(',')
            || words.len() * list.split(',').count() > MOST_ALTERNATIVES
        {
            return None;
        }
        words =
            words.iter().flat_map(|word| list.split(',').map(move |item| format!("{word}{before}{item}"))).collect();
        text = after;
    }
    Some(words.into_iter().map(|word| word + text).collect())
}

/// A shape that every word of the expansion has.
pub fn shape(word: &Word) -> Shape {
    let range = word.bare().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
    if range.is_some_and(|range| range.split("..").all(|bound| bound.parse::<i64>().is_ok())) {
        return Shape::NUMBER;
    }
    let splits = word.parts.iter().any(|part| matches!(part, Part::Expansion { quoted: false, .. }));
    match word.parts.first() {
        Some(Part::Bare(text)) if !splits => {
            Shape::starting(text.split(['{', '~', '*', '?', '[', '(', '@', '+', '!']).next().unwrap_or_default())
        }
        _ => Shape::ANYTHING,
    }
}
