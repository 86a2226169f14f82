//! A uniform grid: each cell lists its points.

use std::cell::RefCell;

use super::buckets::{Buckets, MOST_PICKED_ANYWAY, NONE};
use super::cells::{Cell, CellTable, Window};
use super::overview::Overview;
use super::{Entry, Found, Index, Item, Layout, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::Aabb;

/// A search of up to this many cells looks each one up, however empty the map is.
const FEW_CELLS: f64 = 64.0;

/// A grid of up to this many blocks returns them all sooner than an [`Overview`] could choose among them.
const FEW_BLOCKS: usize = 64;

/// A search is wasteful if it looks up this many cells for each block that it finds.
const WASTEFUL: usize = 16;

/// Only cells that hold a point have a bucket.
pub struct Grid<const D: usize> {
    cells: CellTable<D>,
    buckets: Buckets<D>,
    /// A cache that searches build. It changes their speed and the order of their answers, and nothing else.
    overview: RefCell<Overview<D>>,
}

impl<const D: usize> Grid<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        Self { cells: CellTable::new(layout), buckets: Buckets::new(), overview: RefCell::default() }
    }

    #[inline]
    pub fn get(&self, place: Place) -> Entry<D> {
        self.buckets.get(place)
    }

    #[inline]
    fn put_in_cell(&mut self, cell: &Cell<D>, entry: &Entry<D>, places: &mut [Place]) {
        let mut bucket = self.cells.get(cell);
        if bucket == NONE {
            bucket = self.buckets.open(0);
            self.cells.set(cell, bucket);
            self.overview.get_mut().insert(bucket, &entry.position);
        }
        self.buckets.push(bucket, entry, places);
    }

    #[inline]
    fn take_from_cell(&mut self, cell: &Cell<D>, slot: Slot, places: &mut [Place]) {
        let bucket = self.buckets.remove(slot, places);
        if self.buckets.is_empty(bucket) {
            self.buckets.close(bucket);
            self.cells.set(cell, NONE);
            self.overview.get_mut().remove(bucket);
        }
    }

    #[inline]
    fn cell_at(&self, place: Place) -> Cell<D> {
        self.cells.cell(&self.get(place).position)
    }

    #[inline]
    fn search_cells<'a>(&'a self, window: &Window<D>, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.buckets.picker(scratch);
        match &search.core {
            None => self.cells.for_each_in(window, |_, bucket| picker.pick(bucket)),
            Some(core) => {
                let skipped = self.cells.window(core).widened(-1);
                self.cells.for_each_in(window, |cell, bucket| {
                    picker.pick(if skipped.contains(&cell) { NONE } else { bucket });
                });
            }
        }
        picker.finish()
    }

    /// Kept out of line, so that the usual search of a few cells of the array stays short.
    #[inline(never)]
    fn search_otherwise<'a>(
        &'a self,
        window: Window<D>,
        search: &Search<D>,
        scratch: &'a mut Scratch<D>,
    ) -> Found<'a, D> {
        let (cells, blocks) = (window.cell_count(), self.buckets.block_count());
        if cells > FEW_CELLS && blocks > FEW_BLOCKS {
            self.search_widely(&window, search, scratch)
        } else if cells > blocks as f64 {
            self.buckets.everything(scratch)
        } else {
            self.search_cells(&window, search, scratch)
        }
    }

    /// Answers a search of many cells. Once enough such searches have been wasteful, it builds the overview.
    #[inline(never)]
    fn search_widely<'a>(
        &'a self,
        window: &Window<D>,
        search: &Search<D>,
        scratch: &'a mut Scratch<D>,
    ) -> Found<'a, D> {
        let (mut overview, blocks) = (self.overview.borrow_mut(), self.buckets.block_count());
        let takes_all = window.cell_count() > blocks as f64;
        // A search for a move has a core, whose cells are skipped and so look empty.
        if search.core.is_some() && !takes_all {
            return self.search_cells(window, search, scratch);
        }
        if takes_all && self.buckets.has_large_share_in(&search.area) {
            return self.buckets.everything(scratch);
        }
        if overview.is_due(blocks) {
            let buckets = self.cells.entries().into_iter().map(|(_, bucket)| (bucket, self.buckets.any_point(bucket)));
            overview.build(self.cells.cell_size(), buckets);
        }
        if overview.is_built() {
            let mut picker = self.buckets.picker(scratch);
            overview.for_each_near(&search.area, |bucket| picker.pick(bucket));
            return picker.finish();
        }
        if takes_all {
            overview.note_waste(blocks);
            return self.buckets.everything(scratch);
        }
        let (found, cells) = (self.search_cells(window, search, scratch), window.cell_count() as usize);
        if found.picks.len() * WASTEFUL < cells {
            overview.note_waste(cells);
        }
        found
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

    fn prefetch(&self, place: Place) {
        self.buckets.prefetch(place);
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let window = self.cells.window(&search.area);
        if search.core.is_some() || !self.cells.array_covers(&window) || window.cell_count() > FEW_CELLS {
            return self.search_otherwise(window, search, scratch);
        }
        let mut picker = self.buckets.picker(scratch);
        if window.cell_count() <= MOST_PICKED_ANYWAY as f64 {
            self.cells.for_each_in_array(&window, |_, bucket| picker.pick_anyway(bucket));
        } else {
            self.cells.for_each_in_array(&window, |_, bucket| picker.pick(bucket));
        }
        picker.finish()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        boxes.extend(self.cells.entries().iter().map(|(cell, _)| self.cells.area(cell)));
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.cells.bytes() + self.buckets.bytes() + self.overview.borrow().bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        let mut all = Vec::new();
        for (cell, bucket) in self.cells.entries() {
            let entries = self.buckets.validate(bucket, places);
            assert!(!entries.is_empty());
            assert!(entries.iter().all(|entry| self.cells.cell(&entry.position) == cell));
            all.extend(entries);
        }
        if let Some(mut noted) = self.overview.borrow().validate() {
            noted.sort_unstable_by_key(|entry| self.cells.cell(&entry.position));
            let noted = noted.iter().map(|entry| (self.cells.cell(&entry.position), entry.slot));
            assert_eq!(noted.collect::<Vec<_>>(), self.cells.entries());
        }
        all
    }
}
