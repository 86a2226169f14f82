//! Judges all stored pairs on one side of an entity by the latest state.

use super::gather::{Finder, Subject, verdict};
use super::plan::{STORED_WATCHERS, TARGETS};
use super::scratch::Scratch;
use crate::Slot;
use crate::sight::rule;
use crate::sight::scene::Scene;
use crate::sight::state::Sight;
use crate::store::{Delta, Marks, Pair, VIEW, WATCHERS, pair_on};

/// Decides a watcher's whole view.
pub fn review_view<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, watcher: Slot, delta: &mut Delta) {
    let Scratch { finder, marks, agenda } = scratch;
    // A target that is removed in this change ends its pairs itself.
    let ended_elsewhere = |target| agenda.under_review.is_marked(target) && sight.is_removed(target);
    let profile = sight.profile(watcher);
    if profile.is_capped() {
        agenda.rankings.rank_view(sight, (finder, marks), watcher, ended_elsewhere, delta);
    } else if sight.scene.stores_view(profile) {
        if let Some(in_range) = finder.survey(sight.scene, watcher) {
            return compare_with_survey(sight, marks, watcher, in_range, ended_elsewhere, delta);
        }
        judge_each::<D, VIEW>(
            sight,
            finder,
            marks,
            watcher,
            #[inline(always)]
            |pair, [seen, sees]| {
                if seen != sees && (sees || !ended_elsewhere(pair[1])) {
                    delta.decide(pair, seen, sees);
                }
            },
        );
    }
}

#[inline(always)]
fn compare_with_survey<const D: usize>(
    sight: Sight<D>,
    marks: &mut Marks,
    watcher: Slot,
    [inside, fringe]: [&[Slot]; 2],
    ended_elsewhere: impl Fn(Slot) -> bool,
    delta: &mut Delta,
) {
    let view = sight.view(watcher);
    marks.reset_to_seen(view);
    marks.set_seen(watcher);
    marks.judge_all(inside, |target| delta.decide([watcher, target], false, true));
    marks.judge_all(fringe, |_| {});
    marks.for_each_seen(view, |target| {
        delta.decide([watcher, target], true, is_rider(sight, target) || ended_elsewhere(target))
    });
}

/// That a target is out of range says nothing about a rider, which is decided later.
#[inline(always)]
fn is_rider<const D: usize>(sight: Sight<D>, target: Slot) -> bool {
    sight.has_families() && sight.profile(target).status.is_rider
}

/// Decides who sees a target, but for the watchers that are under review.
pub fn review_watchers<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, target: Slot, delta: &mut Delta) {
    if sight.has_families() && sight.generation(target) > 0 {
        // A rider takes no place under a limit, and it may just have become one or ceased to be.
        scratch.agenda.call_limited_watchers(sight, target);
        if sight.profile(target).status.is_rider {
            return;
        }
    }
    let Scratch { finder, marks, agenda } = scratch;
    judge_each::<D, WATCHERS>(
        sight,
        finder,
        marks,
        target,
        #[inline(always)]
        |pair, verdicts| agenda.judge_for_target(sight, pair, verdicts, delta),
    );
}

/// Calls `judged(pair, [seen, can see])` once for each pair on one side of an entity that is stored or may begin.
#[inline(always)]
fn judge_each<const D: usize, const SIDE: usize>(
    sight: Sight<D>,
    finder: &mut Finder<D>,
    marks: &mut Marks,
    slot: Slot,
    mut judged: impl FnMut(Pair, [bool; 2]),
) {
    let (scene, partners) = (sight.scene, sight.store.pairs().set(slot, SIDE));
    let mut unjudged = partners.len();
    marks.reset_to_seen(partners);
    for &near in finder.gather(scene, &Subject::of(scene, slot, if SIDE == VIEW { TARGETS } else { STORED_WATCHERS })) {
        if let Some(seen) = marks.claim(near.slot) {
            let pair = pair_on(SIDE, slot, near.slot);
            unjudged -= usize::from(seen);
            judged(pair, [seen, verdict(scene, near, pair, seen)]);
        }
    }
    let mut judge_distant = |other, is_lit| {
        if let Some(seen) = marks.claim(other) {
            let pair @ [watcher, target] = pair_on(SIDE, slot, other);
            unjudged -= usize::from(seen);
            judged(
                pair,
                [
                    seen,
                    if is_lit { sees_while_lit(scene, watcher, target, seen) } else { rule::holds(scene, pair, seen) },
                ],
            );
        }
    };
    if SIDE == VIEW {
        rule::for_each_distant_target(scene, slot, judge_distant);
    } else {
        rule::for_each_distant_watcher(scene, slot, |other| judge_distant(other, false));
    }
    if unjudged > 0 {
        marks.for_each_seen(partners, |other| {
            judged(pair_on(SIDE, slot, other), [true, SIDE == VIEW && is_rider(sight, other)])
        });
    }
}

fn sees_while_lit<const D: usize>(scene: &Scene<D>, watcher: Slot, target: Slot, seen: bool) -> bool {
    rule::can_see(scene, scene.side(watcher), scene.side(target), seen, true)
}
