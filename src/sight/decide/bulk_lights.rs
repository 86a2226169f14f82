//! Reviews the simplest sources of a whole tick together.
//!
//! Two sources with the same options are in each other's range or neither is, so one line of sight serves both.
//! Each light that holds is ticked off in its source's set, and those that are left over end.

use super::gather::Finder;
use super::plan::{FOR_SURVEY, PRIVATE_TARGETS, Pass, TARGETS};
use super::scratch::Scratch;
use crate::Slot;
use crate::bits::places_in;
use crate::geometry::Aabb;
use crate::memory::{self, Footprint};
use crate::sight::rule::RangeSays;
use crate::sight::scene::{Body, Eye, ProfileKey, Scene, View};
use crate::sight::state::Sight;
use crate::store::{LightDelta, Pair, Pairs, VIEW};

/// A [`Checklist`] has a bit for each stored light. A source with more is reviewed by itself, which costs it little.
const MOST_LIGHTS: usize = u32::BITS as usize - 1;

/// What is known of a chosen source.
#[derive(Clone, Copy)]
struct Checklist {
    profile: ProfileKey,
    /// A bit for each of its stored lights that has not been found again.
    missing: u32,
}

const NOT_CHOSEN: Checklist = Checklist { profile: ProfileKey::MAX, missing: 0 };

#[derive(Default)]
pub struct BulkLights {
    chosen: Vec<Slot>,
    /// By slot.
    checklists: Vec<Checklist>,
}

/// Fills an empty delta for the simplest among the called from `first` on, and takes them off the agenda.
///
/// The options of those called must not have changed. It does nothing if more than `most_begun` lights would begin, or
/// unless the caller `accepts` the delta.
#[inline(never)]
pub fn review_in_bulk<const D: usize>(
    sight: Sight<D>,
    Scratch { finder, agenda, bulk_lights, .. }: &mut Scratch<D>,
    first: usize,
    most_begun: usize,
    delta: &mut LightDelta,
    accepts: impl FnOnce(&LightDelta) -> bool,
) {
    if finder.crowded_classes() == 0 {
        return;
    }
    let bulk = bulk_lights.get_or_insert_default();
    bulk.choose(sight, finder, &agenda.called[first..]);
    if bulk.review(sight, finder, most_begun, delta) && accepts(delta) {
        agenda.called.retain(|&source| bulk.checklists[source as usize].profile == NOT_CHOSEN.profile);
    } else {
        delta.clear();
    }
}

impl BulkLights {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.chosen.bytes() + self.checklists.bytes()
    }

    fn choose<const D: usize>(&mut self, sight: Sight<D>, finder: &mut Finder<D>, sources: &[Slot]) {
        let (scene, lights) = (sight.scene, sight.store.lights().pairs());
        memory::refill(&mut self.checklists, scene.slot_count(), NOT_CHOSEN);
        memory::recycle(&mut self.chosen);
        for alike in runs_of(scene, sources).filter(|alike| bulk_pass(scene, finder, alike[0]).is_some()) {
            for &source in alike {
                let lit = lights.set(source, VIEW);
                if let Some(count @ ..=MOST_LIGHTS) = lit.as_packed().map(<[_]>::len) {
                    // Its light on itself lasts wherever it goes.
                    let missing = ((1 << count) - 1) & !lit.bit_of(source);
                    self.checklists[source as usize] = Checklist { profile: scene.profile_key(source), missing };
                    memory::push(&mut self.chosen, source);
                }
            }
        }
    }

    /// Returns false if it gives up.
    #[inline(never)]
    fn review<const D: usize>(
        &mut self,
        sight: Sight<D>,
        finder: &mut Finder<D>,
        most_begun: usize,
        delta: &mut LightDelta,
    ) -> bool {
        let (scene, lights, checklists) = (sight.scene, sight.store.lights().pairs(), &mut self.checklists[..]);
        for alike in runs_of(scene, &self.chosen) {
            let (pass, profile) = (bulk_pass(scene, finder, alike[0]), scene.profile_key(alike[0]));
            let (Some(pass), Finder { kernel, crowd: Some(crowd), .. }) = (pass, &mut *finder) else { return false };
            for &source in alike {
                let position = scene.position(source);
                kernel.surveyed.inside.clear();
                kernel.survey(&pass.test, true, position, crowd.packed.search(&pass.outer(&Aabb::at(*position))));
                // Of two that are alike, the one with the lower slot decides for both.
                let in_range = &mut kernel.surveyed.inside;
                in_range.retain(|target| (source < target) | (checklists[target as usize].profile != profile));
                if in_range.is_empty() {
                    continue;
                }
                let eye = scene.tiles().map(|tiles| Eye::at(tiles, position));
                for &target in in_range.iter() {
                    let [is_lit, is_lit_back] = match &eye {
                        Some(eye) => eye.is_clear_both_ways(scene.position(target)),
                        None => [true; 2],
                    };
                    if is_lit {
                        tick_off([source, target], lights, checklists, delta);
                    }
                    if is_lit_back && checklists[target as usize].profile == profile {
                        tick_off([target, source], lights, checklists, delta);
                    }
                }
                if delta.begun.len() > most_begun {
                    return false;
                }
            }
        }
        self.end_missing(lights, delta);
        true
    }

    fn end_missing(&self, lights: &Pairs, delta: &mut LightDelta) {
        for &source in self.chosen.iter().filter(|&&source| self.checklists[source as usize].missing != 0) {
            let lit = lights.set(source, VIEW).as_packed().unwrap_or_default();
            for at in places_in(self.checklists[source as usize].missing.into(), 0) {
                delta.decide([source, lit[at as usize]], true, false);
            }
        }
    }
}

#[inline(always)]
fn tick_off(light @ [source, target]: Pair, lights: &Pairs, checklists: &mut [Checklist], delta: &mut LightDelta) {
    let bit = lights.set(source, VIEW).bit_of(target);
    checklists[source as usize].missing &= !bit;
    delta.decide(light, bit != 0, true);
}

/// The runs of sources that have the same profile.
#[inline]
fn runs_of<'a, const D: usize>(scene: &Scene<D>, sources: &'a [Slot]) -> impl Iterator<Item = &'a [Slot]> {
    sources.chunk_by(|&a, &b| scene.profile_key(a) == scene.profile_key(b))
}

/// The pass of a source that lights just this: the crowd's markers within one distance, unless a tile hides them.
#[inline(never)]
fn bulk_pass<const D: usize>(scene: &Scene<D>, finder: &mut Finder<D>, source: Slot) -> Option<Pass<D>> {
    let (profile, key, crowded) = (scene.profile(source), scene.profile_key(source), finder.crowded_classes());
    if profile.view != View::Default || profile.body != Body::Point || profile.through_walls {
        return None;
    }
    let at = finder.plans.place_of(scene, 0, profile, Some(key), TARGETS | PRIVATE_TARGETS | FOR_SURVEY);
    let pass = finder.plans[at].passes.first()?;
    let markers = scene.layers()[0].classes.classes[pass.class].summary.bounds.markers?;
    let is_simple = finder.plans[at].passes.iter().all(|pass| pass.class_bit & crowded != 0)
        && pass.range_says(RangeSays::ItIsLit)
        && pass.test.enter.sure == pass.test.stay.maybe
        && markers.beacon.max == 0.0;
    is_simple.then_some(*pass)
}
