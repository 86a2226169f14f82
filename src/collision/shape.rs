//! The shapes of bodies. All that is particular to a shape is in this file.

use std::array;

use crate::geometry::{Aabb, Point, cross2, greater, lesser};

/// The outline of a body, centred on its position. Its edge is not part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape<const D: usize> {
    /// The full width along each axis.
    Box([f64; D]),
    /// A circle or sphere of this radius.
    Ball(f64),
}

/// How a game writes a shape: as an option with one length, or with one for each axis.
pub struct Notation {
    /// The option's name.
    pub option: &'static str,
    /// Whether it takes an array.
    pub per_axis: bool,
}

/// One for each shape, in the order of [`Shape::new`].
pub const NOTATIONS: [Notation; 2] =
    [Notation { option: "size", per_axis: true }, Notation { option: "radius", per_axis: false }];

/// A box with rounded corners, which is what every shape comes to once it is placed.
#[derive(Clone, Copy)]
pub struct Solid<const D: usize> {
    /// The box before rounding.
    pub core: Aabb<D>,
    /// How far the solid reaches beyond it.
    pub radius: f64,
}

impl<const D: usize> Solid<D> {
    /// Whether it has no thickness along some axis, and so can lie between two boxes that touch.
    pub fn is_flat(&self) -> bool {
        self.radius == 0.0 && (0..D).any(|axis| self.core.min[axis] == self.core.max[axis])
    }

    /// Whether they share more than an edge.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.core, &other.core);
        let gaps: [f64; D] = array::from_fn(|axis| greater(a.min[axis] - b.max[axis], b.min[axis] - a.max[axis]));
        let radii = self.radius + other.radius;
        if radii == 0.0 {
            return gaps.iter().all(|&gap| gap < 0.0);
        }
        gaps.iter().map(|&gap| greater(gap, 0.0).powi(2)).sum::<f64>() < radii * radii
    }
}

impl<const D: usize> Shape<D> {
    /// The shape written in one of the [`NOTATIONS`]. A single length is the first of `lengths`.
    pub fn new(notation: usize, lengths: [f64; D]) -> Self {
        if notation == 0 { Self::Box(lengths) } else { Self::Ball(lengths[0]) }
    }

    /// The inverse of [`Shape::new`].
    pub fn notation(&self) -> (usize, [f64; D]) {
        match *self {
            Self::Box(size) => (0, size),
            Self::Ball(radius) => (1, [radius; D]),
        }
    }

    /// How far it reaches from its centre along each axis.
    #[inline]
    pub fn half_extent(&self) -> [f64; D] {
        match *self {
            Self::Box(size) => size.map(|width| width / 2.0),
            Self::Ball(radius) => [radius; D],
        }
    }

    /// Placed on a centre.
    #[inline]
    pub fn at(&self, centre: &Point<D>) -> Solid<D> {
        match *self {
            Self::Box(size) => Solid {
                core: Aabb::from_axes(|axis| (centre[axis] - size[axis] / 2.0, centre[axis] + size[axis] / 2.0)),
                radius: 0.0,
            },
            Self::Ball(radius) => Solid { core: Aabb::at(*centre), radius },
        }
    }

    /// The share of the way from `start` to `end` at which a ray goes inside; 0 if it starts there.
    pub fn entered_at(&self, centre: &Point<D>, start: &Point<D>, end: &Point<D>) -> Option<f64> {
        let (entry, _) = match *self {
            Self::Box(_) => span_in_box(&self.at(centre).core, start, end)?,
            Self::Ball(radius) => on_segment(through_ball(radius, &from_to(centre, start), &from_to(start, end))?)?,
        };
        Some(entry)
    }

    /// Its outline when placed, if it has flat faces that another body can share.
    #[inline]
    pub fn faces_at(&self, centre: &Point<D>) -> Option<Aabb<D>> {
        matches!(self, Self::Box(_)).then(|| self.at(centre).core)
    }
}

/// The shares of the way at which a segment enters a box, or 0 if it starts there, and at which its line leaves it.
pub fn span_in_box<const D: usize>(area: &Aabb<D>, start: &Point<D>, end: &Point<D>) -> Option<(f64, f64)> {
    on_segment(through_box(area, start, &from_to(start, end))?)
}

fn from_to<const D: usize>(from: &Point<D>, to: &Point<D>) -> [f64; D] {
    array::from_fn(|axis| to[axis] - from[axis])
}

/// Keeps a stretch of a line if it shares some length with the segment from 0 to 1.
fn on_segment((entry, exit): (f64, f64)) -> Option<(f64, f64)> {
    (entry < exit && entry < 1.0 && exit > 0.0).then_some((greater(entry, 0.0), exit))
}

/// Where a line enters and leaves a box, in units of `way`.
fn through_box<const D: usize>(area: &Aabb<D>, start: &Point<D>, way: &[f64; D]) -> Option<(f64, f64)> {
    let (mut entry, mut exit) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..D {
        let (low, high) = (area.min[axis] - start[axis], area.max[axis] - start[axis]);
        if way[axis] != 0.0 {
            let (a, b) = (low / way[axis], high / way[axis]);
            (entry, exit) = (greater(entry, lesser(a, b)), lesser(exit, greater(a, b)));
        } else if low >= 0.0 || high <= 0.0 {
            return None;
        }
    }
    Some((entry, exit))
}

/// Where a line from `offset` enters and leaves a ball on the origin, in units of `way`.
fn through_ball<const D: usize>(radius: f64, offset: &[f64; D], way: &[f64; D]) -> Option<(f64, f64)> {
    let dot = |a: &[f64; D], b: &[f64; D]| (0..D).map(|axis| a[axis] * b[axis]).sum::<f64>();
    if dot(offset, offset) < radius * radius {
        return Some((0.0, f64::INFINITY));
    }
    let (length2, towards) = (dot(way, way), -dot(offset, way));
    let discriminant = radius * radius * length2 - cross2(offset, way, D);
    let root = discriminant.sqrt();
    (discriminant > 0.0 && towards > 0.0).then_some(((towards - root) / length2, (towards + root) / length2))
}
