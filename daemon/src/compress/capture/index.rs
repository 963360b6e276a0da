//! Says what a long diff, search or list of paths holds, and at which line each part begins.

use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::text;

/// How many of the first lines decide whether the output is a listing.
const TRIAL_LINES: usize = 40;
const MAX_SECTIONS: usize = 2_000;
/// No file name ends further into a line than this.
const REACH: usize = 400;

/// A kind of output that falls into sections, one for each file or folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Diff,
    /// `file:text` or `file:line:text`.
    Search,
    Paths,
}

/// One file's or folder's run of lines.
#[derive(Debug, Default)]
struct Section {
    name: String,
    first: u64,
    last: u64,
    /// Added lines, matches or paths.
    count: u64,
    removed: u64,
}

#[derive(Debug, Default)]
pub struct Index {
    listing: Option<Listing>,
    /// The first lines, from which the kind of listing is told.
    trial: Vec<(u64, String)>,
    sections: Vec<Section>,
    /// How many sections there were. Past `MAX_SECTIONS`, `sections` holds only the latest of the rest.
    section_count: u64,
    count: u64,
    removed: u64,
}

impl Index {
    /// Whether the output is a listing, or may still turn out to be one.
    pub fn is_watching(&self) -> bool {
        self.listing.is_some() || self.trial.len() < TRIAL_LINES
    }

    pub fn observe(&mut self, number: u64, raw: &[u8]) {
        if !self.is_watching() {
            return;
        }
        // Most lines of a search go on in the file of the line before.
        if self.listing == Some(Listing::Search)
            && let Some(section) = self.sections.last_mut()
            && raw.strip_prefix(section.name.as_bytes()).is_some_and(|rest| rest.starts_with(b":"))
        {
            (section.last, section.count, self.count) = (number, section.count + 1, self.count + 1);
            return;
        }
        let line = text::plain(raw[..raw.len().min(REACH)].trim_ascii_end());
        if let Some(listing) = self.listing {
            return self.add(listing, number, &line);
        }
        self.trial.push((number, line.into_owned()));
        if self.trial.len() == TRIAL_LINES
            && let Some(listing) = detect(&self.trial)
        {
            self.listing = Some(listing);
            std::mem::take(&mut self.trial).iter().for_each(|(number, line)| self.add(listing, *number, line));
        }
    }

    pub fn listing(&self) -> Option<Listing> {
        self.listing
    }

    /// The stored line number at which each section begins.
    pub fn first_lines(&self) -> Vec<u64> {
        self.sections.iter().map(|section| section.first).collect()
    }

    /// One line of at most `room` bytes: the totals, then the sections that reach into `gaps`.
    pub fn note(&self, gaps: &[RangeInclusive<u64>], room: usize) -> String {
        let Self { section_count: sections, count, removed, .. } = self;
        let mut note = match self.listing {
            Some(Listing::Diff) => format!("[diff of {sections} files, +{count} -{removed}. Not shown in full:"),
            Some(Listing::Search) => format!("[{count} matching lines in {sections} files. Not shown in full:"),
            Some(Listing::Paths) => format!("[{count} paths. Not shown in full:"),
            None => return String::new(),
        };
        let is_cut =
            |section: &&Section| gaps.iter().any(|gap| section.first <= *gap.end() && *gap.start() <= section.last);
        let listed = &self.sections[..self.sections.len().min(MAX_SECTIONS)];
        for Section { name, first, count, removed, .. } in listed.iter().filter(is_cut) {
            let size =
                if self.listing == Some(Listing::Diff) { format!("+{count} -{removed}") } else { count.to_string() };
            let entry = format!(" {name} ({size}) at line {first};");
            let more = format!(" more from line {first};");
            if note.len() + entry.len() + more.len() + 8 > room {
                let _ = write!(note, "{more}");
                break;
            }
            note.push_str(&entry);
        }
        note.pop();
        note.push_str("]\n");
        if note.len() <= room { note } else { String::new() }
    }

    fn add(&mut self, listing: Listing, number: u64, line: &str) {
        let name = match listing {
            Listing::Diff => line.strip_prefix("diff ").map(diffed_file),
            Listing::Search => searched_file(line),
            Listing::Paths => folder(line),
        };
        if let Some(name) = name
            && (listing == Listing::Diff || self.sections.last().is_none_or(|section| section.name != name))
        {
            self.sections.truncate(MAX_SECTIONS);
            self.sections.push(Section { name: name.to_owned(), first: number, ..Section::default() });
            self.section_count += 1;
        }
        let Some(section) = self.sections.last_mut() else { return };
        let is_change = |sign, header| listing == Listing::Diff && line.starts_with(sign) && !line.starts_with(header);
        let counted = u64::from(is_change('+', "+++ ") || (listing != Listing::Diff && name.is_some()));
        let removed = u64::from(is_change('-', "--- "));
        (section.last, section.count, section.removed) = (number, section.count + counted, section.removed + removed);
        (self.count, self.removed) = (self.count + counted, self.removed + removed);
    }
}

fn detect(lines: &[(u64, String)]) -> Option<Listing> {
    let count = |test: &dyn Fn(&str) -> bool| lines.iter().filter(|(_, line)| test(line)).count();
    // Context lines, as from `grep -C`, have a dash after the file's name.
    let files: Vec<&str> = lines.iter().filter_map(|(_, line)| searched_file(line)).collect();
    if count(&|line| line.starts_with("diff -")) > 0 && count(&|line| line.starts_with("@@ ")) > 0 {
        Some(Listing::Diff)
    } else if count(&|line| line == "--" || files.iter().any(|file| line.starts_with(file))) * 10 >= lines.len() * 9 {
        Some(Listing::Search)
    } else if count(&|line| folder(line).is_some() && !line.contains(' ')) * 10 >= lines.len() * 9 {
        Some(Listing::Paths)
    } else {
        None
    }
}

fn diffed_file(header: &str) -> &str {
    header.rsplit_once(" b/").or_else(|| header.rsplit_once(' ')).map_or(header, |(_, name)| name)
}

fn searched_file(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let is_path =
        name.contains(['/', '.']) && name.contains(char::is_alphabetic) && !name.contains([' ', '\t', '"', '{', '[']);
    // `file-12-key: value` is a line of context, and `file-12-b:7:text` a match.
    let is_context = name.split('-').skip(1).any(is_number) && !rest.split(':').next().is_some_and(is_number);
    (is_path && !is_context).then_some(name)
}

/// The first two levels of a path's folder.
fn folder(path: &str) -> Option<&str> {
    let start = path.len() - path.trim_start_matches(['.', '/']).len();
    let slash = path[start..].match_indices('/').take(2).last().map(|(at, _)| start + at + 1);
    slash.or((start > 0).then_some(start)).map(|end| &path[..end])
}
