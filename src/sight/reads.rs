//! What a space can be asked. Lists are appended to `out`.

use super::decide::{ALL_WATCHERS, Finder, IMPLICIT_WATCHERS, Subject, TARGETS, implicit};
use super::explain::{Explanation, explain};
use super::rule;
use super::scene::{Body, Profile, Side};
use super::state::Sight;
use crate::geometry::{Aabb, Point};
use crate::query::{Filter, Marker, Markers};
use crate::store::{VIEW, WATCHERS};
use crate::{Group, Id, Slot};

/// The reads that search the scene.
pub struct Reads<'a, const D: usize> {
    pub(super) sight: Sight<'a, D>,
    pub(super) finder: &'a mut Finder<D>,
}

impl<const D: usize> Reads<'_, D> {
    /// Whom an entity sees, as last settled.
    pub fn visible(&mut self, id: Id, out: &mut Vec<Id>) {
        self.partners(id, VIEW, out);
    }

    /// Who sees an entity, as last settled.
    pub fn watchers(&mut self, id: Id, out: &mut Vec<Id>) {
        self.partners(id, WATCHERS, out);
    }

    /// Whether one entity sees another, as last settled.
    pub fn sees(&self, watcher: Id, target: Id) -> bool {
        sees(self.sight, [watcher, target])
    }

    /// Why one entity sees another or does not.
    pub fn explain(&mut self, watcher: Id, target: Id) -> Explanation {
        explain(self.sight, self.finder, [watcher, target], |ids| sees(self.sight, ids))
    }

    /// The markers that are lit for a group, as last settled.
    pub fn lit(&self, group: Group, out: &mut Vec<Id>) {
        let lit = self.sight.store.lights().lit_for(group);
        out.extend(lit.into_iter().flat_map(|lit| lit.iter()).map(|slot| self.sight.id(slot)));
    }

    /// The watchers that would have a new plain marker in range at a point. The filter's mask is its category.
    pub fn watchers_at(&mut self, position: Point<D>, filter: Filter, out: &mut Vec<Id>) {
        let (sight, scene) = (self.sight, self.sight.scene);
        let marker = Profile { category: filter.mask.unwrap_or(1), ..Profile::MARKER };
        let (target, first) = (Side { slot: Slot::MAX, position: &position, profile: &marker }, out.len());
        let near = self.finder.gather(scene, &Subject::around(target, ALL_WATCHERS)).iter();
        let watchers = near.filter(|near| {
            sight.profile(near.slot).role.watcher && rule::has_in_range(scene, scene.side(near.slot), target, false)
        });
        out.extend(watchers.map(|near| sight.id(near.slot)).filter(|&id| filter.except != Some(id)));
        if scene.config().layered {
            out[first..].sort_unstable();
            out.dedup();
        }
    }

    fn partners(&mut self, id: Id, side: usize, out: &mut Vec<Id>) {
        let (sight, scene) = (self.sight, self.sight.scene);
        for slot in sight.store.records().slots_with_id(id) {
            out.extend(sight.store.pairs().set(slot, side).iter().map(|other| sight.id(other)));
        }
        let Some(slot) = sight.find(id).filter(|_| scene.has_implicit_views()) else { return };
        if side == WATCHERS || !scene.stores_view(scene.profile(slot)) {
            let wanted = if side == VIEW { TARGETS } else { IMPLICIT_WATCHERS };
            implicit::for_each_pair(sight, self.finder, slot, wanted, |pair| out.push(sight.id(pair[1 - side])));
        }
    }
}

fn sees<const D: usize>(sight @ Sight { scene, store }: Sight<D>, [watcher, target]: [Id; 2]) -> bool {
    let holds = |pair: [Slot; 2]| {
        store.pairs().contains(pair, VIEW)
            || (!scene.stores_view(scene.profile(pair[0])) && rule::holds(sight, pair, false))
    };
    let records = store.records();
    watcher != target && records.slots_with_id(watcher).any(|w| records.slots_with_id(target).any(|t| holds([w, t])))
}

impl<const D: usize> Markers<D> for Reads<'_, D> {
    fn height(&self) -> Option<f64> {
        self.sight.config().height
    }

    fn grain(&self) -> f64 {
        self.sight.config().layers.iter().map(|layer| layer.cell_size.min(layer.radius)).fold(f64::INFINITY, f64::min)
    }

    #[inline]
    fn scan(&mut self, area: &Aabb<D>, filter: Filter, by_bodies: bool, mut visit: impl FnMut(Marker<D>)) {
        for (number, layer) in self.sight.scene.layers().iter().enumerate() {
            for near in self.finder.markers_in(self.sight.scene, layer, area, by_bodies) {
                let (id, side @ Side { position, profile, .. }) =
                    (self.sight.id(near.slot), self.sight.scene.side(near.slot));
                let came_before = (0..number).any(|earlier| profile.layers.get(earlier).marker);
                let body = (by_bodies && profile.body != Body::Point)
                    .then(|| rule::figure_of(self.sight.scene, side, position).outline);
                let is_inside =
                    if body.is_some() { D == 2 || area.spans(D - 1, position[D - 1]) } else { area.contains(position) };
                if is_inside && !came_before && filter.passes(id, profile.category) {
                    visit(Marker { id, position: *position, body });
                }
            }
        }
    }

    fn populated(&self) -> Aabb<D> {
        self.sight.scene.layers().iter().fold(Aabb::EMPTY, |hull, layer| hull.hull(&layer.populated))
    }
}
