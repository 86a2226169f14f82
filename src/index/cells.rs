//! Cell numbers, and a table by cell: an array inside the bounds, a hash elsewhere.

use std::array;

use super::Layout;
use super::buckets::NONE;
use crate::geometry::{Aabb, Point, floor_to_integer};
use crate::memory::{Footprint, Map};

/// Bounds that span more cells than this get no array.
const MAX_ARRAY_CELLS: usize = 1 << 20;

pub type Cell<const D: usize> = [i64; D];

/// A box of cells that includes both corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window<const D: usize> {
    pub min: Cell<D>,
    pub max: Cell<D>,
}

impl<const D: usize> Window<D> {
    pub const EMPTY: Self = Self { min: [1; D], max: [0; D] };

    #[inline(always)]
    pub fn contains(&self, cell: &Cell<D>) -> bool {
        (0..D).fold(true, |inside, axis| inside & (self.min[axis] <= cell[axis]) & (cell[axis] <= self.max[axis]))
    }

    /// As a float, since the count may not fit any integer.
    #[inline(always)]
    pub fn cell_count(&self) -> f64 {
        (0..D).map(|axis| (self.max[axis] - self.min[axis] + 1) as f64).product()
    }

    /// Without its outermost cells.
    #[inline(always)]
    pub fn interior(&self) -> Self {
        Self { min: self.min.map(|number| number + 1), max: self.max.map(|number| number - 1) }
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Cell<D>)) {
        self.for_each_row(|mut cell| {
            while cell[0] <= self.max[0] {
                visit(cell);
                cell[0] += 1;
            }
        });
    }

    /// Visits the cells that are not in `other`, as a strip on each side of it.
    #[inline(always)]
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
    outside: Map<Cell<D>, u32>,
}

impl<const D: usize> CellTable<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        let mut table =
            Self { size: layout.cell, origin: [0; D], extent: [0; D], inside: Vec::new(), outside: Map::default() };
        if let Some(bounds) = layout.bounds {
            // A rim of one cell lets searches from the edge stay in the array.
            let window = table.window(&bounds);
            let window = Window { min: window.min.map(|number| number - 1), max: window.max.map(|number| number + 1) };
            if window.cell_count() <= MAX_ARRAY_CELLS.min(layout.bounds_budget / size_of::<u32>()) as f64 {
                table.origin = window.min;
                table.extent = array::from_fn(|axis| (window.max[axis] - window.min[axis] + 1) as u64);
                table.inside = vec![NONE; window.cell_count() as usize];
            }
        }
        table
    }

    #[inline(always)]
    pub fn cell(&self, point: &Point<D>) -> Cell<D> {
        array::from_fn(|axis| floor_to_integer(point[axis] / self.size[axis]))
    }

    /// The cells that an area within the world touches.
    #[inline(always)]
    pub fn window(&self, area: &Aabb<D>) -> Window<D> {
        Window { min: self.cell(&area.min), max: self.cell(&area.max) }
    }

    pub fn area(&self, cell: &Cell<D>) -> Aabb<D> {
        Aabb::from_axes(|axis| (cell[axis] as f64 * self.size[axis], (cell[axis] + 1) as f64 * self.size[axis]))
    }

    #[inline(always)]
    pub fn get(&self, cell: &Cell<D>) -> u32 {
        match self.offset(cell) {
            Some(offset) => self.inside[offset],
            None => self.outside.get(cell).copied().unwrap_or(NONE),
        }
    }

    #[inline]
    pub fn set(&mut self, cell: &Cell<D>, value: u32) {
        match self.offset(cell) {
            Some(offset) => self.inside[offset] = value,
            None if value == NONE => drop(self.outside.remove(cell)),
            None => drop(self.outside.insert(*cell, value)),
        }
    }

    /// Visits the value of every cell in a window.
    #[inline(always)]
    pub fn for_each_in(&self, window: &Window<D>, mut visit: impl FnMut(Cell<D>, u32)) {
        let (Some(_), Some(_)) = (self.offset(&window.min), self.offset(&window.max)) else {
            return window.for_each(|cell| visit(cell, self.get(&cell)));
        };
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
        let mut entries: Vec<_> = self.outside.iter().map(|(cell, value)| (*cell, *value)).collect();
        let max = array::from_fn(|axis| self.origin[axis] + self.extent[axis] as i64 - 1);
        self.for_each_in(&Window { min: self.origin, max }, |cell, value| {
            if value != NONE {
                entries.push((cell, value));
            }
        });
        entries.sort_unstable();
        entries
    }

    pub fn bytes(&self) -> usize {
        self.inside.bytes() + self.outside.bytes()
    }

    #[inline(always)]
    fn offset(&self, cell: &Cell<D>) -> Option<usize> {
        let inside = (0..D).all(|axis| ((cell[axis] - self.origin[axis]) as u64) < self.extent[axis]);
        inside.then(|| self.unchecked_offset(cell))
    }

    #[inline(always)]
    fn unchecked_offset(&self, cell: &Cell<D>) -> usize {
        (0..D).rev().fold(0, |offset, axis| offset * self.extent[axis] + (cell[axis] - self.origin[axis]) as u64)
            as usize
    }
}
