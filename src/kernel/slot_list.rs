//! A list of slots that is filled without a branch on each one.

use std::ops::Deref;

use crate::Slot;
use crate::memory;

/// A loop writes every slot into the [`SlotList::room`], and advances only past those that it wants.
#[derive(Default)]
pub struct SlotList {
    buffer: Box<[Slot]>,
    len: usize,
}

impl SlotList {
    /// Space for so many slots after the last.
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [Slot] {
        if self.buffer.len() < self.len + count {
            self.grow(count);
        }
        &mut self.buffer[self.len..][..count]
    }

    /// Adds the first so many slots of the room.
    #[inline]
    pub fn keep(&mut self, count: usize) {
        self.len += count;
    }

    #[inline]
    pub fn push_if(&mut self, condition: bool, slot: Slot) {
        self.room(1)[0] = slot;
        self.keep(condition.into());
    }

    /// Keeps the slots that pass a test, in their order.
    #[inline(always)]
    pub fn retain(&mut self, mut keeps: impl FnMut(Slot) -> bool) {
        let (slots, mut kept) = (&mut self.buffer[..self.len], 0);
        for at in 0..slots.len() {
            slots[kept] = slots[at];
            kept += usize::from(keeps(slots[at]));
        }
        self.len = kept;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.buffer)
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        let needed = self.len + count;
        let mut buffer = vec![0; needed + memory::growth(needed)];
        buffer[..self.len].copy_from_slice(self);
        self.buffer = buffer.into();
    }
}

impl Deref for SlotList {
    type Target = [Slot];

    #[inline]
    fn deref(&self) -> &[Slot] {
        &self.buffer[..self.len]
    }
}
