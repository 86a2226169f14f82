//! The point that blocks are measured from.

use super::lanes::Lanes;
use crate::geometry::Point;
use crate::index::Block;
use crate::metric::{Metric, Shape};

/// One end of the move, in every lane.
pub struct Origin<L, const D: usize> {
    coordinates: [L; D],
    cell_size: L,
}

impl<L: Lanes, const D: usize> Origin<L, D> {
    #[inline(always)]
    pub fn new(shape: Shape, metric: &Metric, point: &Point<D>) -> Self {
        let mut origin = Self { coordinates: [L::splat(0.0); D], cell_size: L::splat(metric.cell_size) };
        for axis in 0..D {
            origin.coordinates[axis] = origin.scaled(shape, L::splat(point[axis]));
        }
        origin
    }

    #[inline(always)]
    fn scaled(&self, shape: Shape, coordinates: L) -> L {
        if shape == Shape::Cell { coordinates.div(self.cell_size).floor() } else { coordinates }
    }

    #[inline(always)]
    pub fn offsets(&self, shape: Shape, block: &Block<D>, axis: usize) -> L {
        self.scaled(shape, L::load(&block.coordinates[axis])).sub(self.coordinates[axis])
    }

    #[inline(always)]
    pub fn distances(&self, shape: Shape, block: &Block<D>, has_floors: bool) -> L {
        let mut distance = L::splat(0.0);
        for axis in 0..if has_floors { 2 } else { D } {
            let offset = self.offsets(shape, block, axis);
            distance = match (shape, axis) {
                (Shape::Circle, 0) => offset.mul(offset),
                (Shape::Circle, _) => distance.add(offset.mul(offset)),
                (_, 0) => offset.abs(),
                _ => distance.max(offset.abs()),
            };
        }
        distance
    }
}
