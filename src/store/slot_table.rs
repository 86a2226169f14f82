//! The hash table of a large [`SlotSet`](super::SlotSet). Unlike a library's, it has the same order on every processor.

use crate::Slot;

const VACANT: Slot = Slot::MAX;
/// A cell whose slot was removed. A search goes on past it.
const VACATED: Slot = Slot::MAX - 1;

pub struct SlotTable {
    cells: Box<[Slot]>,
    len: u32,
    /// How many cells are not [`VACANT`].
    used: u32,
}

/// Whether a cell holds a slot.
#[inline]
pub fn is_slot(cell: Slot) -> bool {
    cell < VACATED
}

impl SlotTable {
    /// An empty one, with room to spare for so many slots.
    pub fn new(len: usize) -> Self {
        Self { cells: vec![VACANT; len + len / 2 + 8].into(), len: 0, used: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn cells(&self) -> &[Slot] {
        &self.cells
    }

    pub fn is_full(&self) -> bool {
        self.used as usize >= self.cells.len() / 8 * 7
    }

    #[inline(never)]
    pub fn contains(&self, slot: Slot) -> bool {
        self.cells[self.probe(slot, |cell| cell == slot || cell == VACANT)] == slot
    }

    /// Adds a slot that it does not hold. It must not be full.
    #[inline]
    pub fn insert(&mut self, slot: Slot) {
        let at = self.probe(slot, |cell| !is_slot(cell));
        self.used += u32::from(std::mem::replace(&mut self.cells[at], slot) == VACANT);
        self.len += 1;
    }

    /// Removes a slot that it holds.
    #[inline(never)]
    pub fn remove(&mut self, slot: Slot) {
        let at = self.probe(slot, |cell| cell == slot || cell == VACANT);
        assert!(std::mem::replace(&mut self.cells[at], VACATED) == slot, "the slot is in the set");
        self.len -= 1;
    }

    /// The first cell, from a slot's own on, at which to stop.
    #[inline]
    fn probe(&self, slot: Slot, stops: impl Fn(Slot) -> bool) -> usize {
        const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
        // The size is mixed in, or copying one set into another would pile its slots up in one run.
        let size = self.cells.len() as u64;
        let hash = (u64::from(slot) | size << 32).wrapping_mul(MIXER);
        let mut at = ((((hash ^ hash >> 32).wrapping_mul(MIXER) >> 32) * size) >> 32) as usize;
        while !stops(self.cells[at]) {
            at = if at + 1 == self.cells.len() { 0 } else { at + 1 };
        }
        at
    }
}
