//! A value for each slot, which costs memory only near the slots that have one.

use std::ops::{Index, IndexMut};

use crate::Slot;
use crate::memory::{self, Footprint};

pub(super) const PAGE: usize = 16;

/// Reading a slot that was never written gives the default.
#[derive(Default)]
pub struct Column<T> {
    /// For each run of slots: one more than the place of its page, or 0.
    places: Box<[u32]>,
    /// In one allocation: pages that lie scattered among Lua's objects are slow to walk.
    pages: Vec<[T; PAGE]>,
    blank: T,
}

impl<T: Default> Column<T> {
    /// Takes a slot's value, and leaves the default.
    #[inline]
    pub fn take(&mut self, slot: Slot) -> Option<T> {
        self.page_of(slot).map(|page| std::mem::take(&mut self.pages[page][slot as usize % PAGE]))
    }

    /// Every value that takes memory.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.as_flattened_mut().iter_mut()
    }

    /// Moves each value to its new slot, and drops those of slots that are gone.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.renumber_only(renumbering, |_| true);
    }

    /// As `renumber`, but drops the values that are not worth keeping. A blank that moved would take a page with it.
    pub fn renumber_only(&mut self, renumbering: &Renumbering, keeps: impl Fn(&T) -> bool) {
        let mut old = std::mem::take(self);
        for (slot, old_slot) in renumbering.pairs() {
            if let Some(value) = old.take(old_slot).filter(&keeps) {
                self[slot] = value;
            }
        }
    }

    /// Its heap memory, without what the values point to.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.places) + self.pages.bytes()
    }

    /// The place of a slot's page, if it has one.
    #[inline]
    pub(super) fn page_of(&self, slot: Slot) -> Option<usize> {
        (*self.places.get(slot as usize / PAGE)? as usize).checked_sub(1)
    }

    /// Returns its place.
    #[cold]
    fn add_page(&mut self, slot: Slot) -> usize {
        let (run, page) = (slot as usize / PAGE, self.pages.len());
        if page == self.pages.capacity() {
            self.pages.reserve_exact(page / 8 + 1);
        }
        self.pages.push(Default::default());
        if self.places.len() <= run {
            let mut places = vec![0; run + memory::growth(run)];
            places[..self.places.len()].copy_from_slice(&self.places);
            self.places = places.into();
        }
        self.places[run] = page as u32 + 1;
        page
    }
}

impl<T: Default> Index<Slot> for Column<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.page_of(slot).map_or(&self.blank, |page| &self.pages[page][slot as usize % PAGE])
    }
}

impl<T: Default> IndexMut<Slot> for Column<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        let page = self.page_of(slot).unwrap_or_else(|| self.add_page(slot));
        &mut self.pages[page][slot as usize % PAGE]
    }
}

/// How a compaction gave the entities new, dense slots. It keeps their order.
pub struct Renumbering {
    old_slots: Vec<Slot>,
    new_slots: Vec<Slot>,
}

impl Renumbering {
    /// Numbers rising slots from 0.
    pub fn new(old_slots: Vec<Slot>) -> Self {
        let mut new_slots = vec![Slot::MAX; old_slots.last().map_or(0, |&last| last as usize + 1)];
        old_slots.iter().zip(0..).for_each(|(&old, new)| new_slots[old as usize] = new);
        Self { old_slots, new_slots }
    }

    /// The new slot of an entity that was kept.
    #[inline]
    pub fn new_slot(&self, old: Slot) -> Slot {
        self.new_slots[old as usize]
    }

    /// The new slot of an entity, unless it is gone.
    pub fn get(&self, old: Slot) -> Option<Slot> {
        self.new_slots.get(old as usize).copied().filter(|&slot| slot != Slot::MAX)
    }

    /// Each new slot, rising, with the old one.
    pub fn pairs(&self) -> impl Iterator<Item = (Slot, Slot)> {
        (0..).zip(self.old_slots.iter().copied())
    }
}
