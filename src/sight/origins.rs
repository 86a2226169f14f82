//! Where the entities that wait were when they were last settled.

use super::state::Sight;
use crate::geometry::Point;
use crate::store::{Column, Delta, Renumbering, SlotSet};
use crate::{Slot, kernel};

/// What is worth keeping between flushes: this much, and a few pages of the column for each entity of the last one.
const KEPT_BYTES: usize = 256 << 10;
const KEPT_BYTES_PER_TAKEN: usize = 1 << 10;

/// A point with a default.
struct Origin<const D: usize>(Point<D>);

impl<const D: usize> Default for Origin<D> {
    fn default() -> Self {
        Self([0.0; D])
    }
}

#[derive(Default)]
pub struct Origins<const D: usize> {
    positions: Column<Origin<D>>,
    /// Those that a new watcher saw elsewhere while they waited. Even a move back is news to that one.
    glimpsed: SlotSet,
}

impl<const D: usize> Origins<D> {
    #[inline]
    pub fn of(&self, slot: Slot) -> &Point<D> {
        &self.positions[slot].0
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        kernel::prefetch(self.of(slot));
    }

    #[inline]
    pub fn set(&mut self, slot: Slot, position: Point<D>) {
        self.positions[slot].0 = position;
    }

    /// Whether any watcher of an entity that waits knows another position than this.
    #[inline]
    pub fn has_moved(&self, slot: Slot, position: &Point<D>) -> bool {
        self.of(slot) != position || self.was_glimpsed(slot)
    }

    #[inline]
    pub fn was_glimpsed(&self, slot: Slot) -> bool {
        !self.glimpsed.is_empty() && self.glimpsed.contains(slot)
    }

    pub fn note_glimpse(&mut self, slot: Slot) {
        if !self.glimpsed.contains(slot) {
            self.glimpsed.insert(slot);
        }
    }

    /// Follows a delta that is being committed, if some entities wait before it or after it.
    #[cold]
    pub fn follow(&mut self, sight: Sight<D>, delta: &Delta) {
        for &slot in delta.moved.iter().chain(&delta.removed) {
            self.set(slot, *sight.position(slot));
            if self.glimpsed.contains(slot) {
                self.glimpsed.remove(slot);
            }
        }
        for &[_, target] in delta.enters.iter().filter(|_| sight.config().moves) {
            if sight.is_waiting(target) && self.of(target) != sight.position(target) {
                self.note_glimpse(target);
            }
        }
    }

    /// Gives back what only an earlier peak needed, after a flush that has taken all of so many entities.
    pub fn recycle(&mut self, taken: usize) {
        if self.positions.bytes() > KEPT_BYTES + taken * KEPT_BYTES_PER_TAKEN {
            *self = Self::default();
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.positions.renumber(renumbering);
        self.glimpsed = self.glimpsed.renumbered(|slot| renumbering.new_slot(slot));
    }

    pub fn bytes(&self) -> usize {
        self.positions.bytes() + self.glimpsed.bytes()
    }
}
