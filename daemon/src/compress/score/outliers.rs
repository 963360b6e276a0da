//! Finds, among lines that differ only in numbers, the few whose numbers break the pattern of the rest.

use foldhash::HashSet;

/// The fewest lines that can show a pattern.
const FEWEST_LINES: usize = 8;
/// A value is rare if at most one line in this many differs from the rest.
const RARITY: usize = 8;
const MAX_OUTLIERS: usize = 4;
const MAX_COLUMNS: usize = 12;
/// A value stands out if it is this many times the largest usual one.
const SPIKE: f64 = 20.0;

/// Positions in `lines`: one with `rc=137` among `rc=0`, `got 0 want 34` among equal pairs, or a far larger value.
pub fn among(lines: &[&str]) -> Vec<usize> {
    let all: Vec<Vec<f64>> = lines.iter().map(|line| numbers(line).take(MAX_COLUMNS).collect()).collect();
    let width = majority(all.iter().map(Vec::len)).unwrap_or(0);
    let comparable: Vec<usize> = (0..all.len()).filter(|&at| all[at].len() == width).collect();
    if comparable.len() < FEWEST_LINES {
        return Vec::new();
    }
    let column = |nth: usize| comparable.iter().map(|&at| all[at][nth]).collect::<Vec<f64>>();
    let columns: Vec<Vec<f64>> = (0..width).map(column).collect();
    let mut found = Vec::new();
    for (nth, values) in columns.iter().enumerate() {
        found.extend(exceptions(values));
        found.extend(spike(values));
        if let Some(next) = columns.get(nth + 1) {
            found.extend(exceptions(&values.iter().zip(next).map(|(a, b)| a - b).collect::<Vec<_>>()));
        }
    }
    let mut seen = HashSet::default();
    found.into_iter().filter(|&at| seen.insert(at)).take(MAX_OUTLIERS).map(|at| comparable[at]).collect()
}

/// The measurements in a line. The digits of names, versions, addresses, dates and times are left out.
fn numbers(line: &str) -> impl Iterator<Item = f64> {
    let is_clock = |word: &str| word.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b':', b'0'..=b'9']));
    let words = line.split([' ', '\t', ',', '=', '(', ')', '[', ']', '"']).filter(move |word| !is_clock(word));
    let parts = words.flat_map(|word| word.split(['/', ':']));
    parts.filter_map(|part| {
        let number = part.trim_end_matches(|c: char| !c.is_ascii_digit());
        number.parse().ok().filter(|_| !number.contains(char::is_alphabetic))
    })
}

/// The first of each rare value in a column that is nearly constant.
fn exceptions(values: &[f64]) -> Vec<usize> {
    let usual = majority(values.iter());
    let mut odd: Vec<usize> = (0..values.len()).filter(|&at| Some(&values[at]) != usual).collect();
    if odd.len() * RARITY > values.len() {
        return Vec::new();
    }
    let mut seen = HashSet::default();
    odd.retain(|&at| seen.insert(values[at].to_bits()));
    odd
}

/// The largest value, if it is far above nearly all the others.
fn spike(values: &[f64]) -> Option<usize> {
    let largest = (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b]))?;
    let near_it = values.iter().filter(|&&value| value * SPIKE >= values[largest]).count();
    (values[largest] > 0.0 && near_it * RARITY <= values.len()).then_some(largest)
}

/// The value that more than half have, by Boyer and Moore's vote. If there is none, the result means nothing.
fn majority<T: PartialEq>(values: impl Iterator<Item = T>) -> Option<T> {
    let vote = |(leader, lead): (Option<T>, usize), value| match leader {
        Some(leader) if leader == value => (Some(leader), lead + 1),
        Some(leader) if lead > 1 => (Some(leader), lead - 1),
        Some(_) => (None, 0),
        None => (Some(value), 1),
    };
    values.fold((None, 0), vote).0
}
