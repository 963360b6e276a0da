//! Ways to put items in groups, whatever the items are.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

/// The items that share each key, in order of first appearance.
pub fn group_by_key<K: Hash + Eq, T>(keyed: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut numbers: HashMap<K, usize> = HashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (key, item) in keyed {
        let number = *numbers.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(item);
    }
    groups
}

/// The first of each group, then the second of each, and so on. Each comes with its turn.
pub fn in_turns<T: Ord>(groups: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Vec<(usize, T)> {
    let mut turns: Vec<_> = groups.into_iter().flat_map(|group| group.into_iter().enumerate()).collect();
    turns.sort_unstable();
    turns
}

/// The positions of each run of items. A run goes on while `continues` holds for an item and the next.
pub fn runs<T>(items: &[T], continues: impl FnMut(&T, &T) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    items.chunk_by(continues).map(move |run| {
        end += run.len();
        end - run.len()..end
    })
}
