//! Who may see whom. This is the only statement of the rule: everything else narrows down whom to ask.

use super::config::Config;
use super::overrides::Override;
use super::profile::Profile;
use super::{Space, field};
use crate::Slot;
use crate::geometry::{Point, greater, lesser};
use crate::metric::Metric;

/// One side of a pair.
#[derive(Clone, Copy)]
pub struct Party<'a, const D: usize> {
    pub position: &'a Point<D>,
    pub profile: &'a Profile,
}

/// The distance at which a watcher starts to see a target.
#[inline(always)]
pub fn reach(radius: f64, beacon: f64, seen_within: f64) -> f64 {
    lesser(greater(radius, beacon), seen_within)
}

/// The rule of one space.
pub struct Rule {
    /// Of the first layer, which in a plain space is the only one.
    pub metric: Metric,
    height: Option<f64>,
    /// Empty in a plain space. Else each layer's metric, radius and margin.
    layers: Vec<(Metric, f64, f64)>,
}

impl Rule {
    pub fn new(config: &Config, dims: usize) -> Self {
        let layers = config.layers.iter().filter(|_| config.layered);
        Self {
            metric: field::metric_of(&config.layers[0], config, dims),
            height: config.height,
            layers: layers.map(|layer| (field::metric_of(layer, config, dims), layer.radius, layer.margin)).collect(),
        }
    }

    /// Whether `target` is a candidate of `watcher`, given whether it was `seen` before this change.
    #[inline(always)]
    pub fn admits<const D: usize>(
        &self,
        watcher: Party<D>,
        target: Party<D>,
        seen: bool,
        exception: Option<Override>,
    ) -> bool {
        let has_roles = watcher.profile.role.watcher & target.profile.role.marker;
        has_roles
            && match exception {
                Some(Override::Always) => true,
                Some(Override::Never) => false,
                Some(Override::InRange) => self.in_range(watcher, target, seen),
                None => watcher.profile.mask & target.profile.category != 0 && self.in_range(watcher, target, seen),
            }
    }

    #[inline(always)]
    fn in_range<const D: usize>(&self, watcher: Party<D>, target: Party<D>, seen: bool) -> bool {
        let (from, to) = (watcher.position, target.position);
        let (watcher, target) = (watcher.profile, target.profile);
        if D > 2
            && self.height.is_some_and(|height| (to[D - 1] - from[D - 1]).abs() > height)
            && target.beacon.is_finite()
        {
            return false;
        }
        let widened = |reach: f64, margin: f64| if seen { reach + margin } else { reach };
        if self.layers.is_empty() {
            let reach = reach(watcher.radius, target.beacon, target.seen_within);
            return self.metric.in_range(from, to, widened(reach, watcher.margin));
        }
        self.layers.iter().enumerate().any(|(number, &(metric, radius, margin))| {
            watcher.layers.get(number).watcher
                && target.layers.get(number).marker
                && metric.in_range(from, to, widened(radius, margin))
        })
    }
}

impl<const D: usize> Space<D> {
    /// An entity that is not removed, as the rule takes it.
    #[inline(always)]
    pub(super) fn party(&self, slot: Slot) -> Party<'_, D> {
        let entity = &self.entities[slot];
        Party { position: &entity.position, profile: &self.profiles[entity.profile].profile }
    }

    /// The rule, applied to the latest state of two entities.
    #[inline(always)]
    pub(super) fn is_candidate(&self, watcher: Slot, target: Slot, seen: bool) -> bool {
        !self.entities[watcher].removed
            && !self.entities[target].removed
            && self.rule.admits(self.party(watcher), self.party(target), seen, self.overrides.get(watcher, target))
    }
}
