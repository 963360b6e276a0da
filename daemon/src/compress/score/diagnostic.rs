//! Groups similar diagnostics, and decides how much to show of each.

use foldhash::HashSet;

use crate::compress::annotate::Row;
use crate::compress::failure::Severity;
use crate::compress::grouping::group_by_key;
use crate::compress::weights::{self, Allowance};
use crate::compress::{layout, template};

/// An error or a warning that no format has claimed: its first row, which is its head, and the rows that continue it.
pub struct Diagnostic {
    pub head: usize,
    pub body: Vec<usize>,
}

/// How much of a diagnostic is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Its message, location and values, without the quoted source.
    Brief,
    Head,
    /// Nothing. It adds to the count on a similar one.
    Counted,
}

impl Diagnostic {
    /// All the diagnostics, in groups of similar ones.
    pub fn grouped(rows: &[Row]) -> Vec<Vec<Self>> {
        let mut found: Vec<Self> = Vec::new();
        for (position, row) in rows.iter().enumerate() {
            if row.is_head {
                found.push(Self { head: position, body: Vec::new() });
            } else if let Some(Ok(owner)) = row.owner.map(|head| found.binary_search_by_key(&head, |it| it.head)) {
                found[owner].body.push(position);
            }
        }
        group_by_key(found.into_iter().map(|diagnostic| (diagnostic.kind(rows), diagnostic)))
    }

    /// The body rows of the brief form.
    pub fn brief_body(&self, rows: &[Row]) -> impl Iterator<Item = usize> {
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
        self.body.iter().copied().filter(tells).take(if needs_body { weights::BRIEF_BODY_LINES } else { 1 })
    }

    /// A key shared by diagnostics with the very same body. `None` if the body is short.
    pub fn long_body_key(&self, rows: &[Row]) -> Option<u64> {
        let body = || self.contents(rows).skip(1);
        (body().map(str::len).sum::<usize>() >= weights::LONG_BODY_BYTES).then(|| template::hash_all(body()))
    }

    /// A key shared by diagnostics that report the same kind of problem.
    fn kind(&self, rows: &[Row]) -> u64 {
        let head = &rows[self.head];
        let telling: Vec<&str> = if head.is_located || head.severity < Severity::Error {
            Vec::new()
        } else {
            // A head such as "Traceback" is the same for every problem: the body tells them apart.
            self.brief_body(rows).chain(self.body.last().copied()).map(|position| rows[position].content).collect()
        };
        let messages = [head.content].into_iter().chain(telling).map(template::of_message);
        template::hash((head.severity, template::hash_all(messages)))
    }

    fn contents<'a>(&self, rows: &[Row<'a>]) -> impl Iterator<Item = &'a str> {
        std::iter::once(&self.head).chain(&self.body).map(|&position| rows[position].content)
    }

    fn heading<'a>(&self, rows: &[Row<'a>]) -> Option<&'a str> {
        rows[self.head].heading.map(|heading| rows[heading].content)
    }

    /// A key shared by diagnostics that say the same of the same name, in any location.
    fn wording(&self, rows: &[Row]) -> u64 {
        let head = rows[self.head].content;
        template::without_serials(&head[layout::location(head).unwrap_or(0)..])
    }

    /// A key shared by reports of the very same problem, which differ only in times and ids.
    fn identity(&self, rows: &[Row]) -> u64 {
        let head = rows[self.head].content;
        let place = &head[..layout::location(head).unwrap_or(0)];
        let brief_body = template::hash_all(self.brief_body(rows).map(|position| rows[position].content));
        template::hash((self.heading(rows), place, template::without_serials(head), brief_body))
    }
}

/// How much to show of each of a group of similar diagnostics.
pub fn extents(rows: &[Row], members: &[Diagnostic], Allowance { whole, brief }: Allowance) -> Vec<Extent> {
    let [mut texts, mut identities, mut wordings] = std::array::from_fn(|_| HashSet::default());
    let mut spent = 0;
    let extent = |member: &Diagnostic| {
        let whole_bytes: usize = member.contents(rows).map(str::len).sum();
        let brief_bytes: usize = member.brief_body(rows).chain([member.head]).map(|at| rows[at].content.len()).sum();
        let text = member.heading(rows).into_iter().chain(member.contents(rows));
        let is_copy = !texts.insert(template::hash_all(text));
        let whole_room = if is_copy { whole / weights::COPY_DIVISOR } else { whole };
        let brief_room = match (identities.insert(member.identity(rows)), wordings.insert(member.wording(rows))) {
            (false, _) => 0,
            (true, false) => brief,
            (true, true) => brief * weights::NEW_NAME_FACTOR,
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
    members.iter().map(extent).collect()
}
