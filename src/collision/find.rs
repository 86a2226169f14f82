//! Finds the bodies that overlap a solid, and the first on a ray.

use std::array;

use super::bodies::{Bodies, Body, Extent};
use super::shape::Solid;
use crate::geometry::{Aabb, Point, distance2};
use crate::index::{self, Search};
use crate::kernel::Kernel;
use crate::query::{Filter, pieces_of_segment};
use crate::store::Records;
use crate::{Id, Slot};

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
        let records = self.records;
        self.for_each_near(&solid.core, solid.radius, |slot, body| {
            if filter.passes(records[slot].id, body.fixture.category) && body.solid().overlaps(solid) {
                out.push(records[slot].id);
            }
        });
    }

    /// The first enabled body on a ray: its id, the point of entry, and the share of the way to there.
    pub fn raycast(&mut self, start: Point<D>, end: Point<D>, filter: Filter) -> Option<(Id, Point<D>, f64)> {
        let records = self.records;
        let smallest = self.bodies.classes.classes.first()?.summary.0.into_iter().fold(0.0, f64::max);
        let mut first: Option<(f64, Id)> = None;
        for (piece, share) in pieces_of_segment(start, end, distance2(&start, &end, D).sqrt(), 8.0 * smallest) {
            self.for_each_near(&piece, 0.0, |slot, body| {
                if filter.passes(records[slot].id, body.fixture.category)
                    && let Some(fraction) = body.fixture.shape.entered_at(&body.position, &start, &end)
                    && first.is_none_or(|first| (fraction, records[slot].id) < first)
                {
                    first = Some((fraction, records[slot].id));
                }
            });
            if first.is_some_and(|(fraction, _)| fraction < share) {
                break;
            }
        }
        first.map(|(fraction, id)| {
            (id, array::from_fn(|axis| start[axis] + fraction * (end[axis] - start[axis])), fraction)
        })
    }

    /// Visits the enabled bodies that may come within `radius` of `core`.
    #[inline(always)]
    pub(super) fn for_each_near(&mut self, core: &Aabb<D>, radius: f64, mut visit: impl FnMut(Slot, &Body<D>)) {
        self.scratch.kernel.clear();
        for class in &self.bodies.classes.classes {
            let Extent(extent) = class.summary;
            let search = Search::area(core.widened(extent.map(|reach| reach + radius)));
            let found = class.index.search(&search, &mut self.scratch.answer);
            self.scratch.kernel.run_around(&search.area, found);
        }
        self.scratch.kernel.near.iter().for_each(|near| visit(near.slot, &self.bodies[near.slot]));
    }
}
