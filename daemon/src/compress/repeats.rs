//! Decides how much to show of lines and diagnostics that repeat.

use foldhash::{HashMap, HashSet};

use super::filter::Mark;
use super::rows::Row;
use super::severity::Severity;
use super::{layout, shape};

/// Similar lines that take less room than this are all shown: a short list is evidence, not noise.
const SMALL_GROUP_BYTES: usize = 600;
/// The same, for lines that a filter calls progress.
const SMALL_PROGRESS_BYTES: usize = 200;
const MIN_SIMILAR: usize = 4;
const MIN_IDENTICAL: usize = 6;
const LONG_BODY_BYTES: usize = 200;
const BURST_GAP: usize = 12;

/// Groups the rows at `positions` that repeat one another, in order. Rows in no group are worth reading each.
pub fn of_lines(rows: &[Row], positions: &[usize]) -> Vec<Vec<usize>> {
    let contents: Vec<&str> = positions.iter().map(|&position| rows[position].content).collect();
    let keys =
        shape::of_lines(&contents).into_iter().zip(positions).map(|(key, &position)| match rows[position].mark {
            Some(Mark::Fold(pattern)) => (pattern as u64, position),
            _ => (key, position),
        });
    let mut groups = group(keys);
    groups.retain(|members| {
        let first = &rows[members[0]];
        let bytes: usize = members.iter().map(|&member| rows[member].indent + rows[member].content.len()).sum();
        let small = if first.mark.is_some() { SMALL_PROGRESS_BYTES } else { SMALL_GROUP_BYTES };
        (members.len() >= MIN_SIMILAR && bytes >= small)
            || (members.len() >= MIN_IDENTICAL && members.iter().all(|&member| rows[member].content == first.content))
            || members.iter().map(|&member| rows[member].skipped_alike).sum::<u64>() >= MIN_IDENTICAL as u64
    });
    groups
}

/// For each row, whether it repeats only rows that are far from it. Beside an error, that likeness is chance.
pub fn strays(rows: &[Row], groups: &[Vec<usize>]) -> Vec<bool> {
    let mut is_stray = vec![false; rows.len()];
    let bursts = groups.iter().flat_map(|members| members.chunk_by(|above, below| below - above <= BURST_GAP));
    for &position in bursts.filter(|burst| burst.len() < MIN_IDENTICAL).flatten() {
        is_stray[position] = rows[position].mark.is_none();
    }
    is_stray
}

/// A head and the rows that continue it.
pub struct Diagnostic {
    pub head: usize,
    pub body: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Its message, location and values, without the quoted source.
    Brief,
    Head,
    Counted,
}

/// How many bytes one group of similar diagnostics gets for whole ones, and for brief ones as well. Those
/// about a name not yet mentioned get three times the second.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub whole: usize,
    pub brief: usize,
}

impl Allowance {
    /// Where many kinds of problem recur, as in a first run of a linter, each gets fewer examples.
    pub fn shared_among(self, crowds: usize) -> Self {
        let divisor = crowds.div_ceil(2).clamp(1, 8);
        Self { whole: self.whole / divisor.min(2), brief: self.brief / divisor }
    }
}

impl Diagnostic {
    pub fn all(rows: &[Row]) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            if row.is_head {
                found.push(Self { head: position, body: Vec::new() });
            } else if let Some(Ok(owner)) = row.owner.map(|head| found.binary_search_by_key(&head, |it| it.head)) {
                found[owner].body.push(position);
            }
        }
        found
    }

    /// The body rows of the brief form.
    pub fn gist(&self, rows: &[Row]) -> impl Iterator<Item = usize> {
        let head = &rows[self.head];
        let needs_body = head.severity > Severity::Warning || (head.is_located && head.content.ends_with(':'));
        let tells = move |position: &usize| {
            let content = rows[*position].content;
            let has_words = content.contains(char::is_alphanumeric);
            // In quoted source, the words under the carets hold the values.
            let explains = if layout::is_excerpt(content) {
                content.starts_with(['|', '^']) && content.contains('^')
            } else {
                !content.starts_with("help")
            };
            layout::is_pointer(content) || (needs_body && has_words && explains)
        };
        self.body.iter().copied().filter(tells).take(if needs_body { 4 } else { 1 })
    }

    /// The same for diagnostics with the very same body, if that is long.
    pub fn account(&self, rows: &[Row]) -> Option<u64> {
        let body = || self.contents(rows).skip(1);
        (body().map(str::len).sum::<usize>() >= LONG_BODY_BYTES).then(|| shape::hash(body().collect::<Vec<_>>()))
    }

    /// The same for diagnostics that report the same kind of problem.
    fn kind(&self, rows: &[Row]) -> u64 {
        let head = &rows[self.head];
        let message = shape::hash((head.severity as u8, shape::of_message(head.content)));
        if layout::location(head.content) == Some(head.content.len()) {
            // The head is only a place, and the message stands under the source.
            let marks = self.contents(rows).filter(|content| layout::is_underline(content));
            return marks.fold(message, |sum, content| shape::hash((sum, shape::of_message(content))));
        }
        if head.is_located || head.severity < Severity::Error {
            return message;
        }
        // A head such as "Traceback" is the same for every problem: the body tells them apart.
        let telling = self.gist(rows).chain(self.body.last().copied());
        telling.fold(message, |sum, position| shape::hash((sum, shape::of_message(rows[position].content))))
    }

    fn contents<'a>(&self, rows: &[Row<'a>]) -> impl Iterator<Item = &'a str> {
        std::iter::once(&self.head).chain(&self.body).map(|&position| rows[position].content)
    }

    fn heading<'a>(&self, rows: &[Row<'a>]) -> Option<&'a str> {
        rows[self.head].heading.map(|heading| rows[heading].content)
    }

    /// Linters name the file on each line, or once above its findings.
    fn file<'a>(&self, rows: &[Row<'a>]) -> Option<&'a str> {
        let head = rows[self.head].content;
        match layout::location(head) {
            Some(end) if head[..end].ends_with("  ") => self.heading(rows),
            Some(end) => Some(head[..end].trim_end_matches(|c: char| !c.is_alphabetic())),
            None => None,
        }
    }

    /// The same for one complaint about one name, wherever it is made.
    fn wording(&self, rows: &[Row]) -> u64 {
        let head = rows[self.head].content;
        shape::without_serials(&head[layout::location(head).unwrap_or(0)..])
    }

    /// The same for one problem that is reported again with other times and ids.
    fn identity(&self, rows: &[Row]) -> u64 {
        let head = rows[self.head].content;
        let place = &head[..layout::location(head).unwrap_or(0)];
        let gist: Vec<&str> = self.gist(rows).map(|position| rows[position].content).collect();
        shape::hash((self.heading(rows), place, shape::without_serials(head), gist))
    }
}

/// Groups similar diagnostics, as positions in `diagnostics`.
pub fn of_diagnostics(rows: &[Row], diagnostics: &[Diagnostic]) -> Vec<Vec<usize>> {
    group(diagnostics.iter().enumerate().map(|(position, diagnostic)| (diagnostic.kind(rows), position)))
}

/// How much to show of each of a group of similar diagnostics.
pub fn extents(rows: &[Row], members: &[&Diagnostic], allowance: Allowance) -> Vec<Extent> {
    let [mut texts, mut identities, mut wordings] = std::array::from_fn(|_| HashSet::default());
    let mut spent = 0;
    let mut extent = |member: &Diagnostic| {
        let whole_bytes: usize = member.contents(rows).map(str::len).sum();
        let brief_bytes: usize = member.gist(rows).chain([member.head]).map(|at| rows[at].content.len()).sum();
        let text = member.heading(rows).into_iter().chain(member.contents(rows));
        let is_copy = !texts.insert(text.fold(0, |sum, content| shape::hash((sum, content))));
        let whole_room = if is_copy { allowance.whole / 4 } else { allowance.whole };
        let brief_room = match (identities.insert(member.identity(rows)), wordings.insert(member.wording(rows))) {
            (false, _) => 0,
            (true, false) => allowance.brief,
            (true, true) => allowance.brief * 3,
        };
        if spent == 0 || spent + whole_bytes <= whole_room {
            spent += whole_bytes;
            Extent::Whole
        } else if spent + brief_bytes <= brief_room {
            spent += brief_bytes;
            Extent::Brief
        } else {
            Extent::Counted
        }
    };
    // Every file gets its turn before any gets a second.
    let mut files = HashSet::default();
    let (firsts, others): (Vec<usize>, Vec<usize>) =
        (0..members.len()).partition(|&nth| files.insert(members[nth].file(rows)));
    let mut extents = vec![Extent::Counted; members.len()];
    firsts.into_iter().chain(others).for_each(|nth| extents[nth] = extent(members[nth]));
    extents
}

/// The positions that share each key, in order of first appearance.
fn group(keyed: impl Iterator<Item = (u64, usize)>) -> Vec<Vec<usize>> {
    let mut numbers: HashMap<u64, usize> = HashMap::default();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (key, position) in keyed {
        let number = *numbers.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(position);
    }
    groups
}
