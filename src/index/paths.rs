//! Lines of any length, in the cells that they cross, so that a long one makes no search long.

use crate::Slot;
use crate::geometry::{Aabb, floor_to_integer, greater, lesser, rounding_slack};
use crate::memory::{self, Footprint, Map};
use crate::plane::{Segment, Xy, segments};

/// A path goes to the first level at which it is at most this many cells long.
const MOST_CELLS: f64 = 32.0;

/// Each level's cells are this many times as wide as those of the one below.
const LEVEL_STEP: f64 = 4.0;

type Cell = [i64; 2];

/// A whole segment, in one of its cells.
#[derive(Clone, Copy)]
struct Piece {
    segment: Segment,
    slot: Slot,
}

struct Level {
    cell_size: f64,
    cells: Map<Cell, Vec<Piece>>,
}

/// The paths of one class.
pub struct Paths {
    levels: Vec<Level>,
    base_cell: f64,
    piece_bytes: usize,
}

impl Paths {
    pub fn new(base_cell: f64) -> Self {
        Self { levels: Vec::new(), base_cell, piece_bytes: 0 }
    }

    /// Adds the path whose `points` are relative to `at`.
    pub fn insert(&mut self, slot: Slot, at: Xy, points: &[Xy]) {
        let number = self.level_of(at, points);
        let Level { cell_size, cells } = &mut self.levels[number];
        for segment in segments(at, points) {
            for_each_cell(segment, *cell_size, |cell| {
                let pieces = cells.entry(cell).or_default();
                self.piece_bytes -= pieces.bytes();
                memory::push(pieces, Piece { segment, slot });
                self.piece_bytes += pieces.bytes();
            });
        }
    }

    /// Removes a path, given as it was inserted.
    pub fn remove(&mut self, slot: Slot, at: Xy, points: &[Xy]) {
        let number = self.level_of(at, points);
        let Level { cell_size, cells } = &mut self.levels[number];
        for segment in segments(at, points) {
            for_each_cell(segment, *cell_size, |cell| {
                let pieces = cells.get_mut(&cell).expect("the path is in its cells");
                pieces
                    .swap_remove(pieces.iter().position(|piece| piece.slot == slot).expect("the path is in its cells"));
                if pieces.is_empty() {
                    self.piece_bytes -= pieces.bytes();
                    cells.remove(&cell);
                }
            });
        }
    }

    /// Visits each segment that meets a finite area, at least once.
    #[inline]
    pub fn search(&self, area: &Aabb<2>, mut visit: impl FnMut(Slot, Segment)) {
        let mut look_in = |pieces: &[Piece]| {
            pieces
                .iter()
                .filter(|piece| piece.segment.meets_box(area))
                .for_each(|piece| visit(piece.slot, piece.segment));
        };
        for Level { cell_size, cells } in self.levels.iter().filter(|level| !level.cells.is_empty()) {
            let [first, last] = [area.min, area.max].map(|corner| corner.map(|x| cell_of(x, *cell_size)));
            if (last[0] - first[0] + 1) as f64 * (last[1] - first[1] + 1) as f64 > 4.0 * cells.len() as f64 {
                // Sorted, so that the map's order does not reach the events.
                let mut occupied: Vec<_> = cells.iter().collect();
                occupied.sort_unstable_by_key(|&(cell, _)| cell);
                occupied.into_iter().for_each(|(_, pieces)| look_in(pieces));
                continue;
            }
            for y in first[1]..=last[1] {
                (first[0]..=last[0]).filter_map(|x| cells.get(&[x, y])).for_each(|pieces| look_in(pieces));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let cells: usize = self.levels.iter().map(|level| level.cells.bytes()).sum();
        size_of::<Self>() + self.levels.bytes() + cells + self.piece_bytes
    }

    /// Makes the level, if it is new.
    fn level_of(&mut self, at: Xy, points: &[Xy]) -> usize {
        let length: f64 = segments(at, points).map(|Segment(a, b)| (b[0] - a[0]).abs() + (b[1] - a[1]).abs()).sum();
        let (mut number, mut cell_size) = (0, self.base_cell);
        loop {
            if number == self.levels.len() {
                self.levels.push(Level { cell_size, cells: Map::default() });
            }
            if length <= MOST_CELLS * cell_size {
                return number;
            }
            (number, cell_size) = (number + 1, cell_size * LEVEL_STEP);
        }
    }
}

#[inline]
fn cell_of(coordinate: f64, cell_size: f64) -> i64 {
    floor_to_integer((coordinate / cell_size).clamp(-2.1e15, 2.1e15))
}

/// Visits, once each, the cells that a segment crosses or comes within rounding of.
fn for_each_cell(segment: Segment, cell_size: f64, mut visit: impl FnMut(Cell)) {
    let (Segment(a, b), hull) = (segment, segment.hull());
    // Going along the longer axis keeps the slope within one.
    let along = usize::from((b[1] - a[1]).abs() > (b[0] - a[0]).abs());
    let across = 1 - along;
    let slope = if a[along] == b[along] { 0.0 } else { (b[across] - a[across]) / (b[along] - a[along]) };
    let slack = 4.0 * rounding_slack(a[0].abs() + a[1].abs(), b[0].abs() + b[1].abs());
    for strip in cell_of(hull.min[along], cell_size)..=cell_of(hull.max[along], cell_size) {
        let edges = [strip, strip + 1].map(|edge| (edge as f64 * cell_size).clamp(hull.min[along], hull.max[along]));
        let [from, to] = edges.map(|edge| a[across] + (edge - a[along]) * slope);
        for other in cell_of(lesser(from, to) - slack, cell_size)..=cell_of(greater(from, to) + slack, cell_size) {
            visit(if along == 0 { [strip, other] } else { [other, strip] });
        }
    }
}
