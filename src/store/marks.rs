//! A scratch mark for each slot, all cleared in one step.

use super::slot_set::SlotSet;
use crate::Slot;
use crate::kernel::SlotList;
use crate::memory::{self, Footprint};

/// Each slot is unmarked, seen (in a pair, and not judged yet) or judged.
#[derive(Default)]
pub struct Marks {
    stamps: Vec<u16>,
    /// The stamp that means seen. The next one means judged, and older ones nothing.
    seen: u16,
}

impl Marks {
    /// Makes room for this slot and all below it.
    #[inline]
    pub fn cover(&mut self, slot: Slot) {
        if self.stamps.len() <= slot as usize {
            self.stamps.reserve_exact(slot as usize + 1 - self.stamps.len() + memory::growth(self.stamps.len()) / 2);
            self.stamps.resize(self.stamps.capacity(), 0);
        }
    }

    /// Clears all marks. Call before the first use.
    #[inline]
    pub fn reset(&mut self) {
        if self.seen > u16::MAX - 4 {
            self.stamps.fill(0);
            self.seen = 0;
        }
        self.seen += 2;
    }

    /// Clears all marks, then marks `slots` as seen.
    #[inline(always)]
    pub fn reset_to_seen(&mut self, slots: &SlotSet) {
        self.reset();
        let (stamps, seen) = (&mut self.stamps[..], self.seen);
        slots.for_each(|slot| stamps[slot as usize] = seen);
    }

    /// Whether a slot is seen or judged.
    #[inline]
    pub fn is_marked(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] >= self.seen
    }

    /// Whether a slot is seen.
    #[inline]
    pub fn is_seen(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] == self.seen
    }

    /// Whether a slot is judged.
    #[inline]
    pub fn is_judged(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] == self.seen + 1
    }

    /// Marks a slot as seen.
    #[inline]
    pub fn set_seen(&mut self, slot: Slot) {
        self.stamps[slot as usize] = self.seen;
    }

    /// Marks a slot as judged.
    #[inline]
    pub fn set_judged(&mut self, slot: Slot) {
        self.stamps[slot as usize] = self.seen + 1;
    }

    /// Marks a slot as judged. Unless it was already, returns whether it was seen.
    #[inline]
    pub fn claim(&mut self, slot: Slot) -> Option<bool> {
        let stamp = std::mem::replace(&mut self.stamps[slot as usize], self.seen + 1);
        (stamp != self.seen + 1).then_some(stamp == self.seen)
    }

    /// Marks some slots as judged. Appends those that were seen to one list, and those that had no mark to another.
    #[inline(always)]
    pub fn sort_out(&mut self, slots: &[Slot], were_seen: &mut SlotList, mut were_unmarked: Option<&mut SlotList>) {
        let (stamps, seen) = (&mut self.stamps[..], self.seen);
        let (room, mut count) = (were_seen.room(slots.len()), 0);
        let (mut other_room, mut other_count) = (were_unmarked.as_mut().map(|list| list.room(slots.len())), 0);
        for &slot in slots {
            let stamp = std::mem::replace(&mut stamps[slot as usize], seen + 1);
            room[count] = slot;
            count += usize::from(stamp == seen);
            if let Some(other_room) = &mut other_room {
                other_room[other_count] = slot;
                other_count += usize::from(stamp < seen);
            }
        }
        were_seen.keep(count);
        if let Some(list) = were_unmarked {
            list.keep(other_count);
        }
    }

    /// Appends those of some slots that are seen to a list.
    #[inline]
    pub fn list_seen(&self, slots: &[Slot], list: &mut SlotList) {
        let (stamps, seen, room, mut count) = (&self.stamps[..], self.seen, list.room(slots.len()), 0);
        for &slot in slots {
            room[count] = slot;
            count += usize::from(stamps[slot as usize] == seen);
        }
        list.keep(count);
    }

    /// Visits those of some slots that are seen.
    #[inline]
    pub fn for_each_seen(&self, slots: &SlotSet, mut visit: impl FnMut(Slot)) {
        let (stamps, seen) = (&self.stamps[..], self.seen);
        slots.for_each(
            #[inline(always)]
            |slot| {
                if stamps[slot as usize] == seen {
                    visit(slot);
                }
            },
        );
    }

    /// Its heap memory.
    pub fn bytes(&self) -> usize {
        self.stamps.bytes()
    }
}
