//! Writes one record at one extent. One marker on its first line gives the stored lines of all that it leaves out, and
//! only a gap inside a value or inside output gets a marker of its own.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::brief;
use super::extent::Extent;
use crate::compress::annotate::Row;
use crate::compress::capture::Line;
use crate::compress::layout::clip;
use crate::compress::plan::marker;
use crate::compress::record::{Keys, Part, Record};
use crate::compress::weights::{ALARMING_WIDTH, KNOWN_ERROR_WIDTH, ORDINARY_WIDTH};

/// A log, and the records that were read from it.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    pub lines: &'a [Line],
    pub rows: &'a [Row<'a>],
    pub records: &'a [Record],
    pub keys: &'a [Keys],
}

#[derive(Default)]
pub struct Block {
    /// Whole lines, each with its line feed.
    pub text: String,
    /// The rows that it shows.
    pub rows: Vec<usize>,
    pub is_abridged: bool,
}

impl Sheet<'_> {
    pub fn stored(&self, rows: Range<usize>) -> RangeInclusive<u64> {
        self.lines[rows.start].first..=self.lines[rows.end - 1].last
    }

    pub fn heading(&self, record: &Record) -> String {
        record.heading.clone().map(|at| format!("{}\n", self.clipped(at, ORDINARY_WIDTH))).collect()
    }

    fn clipped(&self, at: usize, width: usize) -> Cow<'_, str> {
        self.lines[at].clip(self.rows[at].text, width)
    }

    /// `least` is from `extent::of_pieces`. `tag` goes at the end of the first line.
    pub fn block(&self, record: &Record, least: &[Option<Extent>], extent: Extent, tag: &str, is_tight: bool) -> Block {
        let is_one_row = record.alias.is_none() && record.span().len() == 1;
        let is_brief = extent == Extent::Brief && !is_one_row;
        let mut block = match is_brief {
            true => Block { text: brief::line(record, is_tight) + "\n", rows: Vec::new(), is_abridged: true },
            false => self.own_rows(record, least, extent.max(Extent::Core)),
        };
        let stored = self.stored(record.span());
        let abridged = match is_brief {
            true => marker::source(stored),
            false if block.is_abridged && !is_one_row => marker::abridged(stored),
            false => String::new(),
        };
        block.text.insert_str(block.text.find('\n').unwrap_or(0), &format!("{tag}{abridged}"));
        block
    }

    fn own_rows(&self, record: &Record, least: &[Option<Extent>], extent: Extent) -> Block {
        let pieces = &record.pieces;
        let mut shown: Vec<bool> = least.iter().map(|least| least.is_some_and(|least| least <= extent)).collect();
        let is_missed = |shown: &[bool], nth: usize| !shown[nth] && pieces[nth].1 != Part::Spacing;
        let is_small = |hidden: &[usize]| {
            let bytes = hidden.iter().map(|&nth| self.rows[pieces[nth].0].text.len() + 1).sum();
            marker::saves_little(bytes) && hidden.iter().all(|&nth| !self.rows[pieces[nth].0].is_marked_by_user)
        };
        let all: Vec<usize> = (0..pieces.len()).collect();
        let missed: Vec<usize> = all.iter().copied().filter(|&nth| is_missed(&shown, nth)).collect();
        if is_small(&missed) {
            missed.into_iter().for_each(|nth| shown[nth] = true);
        }
        let mut block = Block::default();
        block.text.extend(record.alias.map(|_| format!("{}\n", clip(&record.title, ALARMING_WIDTH))));
        for run in all.chunk_by(|&above, &below| pieces[above].1 == pieces[below].1) {
            let part = pieces[run[0]].1;
            let is_unbroken = matches!(part, Part::Value | Part::Output) && run.iter().any(|&nth| shown[nth]);
            for stretch in run.chunk_by(|&above, &below| shown[above] == shown[below]) {
                let (first, last) = (pieces[stretch[0]].0, pieces[stretch[stretch.len() - 1]].0);
                if shown[stretch[0]] || (is_unbroken && is_small(stretch)) {
                    for at in stretch.iter().map(|&nth| pieces[nth].0) {
                        let text = self.clipped(at, width(part, extent));
                        block.is_abridged |= matches!(text, Cow::Owned(_));
                        block.text.extend([&text, "\n"]);
                        block.rows.push(at);
                    }
                } else if part != Part::Spacing {
                    block.is_abridged = true;
                    block.text.extend(is_unbroken.then(|| marker::omitted(self.stored(first..last + 1))));
                }
            }
        }
        block
    }
}

fn width(part: Part, extent: Extent) -> usize {
    match part {
        Part::Title | Part::Message | Part::Value if extent >= Extent::Values => KNOWN_ERROR_WIDTH,
        Part::Title | Part::Message => ALARMING_WIDTH,
        _ if extent >= Extent::LongValues => KNOWN_ERROR_WIDTH,
        _ => ORDINARY_WIDTH,
    }
}
