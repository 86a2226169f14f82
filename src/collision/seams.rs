//! Closes the cracks between boxes that share an edge.
//!
//! A box's edge is not part of it, so a point or a ray on the edge between two boxes is inside neither. But it is
//! inside the wall that they make. It counts as inside each of them wherever they surround it between them.

use super::shape::span_in_box;
use crate::Slot;
use crate::geometry::{Aabb, Point, greater, lesser, rounding_slack};

/// Edges this close, as a share of a box's half-width, are one edge: tiles of size 0.1 never meet exactly.
pub const TOLERANCE: f64 = 1e-9;

/// The directions around a point, one bit each. Bit `axis` of a direction's number is set for the upper side.
type Directions = u8;

/// The directions on the upper side of each axis.
const UPPER: [Directions; 3] = [0b1010_1010, 0b1100_1100, 0b1111_0000];

/// A box that a segment runs along, between two shares of its way.
struct Graze {
    slot: Slot,
    entry: f64,
    exit: f64,
    /// Where the box lies, seen from the segment.
    filled: Directions,
}

/// The boxes that one segment runs along. A point is a segment of no length.
pub struct Seams<const D: usize> {
    start: Point<D>,
    end: Point<D>,
    grazes: Vec<Graze>,
}

/// If both coordinates lie on one face of a box, the side of that face on which the box is.
#[inline]
fn side_filled<const D: usize>(area: &Aabb<D>, axis: usize, ends: [f64; 2]) -> Option<Directions> {
    let (min, max) = (area.min[axis], area.max[axis]);
    let half = (max - min) / 2.0;
    let tolerance = half * TOLERANCE + rounding_slack(min + half, half);
    let lies_on = |face: f64| ends.iter().all(|end| (end - face).abs() <= tolerance);
    match (lies_on(min), lies_on(max)) {
        (true, false) => Some(UPPER[axis]),
        (false, true) => Some(!UPPER[axis]),
        _ => None,
    }
}

impl<const D: usize> Seams<D> {
    pub fn new(start: Point<D>, end: Point<D>) -> Self {
        Self { start, end, grazes: Vec::new() }
    }

    /// Notes a box if the segment runs along its edge.
    #[inline]
    pub fn offer(&mut self, slot: Slot, mut area: Aabb<D>) {
        let mut filled = Directions::MAX;
        for axis in 0..D {
            if let Some(side) = side_filled(&area, axis, [self.start[axis], self.end[axis]]) {
                filled &= side;
                (area.min[axis], area.max[axis]) = (f64::NEG_INFINITY, f64::INFINITY);
            }
        }
        if filled != Directions::MAX
            && let Some((entry, exit)) = span_in_box(&area, &self.start, &self.end)
        {
            self.grazes.push(Graze { slot, entry, exit: lesser(exit, 1.0), filled });
        }
    }

    /// Visits each noted box that helps to surround the segment, with the share of the way at which it first does.
    pub fn for_each_hit(&self, mut visit: impl FnMut(Slot, f64)) {
        let surrounded = self.surrounded_stretches();
        for graze in &self.grazes {
            let first = surrounded.get(surrounded.partition_point(|&(_, to)| to <= graze.entry));
            if let Some(&(from, _)) = first.filter(|(from, _)| *from < graze.exit) {
                visit(graze.slot, greater(from, graze.entry));
            }
        }
    }

    /// The stretches, in order, on which there is a box in every direction.
    fn surrounded_stretches(&self) -> Vec<(f64, f64)> {
        let ends =
            self.grazes.iter().flat_map(|graze| [(graze.entry, 1, graze.filled), (graze.exit, -1, graze.filled)]);
        let mut ends: Vec<(f64, i32, Directions)> = ends.collect();
        ends.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut boxes, mut stretches) = ([0; Directions::BITS as usize], Vec::new());
        for (&(from, change, filled), &(to, ..)) in ends.iter().zip(ends.iter().skip(1)) {
            for (direction, count) in boxes.iter_mut().enumerate() {
                *count += change * i32::from(filled >> direction & 1);
            }
            if from < to && boxes.iter().all(|&count| count > 0) {
                stretches.push((from, to));
            }
        }
        stretches
    }
}

/// Visits the boxes that a query finds in a seam, where the query is a box with no thickness along some axis.
pub fn for_each_around<const D: usize>(query: &Aabb<D>, boxes: &[(Slot, Aabb<D>)], mut visit: impl FnMut(Slot)) {
    let mut flat_axes = (0..D).filter(|&axis| query.min[axis] == query.max[axis]);
    match (flat_axes.next(), flat_axes.next()) {
        (Some(axis), None) if D > 2 => for_each_around_sheet(query, axis, boxes, visit),
        _ => {
            let mut seams = Seams::new(query.min, query.max);
            boxes.iter().for_each(|&(slot, area)| seams.offer(slot, area));
            seams.for_each_hit(|slot, _| visit(slot));
        }
    }
}

/// A rectangle in 3D is inside a box that rests on it where another one faces that box from the other side.
fn for_each_around_sheet<const D: usize>(
    sheet: &Aabb<D>,
    flat: usize,
    boxes: &[(Slot, Aabb<D>)],
    mut visit: impl FnMut(Slot),
) {
    let [upper, lower] = [UPPER[flat], !UPPER[flat]].map(|side| {
        let rests_on_it = |(_, area): &&(Slot, Aabb<D>)| side_filled(area, flat, [sheet.min[flat]; 2]) == Some(side);
        boxes.iter().filter(rests_on_it).collect::<Vec<_>>()
    });
    let face_each_other = |a: &Aabb<D>, b: &Aabb<D>| {
        (0..D).filter(|&axis| axis != flat).all(|axis| {
            greater(greater(a.min[axis], b.min[axis]), sheet.min[axis])
                < lesser(lesser(a.max[axis], b.max[axis]), sheet.max[axis])
        })
    };
    for (these, those) in [(&upper, &lower), (&lower, &upper)] {
        let faced = these.iter().filter(|(_, area)| those.iter().any(|(_, other)| face_each_other(area, other)));
        faced.for_each(|(slot, _)| visit(*slot));
    }
}
