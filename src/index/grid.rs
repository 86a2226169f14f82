//! A uniform grid: each cell lists its points.

use super::buckets::{Buckets, NONE};
use super::cells::{Cell, CellTable};
use super::{Entry, Found, Index, Item, Layout, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::Aabb;

/// Only cells that hold a point have a bucket.
pub struct Grid<const D: usize> {
    cells: CellTable<D>,
    buckets: Buckets<D>,
}

impl<const D: usize> Grid<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        Self { cells: CellTable::new(layout), buckets: Buckets::new() }
    }

    #[inline(always)]
    pub fn get(&self, place: Place) -> Entry<D> {
        self.buckets.get(place)
    }

    #[inline]
    fn put_in_cell(&mut self, cell: &Cell<D>, entry: &Entry<D>, places: &mut [Place]) {
        let mut bucket = self.cells.get(cell);
        if bucket == NONE {
            bucket = self.buckets.open(0);
            self.cells.set(cell, bucket);
        }
        self.buckets.push(bucket, entry, places);
    }

    #[inline]
    fn take_from_cell(&mut self, cell: &Cell<D>, slot: Slot, places: &mut [Place]) {
        let bucket = self.buckets.remove(slot, places);
        if self.buckets.is_empty(bucket) {
            self.buckets.close(bucket);
            self.cells.set(cell, NONE);
        }
    }

    #[inline(always)]
    fn cell_at(&self, place: Place) -> Cell<D> {
        self.cells.cell(&self.get(place).position)
    }
}

impl<const D: usize> Index<D> for Grid<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        self.put_in_cell(&self.cells.cell(&item.entry.position), &item.entry, places);
    }

    fn remove(&mut self, slot: Slot, places: &mut [Place]) {
        self.take_from_cell(&self.cell_at(places[slot as usize]), slot, places);
    }

    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool {
        let entry = &item.entry;
        let place = places[entry.slot as usize];
        let (old, new) = (self.cell_at(place), self.cells.cell(&entry.position));
        if (0..D).all(|axis| old[axis] == new[axis]) {
            self.buckets.set_position(place, &entry.position);
            return false;
        }
        let bytes = self.bytes();
        self.take_from_cell(&old, entry.slot, places);
        self.put_in_cell(&new, entry, places);
        self.bytes() > bytes
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let window = self.cells.window(&search.area);
        if window.cell_count() > self.buckets.block_count() as f64 {
            return self.buckets.everything(scratch);
        }
        let mut picker = self.buckets.picker(scratch);
        match &search.core {
            None => self.cells.for_each_in(&window, |_, bucket| picker.pick(bucket)),
            Some(core) => {
                let skipped = self.cells.window(core).interior();
                self.cells.for_each_in(&window, |cell, bucket| {
                    picker.pick(if skipped.contains(&cell) { NONE } else { bucket });
                });
            }
        }
        picker.finish()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        boxes.extend(self.cells.entries().iter().map(|(cell, _)| self.cells.area(cell)));
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.cells.bytes() + self.buckets.bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        let mut all = Vec::new();
        for (cell, bucket) in self.cells.entries() {
            let entries = self.buckets.validate(bucket, places);
            assert!(!entries.is_empty());
            assert!(entries.iter().all(|entry| self.cells.cell(&entry.position) == cell));
            all.extend(entries);
        }
        all
    }
}
