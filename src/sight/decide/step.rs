//! A move of one entity while all else stands still. Only the pairs whose edge it may have crossed are looked at.

use super::agenda::Agenda;
use super::gather::{Finder, Subject, verdict};
use super::implicit;
use super::plan::{ALL_WATCHERS, STORED_WATCHERS, TARGETS};
use super::review::review_view;
use super::riders::follow_parents;
use super::scratch::Scratch;
use crate::Slot;
use crate::geometry::Point;
use crate::kernel::{Near, Report};
use crate::sight::rule;
use crate::sight::scene::Side;
use crate::sight::state::Sight;
use crate::store::{Delta, ImplicitPairs, Marks, Pair, VIEW, WATCHERS, fits_one_change, pair_on};

/// So few are quickest looked up one by one.
const FEW_GATHERED: usize = 6;

/// Decides a move in a plain space where nothing waits. If it `tells_moves`, lasting implicit pairs are listed too.
#[inline(always)]
pub fn step<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    slot: Slot,
    from: &Point<D>,
    tells_moves: bool,
    delta: &mut Delta,
) {
    let scene = sight.scene;
    let (before, has_stored) = (Side { position: from, ..scene.side(slot) }, scene.has_stored_views());
    let is_capped = has_stored && before.profile.is_capped();
    if has_stored {
        scratch.begin(sight.capacity(), true);
        sight.store.pairs().prefetch(slot);
    }
    let wanted = if is_capped { ALL_WATCHERS } else { ALL_WATCHERS | TARGETS };
    let report = if tells_moves { Report::Either } else { Report::Crossed };
    let Scratch { finder, marks, agenda, .. } = scratch;
    finder.gather_inline(scene, Subject { from, report, ..Subject::of(scene, slot, wanted) });
    if !scene.stores_all() {
        delta.implicit.subject = slot;
        if tells_moves || !finder.give_if_decided(&mut delta.implicit.changed) {
            implicit::judge_move(sight, finder.gathered(), before, tells_moves, &mut delta.implicit);
        }
    }
    let gathered = finder.gathered();
    if has_stored && !gathered.is_empty() {
        judge_stored(sight, (marks, agenda), gathered, slot, delta);
    }
    if scene.census().capped > 0 {
        rank_distant_watchers(sight, &mut scratch.agenda, slot, delta);
        if is_capped {
            scratch.agenda.call_for_review(slot);
        }
        review_called(sight, scratch, delta);
    }
    if sight.has_families() {
        follow_parents(
            sight,
            &mut scratch.pairs,
            (&[], None),
            &|delta| fits_one_change(delta, sight.config().max_bytes),
            delta,
        );
    }
}

/// Decides just the implicit pairs of a move.
pub fn step_implicit<const D: usize>(
    sight: Sight<D>,
    finder: &mut Finder<D>,
    before: Side<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    let (scene, report) = (sight.scene, if tells_moves { Report::Either } else { Report::Crossed });
    let subject = Subject {
        from: before.position,
        report,
        ..Subject::of(scene, before.slot, implicit::wanted_by(scene, before.slot))
    };
    pairs.subject = before.slot;
    implicit::judge_move(sight, finder.gather(scene, &subject), before, tells_moves, pairs);
}

/// Decides who sees a target that has only moved, but for the watchers that are under review.
pub fn step_watchers<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    target: Slot,
    from: &Point<D>,
    delta: &mut Delta,
) {
    let subject = Subject { from, report: Report::Crossed, ..Subject::of(sight.scene, target, STORED_WATCHERS) };
    let Scratch { finder, marks, agenda, .. } = scratch;
    sight.store.pairs().set(target, WATCHERS).prefetch();
    judge_stored(sight, (marks, agenda), finder.gather(sight.scene, &subject), target, delta);
    if sight.scene.census().capped > 0 {
        rank_distant_watchers(sight, &mut scratch.agenda, target, delta);
    }
}

/// Decides one stored pair whose override has changed, in a space where nothing waits.
pub fn one_pair<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, pair: Pair, delta: &mut Delta) {
    scratch.begin(sight.capacity(), true);
    judge_by_rule(sight, &mut scratch.agenda, pair, delta);
    review_called(sight, scratch, delta);
    if sight.has_families() {
        follow_parents(
            sight,
            &mut scratch.pairs,
            (&[], Some(pair)),
            &|delta| fits_one_change(delta, sight.config().max_bytes),
            delta,
        );
    }
}

/// Judges the stored pairs among those that a move has gathered.
fn judge_stored<const D: usize>(
    sight: Sight<D>,
    (marks, agenda): (&mut Marks, &mut Agenda),
    gathered: &[Near],
    mover: Slot,
    delta: &mut Delta,
) {
    if gathered.len() <= FEW_GATHERED {
        for &near in gathered.iter().filter(|near| near.has(Near::STORED)) {
            near.for_each_pair(
                mover,
                #[inline(always)]
                |pair| {
                    let seen = sight.store.pairs().contains(pair, if pair[0] == mover { VIEW } else { WATCHERS });
                    agenda.judge_for_target(sight, pair, seen, || verdict(sight, near, pair, seen), delta);
                },
            );
        }
        return;
    }
    for (side, direction) in [(VIEW, Near::TARGET), (WATCHERS, Near::WATCHER)] {
        // Marking all its partners is quicker than looking up many of them.
        let partners = sight.store.pairs().set(mover, side);
        let is_marked = partners.len() < 6 * gathered.len();
        if is_marked {
            marks.reset_to_seen(partners);
        }
        for &near in gathered.iter().filter(|near| near.has(direction) & near.has(Near::STORED)) {
            let (pair, seen) = (
                pair_on(side, mover, near.slot),
                if is_marked { marks.is_seen(near.slot) } else { partners.contains(near.slot) },
            );
            agenda.judge_for_target(sight, pair, seen, || verdict(sight, near, pair, seen), delta);
        }
    }
}

fn judge_by_rule<const D: usize>(sight: Sight<D>, agenda: &mut Agenda, pair: Pair, delta: &mut Delta) {
    let seen = sight.store.pairs().contains(pair, WATCHERS);
    agenda.judge_for_target(sight, pair, seen, || rule::holds(sight, pair, seen), delta);
}

/// A move ends no pair that holds at any distance, but it may change its rank.
#[inline]
fn rank_distant_watchers<const D: usize>(sight: Sight<D>, agenda: &mut Agenda, target: Slot, delta: &mut Delta) {
    rule::for_each_distant_watcher(sight, target, |watcher, _| {
        if sight.profile(watcher).is_capped() {
            judge_by_rule(sight, agenda, [watcher, target], delta);
        }
    });
}

#[inline]
fn review_called<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, delta: &mut Delta) {
    while let Some(watcher) = scratch.agenda.called.pop() {
        review_view(sight, scratch, watcher, delta);
    }
}
