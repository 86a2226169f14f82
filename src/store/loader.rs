//! Builds the pairs of a restored space from its views, several times faster than linking them one by one.

use super::pairs::{Pairs, VIEW, WATCHERS};
use super::slot_set::SlotSet;
use crate::{Slot, kernel};

/// Takes each watcher's whole view, and then sorts all pairs by target in one pass.
pub struct PairLoader {
    pairs: Pairs,
    /// By target.
    watcher_counts: Vec<usize>,
}

impl PairLoader {
    /// What it takes for each slot from the start.
    pub const BYTES_PER_SLOT: usize = size_of::<usize>();

    /// For the slots below `count`.
    pub fn new(count: Slot) -> Self {
        Self { pairs: Pairs::default(), watcher_counts: vec![0; count as usize] }
    }

    /// For a watcher that has no view yet. No target comes twice.
    pub fn add_view(&mut self, watcher: Slot, targets: &[Slot]) {
        targets.iter().for_each(|&target| self.watcher_counts[target as usize] += 1);
        self.pairs.fill(watcher, VIEW, SlotSet::of(targets));
    }

    /// About the memory that it will hold at the end: the other side takes as much as this one.
    pub fn bytes_when_finished(&self) -> usize {
        2 * self.pairs.bytes()
    }

    /// The pairs, by either end.
    pub fn finish(self) -> Pairs {
        let Self { mut pairs, watcher_counts: mut next_places } = self;
        let mut total = 0;
        next_places.iter_mut().for_each(|place| total += std::mem::replace(place, total));
        let mut by_target = vec![0; total];
        for watcher in 0..next_places.len() as Slot {
            // The places are all over a large list, so their cache misses must overlap.
            pairs.set(watcher + 1, VIEW).for_each(|target| kernel::prefetch(&by_target[next_places[target as usize]]));
            pairs.set(watcher, VIEW).for_each(|target| {
                let place = &mut next_places[target as usize];
                by_target[*place] = watcher;
                *place += 1;
            });
        }
        let mut start = 0;
        for (target, end) in (0..).zip(next_places) {
            if start < end {
                pairs.fill(target, WATCHERS, SlotSet::of(&by_target[start..end]));
            }
            start = end;
        }
        pairs
    }
}
