//! Points in the plane, sorted into rows of full blocks. It is filled for one tick in which most watchers look around.
//!
//! A search of it reads a few runs of memory, where an index that can be edited follows a chain for each cell.

use super::{Block, Blocks, LANES};
use crate::Slot;
use crate::geometry::{Aabb, Point, greater, lesser, round_to_integer};
use crate::memory::{Footprint, refill};

/// Rows are half as high where a square of their height would hold more points than this.
const CROWDED: f64 = 16.0;

#[derive(Default)]
pub struct Packed<const D: usize> {
    /// The points to pack. The owner lists them.
    pub members: Vec<Slot>,
    blocks: Vec<Block<D>>,
    /// Row by row, the place of each cell's first point; then the end.
    starts: Vec<u32>,
    cells: Cells,
}

/// Points beyond the edge count as in the nearest cell.
#[derive(Clone, Copy, Default)]
struct Cells {
    /// The middle of the first.
    origin: [f64; 2],
    per_unit: [f64; 2],
    last: [f64; 2],
    per_row: usize,
}

impl Cells {
    /// The column and the row of a point.
    #[inline]
    fn of(&self, point: &[f64]) -> [usize; 2] {
        let along = |axis: usize| (point[axis] - self.origin[axis]) * self.per_unit[axis];
        [0, 1].map(|axis| round_to_integer(lesser(greater(along(axis), 0.0), self.last[axis])) as u32 as usize)
    }

    #[inline]
    fn number(&self, point: &[f64]) -> usize {
        let [column, row] = self.of(point);
        row * self.per_row + column
    }
}

impl<const D: usize> Packed<D> {
    /// Packs the members, which lie in `area`, for searches of about this `reach`.
    ///
    /// Returns false if they are spread too thinly for that, as two towns far apart are.
    pub fn fill<'a>(&mut self, area: Aabb<2>, reach: f64, position: impl Fn(Slot) -> &'a Point<D>) -> bool {
        let (count, [width, height]) =
            (self.members.len(), [0, 1].map(|axis| greater(area.max[axis] - area.min[axis], reach)));
        let area_per_point = width * height / count as f64;
        let row_height = if reach * reach > CROWDED * area_per_point { reach / 2.0 } else { reach };
        // There is about one cell for each point.
        let (cell_width, rows) = (area_per_point / row_height, height / row_height);
        if count == 0 || cell_width > 2.0 * reach || rows > count as f64 {
            return false;
        }
        let last = [(width / cell_width) as u32, rows as u32];
        let per_row = last[0] as usize + 1;
        let origin = [area.min[0] + cell_width / 2.0, area.min[1] + row_height / 2.0];
        let cells =
            Cells { origin, per_unit: [1.0 / cell_width, 1.0 / row_height], last: last.map(f64::from), per_row };
        self.cells = cells;

        refill(&mut self.starts, per_row * (last[1] as usize + 1) + 2, 0);
        let starts = &mut self.starts[..];
        self.members.iter().for_each(|&slot| starts[cells.number(position(slot)) + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        refill(&mut self.blocks, count.div_ceil(LANES), Block { markers: (1 << LANES) - 1, ..Block::EMPTY });
        self.blocks[(count - 1) / LANES].markers = (2 << ((count - 1) % LANES)) - 1;
        for &slot in &self.members {
            let point = position(slot);
            let next = &mut starts[cells.number(point) + 1];
            let (block, lane) = (&mut self.blocks[*next as usize / LANES], *next as usize % LANES);
            *next += 1;
            block.slots[lane] = slot;
            for axis in 0..D {
                block.coordinates[axis][lane] = point[axis];
            }
        }
        true
    }

    /// At least the points in an area, as markers.
    #[inline(always)]
    pub fn search(&self, area: &Aabb<D>) -> Rows<'_, D> {
        let ([left, bottom], [right, top]) = (self.cells.of(&area.min), self.cells.of(&area.max));
        let per_row = self.cells.per_row;
        let starts = &self.starts[bottom * per_row + left..=top * per_row + right + 1];
        Rows { blocks: &self.blocks, starts, per_row, width: right + 1 - left }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes() + self.blocks.bytes() + self.starts.bytes()
    }
}

/// The answer to a search: a run of blocks in each row.
#[derive(Clone, Copy)]
pub struct Rows<'a, const D: usize> {
    blocks: &'a [Block<D>],
    /// From that of the area's first cell to that of the one after its last.
    starts: &'a [u32],
    per_row: usize,
    /// How many cells of each row are in the area.
    width: usize,
}

impl<const D: usize> Blocks<D> for Rows<'_, D> {
    #[inline(always)]
    fn most(self) -> usize {
        (self.starts[self.starts.len() - 1] - self.starts[0]) as usize / LANES + 2
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(&Block<D>)) {
        let (mut row, mut end) = (0, 0);
        while let Some(&past) = self.starts.get(row + self.width) {
            // Two rows may share a block, which must come only once.
            let first = (self.starts[row] as usize / LANES).max(end);
            end = (past as usize).div_ceil(LANES);
            for block in &self.blocks[first..end] {
                visit(block);
            }
            row += self.per_row;
        }
    }
}
