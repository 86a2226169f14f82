//! What one change does. Deciding writes it, the store commits it, and the output only reads it.

use super::implicit::ImplicitPairs;
use super::marks::Marks;
use super::pairs::{Pair, Pairs, VIEW, WATCHERS, pair_on};
use crate::Slot;
use crate::memory::{self, Footprint};

/// Up to this many entries, its memory is not worth a look.
const SMALL: usize = 4096;

/// The outcome of one change. No list names anything twice.
#[derive(Default)]
pub struct Delta {
    /// The stored pairs that end.
    pub leaves: Vec<Pair>,
    /// The stored pairs that begin.
    pub enters: Vec<Pair>,
    /// The targets that are settled at a new position, which concerns each stored pair of theirs that lasts.
    pub moved: Vec<Slot>,
    /// The entities that are new, or whose options or parent may have changed, where views are stored and a reader cares.
    pub reconfigured: Vec<Slot>,
    /// What happens to the pairs that are not stored.
    pub implicit: ImplicitPairs,
    /// The removed entities whose pairs all end here. Their slots are freed.
    pub removed: Vec<Slot>,
    /// How many entities leave the front of the waiting line.
    pub taken: usize,
    /// Those that go back to its front, because `max_bytes` left no room for what they change.
    pub unsettled: Vec<Slot>,
    /// Written by the commit: the targets that got their first watcher (true) or lost their last (false).
    pub watched: Vec<(Slot, bool)>,
    is_large: bool,
}

impl Delta {
    /// Notes what a stored pair was and is.
    #[inline]
    pub fn decide(&mut self, pair: Pair, saw: bool, sees: bool) {
        if saw != sees {
            memory::push(if sees { &mut self.enters } else { &mut self.leaves }, pair);
        }
    }

    /// Ends all pairs of a removed entity, and marks it as judged. Its pairs with those judged before are ended already.
    pub fn end_pairs_of(&mut self, slot: Slot, pairs: &Pairs, ended: &mut Marks) {
        ended.set_judged(slot);
        for side in [VIEW, WATCHERS] {
            pairs
                .set(slot, side)
                .for_each(|other| self.decide(pair_on(side, slot, other), !ended.is_judged(other), false));
        }
    }

    /// Whether it has nothing to say about any pair.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        self.leaves.len() + self.enters.len() + self.moved.len() + self.implicit.len() + self.unsettled.len() == 0
    }

    /// Empties it for the next change, and gives back what only an earlier peak needed.
    #[inline]
    pub fn clear(&mut self) {
        let listed = self.leaves.len() + self.enters.len() + self.implicit.len() + self.taken + self.moved.len();
        if self.is_large || listed > SMALL {
            self.recycle();
        }
        self.implicit.changed.clear();
        [&mut self.implicit.moves, &mut self.leaves, &mut self.enters].into_iter().for_each(Vec::clear);
        [&mut self.moved, &mut self.reconfigured, &mut self.removed, &mut self.unsettled]
            .into_iter()
            .for_each(Vec::clear);
        self.watched.clear();
        self.taken = 0;
    }

    #[inline(never)]
    fn recycle(&mut self) {
        memory::recycle(&mut self.implicit.changed);
        [&mut self.implicit.moves, &mut self.leaves, &mut self.enters].into_iter().for_each(memory::recycle);
        [&mut self.moved, &mut self.reconfigured, &mut self.removed, &mut self.unsettled]
            .into_iter()
            .for_each(memory::recycle);
        memory::recycle(&mut self.watched);
        self.is_large = self.bytes() > SMALL * size_of::<Pair>();
    }

    /// Its heap memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        let pairs = self.implicit.bytes() + self.leaves.bytes() + self.enters.bytes();
        pairs
            + self.moved.bytes()
            + self.reconfigured.bytes()
            + self.removed.bytes()
            + self.unsettled.bytes()
            + self.watched.bytes()
    }
}
