//! Finds the bodies that overlap a solid, and the first on a ray.

use std::array;

use super::{Body, Collider, Extent, Solid};
use crate::geometry::{Aabb, Point, distance2};
use crate::index::Search;
use crate::query::{Filter, pieces_of_segment};
use crate::{Id, Slot};

impl<const D: usize> Collider<D> {
    /// Appends the enabled bodies that overlap a solid.
    pub fn query(&mut self, solid: &Solid<D>, filter: Filter, out: &mut Vec<Id>) {
        self.for_each_near(&solid.core, solid.radius, |_, body| {
            if filter.passes(body.id, body.fixture.category) && body.solid().overlaps(solid) {
                out.push(body.id);
            }
        });
    }

    /// The first enabled body on a ray: its id, the point of entry, and the share of the way to there.
    pub fn raycast(&mut self, start: Point<D>, end: Point<D>, filter: Filter) -> Option<(Id, Point<D>, f64)> {
        let smallest = self.classes.classes.first()?.summary.0.into_iter().fold(0.0, f64::max);
        let mut first: Option<(f64, Id)> = None;
        for (piece, share) in pieces_of_segment(start, end, distance2(&start, &end, D).sqrt(), 8.0 * smallest) {
            self.for_each_near(&piece, 0.0, |_, body| {
                if filter.passes(body.id, body.fixture.category)
                    && let Some(fraction) = body.fixture.shape.entered_at(&body.position, &start, &end)
                    && first.is_none_or(|first| (fraction, body.id) < first)
                {
                    first = Some((fraction, body.id));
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
        self.kernel.clear();
        for class in &mut self.classes.classes {
            let Extent(extent) = class.summary;
            let search = Search::area(core.widened(extent.map(|reach| reach + radius)));
            let found = class.index.search(&search, &mut self.classes.scratch);
            self.kernel.run_around(&search.area, found);
        }
        self.kernel.near.iter().for_each(|near| visit(near.slot, &self.bodies[near.slot as usize]));
    }
}

impl<const D: usize> Body<D> {
    #[inline(always)]
    pub(super) fn solid(&self) -> Solid<D> {
        self.fixture.shape.at(&self.position)
    }
}
