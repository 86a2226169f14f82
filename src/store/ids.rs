//! From ids to slots.
//!
//! Games mostly count their ids up, so most find a place of their own in a small array, by their low
//! bits. That is one load, and stays in the cache. The others go to a hash map.

use crate::memory::{Footprint, Map};
use crate::{Id, Slot};

const VACANT: Slot = Slot::MAX;

/// It keeps no ids for the array: each call takes `id_of`, which gives a slot's id, or `None` for no slot.
#[derive(Default)]
pub struct Ids {
    /// Empty, or a power of two long.
    direct: Vec<Slot>,
    overflow: Map<Id, Slot>,
    count: usize,
}

impl Ids {
    /// It takes so many ids without growing.
    pub fn with_room(count: usize) -> Self {
        Self { direct: vec![VACANT; (count + count / 3 + 1).next_power_of_two()], ..Self::default() }
    }

    #[inline]
    pub fn find(&self, id: Id, id_of: impl Fn(Slot) -> Option<Id>) -> Option<Slot> {
        let slot = *self.direct.get(self.home(id))?;
        if id_of(slot) == Some(id) { Some(slot) } else { self.find_in_overflow(id) }
    }

    /// Adds an id that is not present.
    #[inline]
    pub fn insert(&mut self, id: Id, slot: Slot, id_of: impl Fn(Slot) -> Option<Id>) {
        if self.count * 4 >= self.direct.len() * 3 {
            self.grow(id_of);
        }
        self.place(id, slot);
        self.count += 1;
    }

    #[inline]
    pub fn remove(&mut self, id: Id, id_of: impl Fn(Slot) -> Option<Id>) -> Option<Slot> {
        let (slot, home) = (self.find(id, id_of)?, self.home(id));
        if self.direct[home] == slot {
            self.direct[home] = VACANT;
        } else {
            self.overflow.remove(&id);
        }
        self.count -= 1;
        Some(slot)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        self.direct.bytes() + self.overflow.bytes()
    }

    #[inline]
    fn home(&self, id: Id) -> usize {
        id as usize & self.direct.len().wrapping_sub(1)
    }

    #[inline(never)]
    fn find_in_overflow(&self, id: Id) -> Option<Slot> {
        self.overflow.get(&id).copied()
    }

    #[inline]
    fn place(&mut self, id: Id, slot: Slot) {
        let home = self.home(id);
        if self.direct[home] == VACANT {
            self.direct[home] = slot;
        } else {
            self.overflow.insert(id, slot);
        }
    }

    #[cold]
    fn grow(&mut self, id_of: impl Fn(Slot) -> Option<Id>) {
        let direct = vec![VACANT; (2 * self.direct.len()).max(8)];
        let old = std::mem::replace(self, Self { direct, overflow: Map::default(), count: self.count });
        let direct = old.direct.into_iter().filter_map(|slot| Some((id_of(slot)?, slot)));
        direct.chain(old.overflow).for_each(|(id, slot)| self.place(id, slot));
    }
}
