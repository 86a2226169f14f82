//! Finds the bodies that overlap a solid, and those on a ray.

use std::array;

use super::bodies::{Bodies, Body, Extent};
use super::seams::{self, Seams};
use super::shape::Solid;
use crate::geometry::{Aabb, MIN_CELL, Point, distance2, greater, lesser};
use crate::index::{self, Beam, Found, Search};
use crate::kernel::Kernel;
use crate::query::Filter;
use crate::store::Records;
use crate::{Id, Slot};

/// A ray is searched in stretches. The first is this many half-widths of the smallest bodies long.
const FIRST_STRETCH: f64 = 16.0;

/// Each stretch ends this many times as far from the start as the last, so a ray costs by the distance to its hit.
const STRETCH_GROWTH: f64 = 3.0;

/// A body is looked at from a little beyond its outline, as far as a seam may be.
const PADDING: f64 = 1.0 + 2.0 * seams::TOLERANCE;

/// The memory that a search writes to.
#[derive(Default)]
pub struct Scratch<const D: usize> {
    kernel: Kernel,
    answer: index::Scratch<D>,
}

impl<const D: usize> Scratch<D> {
    pub fn bytes(&self) -> usize {
        self.kernel.bytes() + self.answer.bytes()
    }
}

/// Searches the bodies as they are now.
pub struct Finder<'a, const D: usize> {
    pub(super) bodies: &'a Bodies<D>,
    pub(super) records: &'a Records,
    pub(super) scratch: &'a mut Scratch<D>,
}

impl<const D: usize> Finder<'_, D> {
    /// Appends the enabled bodies that overlap a solid.
    pub fn query(&mut self, solid: &Solid<D>, filter: Filter, out: &mut Vec<Id>) {
        let (bodies, records, is_flat, mut boxes) = (self.bodies, self.records, solid.is_flat(), Vec::new());
        self.for_each_near(&solid.core.widened([0.0; D]), solid.radius, |slot, body| {
            if !filter.passes(records[slot].id, body.fixture.category) {
                return;
            }
            if body.solid().overlaps(solid) {
                out.push(records[slot].id);
            }
            if is_flat && let Some(area) = body.fixture.shape.faces_at(&body.position) {
                boxes.push((slot, area));
            }
        });
        if boxes.len() > 1 {
            seams::for_each_around(&solid.core, &boxes, |slot| {
                if !bodies[slot].solid().overlaps(solid) {
                    out.push(records[slot].id);
                }
            });
        }
    }

    /// The first enabled body on a ray: its id, the point of entry, and the share of the way to there.
    pub fn raycast(&mut self, start: Point<D>, end: Point<D>, filter: Filter) -> Option<(Id, Point<D>, f64)> {
        let smallest = self.bodies.classes.classes.first()?.summary.0.into_iter().fold(MIN_CELL, greater);
        let mut shares = [0.0, lesser(FIRST_STRETCH * smallest / distance2(&start, &end, D).sqrt(), 1.0)];
        let mut first: Option<(f64, Id)> = None;
        // A hit beyond the stretches so far may yet be beaten.
        while shares[0] < 1.0 && first.is_none_or(|(fraction, _)| fraction >= shares[0]) {
            self.for_each_hit([start, end], shares, filter, |hit| {
                if first.is_none_or(|first| hit < first) {
                    first = Some(hit);
                }
            });
            shares = [shares[1], lesser(shares[1] * STRETCH_GROWTH, 1.0)];
        }
        first.map(|(fraction, id)| {
            (id, array::from_fn(|axis| start[axis] + fraction * (end[axis] - start[axis])), fraction)
        })
    }

    /// Appends the enabled bodies on a ray, in the order in which it enters them.
    pub fn raycast_all(&mut self, start: Point<D>, end: Point<D>, filter: Filter, out: &mut Vec<Id>) {
        let mut hits = Vec::new();
        self.for_each_hit([start, end], [0.0, 1.0], filter, |hit| hits.push(hit));
        hits.sort_unstable_by(|a, b| a.1.cmp(&b.1).then(a.0.total_cmp(&b.0)));
        hits.dedup_by_key(|hit| hit.1);
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        out.extend(hits.iter().map(|hit| hit.1));
    }

    /// Visits the hits between two shares of a ray's way, and perhaps others, each as its share and its id.
    /// A body that the ray enters within rounding of a seam comes twice.
    fn for_each_hit(
        &mut self,
        [start, end]: [Point<D>; 2],
        shares: [f64; 2],
        filter: Filter,
        mut visit: impl FnMut((f64, Id)),
    ) {
        let mut seams = Seams::new(start, end);
        for class in &self.bodies.classes.classes {
            let beam = Beam::new(&start, &end, shares, class.summary.0.map(|reach| reach * PADDING));
            let Found { blocks, picks } = class.index.search_beam(&beam, &mut self.scratch.answer);
            let entries = picks.iter().flat_map(|&pick| blocks[pick as usize].entries());
            entries.filter(|entry| beam.holds(&entry.position)).for_each(|entry| {
                let (fixture, id) = (&self.bodies[entry.slot].fixture, self.records[entry.slot].id);
                if !filter.passes(id, fixture.category) {
                    return;
                }
                if let Some(fraction) = fixture.shape.entered_at(&entry.position, &start, &end) {
                    visit((fraction, id));
                }
                if let Some(area) = fixture.shape.faces_at(&entry.position) {
                    seams.offer(entry.slot, area);
                }
            });
        }
        seams.for_each_hit(|slot, fraction| visit((fraction, self.records[slot].id)));
    }

    /// Visits the enabled bodies that may come within `radius` of `core`.
    #[inline]
    pub(super) fn for_each_near(&mut self, core: &Aabb<D>, radius: f64, mut visit: impl FnMut(Slot, &Body<D>)) {
        self.scratch.kernel.clear();
        for class in &self.bodies.classes.classes {
            let Extent(extent) = class.summary;
            let search = Search::area(core.widened(extent.map(|reach| reach * PADDING + radius)));
            let found = class.index.search(&search, &mut self.scratch.answer);
            self.scratch.kernel.run_around(&search.area, found);
        }
        self.scratch.kernel.near.iter().for_each(|near| visit(near.slot, &self.bodies[near.slot]));
    }
}
