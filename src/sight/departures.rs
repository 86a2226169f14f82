//! Removed entities, which are kept until their stored pairs have been ended.

use super::Space;
use crate::Slot;
use crate::pairs::{VIEW, WATCHERS};

impl<const D: usize> Space<D> {
    /// Keeps a removed entity, which has no profile any more, until it is settled.
    pub(super) fn depart(&mut self, slot: Slot) {
        self.entities[slot].removed = true;
        if self.pairs.involves(slot) {
            self.entities.note_departure(slot);
        }
    }

    /// Ends all pairs of the removed among `slots`, and calls the capped views that they were in for review.
    pub(super) fn end_pairs_of(&mut self, slots: &[Slot]) {
        self.apply_unlinks();
        self.work.fallback = None;
        self.work.marks.reset();
        for &slot in slots {
            if !self.entities[slot].removed || self.work.marks.claim(slot).is_none() {
                continue;
            }
            self.entities.forget_departure(slot);
            // A pair of two removed entities is ended by the first of them.
            for &target in self.pairs.list(slot, VIEW) {
                self.work.decide([slot, target], !self.work.marks.is_judged(target), false);
            }
            for at in 0..self.pairs.list(slot, WATCHERS).len() {
                let watcher = self.pairs.list(slot, WATCHERS)[at];
                self.work.decide([watcher, slot], !self.work.marks.is_judged(watcher), false);
                if !self.entities[watcher].removed && self.party(watcher).profile.is_capped() {
                    self.work.refills += 1;
                    self.call_for_review(watcher);
                }
            }
        }
        self.apply_unlinks();
    }

    /// Ends the pairs of removed entities that are not taken. They keep their place in the line.
    pub(super) fn end_pairs_out_of_turn(&mut self, departed: &[Slot], is_limited: bool) {
        self.end_pairs_of(departed);
        self.work.refills += self.work.links.len();
        if self.review_called(is_limited).is_err() {
            self.put_back(&mut Vec::new());
        }
    }

    /// An id that was added again may gain a pair before its old bearer is taken. The leaves must still come first.
    pub(super) fn end_pairs_of_predecessors(&mut self, is_limited: bool) {
        let mut checked = 0;
        while self.entities.has_departed() && checked < self.work.links.len() {
            let newly_paired = self.work.links[checked..].iter().flatten();
            let departed: Vec<_> =
                newly_paired.flat_map(|&slot| self.entities.predecessors(self.entities[slot].id)).collect();
            checked = self.work.links.len();
            self.end_pairs_out_of_turn(&departed, is_limited);
        }
    }
}
