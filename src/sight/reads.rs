//! What a space can be asked. Lists are appended to `out`.

use super::entities::Entity;
use super::gather::{Subject, gather};
use super::{Config, Profile, Space};
use crate::geometry::{Aabb, Point};
use crate::index::{Role, Search};
use crate::metric::Shape;
use crate::pairs::{VIEW, WATCHERS};
use crate::query::{Filter, Marker, Markers};
use crate::{Id, Slot};

impl<const D: usize> Space<D> {
    /// The options that it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The options of an entity that names none.
    pub fn default_profile(&self) -> &Profile {
        &self.default_profile
    }

    /// Whether an entity is present.
    pub fn has(&self, id: Id) -> bool {
        self.entities.find(id).is_some()
    }

    /// Where an entity is.
    pub fn position(&self, id: Id) -> Option<Point<D>> {
        Some(self.entities[self.entities.find(id)?].position)
    }

    /// An entity's options.
    pub fn profile(&self, id: Id) -> Option<Profile> {
        Some(*self.party(self.entities.find(id)?).profile)
    }

    /// How many entities there are.
    pub fn count(&self) -> usize {
        self.entities.count()
    }

    /// How many settled pairs there are, one for each direction.
    pub fn pair_count(&self) -> usize {
        self.outbox.pair_count
    }

    /// All ids.
    pub fn ids(&self, out: &mut Vec<Id>) {
        out.extend(self.entities.iter().map(|(_, entity)| entity.id));
    }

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
        let holds = |w, t| if self.stored { self.pairs.contains([w, t], VIEW) } else { self.is_candidate(w, t, false) };
        watcher != target && self.entities.bearers(watcher).any(|w| self.entities.bearers(target).any(|t| holds(w, t)))
    }

    /// The watchers that would have a new plain marker in range at a point. The filter's mask is its category.
    pub fn watchers_at(&mut self, position: Point<D>, filter: Filter, out: &mut Vec<Id>) {
        let marker = Profile { category: filter.mask.unwrap_or(1), ..Profile::MARKER };
        let except = filter.except.and_then(|id| self.entities.find(id)).unwrap_or(Slot::MAX);
        gather(&mut self.fields, &self.config, &Subject::at(except, &marker, &position), &mut self.kernel);
        if self.config.layered {
            self.kernel.near.sort_unstable_by_key(|near| near.slot);
            self.kernel.near.dedup_by_key(|near| near.slot);
        }
        let target = super::rule::Party { position: &position, profile: &marker };
        let slots = self.kernel.near.iter().map(|near| near.slot);
        let watchers = slots.filter(|&slot| self.rule.admits(self.party(slot), target, false, None));
        out.extend(watchers.map(|slot| self.entities[slot].id));
    }

    /// The cells or nodes of its structures.
    pub fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.fields.iter().for_each(|field| field.classes.outline(boxes));
    }

    fn partners(&mut self, id: Id, side: usize, out: &mut Vec<Id>) {
        if self.stored {
            for slot in self.entities.bearers(id) {
                out.extend(self.pairs.list(slot, side).iter().map(|&other| self.entities[other].id));
            }
        } else if let Some(slot) = self.entities.find(id) {
            self.gather_around(slot, if side == VIEW { Role::WATCHER } else { Role::MARKER }, None);
            let paired = self.kernel.near.iter().filter(|&&near| match side {
                VIEW => self.verdict(near, slot, near.slot, false),
                _ => self.verdict(near, near.slot, slot, false),
            });
            out.extend(paired.map(|near| self.entities[near.slot].id));
        }
    }
}

impl<const D: usize> Markers<D> for Space<D> {
    fn height(&self) -> Option<f64> {
        self.config.height
    }

    fn grain(&self) -> f64 {
        self.config.layers.iter().map(|layer| layer.cell_size.min(layer.radius)).fold(f64::INFINITY, f64::min)
    }

    fn scan(&mut self, area: &Aabb<D>, filter: Filter, mut visit: impl FnMut(Marker<D>)) {
        for (number, field) in self.fields.iter_mut().enumerate() {
            let whole_cells =
                (field.metric.shape == Shape::Cell).then(|| field.metric.outer(&area.clamped(), 0.0, 0.0, false));
            let search = Search::area(whole_cells.unwrap_or(*area));
            self.kernel.clear();
            for class in field.classes.classes.iter_mut().filter(|class| class.summary.has_markers) {
                self.kernel.run_around(&search.area, class.index.search(&search, &mut field.classes.scratch));
            }
            for near in &self.kernel.near {
                let Entity { id, position, profile, .. } = self.entities[near.slot];
                let profile = &self.profiles[profile].profile;
                let came_before = (0..number).any(|earlier| profile.layers.get(earlier).marker);
                if area.contains(&position) && !came_before && filter.passes(id, profile.category) {
                    visit(Marker { id, position });
                }
            }
        }
    }

    fn populated(&self) -> Aabb<D> {
        self.fields.iter().fold(Aabb::EMPTY, |hull, field| hull.hull(&field.populated))
    }
}
