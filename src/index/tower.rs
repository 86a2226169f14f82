//! Towers: a grid whose cells also list the watchers subscribed to them.
//!
//! A marker that moves asks only its own cell who might see it.

use slab::Slab;

use super::block::Collected;
use super::buckets::NONE;
use super::cells::{Cell, CellTable, Window};
use super::grid::Grid;
use super::{Entry, Found, Index, Item, Layout, Place, Search};
use crate::Slot;
use crate::geometry::Aabb;
use crate::memory::{self, Footprint};

/// One watcher at one cell: a link in that cell's list, and in that watcher's.
#[derive(Clone, Copy)]
struct Subscription<const D: usize> {
    cell: Cell<D>,
    subscriber: u32,
    previous: u32,
    next: u32,
    sibling: u32,
}

/// A watcher's subscriptions: one for each cell of the window.
struct Subscriber<const D: usize> {
    entry: Entry<D>,
    window: Window<D>,
    first: u32,
}

/// Size classes keep a view to a few cells, which bounds the subscriptions of a watcher.
pub struct Tower<const D: usize> {
    grid: Grid<D>,
    first_at_cell: CellTable<D>,
    /// Key [`NONE`] is a dummy, which takes the writes to absent neighbours.
    subscriptions: Slab<Subscription<D>>,
    subscribers: Slab<Subscriber<D>>,
    collected: Collected<D>,
}

impl<const D: usize> Tower<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        let mut subscriptions = Slab::new();
        subscriptions.insert(Subscription { cell: [0; D], subscriber: 0, previous: NONE, next: NONE, sibling: NONE });
        Self {
            grid: Grid::new(layout),
            first_at_cell: CellTable::new(layout),
            subscriptions,
            subscribers: Slab::new(),
            collected: Collected::default(),
        }
    }

    /// Makes a watcher's subscriptions those of `window`, touching only the cells that differ.
    fn resubscribe(&mut self, record: u32, window: Window<D>) {
        let Subscriber { window: old, first: mut key, entry } = self.subscribers[record as usize];
        let mut first = NONE;
        while key != NONE {
            let subscription = &mut self.subscriptions[key as usize];
            let sibling = subscription.sibling;
            if window.contains(&subscription.cell) {
                subscription.sibling = std::mem::replace(&mut first, key);
            } else {
                self.unsubscribe(key);
            }
            key = sibling;
        }
        window.for_each(|cell| {
            if !old.contains(&cell) {
                first = self.subscribe(record, cell, first);
            }
        });
        self.subscribers[record as usize] = Subscriber { entry, window, first };
    }

    fn subscribe(&mut self, subscriber: u32, cell: Cell<D>, sibling: u32) -> u32 {
        let next = self.first_at_cell.get(&cell);
        let subscription = Subscription { cell, subscriber, previous: NONE, next, sibling };
        let key = memory::insert(&mut self.subscriptions, subscription);
        self.subscriptions[next as usize].previous = key;
        self.first_at_cell.set(&cell, key);
        key
    }

    fn unsubscribe(&mut self, key: u32) {
        let Subscription { cell, previous, next, .. } = self.subscriptions.remove(key as usize);
        self.subscriptions[next as usize].previous = previous;
        if previous == NONE {
            self.first_at_cell.set(&cell, next);
        } else {
            self.subscriptions[previous as usize].next = next;
        }
    }

    /// Collects the watchers of `cell`, but not those that also watch `except`.
    #[inline(always)]
    fn collect_watchers(&mut self, cell: &Cell<D>, except: Option<&Cell<D>>) {
        let mut key = self.first_at_cell.get(cell);
        while key != NONE {
            let subscription = &self.subscriptions[key as usize];
            let Subscriber { entry, window, .. } = &self.subscribers[subscription.subscriber as usize];
            if except.is_none_or(|cell| !window.contains(cell)) {
                self.collected.push(entry);
            }
            key = subscription.next;
        }
    }
}

impl<const D: usize> Index<D> for Tower<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        self.grid.insert(item, places);
        if let Some(view) = &item.view {
            let record = memory::insert(
                &mut self.subscribers,
                Subscriber { entry: item.entry, window: Window::EMPTY, first: NONE },
            );
            places[item.entry.slot as usize].record = record;
            self.resubscribe(record, self.first_at_cell.window(view));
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
        let refiled = self.grid.update(item, places);
        let Some(view) = &item.view else { return refiled };
        let (window, record) = (self.first_at_cell.window(view), places[item.entry.slot as usize].record);
        let subscriber = &mut self.subscribers[record as usize];
        subscriber.entry = item.entry;
        if window == subscriber.window {
            return refiled;
        }
        self.resubscribe(record, window);
        true
    }

    fn search(&mut self, search: &Search<D>, places: &[Place]) -> Found<'_, D> {
        let Some(points) = &search.viewing else { return self.grid.search(search, places) };
        let (from, to) = (self.first_at_cell.cell(&points[0]), self.first_at_cell.cell(&points[1]));
        self.collected.clear();
        self.collect_watchers(&from, None);
        if from != to {
            self.collect_watchers(&to, Some(&from));
        }
        self.collected.found()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.grid.outline(boxes);
    }

    fn bytes(&self) -> usize {
        let lists = self.first_at_cell.bytes() + self.subscriptions.bytes() + self.subscribers.bytes();
        size_of::<Self>() - size_of::<Grid<D>>() + self.grid.bytes() + lists + self.collected.bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        let mut listed = 0;
        for (cell, mut key) in self.first_at_cell.entries() {
            let mut previous = NONE;
            while key != NONE {
                let subscription = &self.subscriptions[key as usize];
                assert_eq!((subscription.cell, subscription.previous), (cell, previous));
                let Subscriber { entry, window, .. } = &self.subscribers[subscription.subscriber as usize];
                assert!(window.contains(&cell) && *entry == self.grid.get(places[entry.slot as usize]));
                (previous, key, listed) = (key, subscription.next, listed + 1);
            }
        }
        let wanted: f64 = self.subscribers.iter().map(|(_, subscriber)| subscriber.window.cell_count()).sum();
        assert_eq!((listed, listed), (wanted as usize, self.subscriptions.len() - 1));
        let entries = self.grid.validate(places);
        assert_eq!(self.subscribers.len(), entries.iter().filter(|entry| entry.role.watcher).count());
        entries
    }
}
