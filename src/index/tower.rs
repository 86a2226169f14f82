//! Towers: a grid whose cells also list the watchers subscribed to them.
//!
//! A marker that moves asks only its own cell who might see it.

use slab::Slab;

use super::buckets::NONE;
use super::cells::{Cell, CellTable, Window};
use super::grid::Grid;
use super::scratch::Collected;
use super::{Entry, Found, Index, Item, Layout, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::Aabb;
use crate::memory::{self, Footprint};

/// A watcher, which is subscribed to each cell of its window. Size classes keep that to a few cells.
struct Subscriber<const D: usize> {
    entry: Entry<D>,
    window: Window<D>,
}

pub struct Tower<const D: usize> {
    grid: Grid<D>,
    list_at_cell: CellTable<D>,
    /// The subscribers of each cell that has any. List [`NONE`] stays empty.
    lists: Vec<Vec<u32>>,
    list_bytes: usize,
    spare_lists: Vec<u32>,
    subscribers: Slab<Subscriber<D>>,
}

impl<const D: usize> Tower<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        Self {
            grid: Grid::new(layout),
            list_at_cell: CellTable::new(layout),
            lists: vec![Vec::new()],
            list_bytes: 0,
            spare_lists: Vec::new(),
            subscribers: Slab::new(),
        }
    }

    /// Gives a subscriber a new window, touching only the cells that differ.
    fn resubscribe(&mut self, subscriber: u32, window: Window<D>) {
        let old = std::mem::replace(&mut self.subscribers[subscriber as usize].window, window);
        old.for_each_outside(&window, |cell| self.unsubscribe(subscriber, &cell));
        window.for_each_outside(&old, |cell| self.subscribe(subscriber, &cell));
    }

    #[inline]
    fn subscribe(&mut self, subscriber: u32, cell: &Cell<D>) {
        let mut number = self.list_at_cell.get(cell);
        if number == NONE {
            number = self.spare_lists.pop().unwrap_or(self.lists.len() as u32);
            memory::cover(&mut self.lists, number);
            self.list_at_cell.set(cell, number);
        }
        self.list_bytes += memory::push_counted(&mut self.lists[number as usize], subscriber);
    }

    #[inline]
    fn unsubscribe(&mut self, subscriber: u32, cell: &Cell<D>) {
        let number = self.list_at_cell.get(cell);
        let list = &mut self.lists[number as usize];
        self.list_bytes -= memory::remove_counted(list, subscriber);
        if list.is_empty() {
            self.spare_lists.push(number);
            self.list_at_cell.set(cell, NONE);
        }
    }

    /// Collects the watchers of `cell`, but not those that also watch `except`.
    #[inline]
    fn collect_watchers(&self, cell: &Cell<D>, except: Option<&Cell<D>>, collected: &mut Collected<D>) {
        for &subscriber in &self.lists[self.list_at_cell.get(cell) as usize] {
            let Subscriber { entry, window } = &self.subscribers[subscriber as usize];
            if except.is_none_or(|cell| !window.contains(cell)) {
                collected.push(entry);
            }
        }
    }
}

impl<const D: usize> Index<D> for Tower<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        self.grid.insert(item, places);
        if let Some(view) = &item.view {
            let record = memory::insert(&mut self.subscribers, Subscriber { entry: item.entry, window: Window::EMPTY });
            places[item.entry.slot as usize].record = record;
            self.resubscribe(record, self.list_at_cell.window(view));
        }
    }

    fn remove(&mut self, slot: Slot, places: &mut [Place]) {
        let place = places[slot as usize];
        if self.grid.get(place).role.watcher {
            self.resubscribe(place.record, Window::EMPTY);
            self.subscribers.remove(place.record as usize);
        }
        self.grid.remove(slot, places);
    }

    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool {
        let has_grown = self.grid.update(item, places);
        let Some(view) = &item.view else { return has_grown };
        let (window, record) = (self.list_at_cell.window(view), places[item.entry.slot as usize].record);
        let subscriber = &mut self.subscribers[record as usize];
        subscriber.entry = item.entry;
        if window == subscriber.window {
            return has_grown;
        }
        let bytes = self.bytes();
        self.resubscribe(record, window);
        has_grown || self.bytes() > bytes
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let Some(points) = &search.viewing else { return self.grid.search(search, scratch) };
        let (from, to) = (self.list_at_cell.cell(&points[0]), self.list_at_cell.cell(&points[1]));
        let collected = scratch.collected.cleared();
        self.collect_watchers(&from, search.views_are_exact.then_some(&to), collected);
        if from != to {
            self.collect_watchers(&to, Some(&from), collected);
        }
        collected.found()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.grid.outline(boxes);
    }

    fn bytes(&self) -> usize {
        let lists = self.list_at_cell.bytes() + self.lists.bytes() + self.list_bytes + self.spare_lists.bytes();
        size_of::<Self>() - size_of::<Grid<D>>() + (self.grid.bytes() + lists + self.subscribers.bytes())
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        let (mut listed, mut wanted) = (Vec::new(), Vec::new());
        for (cell, number) in self.list_at_cell.entries() {
            assert!(!self.lists[number as usize].is_empty());
            listed.extend(self.lists[number as usize].iter().map(|&subscriber| (subscriber as usize, cell)));
        }
        for (key, Subscriber { entry, window }) in &self.subscribers {
            assert_eq!(*entry, self.grid.get(places[entry.slot as usize]));
            window.for_each(|cell| wanted.push((key, cell)));
        }
        listed.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(listed, wanted);
        let entries = self.grid.validate(places);
        assert_eq!(self.subscribers.len(), entries.iter().filter(|entry| entry.role.watcher).count());
        entries
    }
}
