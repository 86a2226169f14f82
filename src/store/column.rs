//! A value for each slot, which costs memory only near the slots that have one.

use std::ops::{Index, IndexMut};

use crate::Slot;
use crate::memory::{self, Footprint};

const PAGE: usize = 16;

/// Reading a slot that was never written gives the default.
pub struct Column<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    page_count: usize,
    blank: T,
    make_blank: fn() -> T,
}

impl<T: Default> Default for Column<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T> Column<T> {
    /// A column whose default is made by a function.
    pub fn new(make_blank: fn() -> T) -> Self {
        Self { pages: Vec::new(), page_count: 0, blank: make_blank(), make_blank }
    }

    /// Takes a slot's value, and leaves the default.
    #[inline]
    pub fn take(&mut self, slot: Slot) -> Option<T> {
        let page = self.pages.get_mut(slot as usize / PAGE)?.as_mut()?;
        Some(std::mem::replace(&mut page[slot as usize % PAGE], (self.make_blank)()))
    }

    /// Every value that takes memory.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten().flat_map(|page| page.iter_mut())
    }

    /// Moves each value to its new slot, and drops those of slots that are gone.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.renumber_only(renumbering, |_| true);
    }

    /// As `renumber`, but drops the values that are not worth keeping. A blank that moved would take a page with it.
    pub fn renumber_only(&mut self, renumbering: &Renumbering, keeps: impl Fn(&T) -> bool) {
        let mut old = std::mem::replace(self, Self::new(self.make_blank));
        for (slot, old_slot) in renumbering.pairs() {
            if let Some(value) = old.take(old_slot).filter(&keeps) {
                self[slot] = value;
            }
        }
    }

    /// Its heap memory, without what the values point to.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.pages.bytes() + self.page_count * size_of::<[T; PAGE]>()
    }

    #[cold]
    fn add_page(&mut self, page: usize) {
        memory::cover(&mut self.pages, page as u32);
        self.pages[page] = Some(Box::new(std::array::from_fn(|_| (self.make_blank)())));
        self.page_count += 1;
    }
}

impl<T> Index<Slot> for Column<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        match self.pages.get(slot as usize / PAGE) {
            Some(Some(page)) => &page[slot as usize % PAGE],
            _ => &self.blank,
        }
    }
}

impl<T> IndexMut<Slot> for Column<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        let page = slot as usize / PAGE;
        if !matches!(self.pages.get(page), Some(Some(_))) {
            self.add_page(page);
        }
        &mut self.pages[page].as_mut().expect("the page was just added")[slot as usize % PAGE]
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
