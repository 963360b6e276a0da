//! Keeps account of the room: what each record has been given so far, and what that costs.

use foldhash::{HashMap, HashSet};

use super::block::{Block, Sheet};
use super::extent::{self, Extent};
use super::list::{self, Bond, List};
use crate::compress::failure::Severity;
use crate::compress::record::Change;

/// Room for the line that counts the records of which nothing is shown.
const CLOSING_BYTES: usize = 60;

#[derive(Clone, Copy)]
pub struct Room {
    pub bytes: usize,
    pub lines: usize,
    /// How many gaps there may be between the blocks, and what the marker for one costs.
    pub gaps: usize,
    pub gap_bytes: usize,
}

pub struct Shares {
    pub extents: Vec<Extent>,
    /// For a record that is listed or counted under another, that other.
    pub leaders: Vec<Option<usize>>,
    /// Each record's text with its heading and its lists. It is empty for a record that has no line of its own.
    pub blocks: Vec<Block>,
}

/// Records that compete for room on equal terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    pub is_error: bool,
    pub is_unchanged: bool,
}

pub struct Ledger<'a> {
    pub sheet: Sheet<'a>,
    changes: Option<&'a [Change]>,
    room: Room,
    /// Names and places take their short forms, since in full they would take too much of the room.
    pub is_tight: bool,
    least: HashMap<usize, Vec<Option<Extent>>>,
    pub shares: Shares,
    /// By their leaders.
    lists: HashMap<(usize, Bond), List>,
    headings: HashSet<usize>,
    spent: HashMap<Class, usize>,
}

impl<'a> Ledger<'a> {
    pub fn new(sheet: Sheet<'a>, changes: Option<&'a [Change]>, room: Room, is_tight: bool) -> Self {
        let count = sheet.records.len();
        let blocks = (0..count).map(|_| Block::default()).collect();
        let shares = Shares { extents: vec![Extent::Counted; count], leaders: vec![None; count], blocks };
        let room =
            Room { bytes: room.bytes.saturating_sub(CLOSING_BYTES), lines: room.lines.saturating_sub(1), ..room };
        let (least, lists, headings, spent) = Default::default();
        Self { sheet, changes, room, is_tight, least, shares, lists, headings, spent }
    }

    pub fn change(&self, nth: usize) -> Option<Change> {
        self.changes.map(|changes| changes[nth])
    }

    fn class(&self, nth: usize) -> Class {
        let is_unchanged = matches!(self.change(nth), Some(Change::Unchanged { .. }));
        Class { is_error: self.sheet.records[nth].severity == Severity::Error, is_unchanged }
    }

    pub fn members(&self, class: Class) -> Vec<usize> {
        (0..self.sheet.records.len()).filter(|&nth| self.class(nth) == class).collect()
    }

    /// Under a cap on lines, a short line costs as much as an average one may.
    pub fn cost(&self, text: &str) -> usize {
        let line_bytes = self.room.bytes.div_ceil(self.room.lines.max(1));
        text.len().max(text.matches('\n').count() * line_bytes)
    }

    pub fn spent(&self, class: Class) -> usize {
        self.spent.get(&class).copied().unwrap_or(0)
    }

    pub fn left(&self) -> usize {
        self.room.bytes.saturating_sub(self.spent.values().sum())
    }

    /// Trades `refund` for `cost`, if that saves room or stays within the ceiling.
    fn pay(&mut self, class: Class, cost: usize, refund: usize, ceiling: usize) -> bool {
        let spent = self.spent(class) + cost - refund;
        let fits = cost <= refund || (spent <= ceiling && cost - refund <= self.left());
        self.spent.extend(fits.then_some((class, spent)));
        fits
    }

    /// Shows the record at this extent, in place of its earlier form or its entry in a list, if there is room.
    pub fn show(&mut self, nth: usize, extent: Extent, ceiling: usize) -> bool {
        let (sheet, record) = (self.sheet, &self.sheet.records[nth]);
        let tag = match self.change(nth) {
            Some(Change::New) => " [new]",
            Some(Change::Changed) => " [changed]",
            _ => "",
        };
        let least = self.least.entry(nth).or_insert_with(|| extent::of_pieces(record, sheet.rows));
        let block = sheet.block(record, least, extent, tag, self.is_tight);
        let is_first = self.shares.extents[nth] < Extent::Brief;
        let has_heading = is_first && !record.heading.is_empty() && !self.headings.contains(&record.heading.start);
        let has_gap = is_first && self.room.gaps > 0;
        let heading_bytes = if has_heading { self.cost(&sheet.heading(record)) } else { 0 };
        let cost = self.cost(&block.text) + heading_bytes + if has_gap { self.room.gap_bytes } else { 0 };
        let entry = self.entry_of(nth);
        let refund = entry.map_or_else(|| self.cost(&self.shares.blocks[nth].text), |(_, cost)| cost);
        let fits = self.pay(self.class(nth), cost, refund, ceiling);
        if fits {
            if let Some((list, _)) = entry {
                self.lists.entry(list).or_default().members.remove(&nth);
                self.shares.leaders[nth] = None;
            }
            (self.shares.extents[nth], self.shares.blocks[nth]) = (extent, block);
            self.headings.extend(has_heading.then_some(record.heading.start));
            self.room.gaps -= usize::from(has_gap);
        }
        fits
    }

    /// The list that names the record, and what would be saved by taking it out.
    fn entry_of(&self, nth: usize) -> Option<((usize, Bond), usize)> {
        let leader = self.shares.leaders[nth]?;
        Bond::ALL.into_iter().find_map(|bond| {
            let members = &self.lists.get(&(leader, bond))?.members;
            let opening = if members.len() == 1 { self.opening_cost(leader) } else { 0 };
            Some(((leader, bond), opening + (*members.get(&nth)?)?))
        })
    }

    fn opening_cost(&self, leader: usize) -> usize {
        list::opening_bytes(&self.sheet.records[leader]).max(self.cost("\n\n"))
    }

    /// Adds the record to a leader's list: by its `entry` if there is room, and otherwise to the count.
    pub fn list(&mut self, nth: usize, list: (usize, Bond), entry: Option<String>, ceiling: usize) {
        let class = self.class(nth);
        if self.lists.contains_key(&list) || self.pay(class, self.opening_cost(list.0), 0, usize::MAX) {
            let cost = entry.map(|entry| self.cost(&entry)).filter(|&cost| self.pay(class, cost, 0, ceiling));
            self.lists.entry(list).or_default().members.insert(nth, cost);
            self.shares.extents[nth] = if cost.is_some() { Extent::Listed } else { Extent::Counted };
            self.shares.leaders[nth] = Some(list.0);
        }
    }

    /// Puts headings and lists around the blocks, and after the last a count of the records that are in none.
    pub fn finish(mut self) -> Shares {
        let Shares { extents, leaders, blocks } = &mut self.shares;
        let mut heading = 0..0;
        for (nth, record) in self.sheet.records.iter().enumerate().filter(|(nth, _)| extents[*nth] >= Extent::Brief) {
            let block = &mut blocks[nth];
            if std::mem::replace(&mut heading, record.heading.clone()) != heading {
                block.text.insert_str(0, &self.sheet.heading(record));
                block.rows.extend(heading.clone());
            }
            let lists = Bond::ALL.into_iter().filter_map(|bond| Some((self.lists.get(&(nth, bond))?, bond)));
            block.text.extend(lists.map(|(list, bond)| list.write(self.sheet, record, bond, self.is_tight)));
        }
        let unshown = (0..extents.len()).filter(|&nth| extents[nth] < Extent::Brief && leaders[nth].is_none()).count();
        if let Some(last) = blocks.iter_mut().rfind(|block| !block.text.is_empty() && unshown > 0) {
            last.text += &format!("[{unshown} more failures or findings are in the omitted lines]\n");
        }
        self.shares
    }
}
