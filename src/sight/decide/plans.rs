//! Keeps the plans of recent profiles.

use std::ops::Index;

use super::plan::{Pass, Wanted, plan};
use crate::memory::{self, Footprint};
use crate::sight::scene::{Profile, ProfileKey, Scene};

/// How many plans are kept at once, for each layer.
const CACHED_PLANS: usize = 128;

#[derive(Default)]
pub struct Plan<const D: usize> {
    /// The profile, the wish and the edition of the scene that it was made for.
    made_for: Option<(ProfileKey, Wanted, u64)>,
    pub passes: Vec<Pass<D>>,
    /// Every pass finds only implicit pairs, and the kernel's answer is the verdict.
    pub decides: bool,
}

#[derive(Default)]
pub struct Plans<const D: usize> {
    plans: Vec<Plan<D>>,
    pass_bytes: usize,
}

impl<const D: usize> Plans<D> {
    /// The place of the plan for a profile in a layer. Without a `key`, it is made anew.
    #[inline(always)]
    pub fn place_of(
        &mut self,
        scene: &Scene<D>,
        layer: usize,
        profile: &Profile,
        key: Option<ProfileKey>,
        wanted: Wanted,
    ) -> usize {
        let made_for = key.map(|key| (key, wanted, scene.edition()));
        let at = (key.unwrap_or(0) as usize * 7 + usize::from(wanted)) % CACHED_PLANS * scene.layers().len() + layer;
        if made_for.is_none() || self.plans.get(at).is_none_or(|plan| plan.made_for != made_for) {
            self.make(at, scene, layer, profile, wanted).made_for = made_for;
        }
        at
    }

    pub fn bytes(&self) -> usize {
        self.plans.bytes() + self.pass_bytes
    }

    #[inline(never)]
    fn make(&mut self, at: usize, scene: &Scene<D>, layer: usize, profile: &Profile, wanted: Wanted) -> &mut Plan<D> {
        // With many kinds of entity, the plans could outgrow all the rest.
        if self.pass_bytes > scene.config().max_bytes / 8 {
            *self = Self::default();
        }
        memory::cover(&mut self.plans, at as u32);
        let Plan { passes, decides, .. } = &mut self.plans[at];
        self.pass_bytes -= passes.bytes();
        passes.clear();
        plan(scene, &scene.layers()[layer], &scene.config().in_layer(profile, layer), wanted, passes);
        *decides = passes.iter().all(Pass::decides);
        self.pass_bytes += passes.bytes();
        &mut self.plans[at]
    }
}

impl<const D: usize> Index<usize> for Plans<D> {
    type Output = Plan<D>;

    #[inline]
    fn index(&self, at: usize) -> &Plan<D> {
        &self.plans[at]
    }
}
