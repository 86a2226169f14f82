//! Stored pairs: each is in its watcher's view, and in its target's set of watchers.

use super::column::{Column, Renumbering};
use super::slot_set::SlotSet;
use crate::Slot;

/// A watcher and its target.
pub type Pair = [Slot; 2];

/// The end of a [`Pair`] that keeps the other in its view.
pub const VIEW: usize = 0;
/// The end that keeps the other among its watchers.
pub const WATCHERS: usize = 1;

/// The sets of so many pairs are read before any is edited, so that their cache misses overlap.
const FETCHED_AT_ONCE: usize = 32;

/// The pair of a slot and one of those in its set on a side.
#[inline]
pub fn pair_on(side: usize, slot: Slot, other: Slot) -> Pair {
    if side == VIEW { [slot, other] } else { [other, slot] }
}

/// Pairs, by either end.
#[derive(Default)]
pub struct Pairs {
    /// By slot, then [`VIEW`] or [`WATCHERS`].
    sets: Column<[SlotSet; 2]>,
    set_bytes: usize,
    count: usize,
}

impl Pairs {
    /// The other ends of a slot's pairs on one side.
    #[inline]
    pub fn set(&self, slot: Slot, side: usize) -> &SlotSet {
        &self.sets[slot][side]
    }

    /// Starts a slot's sets on their way into the cache.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        self.sets[slot].iter().for_each(SlotSet::prefetch);
    }

    /// How many pairs there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// Whether a slot is in any pair.
    #[inline]
    pub fn involves(&self, slot: Slot) -> bool {
        self.sets[slot].iter().any(|set| !set.is_empty())
    }

    /// Looks on one `side`: choose the one that is likely in the cache.
    #[inline]
    pub fn contains(&self, pair: Pair, side: usize) -> bool {
        self.set(pair[side], side).contains(pair[1 - side])
    }

    /// Adds pairs that it does not have.
    #[inline(never)]
    pub fn link(&mut self, pairs: &[Pair]) {
        self.edit(pairs, SlotSet::insert);
        self.count += pairs.len();
    }

    /// Removes pairs that it has, each named once. An end whose sets were freed is passed over.
    #[inline(never)]
    pub fn unlink(&mut self, pairs: &[Pair]) {
        self.edit(pairs, |set, slot| if set.is_empty() { 0 } else { set.remove(slot) });
        self.count -= pairs.len();
    }

    /// Replaces an empty set. The caller fills the other side to match.
    pub(super) fn fill(&mut self, slot: Slot, side: usize, set: SlotSet) {
        self.count += if side == VIEW { set.len() } else { 0 };
        self.set_bytes += set.bytes();
        self.sets[slot][side] = set;
    }

    /// Frees the sets of a slot whose pairs have all ended, or are about to.
    #[inline]
    pub fn free(&mut self, slot: Slot) {
        self.set_bytes -= self.sets.take(slot).iter().flatten().map(SlotSet::bytes).sum::<usize>();
    }

    /// Follows a compaction.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.sets.renumber_only(renumbering, |sets| !sets.iter().all(SlotSet::is_empty));
        self.rebuild_sets(|set| *set = set.renumbered(|slot| renumbering.new_slot(slot)));
    }

    /// Gives back spare room.
    pub fn shrink_to_fit(&mut self) {
        self.rebuild_sets(SlotSet::shrink_to_fit);
    }

    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.sets.bytes() + self.set_bytes
    }

    #[inline(always)]
    fn edit(&mut self, pairs: &[Pair], edit: impl Fn(&mut SlotSet, Slot) -> isize) {
        let mut growth = 0;
        for side in [VIEW, WATCHERS] {
            for batch in pairs.chunks(FETCHED_AT_ONCE) {
                if pairs.len() > FETCHED_AT_ONCE {
                    batch.iter().for_each(|pair| self.set(pair[side], side).prefetch());
                }
                for pair in batch {
                    growth += edit(&mut self.sets[pair[side]][side], pair[1 - side]);
                }
            }
        }
        self.set_bytes = self.set_bytes.wrapping_add_signed(growth);
    }

    fn rebuild_sets(&mut self, rebuild: impl Fn(&mut SlotSet)) {
        self.set_bytes = 0;
        for set in self.sets.values_mut().flatten() {
            rebuild(set);
            self.set_bytes += set.bytes();
        }
    }
}
