//! Who sees whom, as the manual words it.

use std::collections::{BTreeMap, BTreeSet};

use super::entity::Life;
use super::range::distance2;
use super::scene::Scene;
use super::verdict::Verdict;
use crate::sight::{Override, Tie};

/// What each source lights. A pair that is missing is not lit.
pub type Lights = BTreeMap<(Life, Life), Verdict>;

/// The rule for one watcher.
pub struct Rule<'a, const D: usize> {
    scene: &'a Scene<D>,
    watcher: Life,
    /// By target, for any of the watcher's groups.
    lit: BTreeMap<Life, Verdict>,
}

/// What is lit now, given a verdict on what `was_lit` before.
pub fn relight<const D: usize>(scene: &Scene<D>, was_lit: impl Fn((Life, Life)) -> Verdict) -> Lights {
    let (mut lights, present) = (Lights::new(), || scene.present.values().map(|&life| (life, &scene.lives[life])));
    for (source, s) in present().filter(|(_, s)| !s.groups(Tie::SharesWith).is_empty()) {
        for (target, t) in present().filter(|(_, t)| t.options.profile.role.marker && t.parent.is_none()) {
            if s.options.profile.mask & t.options.profile.category != 0 {
                let lasts = was_lit((source, target)).min(scene.range(s, t).holds(true));
                lights.insert((source, target), scene.range(s, t).holds(false).max(lasts));
            }
        }
    }
    lights.retain(|_, verdict| *verdict != Verdict::No);
    lights
}

impl<'a, const D: usize> Rule<'a, D> {
    pub fn new(scene: &'a Scene<D>, lights: &Lights, watcher: Life) -> Self {
        let mut lit = BTreeMap::new();
        for (&(source, target), &verdict) in lights {
            if scene.lives[watcher].is_named_by(&scene.lives[source], Tie::SharesWith) {
                lit.entry(target).and_modify(|old| *old = verdict.max(*old)).or_insert(verdict);
            }
        }
        Self { scene, watcher, lit }
    }

    pub fn override_of(&self, target: Life) -> Option<Override> {
        self.scene.overrides.get(&(self.watcher, target)).copied()
    }

    pub fn is_forced(&self, target: Life) -> bool {
        let (w, t) = (&self.scene.lives[self.watcher], &self.scene.lives[target]);
        self.override_of(target) == Some(Override::Always) || w.is_named_by(t, Tie::AlwaysFor)
    }

    pub fn is_permitted(&self, target: Life) -> bool {
        let (w, t) = (&self.scene.lives[self.watcher], &self.scene.lives[target]);
        let is_public = t.groups(Tie::OnlyFor).is_empty();
        self.override_of(target) == Some(Override::InRange) || is_public || w.is_named_by(t, Tie::OnlyFor)
    }

    pub fn matches(&self, target: Life) -> bool {
        let [w, t] = [self.watcher, target].map(|life| &self.scene.lives[life].options.profile);
        self.override_of(target) == Some(Override::InRange) || w.mask & t.category != 0
    }

    pub fn lit(&self, target: Life) -> Verdict {
        self.lit.get(&target).copied().unwrap_or(Verdict::No)
    }

    /// Whether a target is seen if the limit has room for it, or, for a rider, if its parent is seen.
    pub fn candidacy(&self, target: Life, seen: bool, lit: Verdict) -> Verdict {
        let (w, t) = (&self.scene.lives[self.watcher], &self.scene.lives[target]);
        let has_roles = w.present && t.present && w.options.profile.role.watcher && t.options.profile.role.marker;
        if self.watcher == target || !has_roles || self.override_of(target) == Some(Override::Never) {
            return Verdict::No;
        } else if self.is_forced(target) || !self.is_permitted(target) {
            return Verdict::of(self.is_forced(target));
        } else if t.parent.is_some() {
            return Verdict::of(self.matches(target));
        }
        let own = if self.matches(target) { self.scene.range(w, t).holds(seen) } else { Verdict::No };
        if w.options.profile.fog & t.options.profile.category != 0 { own.min(lit) } else { own.max(lit) }
    }

    /// The view that follows from the candidates, given which of them were `seen` before.
    pub fn view(&self, candidates: &[Life], seen: impl Fn(Life) -> bool) -> BTreeSet<Life> {
        let (own, profile) = (&self.scene.lives[self.watcher], &self.scene.lives[self.watcher].options.profile);
        let (riders, mut others): (Vec<Life>, Vec<Life>) =
            candidates.iter().partition(|&&target| self.scene.parent(target).is_some());
        let rank = |&target: &Life| {
            let other = &self.scene.lives[target];
            let distance = distance2(&own.position, &other.position, D).sqrt();
            let score = distance - if seen(target) { profile.margin } else { 0.0 };
            (!self.is_forced(target), -i128::from(other.options.profile.priority), score, !seen(target), other.id)
        };
        if others.len() > profile.limit as usize {
            others.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
            others.truncate(profile.limit as usize);
        }
        let mut view = BTreeSet::from_iter(others);
        let comes_along = |rider: Life, view: &BTreeSet<Life>| {
            let has_parent =
                self.scene.parent(rider).is_some_and(|parent| parent == self.watcher || view.contains(&parent));
            !view.contains(&rider) && (has_parent || self.is_forced(rider))
        };
        while let Some(&rider) = riders.iter().find(|&&rider| comes_along(rider, &view)) {
            view.insert(rider);
        }
        view
    }
}
