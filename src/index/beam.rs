//! A thick segment, so that a tree can be searched along a diagonal without covering its whole box.

use std::array;

use crate::geometry::{Aabb, Point};

/// All that lies within `reach`, along each axis, of a stretch of a segment.
pub struct Beam<const D: usize> {
    /// A box around it, within the world.
    pub area: Aabb<D>,
    start: Point<D>,
    way: [f64; D],
    reach: [f64; D],
}

impl<const D: usize> Beam<D> {
    /// The stretch runs between two shares of the way from `start` to `end`.
    pub fn new(start: &Point<D>, end: &Point<D>, shares: [f64; 2], reach: [f64; D]) -> Self {
        let way: [f64; D] = array::from_fn(|axis| end[axis] - start[axis]);
        let [from, to] = shares.map(|share| Aabb::at(array::from_fn(|axis| start[axis] + share * way[axis])));
        // A point on the segment is rounded by the size of the ends, not by its own.
        let slack = start.iter().chain(end).map(|coordinate| coordinate.abs() * 1e-14).sum::<f64>();
        let reach = reach.map(|reach| reach + slack);
        Self { area: from.hull(&to).widened(reach).clamped(), start: *start, way, reach }
    }

    /// Whether it holds a point, or comes within rounding of it.
    #[inline(always)]
    pub fn holds(&self, point: &Point<D>) -> bool {
        self.area.contains(point) && self.touches(&Aabb::at(*point))
    }

    /// Whether it shares a point with a box, or comes within rounding of that.
    #[inline]
    pub fn touches(&self, area: &Aabb<D>) -> bool {
        let offset = |axis: usize| (area.min[axis] + area.max[axis]) / 2.0 - self.start[axis];
        let half = |axis: usize| ((area.max[axis] - area.min[axis]) / 2.0 + self.reach[axis]) * (1.0 + 1e-12);
        let is_beside = |a: usize, b: usize| {
            let (way_a, way_b) = (self.way[a], self.way[b]);
            (offset(a) * way_b - offset(b) * way_a).abs() > half(a) * way_b.abs() + half(b) * way_a.abs() + 1e-300
        };
        (0..D).all(|axis| area.min[axis] <= self.area.max[axis] && self.area.min[axis] <= area.max[axis])
            && !(0..D).any(|a| (0..a).any(|b| is_beside(a, b)))
    }
}
