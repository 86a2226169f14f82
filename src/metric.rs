//! The three shapes of a view: what is in range, and boxes around and inside that.

use crate::geometry::{Aabb, Point, distance2, floor, lesser, rounding_slack};

/// No two points are this many cells apart, and [`floor`] holds up to it.
const MAX_CELLS: f64 = 2.1e15;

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
#[derive(Clone, Copy, Debug)]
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
    #[inline(always)]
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
    #[inline(always)]
    pub fn same_cell<const D: usize>(&self, a: &Point<D>, b: &Point<D>) -> bool {
        self.all_axes::<D>(|axis| self.cell(a[axis]) == self.cell(b[axis]))
    }

    /// Whether a view of `reach` touches the same cells from both points.
    pub fn same_window<const D: usize>(&self, a: &Point<D>, b: &Point<D>, reach: f64) -> bool {
        self.all_axes::<D>(|axis| self.window(a[axis], reach) == self.window(b[axis], reach))
    }

    /// The number of the cell that holds a coordinate.
    #[inline(always)]
    pub fn cell(&self, coordinate: f64) -> f64 {
        floor(coordinate / self.cell_size)
    }

    /// How many cells a view of `reach` extends to each side of its own: at least, and at most.
    #[inline(always)]
    pub fn cells_reached(&self, reach: f64) -> (f64, f64) {
        let cells = lesser(reach / self.cell_size, MAX_CELLS);
        (floor(cells), -floor(-cells))
    }

    /// The ends, on one axis, of a box that holds all that is within `reach` of `centre`.
    ///
    /// An index that is `aligned` returns whole cells, so its box ends in the middle of the last cell.
    #[inline(always)]
    fn outer_ends(&self, centre: f64, reach: f64, aligned: bool) -> (f64, f64) {
        if self.shape != Shape::Cell {
            let reach = reach + rounding_slack(centre, reach);
            return (centre - reach, centre + reach);
        }
        let middle = self.cell(centre) + 0.5;
        let cells = self.cells_reached(reach).1;
        let cells = if aligned { cells } else { cells + 0.5 + rounding_slack(middle, cells + 1.0) };
        ((middle - cells) * self.cell_size, (middle + cells) * self.cell_size)
    }

    /// The ends, on one axis, of a box in which everything is within `reach` of `centre`.
    ///
    /// An index that is `aligned` skips only cells between the ends, so its box ends in the first cell outside.
    #[inline(always)]
    fn inner_ends(&self, centre: f64, reach: f64, aligned: bool) -> (f64, f64) {
        if self.shape != Shape::Cell {
            let inscribed = match (self.shape, self.axes) {
                (Shape::Box, _) => 1.0,
                (_, 2) => 0.707,
                _ => 0.577,
            };
            return shrunk_ends(centre, reach * inscribed);
        }
        let middle = self.cell(centre) + 0.5;
        let cells = self.cells_reached(reach).0;
        let cells = if aligned { cells + 1.0 } else { cells + 0.5 - rounding_slack(middle, cells + 1.0) };
        ((middle - cells) * self.cell_size, (middle + cells) * self.cell_size)
    }

    /// A box that holds all that is within `reach` and `height` of `centre`.
    #[inline(always)]
    pub fn outer<const D: usize>(&self, centre: &Point<D>, reach: f64, height: f64, aligned: bool) -> Aabb<D> {
        let area = Aabb::from_axes(|axis| {
            if self.judges(axis) {
                self.outer_ends(centre[axis], reach, aligned)
            } else {
                let height = height + rounding_slack(centre[axis], height);
                (centre[axis] - height, centre[axis] + height)
            }
        });
        area.clamped()
    }

    /// A box in which everything is within `reach` and `height` of `centre`.
    #[inline(always)]
    pub fn inner<const D: usize>(&self, centre: &Point<D>, reach: f64, height: f64, aligned: bool) -> Aabb<D> {
        Aabb::from_axes(|axis| match self.judges(axis) {
            true => self.inner_ends(centre[axis], reach, aligned),
            false => shrunk_ends(centre[axis], height),
        })
    }

    /// The first and last cell that a view touches on one axis.
    #[inline(always)]
    fn window(&self, centre: f64, reach: f64) -> (f64, f64) {
        let (position, cells) = (centre / self.cell_size, lesser(reach / self.cell_size, MAX_CELLS));
        let whole = floor(cells);
        let fraction = cells - whole;
        (floor(position - fraction) - whole, floor(position + fraction) + whole)
    }

    #[inline(always)]
    fn judges(&self, axis: usize) -> bool {
        axis < 2 || self.axes > 2
    }

    #[inline(always)]
    fn all_axes<const D: usize>(&self, holds: impl Fn(usize) -> bool) -> bool {
        holds(0) & holds(1) & (D == 2 || self.axes == 2 || holds(D - 1))
    }
}

#[inline(always)]
fn shrunk_ends(centre: f64, reach: f64) -> (f64, f64) {
    let reach = lesser(reach, f64::MAX / 2.0);
    let reach = reach - rounding_slack(centre, reach);
    (centre - reach, centre + reach)
}
