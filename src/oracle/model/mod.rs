//! Sight by brute force: every pair, every time, with no index and no shortcut.

mod entity;
mod plane;
mod range;
mod rule;
mod scene;
mod tiles;
mod verdict;

use std::collections::BTreeSet;

pub use entity::{Entity, Life};
pub use plane::Figure;
pub use range::distance2;
use rule::Lights;
pub use rule::Rule;
pub use scene::Scene;
pub use verdict::Verdict;

use super::listener::IdPair;
use crate::Id;
use crate::sight::{Config, NO_LIMIT, Options, Profile};

pub type Pairs = BTreeSet<(Life, Life)>;

/// A scene, and what was settled of it.
pub struct Model<const D: usize> {
    pub scene: Scene<D>,
    pub pairs: Pairs,
    /// `None` after a time in which the model did not follow them.
    lights: Option<Lights>,
}

impl<const D: usize> Model<D> {
    pub fn new(config: Config) -> Self {
        Self { scene: Scene::new(config), pairs: Pairs::new(), lights: Some(Lights::new()) }
    }

    /// As of the last settling.
    pub fn rule(&self, watcher: Life) -> Rule<'_, D> {
        Rule::new(&self.scene, self.lights.as_ref().unwrap_or(&Lights::new()), watcher)
    }

    /// Takes a space's pairs as its own. What a margin keeps lit there is not known.
    pub fn assume(&mut self, pairs: Pairs) {
        (self.pairs, self.lights) = (pairs, None);
    }

    /// An id that is absent stands for an entity that was just removed.
    pub fn replace_view(&mut self, watcher: Id, targets: &[Id]) {
        let Self { scene, pairs, .. } = self;
        pairs.retain(|pair| scene.lives[pair.0].id != watcher);
        for &target in targets.iter().filter(|&&target| target != watcher).collect::<BTreeSet<_>>() {
            let is_absent = !scene.present.contains_key(&target);
            if is_absent {
                scene.add(target, [0.0; D], Options::from(&Profile::MARKER));
            }
            pairs.insert((scene.present[&watcher], scene.present[&target]));
            if is_absent {
                scene.remove(target);
            }
        }
    }

    /// Settles up to `most` entities, and returns the pairs whose target has moved. `told` answers what is open.
    pub fn settle(&mut self, most: usize, told: &BTreeSet<IdPair>) -> Pairs {
        let taken: Vec<_> = self.scene.waiting.drain(..most.min(self.scene.waiting.len())).collect();
        let was_lit =
            |pair| self.lights.as_ref().map_or(Verdict::Either, |lights| *lights.get(&pair).unwrap_or(&Verdict::No));
        self.lights = Some(rule::relight(&self.scene, was_lit));
        let (mut after, lives) = (self.pairs.clone(), &self.scene.lives);
        self.judge(&taken, told, &mut after);
        // An id's old bearer loses its pairs before a new one gains any.
        loop {
            let gaining: BTreeSet<_> = after.difference(&self.pairs).flat_map(|&(w, t)| [w, t]).collect();
            let is_succeeded =
                |&old: &Life| !lives[old].present && gaining.iter().any(|&new| lives[new].id == lives[old].id);
            let old: Vec<_> = after.iter().flat_map(|&(w, t)| [w, t]).filter(is_succeeded).collect();
            if old.is_empty() {
                break;
            }
            self.judge(&old, told, &mut after);
        }
        let has_moved = |life: &Life| {
            taken.contains(life) && (lives[*life].position != lives[*life].settled || lives[*life].is_glimpsed)
        };
        let moved = after.intersection(&self.pairs).filter(|(_, target)| has_moved(target)).copied().collect();
        for life in taken {
            let entity = &mut self.scene.lives[life];
            (entity.settled, entity.settled_parent) = (entity.position, entity.parent.map(|(parent, _)| parent));
            entity.is_glimpsed = false;
        }
        for &(_, target) in after.difference(&self.pairs) {
            let entity = &mut self.scene.lives[target];
            entity.is_glimpsed |= entity.position != entity.settled;
        }
        self.pairs = after;
        moved
    }

    fn judge(&self, taken: &[Life], told: &BTreeSet<IdPair>, after: &mut Pairs) {
        let involved = self.pairs.iter().flat_map(|&(watcher, target)| [watcher, target]);
        let lives: BTreeSet<_> = involved.chain(self.scene.present.values().copied()).collect();
        for &watcher in &lives {
            let (rule, entity) = (self.rule(watcher), &self.scene.lives[watcher]);
            let seen = |target| self.pairs.contains(&(watcher, target));
            let is_candidate = |&target: &Life| match rule.candidacy(target, seen(target), rule.lit(target)) {
                Verdict::Either => told.contains(&(entity.id, self.scene.lives[target].id)),
                verdict => verdict == Verdict::Yes,
            };
            let candidates: Vec<_> = lives.iter().copied().filter(is_candidate).collect();
            let is_capped =
                entity.present && entity.options.profile.role.watcher && entity.options.profile.limit != NO_LIMIT;
            let meets_taken = || taken.iter().any(|&target| candidates.contains(&target) || seen(target));
            let is_whole = self.scene.waiting.is_empty() || taken.contains(&watcher) || (is_capped && meets_taken());
            let view = rule.view(&candidates, seen);
            for &target in lives.iter().filter(|target| is_whole || taken.contains(target)) {
                if view.contains(&target) {
                    after.insert((watcher, target));
                } else {
                    after.remove(&(watcher, target));
                }
            }
        }
    }
}
