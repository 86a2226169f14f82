//! Judges all stored pairs on one side of an entity by the latest state.

use super::compare::{Comparison, Named};
use super::gather::{Subject, verdict};
use super::plan::STORED_WATCHERS;
use super::scratch::Scratch;
use super::surroundings::{Horizon, Purpose};
use crate::sight::rule::{self, LightsAdd};
use crate::sight::scene::Tie;
use crate::sight::state::Sight;
use crate::store::Delta;
use crate::{Slot, kernel};

/// Starts what the reviews of some watchers will read first on its way into the cache.
pub fn prefetch_views<const D: usize>(sight: Sight<D>, scratch: &Scratch<D>, watchers: &[Slot]) {
    let (scene, details) = (sight.scene, sight.scene.details());
    watchers.iter().for_each(|&watcher| sight.view(watcher).prefetch());
    if scene.census().capped > 0 {
        watchers.iter().for_each(|&watcher| scratch.agenda.rankings.prefetch(watcher));
    }
    if details.has_groups() {
        // Each loop follows one more pointer than the last.
        let groups = || watchers.iter().flat_map(|&watcher| details.groups(watcher, Tie::Member));
        watchers.iter().for_each(|&watcher| details.prefetch(watcher, Tie::Member));
        groups().for_each(kernel::prefetch);
        groups().for_each(|&group| details.naming(group, Tie::AlwaysFor).prefetch());
    }
}

/// Decides a watcher's whole view.
pub fn review_view<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, watcher: Slot, delta: &mut Delta) {
    let profile = sight.profile(watcher);
    if !sight.scene.stores_view(profile) {
        return;
    }
    let mut horizon = if profile.is_capped() { scratch.agenda.rankings.guess_horizon(sight, watcher) } else { None };
    loop {
        let named = compare_view(sight, scratch, watcher, horizon);
        let Scratch { comparison, agenda, .. } = scratch;
        if !profile.is_capped() || agenda.rankings.has_room_for_all(sight, watcher, comparison, horizon) {
            comparison.gained.iter().for_each(|&target| delta.decide([watcher, target], false, true));
            break;
        } else if agenda.rankings.rank_view(sight, watcher, (comparison, named), horizon, delta) {
            break;
        }
        horizon = None;
    }
    for &target in scratch.comparison.lost.iter() {
        // A target that is removed in this change ends its pairs itself.
        delta.decide(
            [watcher, target],
            true,
            scratch.agenda.under_review.is_marked(target) && sight.is_removed(target),
        );
    }
}

/// Sorts all that a watcher sees or can see into kept, gained and lost, as if it had no limit. Riders are decided later.
///
/// Those that an override or a group names come first. Groups only add to a view, so the rest is still a survey's answer.
#[inline(always)]
fn compare_view<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    watcher: Slot,
    horizon: Option<Horizon>,
) -> Named {
    let (scene, view, Scratch { finder, marks, comparison, agenda, .. }) = (sight.scene, sight.view(watcher), scratch);
    let own = scene.side(watcher);
    let holds = |target, seen| rule::holds_between(sight, own, scene.side(target), seen);
    comparison.begin(marks, view);
    marks.set_judged(watcher);
    let mut overridden = [0; 2];
    rule::for_each_named_target(scene, watcher, |target, is_friend| {
        if is_friend {
            comparison.judge(marks, target, |seen| rule::holds_for_friend(own, scene.side(target), seen));
        } else {
            comparison.judge(marks, target, |seen| holds(target, seen));
            overridden = comparison.lengths();
        }
    });
    let named = Named { overridden, all: comparison.lengths() };

    if own.profile.status.names(Tie::Member) && sight.has_lights() {
        let lights_add = if agenda.is_complete { LightsAdd::to(scene, own.profile) } else { LightsAdd::Some };
        for lit in rule::lit_sets(sight, watcher).take_while(|_| lights_add != LightsAdd::Nothing) {
            if lights_add == LightsAdd::All {
                lit.for_each_run(|run| comparison.accept(marks, run));
            } else {
                let holds = |target, seen| rule::can_see(sight, own, scene.side(target), seen, true);
                lit.for_each(|target| comparison.judge(marks, target, |seen| holds(target, seen)));
            }
        }
    }

    let survey = finder.survey(scene, own, Purpose::View(horizon));
    survey.prefetch(scene);
    let holds_by_range = |target, seen| rule::holds_by_range(sight, own, scene.side(target), seen);
    comparison.take_survey(marks, (scene, own), survey, holds_by_range);
    comparison.end(marks, view);
    let Comparison { kept, lost, missed, .. } = comparison;
    for &target in missed.iter().filter(|&&target| !(sight.has_families() && sight.profile(target).status.is_rider)) {
        let is_kept = horizon.is_some() && holds(target, true);
        if is_kept { &mut *kept } else { &mut *lost }.push_if(true, target);
    }
    named
}

/// Which watchers are not under review.
#[derive(Clone, Copy)]
pub enum Among {
    All,
    /// No search is needed for these: a target's groups and lights name all who can see it.
    Followers,
}

/// Decides who sees a target, but for the watchers that are under review.
pub fn review_watchers<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    target: Slot,
    among: Among,
    delta: &mut Delta,
) {
    if sight.has_families() && sight.generation(target) > 0 {
        // A rider takes no place under a limit, and it may just have become one or ceased to be.
        scratch.agenda.call_limited_watchers(sight, target);
        if sight.profile(target).status.is_rider {
            return;
        }
    }
    let (scene, watchers, Scratch { finder, marks, agenda, .. }) = (sight.scene, sight.watchers(target), scratch);
    marks.reset_to_seen(watchers);
    let near = match among {
        Among::All => finder.gather(scene, &Subject::of(scene, target, STORED_WATCHERS)),
        Among::Followers => &[],
    };
    for &near in near {
        if let Some(seen) = marks.claim(near.slot) {
            let pair = [near.slot, target];
            agenda.judge_for_target(sight, pair, seen, || verdict(sight, near, pair, seen), delta);
        }
    }
    rule::for_each_distant_watcher(sight, target, |watcher, is_lit| {
        if let Some(seen) = marks.claim(watcher) {
            let holds = || rule::can_see(sight, scene.side(watcher), scene.side(target), seen, is_lit);
            agenda.judge_for_target(sight, [watcher, target], seen, holds, delta);
        }
    });
    marks.for_each_seen(watchers, |watcher| agenda.judge_for_target(sight, [watcher, target], true, || false, delta));
}
