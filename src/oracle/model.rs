//! Sight by brute force: every pair, every time, with no index and no shortcut.

use std::collections::{BTreeMap, BTreeSet};

use crate::Id;
use crate::geometry::Point;
use crate::index::Role;
use crate::metric::Shape;
use crate::sight::{Config, Layer, LayerRoles, MAX_LAYERS, Override, Profile, Transfer};

/// Tells apart the entities that have had one id.
pub type Life = usize;
pub type Pairs = BTreeSet<(Life, Life)>;

pub struct Entity<const D: usize> {
    pub id: Id,
    pub position: Point<D>,
    pub settled: Point<D>,
    pub profile: Profile,
    pub present: bool,
}

pub struct Model<const D: usize> {
    pub config: Config,
    pub lives: Vec<Entity<D>>,
    pub present: BTreeMap<Id, Life>,
    pub overrides: BTreeMap<(Life, Life), Override>,
    pub pairs: Pairs,
    pub waiting: Vec<Life>,
}

impl<const D: usize> Model<D> {
    pub fn new(config: Config) -> Self {
        let (lives, present, overrides, pairs, waiting) = Default::default();
        Self { config, lives, present, overrides, pairs, waiting }
    }

    pub fn add(&mut self, id: Id, position: Point<D>, profile: Profile) {
        self.present.insert(id, self.lives.len());
        self.lives.push(Entity { id, position, settled: position, profile, present: true });
        self.change(id);
    }

    pub fn remove(&mut self, id: Id) {
        self.change(id).present = false;
        self.present.remove(&id);
    }

    pub fn entity(&self, id: Id) -> &Entity<D> {
        &self.lives[self.present[&id]]
    }

    pub fn set_override(&mut self, watcher: Id, target: Id, state: Option<Override>) {
        let pair = (self.present[&watcher], self.present[&target]);
        self.overrides.remove(&pair);
        self.overrides.extend(state.map(|state| (pair, state)));
        self.change(watcher);
    }

    /// An `adopt`, but for the view.
    pub fn take_over(&mut self, transfer: &Transfer<D>) {
        let (Transfer { id, position, overrides, .. }, profile) = (transfer, transfer.options.profile);
        let (id, position, overrides) = (*id, *position, *overrides);
        if !self.present.contains_key(&id) {
            self.add(id, position, profile);
        }
        let (life, entity) = (self.present[&id], self.change(id));
        (entity.position, entity.profile) = (position, profile);
        self.overrides.retain(|pair, _| pair.0 != life);
        for &(target, state) in overrides {
            if target != id && self.present.contains_key(&target) {
                self.set_override(id, target, Some(state));
            }
        }
    }

    /// A `release`, but for the view.
    pub fn release(&mut self, id: Id) {
        let (life, profile) = (self.present[&id], &mut self.change(id).profile);
        let only_marker = |layer| Role { watcher: false, ..profile.layers.get(layer) };
        profile.layers = (0..MAX_LAYERS).fold(LayerRoles::default(), |all, layer| all.with(layer, only_marker(layer)));
        profile.role.watcher = false;
        self.overrides.retain(|pair, _| pair.0 != life);
    }

    /// An id that is absent stands for an entity that was just removed.
    pub fn replace_view(&mut self, watcher: Id, targets: &[Id]) {
        self.pairs.retain(|pair| self.lives[pair.0].id != watcher);
        for &target in targets.iter().filter(|&&target| target != watcher).collect::<BTreeSet<_>>() {
            let is_absent = !self.present.contains_key(&target);
            if is_absent {
                self.add(target, [0.0; D], Profile::MARKER);
            }
            self.pairs.insert((self.present[&watcher], self.present[&target]));
            if is_absent {
                self.remove(target);
            }
        }
    }

    pub fn has_removal_waiting(&self, id: Id) -> bool {
        self.waiting.iter().any(|&life| self.lives[life].id == id && !self.lives[life].present)
    }

    /// Whether a pair may begin, if the watcher has a place for it.
    pub fn may_enter(&self, watcher: Life, target: Life) -> bool {
        self.admits(watcher, target, false)
    }

    /// Puts an entity in line, and returns it to be changed.
    pub fn change(&mut self, id: Id) -> &mut Entity<D> {
        let life = self.present[&id];
        if !self.waiting.contains(&life) {
            self.waiting.push(life);
        }
        &mut self.lives[life]
    }

    /// Settles up to `most` entities, and returns the pairs whose target has moved.
    pub fn settle(&mut self, most: usize) -> Pairs {
        let taken: Vec<_> = self.waiting.drain(..most.min(self.waiting.len())).collect();
        let mut after = self.pairs.clone();
        self.judge(&taken, &mut after);
        // An id's old bearer loses its pairs before a new one gains any.
        loop {
            let gaining: BTreeSet<_> = after.difference(&self.pairs).flat_map(|&(w, t)| [w, t]).collect();
            let is_succeeded =
                |old: Life| gaining.iter().any(|&new| new > old && self.lives[new].id == self.lives[old].id);
            let old: Vec<_> = after.iter().flat_map(|&(w, t)| [w, t]).filter(|&life| is_succeeded(life)).collect();
            if old.is_empty() {
                break;
            }
            self.judge(&old, &mut after);
        }
        let has_moved = |life: &Life| taken.contains(life) && self.lives[*life].position != self.lives[*life].settled;
        let moved = after.intersection(&self.pairs).filter(|(_, target)| has_moved(target)).copied().collect();
        for life in taken {
            self.lives[life].settled = self.lives[life].position;
        }
        self.pairs = after;
        moved
    }

    fn judge(&self, taken: &[Life], after: &mut Pairs) {
        let involved = self.pairs.iter().flat_map(|&(watcher, target)| [watcher, target]);
        let lives: BTreeSet<_> = involved.chain(self.present.values().copied()).collect();
        for &watcher in &lives {
            let is_candidate = |&target: &Life| self.admits(watcher, target, self.pairs.contains(&(watcher, target)));
            let candidates: Vec<_> = lives.iter().copied().filter(is_candidate).collect();
            let entity = &self.lives[watcher];
            let is_capped = entity.present && entity.profile.role.watcher && entity.profile.limit != u32::MAX;
            let meets_taken = taken.iter().any(|t| candidates.contains(t) || self.pairs.contains(&(watcher, *t)));
            let is_whole = self.waiting.is_empty() || taken.contains(&watcher) || (is_capped && meets_taken);
            let view = self.capped(watcher, candidates);
            for &target in lives.iter().filter(|target| is_whole || taken.contains(target)) {
                if view.contains(&target) {
                    after.insert((watcher, target));
                } else {
                    after.remove(&(watcher, target));
                }
            }
        }
    }

    fn capped(&self, watcher: Life, mut candidates: Vec<Life>) -> Vec<Life> {
        let own = &self.lives[watcher];
        let rank = |&target: &Life| {
            let (other, seen) = (&self.lives[target], self.pairs.contains(&(watcher, target)));
            let distance = distance2(&own.position, &other.position, D).sqrt();
            let is_ordinary = self.overrides.get(&(watcher, target)) != Some(&Override::Always);
            let score = distance - if seen { own.profile.margin } else { 0.0 };
            (is_ordinary, -i128::from(other.profile.priority), score, !seen, other.id)
        };
        if candidates.len() > own.profile.limit as usize {
            candidates.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
            candidates.truncate(own.profile.limit as usize);
        }
        candidates
    }

    fn admits(&self, watcher: Life, target: Life, seen: bool) -> bool {
        let (w, t) = (&self.lives[watcher], &self.lives[target]);
        if watcher == target || !(w.present && t.present && w.profile.role.watcher && t.profile.role.marker) {
            return false;
        }
        let in_range = || self.in_range(w, t, seen);
        match self.overrides.get(&(watcher, target)) {
            Some(Override::Always) => true,
            Some(Override::Never) => false,
            Some(Override::InRange) => in_range(),
            None => w.profile.mask & t.profile.category != 0 && in_range(),
        }
    }

    fn in_range(&self, w: &Entity<D>, t: &Entity<D>, seen: bool) -> bool {
        let (height, rise) = (self.config.height, (t.position[D - 1] - w.position[D - 1]).abs());
        if height.is_some_and(|height| rise > height) && t.profile.beacon != f64::INFINITY {
            return false;
        }
        let reaches = |layer: &Layer, reach: f64, margin: f64| {
            let reach = reach + if seen { margin } else { 0.0 };
            within(layer, &w.position, &t.position, reach, if height.is_some() { 2 } else { D })
        };
        if !self.config.layered {
            let reach = w.profile.radius.max(t.profile.beacon).min(t.profile.seen_within);
            return reaches(&self.config.layers[0], reach, w.profile.margin);
        }
        self.config.layers.iter().enumerate().any(|(number, layer)| {
            w.profile.layers.get(number).watcher
                && t.profile.layers.get(number).marker
                && reaches(layer, layer.radius, layer.margin)
        })
    }
}

pub fn distance2<const D: usize>(a: &Point<D>, b: &Point<D>, axes: usize) -> f64 {
    (0..axes).map(|axis| (b[axis] - a[axis]) * (b[axis] - a[axis])).sum()
}

fn within<const D: usize>(layer: &Layer, from: &Point<D>, to: &Point<D>, reach: f64, axes: usize) -> bool {
    let touches = |axis: usize| {
        let (u, k, cell) =
            (from[axis] / layer.cell_size, reach / layer.cell_size, (to[axis] / layer.cell_size).floor());
        let (n, f) = (k.floor(), k - k.floor());
        (u - f).floor() - n <= cell && cell <= (u + f).floor() + n
    };
    reach == f64::INFINITY
        || match layer.shape {
            Shape::Circle => distance2(from, to, axes) <= reach * reach,
            Shape::Box => (0..axes).all(|axis| (to[axis] - from[axis]).abs() <= reach),
            Shape::Cell => (0..axes).all(touches),
        }
}
