//! A scratch mark for each slot, all cleared in one step.

use crate::Slot;
use crate::memory::{self, Footprint};

/// Each slot is unmarked, seen (in a pair, and not judged yet) or judged.
#[derive(Default)]
pub struct Marks {
    stamps: Vec<u32>,
    /// The stamp that means seen. The next one means judged, and older ones nothing.
    seen: u32,
}

impl Marks {
    pub fn cover(&mut self, slot: Slot) {
        memory::cover(&mut self.stamps, slot);
    }

    #[inline(always)]
    pub fn reset(&mut self) {
        if self.seen > u32::MAX - 4 {
            self.stamps.fill(0);
            self.seen = 0;
        }
        self.seen += 2;
    }

    /// Clears all marks, then marks `slots` as seen.
    #[inline(always)]
    pub fn reset_to_seen(&mut self, slots: &[Slot]) {
        self.reset();
        let (stamps, seen) = (&mut self.stamps[..], self.seen);
        slots.iter().for_each(|&slot| stamps[slot as usize] = seen);
    }

    #[inline(always)]
    pub fn is_seen(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] == self.seen
    }

    #[inline(always)]
    pub fn is_judged(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] == self.seen + 1
    }

    #[inline(always)]
    pub fn set_seen(&mut self, slot: Slot) {
        self.stamps[slot as usize] = self.seen;
    }

    #[inline(always)]
    pub fn set_judged(&mut self, slot: Slot) {
        self.stamps[slot as usize] = self.seen + 1;
    }

    /// Marks a slot as judged. Unless it was already, returns whether it was seen.
    #[inline(always)]
    pub fn claim(&mut self, slot: Slot) -> Option<bool> {
        let stamp = std::mem::replace(&mut self.stamps[slot as usize], self.seen + 1);
        (stamp != self.seen + 1).then_some(stamp == self.seen)
    }

    pub fn bytes(&self) -> usize {
        self.stamps.bytes()
    }
}
