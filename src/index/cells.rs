//! Cell numbers, and a table by cell: an array where the bounds are peopled, a hash elsewhere.

use std::array;

use super::Layout;
use super::buckets::NONE;
use super::cell_hash::CellHash;
use crate::geometry::{Aabb, Point, floor_to_integer};
use crate::memory::Footprint;

/// Bounds that span more cells than this get no array.
const MAX_ARRAY_CELLS: usize = 1 << 20;

/// The array has at most this many cells for each one that is set, so that empty bounds cost nothing.
const ARRAY_CELLS_PER_SET_CELL: usize = 128;

/// Fewer cells than this in the hash are no reason to lay the array out again.
const MIN_STRAYS: usize = 4;

pub type Cell<const D: usize> = [i64; D];

/// A box of cells that includes both corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window<const D: usize> {
    pub min: Cell<D>,
    pub max: Cell<D>,
}

impl<const D: usize> Window<D> {
    pub const EMPTY: Self = Self { min: [1; D], max: [0; D] };

    #[inline]
    pub fn contains(&self, cell: &Cell<D>) -> bool {
        (0..D).fold(true, |inside, axis| inside & (self.min[axis] <= cell[axis]) & (cell[axis] <= self.max[axis]))
    }

    /// As a float, since the count may not fit any integer.
    #[inline]
    pub fn cell_count(&self) -> f64 {
        (0..D).map(|axis| (self.max[axis] - self.min[axis] + 1) as f64).product()
    }

    /// With so many more cells on each side, or fewer.
    #[inline]
    pub fn widened(&self, cells: i64) -> Self {
        Self { min: self.min.map(|number| number - cells), max: self.max.map(|number| number + cells) }
    }

    /// The smallest window that holds all the cells.
    fn around(cells: impl Iterator<Item = Cell<D>>) -> Option<Self> {
        cells.map(|cell| Self { min: cell, max: cell }).reduce(|a, b| Self {
            min: array::from_fn(|axis| a.min[axis].min(b.min[axis])),
            max: array::from_fn(|axis| a.max[axis].max(b.max[axis])),
        })
    }

    fn intersection(&self, other: &Self) -> Self {
        Self {
            min: array::from_fn(|axis| self.min[axis].max(other.min[axis])),
            max: array::from_fn(|axis| self.max[axis].min(other.max[axis])),
        }
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Cell<D>)) {
        self.for_each_row(
            #[inline(always)]
            |mut cell| {
                while cell[0] <= self.max[0] {
                    visit(cell);
                    cell[0] += 1;
                }
            },
        );
    }

    /// Visits the cells that are not in `other`, as a strip on each side of it.
    #[inline]
    pub fn for_each_outside(&self, other: &Self, mut visit: impl FnMut(Cell<D>)) {
        let mut rest = *self;
        for axis in 0..D {
            let (mut below, mut above) = (rest, rest);
            below.max[axis] = rest.max[axis].min(other.min[axis] - 1);
            above.min[axis] = rest.min[axis].max(other.max[axis] + 1);
            for strip in [below, above].iter().filter(|strip| strip.min[axis] <= strip.max[axis]) {
                strip.for_each(&mut visit);
            }
            (rest.min[axis], rest.max[axis]) =
                (rest.min[axis].max(other.min[axis]), rest.max[axis].min(other.max[axis]));
        }
    }

    /// Visits the first cell of each row along x.
    #[inline(always)]
    fn for_each_row(&self, mut visit: impl FnMut(Cell<D>)) {
        let floors = if D > 2 { self.min[D - 1]..self.max[D - 1] + 1 } else { 0..1 };
        for z in floors {
            for y in self.min[1]..self.max[1] + 1 {
                visit(array::from_fn(|axis| [self.min[0], y, z][axis]));
            }
        }
    }
}

/// A number for each cell, [`NONE`] unless set.
pub struct CellTable<const D: usize> {
    size: [f64; D],
    origin: Cell<D>,
    extent: [u64; D],
    inside: Vec<u32>,
    outside: CellHash<D>,
    /// The cells that the array may come to cover.
    bounds: Window<D>,
    /// The array is laid out again when the hash holds this many cells.
    next_layout: usize,
}

impl<const D: usize> CellTable<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        let mut table = Self {
            size: layout.cell,
            origin: [0; D],
            extent: [0; D],
            inside: Vec::new(),
            outside: CellHash::default(),
            bounds: Window::EMPTY,
            next_layout: usize::MAX,
        };
        // A rim of one cell lets searches from the edge stay in the array.
        if let Some(bounds) = layout.bounds.map(|bounds| table.window(&bounds).widened(1))
            && bounds.cell_count() <= MAX_ARRAY_CELLS.min(layout.bounds_budget / size_of::<u32>()) as f64
        {
            (table.bounds, table.next_layout) = (bounds, MIN_STRAYS);
        }
        table
    }

    /// The width of a cell along each axis.
    pub fn cell_size(&self) -> [f64; D] {
        self.size
    }

    #[inline]
    pub fn cell(&self, point: &Point<D>) -> Cell<D> {
        array::from_fn(|axis| floor_to_integer(point[axis] / self.size[axis]))
    }

    /// The cells that an area within the world touches.
    #[inline]
    pub fn window(&self, area: &Aabb<D>) -> Window<D> {
        Window { min: self.cell(&area.min), max: self.cell(&area.max) }
    }

    pub fn area(&self, cell: &Cell<D>) -> Aabb<D> {
        Aabb::from_axes(|axis| (cell[axis] as f64 * self.size[axis], (cell[axis] + 1) as f64 * self.size[axis]))
    }

    #[inline]
    pub fn get(&self, cell: &Cell<D>) -> u32 {
        match self.offset(cell) {
            Some(offset) => self.inside[offset],
            None => self.outside.get(cell),
        }
    }

    #[inline]
    pub fn set(&mut self, cell: &Cell<D>, value: u32) {
        match self.offset(cell) {
            Some(offset) => self.inside[offset] = value,
            None => {
                self.outside.set(cell, value);
                if self.outside.len() >= self.next_layout {
                    self.lay_out_array();
                }
            }
        }
    }

    /// Gives the array all of the bounds if enough cells are set, or else the part of them that is in use.
    /// The cells of the bounds that it leaves out are found through the hash's filter.
    #[cold]
    fn lay_out_array(&mut self) {
        let entries = self.unsorted_entries();
        let in_bounds = || entries.iter().map(|(cell, _)| *cell).filter(|cell| self.bounds.contains(cell));
        let affordable = (in_bounds().count() * ARRAY_CELLS_PER_SET_CELL) as f64;
        let in_use = Window::around(in_bounds()).map(|used| {
            let room_to_walk = 2 + (used.max[0] - used.min[0]).min(used.max[1] - used.min[1]) / 4;
            used.widened(room_to_walk).intersection(&self.bounds)
        });
        let window = [Some(self.bounds), in_use].into_iter().flatten().find(|window| window.cell_count() <= affordable);
        self.next_layout = usize::MAX;
        if let Some(window) = window {
            self.origin = window.min;
            self.extent = array::from_fn(|axis| (window.max[axis] - window.min[axis] + 1) as u64);
            (self.inside, self.outside) = (vec![NONE; window.cell_count() as usize], CellHash::default());
            entries.iter().for_each(|(cell, value)| self.set(cell, *value));
        }
        if window != Some(self.bounds) {
            self.next_layout = self.outside.len() + MIN_STRAYS + entries.len() / 2;
            self.outside.filter_for(self.next_layout);
        }
    }

    #[inline]
    pub fn array_covers(&self, window: &Window<D>) -> bool {
        self.offset(&window.min).is_some() && self.offset(&window.max).is_some()
    }

    /// Visits the value of every cell in a window.
    #[inline(always)]
    pub fn for_each_in(&self, window: &Window<D>, mut visit: impl FnMut(Cell<D>, u32)) {
        if self.array_covers(window) {
            self.for_each_in_array(window, visit);
        } else if self.inside.is_empty() {
            window.for_each(
                #[inline(always)]
                |cell| visit(cell, self.outside.get(&cell)),
            );
        } else {
            window.for_each(
                #[inline(always)]
                |cell| visit(cell, self.get(&cell)),
            );
        }
    }

    /// As `for_each_in`, for a window that the array covers.
    #[inline(always)]
    pub fn for_each_in_array(&self, window: &Window<D>, mut visit: impl FnMut(Cell<D>, u32)) {
        let width = (window.max[0] - window.min[0] + 1) as usize;
        window.for_each_row(
            #[inline(always)]
            |mut cell| {
                for &value in &self.inside[self.unchecked_offset(&cell)..][..width] {
                    visit(cell, value);
                    cell[0] += 1;
                }
            },
        );
    }

    /// Every cell that is set, sorted.
    pub fn entries(&self) -> Vec<(Cell<D>, u32)> {
        let mut entries = self.unsorted_entries();
        entries.sort_unstable();
        entries
    }

    fn unsorted_entries(&self) -> Vec<(Cell<D>, u32)> {
        let mut entries: Vec<_> = self.outside.entries().collect();
        let max = array::from_fn(|axis| self.origin[axis] + self.extent[axis] as i64 - 1);
        self.for_each_in(&Window { min: self.origin, max }, |cell, value| {
            if value != NONE {
                entries.push((cell, value));
            }
        });
        entries
    }

    pub fn bytes(&self) -> usize {
        self.inside.bytes() + self.outside.bytes()
    }

    #[inline]
    fn offset(&self, cell: &Cell<D>) -> Option<usize> {
        let inside = (0..D).all(|axis| ((cell[axis] - self.origin[axis]) as u64) < self.extent[axis]);
        inside.then(|| self.unchecked_offset(cell))
    }

    #[inline]
    fn unchecked_offset(&self, cell: &Cell<D>) -> usize {
        (0..D).rev().fold(0, |offset, axis| offset * self.extent[axis] + (cell[axis] - self.origin[axis]) as u64)
            as usize
    }
}
