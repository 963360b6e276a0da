//! Names the records of a class. Each kind gets a line, then each different error does, and the rest are listed.

use foldhash::{HashMap, HashSet};

use super::block::Sheet;
use super::extent::Extent;
use super::ledger::{Class, Ledger};
use super::list::{self, Bond};
use crate::compress::grouping::{group_by_key, in_turns};
use crate::compress::record::Subject;
use crate::compress::weights::*;

/// The records of one kind, in groups that have the very same error.
type Kind = Vec<Vec<usize>>;

pub fn name(ledger: &mut Ledger, class: Class, ceiling: usize) {
    let kinds = kinds(ledger, class);
    let entry_bytes = entry_bytes(ledger, &kinds);
    let ceiling = ceiling.min(ledger.left());
    // Where not all can be named anyway, a part of the room is kept to explain a few.
    let can_name_all = entry_bytes.values().sum::<usize>() <= ceiling;
    let ceiling = if can_name_all || !class.is_error { ceiling } else { ceiling * NAMING_PERCENT / 100 };
    give_lines(ledger, class, &kinds, ceiling, can_name_all.then_some(entry_bytes));
    list_the_rest(ledger, class, &kinds, ceiling);
    // What was kept back for lists and not needed goes to the messages that are still missing.
    for nth in kinds.iter().flatten().filter(|same| same.len() == 1).map(|same| same[0]) {
        if ledger.shares.extents[nth] == Extent::Listed && ledger.sheet.records[nth].subject == Subject::Test {
            ledger.show(nth, Extent::Brief, ceiling);
        }
    }
}

fn kinds(ledger: &Ledger, class: Class) -> Vec<Kind> {
    let Sheet { records, keys, rows, .. } = ledger.sheet;
    // What is new is not listed under what has changed.
    let key = |nth: usize, key: u64| (key, ledger.change(nth).filter(|_| !class.is_unchanged));
    let errors = group_by_key(ledger.members(class).into_iter().map(|nth| (key(nth, keys[nth].error), nth)));
    let is_small = |same: &[usize]| {
        let repeats = || same[1..].iter().map(|&nth| &records[nth]);
        let bytes: usize = repeats().flat_map(|it| &it.pieces).map(|piece| rows[piece.0].text.len()).sum();
        let stands_alone = |repeat| list::entry(repeat, &records[same[0]], false, false).is_some();
        bytes <= SMALL_REPEATS_BYTES && repeats().all(|it| stands_alone(it) && it.shares_error.is_none())
    };
    let errors = errors.iter().flat_map(|same| same.chunks(if is_small(same) { 1 } else { same.len() }));
    group_by_key(errors.map(|same| (key(same[0], keys[same[0]].kind), same.to_vec())))
}

/// About what each record would cost in a list. A group's last record bears the cost of opening the list.
fn entry_bytes(ledger: &Ledger, kinds: &[Kind]) -> HashMap<usize, usize> {
    let (records, mut bytes) = (ledger.sheet.records, HashMap::default());
    for same in kinds.iter().flatten() {
        let (leader, nobody) = (&records[same[0]], Default::default());
        for &nth in same {
            let entry =
                list::entry(&records[nth], if nth == same[0] { &nobody } else { leader }, ledger.is_tight, true);
            let opening = if same.len() > 1 && same.last() == Some(&nth) { list::opening_bytes(leader) } else { 0 };
            bytes.insert(nth, ledger.cost(&entry.unwrap_or_default()) + opening);
        }
    }
    bytes
}

/// Kinds take turns. With `entry_bytes`, enough is kept back to list all that get no line.
fn give_lines(
    ledger: &mut Ledger,
    class: Class,
    kinds: &[Kind],
    ceiling: usize,
    entry_bytes: Option<HashMap<usize, usize>>,
) {
    let Sheet { records, keys, .. } = ledger.sheet;
    let turns = in_turns(kinds.iter().map(|kind| kind.iter().map(|same| same[0])));
    let mut unlisted =
        entry_bytes.as_ref().map_or(ceiling / 2, |bytes| bytes.values().sum::<usize>() + ceiling / OPENINGS_DIVISOR);
    let mut gists: HashMap<u64, usize> = HashMap::default();
    for (turn, nth) in turns {
        let (is_first, own_bytes) = (gists.is_empty(), entry_bytes.as_ref().map_or(0, |bytes| bytes[&nth]));
        let (alike, beside_lists) =
            (gists.entry(keys[nth].gist).or_default(), ceiling.saturating_sub(unlisted - own_bytes));
        let own_ceiling = match records[nth].subject {
            // A list needs a line to stand under.
            _ if is_first => ceiling,
            Subject::Test => beside_lists,
            // The only finding of a rule is the likeliest to matter, and its location alone says little.
            _ if turn == 0 => ceiling,
            Subject::Crash if *alike > 0 => continue,
            _ if *alike >= EXAMPLES_OF_A_RULE => continue,
            _ if turn < EXAMPLES_OF_A_RULE => beside_lists,
            _ if class.is_unchanged => beside_lists.min(UNCHANGED_MESSAGES_BYTES),
            _ => beside_lists.min(ceiling / FURTHER_MESSAGES_DIVISOR),
        };
        if ledger.show(nth, Extent::Brief, own_ceiling) {
            (unlisted, *alike) = (unlisted - own_bytes, *alike + 1);
        }
    }
}

/// Puts each record that has no line in the list of the one that is most like it. Lists and files take turns, so that
/// a cut shortens the longest.
fn list_the_rest(ledger: &mut Ledger, class: Class, kinds: &[Kind], ceiling: usize) {
    let records = ledger.sheet.records;
    let has_line = |nth: &usize| ledger.shares.extents[*nth] >= Extent::Brief;
    let last: HashMap<Subject, usize> =
        ledger.members(class).into_iter().filter(has_line).map(|it| (records[it].subject, it)).collect();
    let mut rest = Vec::new();
    for kind in kinds {
        let similar = kind.iter().map(|same| same[0]).find(has_line).map(|it| (it, Bond::Similar));
        let other = last.get(&records[kind[0][0]].subject).map(|&it| (it, Bond::None));
        for same in kind {
            let list = has_line(&same[0]).then_some((same[0], Bond::Same)).or(similar).or(other);
            rest.extend(same.iter().filter(|nth| !has_line(nth)).filter_map(|&nth| Some((nth, list?))));
        }
    }
    rest.sort_unstable();
    let by_file = group_by_key(rest.into_iter().map(|(nth, list)| ((list, &records[nth].file), (nth, list))));
    let mut named = HashSet::default();
    for (turn, (nth, list)) in in_turns(by_file) {
        let entry = |follows_file| list::entry(&records[nth], &records[list.0], ledger.is_tight, follows_file);
        let is_new = entry(false).is_some_and(|entry| named.insert((list, entry)));
        let entry = entry(turn > 0).filter(|_| is_new);
        // A compiler repeats a finding in a header for each file that includes it.
        if entry.is_none() && list.1 == Bond::Same && records[nth].subject == Subject::Finding {
            ledger.shares.leaders[nth] = Some(list.0);
        } else {
            ledger.list(nth, list, entry, ceiling);
        }
    }
}
