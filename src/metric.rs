//! The three shapes of a view: what is in range, and boxes around and inside that.

use std::array;

use crate::geometry::{Aabb, MAX_CELL, Point, WORLD, distance2, floor, greater, lesser, rounding_slack};

/// No two points are this many cells apart, and [`floor`] holds up to it.
const MAX_CELLS: f64 = 2.1e15;

/// Half the side of a square in a unit circle, and of a cube in a unit sphere, rounded down.
const INSCRIBED_SQUARE: f64 = 0.707;
const INSCRIBED_CUBE: f64 = 0.577;

/// The shape of a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Within a straight-line distance.
    #[default]
    Circle,
    /// Within a distance on every axis.
    Box,
    /// In a cell that the view's square touches.
    Cell,
}

/// A way to measure range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metric {
    /// The shape of every view.
    pub shape: Shape,
    /// The side of a cell.
    pub cell_size: f64,
    /// How many axes the shape judges. With floors it is 2, and height judges the third.
    pub axes: usize,
}

impl Metric {
    /// Whether `target` is within `reach` of `watcher`. The order of the arithmetic is part of the API.
    #[inline]
    pub fn in_range<const D: usize>(&self, watcher: &Point<D>, target: &Point<D>, reach: f64) -> bool {
        match self.shape {
            Shape::Circle => distance2(watcher, target, self.axes) <= reach * reach,
            Shape::Box => self.all_axes::<D>(|axis| (target[axis] - watcher[axis]).abs() <= reach),
            Shape::Cell => self.all_axes::<D>(|axis| {
                let (first, last) = self.window(watcher[axis], reach);
                (first..=last).contains(&self.cell(target[axis]))
            }),
        }
    }

    /// Whether both points lie in one cell.
    #[inline]
    pub fn same_cell<const D: usize>(&self, a: &Point<D>, b: &Point<D>) -> bool {
        let cells = |point: &Point<D>| -> [f64; D] { array::from_fn(|axis| self.cell(point[axis])) };
        let (a, b) = (cells(a), cells(b));
        self.all_axes::<D>(|axis| a[axis] == b[axis])
    }

    /// Whether a view of `reach` touches the same cells from both points.
    #[inline]
    pub fn same_window<const D: usize>(&self, a: Point<D>, b: Point<D>, reach: f64) -> bool {
        self.all_axes::<D>(|axis| self.window(a[axis], reach) == self.window(b[axis], reach))
    }

    /// The number of the cell that holds a coordinate.
    #[inline]
    pub fn cell(&self, coordinate: f64) -> f64 {
        floor(coordinate / self.cell_size)
    }

    /// How many cells a view of `reach` extends to each side of its own: at least, and at most.
    #[inline]
    pub fn cells_reached(&self, reach: f64) -> (f64, f64) {
        let cells = lesser(reach / self.cell_size, MAX_CELLS);
        (floor(cells), -floor(-cells))
    }

    /// A box that holds all that is within `reach` and `height` of some point of `path`.
    ///
    /// An index that is `aligned` returns whole cells, so its box ends in the middle of the last cell.
    #[inline(always)]
    pub fn outer<const D: usize>(&self, path: &Aabb<D>, reach: f64, height: f64, aligned: bool) -> Aabb<D> {
        if self.shape != Shape::Cell {
            return path.widened(array::from_fn(|axis| if self.judges(axis) { reach } else { height })).clamped();
        }
        let [low, high] = [path.min, path.max].map(|corner| corner.map(|x| self.cell(x) + 0.5));
        let cells = self.cells_reached(reach).1;
        let rim = |axis: usize| 0.5 + rounding_slack(greater(-low[axis], high[axis]), cells + 1.0);
        let cells: [f64; D] = if aligned { [cells; D] } else { array::from_fn(|axis| cells + rim(axis)) };
        let mut area = Aabb {
            min: array::from_fn(|axis| (low[axis] - cells[axis]) * self.cell_size),
            max: array::from_fn(|axis| (high[axis] + cells[axis]) * self.cell_size),
        };
        if !self.judges(D - 1) {
            let floors = path.widened([height; D]);
            (area.min[D - 1], area.max[D - 1]) = (floors.min[D - 1], floors.max[D - 1]);
        }
        area.clamped()
    }

    /// A box in which everything is within `reach` and `height` of every point of `path`. It may be empty.
    ///
    /// An index that is `aligned` skips only cells between the ends, so its box ends in the first cell outside.
    #[inline(always)]
    pub fn inner<const D: usize>(&self, path: &Aabb<D>, reach: f64, height: f64, aligned: bool) -> Aabb<D> {
        Aabb::from_axes(
            #[inline(always)]
            |axis| {
                let (low, high) = (path.min[axis], path.max[axis]);
                let half_width = match self.shape {
                    _ if !self.judges(axis) => height,
                    Shape::Box => reach,
                    Shape::Circle => reach * if self.axes == 2 { INSCRIBED_SQUARE } else { INSCRIBED_CUBE },
                    Shape::Cell => {
                        let (low, high, cells) =
                            (self.cell(low) + 0.5, self.cell(high) + 0.5, self.cells_reached(reach).0);
                        let slack = rounding_slack(greater(-low, high), cells + 1.0);
                        let cells = if aligned { cells + 1.0 } else { cells + 0.5 - slack };
                        return ((high - cells) * self.cell_size, (low + cells) * self.cell_size);
                    }
                };
                let half_width = lesser(half_width, MAX_CELL);
                let half_width = half_width - rounding_slack(greater(-low, high), half_width);
                (high - half_width, low + half_width)
            },
        )
    }

    /// For each axis: a move longer than this along it has nothing within `reach` and `height` of both its ends.
    pub fn jump<const D: usize>(&self, reach: f64, height: f64) -> [f64; D] {
        let reach =
            if self.shape == Shape::Cell { (self.cells_reached(reach).1 + 1.0) * self.cell_size } else { reach };
        array::from_fn(|axis| 2.01 * if self.judges(axis) { reach } else { height } + 4.0 * rounding_slack(WORLD, 0.0))
    }

    /// The first and last cell that a view touches on one axis.
    #[inline]
    pub fn window(&self, centre: f64, reach: f64) -> (f64, f64) {
        let (position, cells) = (centre / self.cell_size, lesser(reach / self.cell_size, MAX_CELLS));
        let whole = floor(cells);
        let fraction = cells - whole;
        (floor(position - fraction) - whole, floor(position + fraction) + whole)
    }

    #[inline]
    fn judges(&self, axis: usize) -> bool {
        axis < 2 || self.axes > 2
    }

    #[inline]
    fn all_axes<const D: usize>(&self, holds: impl Fn(usize) -> bool) -> bool {
        holds(0) & holds(1) & (D == 2 || self.axes == 2 || holds(D - 1))
    }
}
