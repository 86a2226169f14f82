//! Pairs that are not stored: before and after both follow from the scene.

use super::gather::{Finder, Subject};
use super::plan::{IMPLICIT_WATCHERS, TARGETS, Wanted};
use super::scratch::Scratch;
use crate::Slot;
use crate::kernel::{Near, Report};
use crate::memory;
use crate::sight::rule;
use crate::sight::scene::{Scene, Side};
use crate::sight::state::Sight;
use crate::store::{ImplicitPairs, Pair};

/// Which of an entity's pairs are implicit.
#[inline]
pub fn wanted_by<const D: usize>(scene: &Scene<D>, slot: Slot) -> Wanted {
    if scene.stores_view(scene.profile(slot)) { IMPLICIT_WATCHERS } else { IMPLICIT_WATCHERS | TARGETS }
}

/// Notes all implicit pairs that an entity has now: as ending for [`Report::Start`], as beginning for [`Report::End`].
#[inline(never)]
pub fn all_pairs<const D: usize>(
    sight: Sight<D>,
    finder: &mut Finder<D>,
    slot: Slot,
    report: Report,
    pairs: &mut ImplicitPairs,
) {
    let scene = sight.scene;
    pairs.subject = slot;
    finder.gather_inline(scene, Subject { report, ..Subject::of(scene, slot, wanted_by(scene, slot)) });
    if !finder.give_if_decided(&mut pairs.changed) {
        let begins = report == Report::End;
        visit_holding(sight, finder.gathered(), slot, |pair| pairs.decide(pair, !begins, begins));
    }
}

/// Visits the `wanted` pairs of an entity, which must be implicit ones.
pub fn for_each_pair<const D: usize>(
    sight: Sight<D>,
    finder: &mut Finder<D>,
    slot: Slot,
    wanted: Wanted,
    visit: impl FnMut(Pair),
) {
    visit_holding(sight, finder.gather(sight.scene, &Subject::of(sight.scene, slot, wanted)), slot, visit);
}

#[inline]
fn visit_holding<const D: usize>(sight: Sight<D>, gathered: &[Near], slot: Slot, mut visit: impl FnMut(Pair)) {
    for &near in gathered {
        // An implicit pair has no margin, so an exact test reports only those that hold.
        if near.has(Near::EXACT) {
            near.for_each_pair(slot, &mut visit);
        } else {
            near.for_each_pair(slot, |pair| {
                if rule::holds(sight, pair, false) {
                    visit(pair);
                }
            });
        }
    }
}

/// With all of an entity's pairs before an edit noted as ending, and all after it as beginning: drops those that last.
///
/// If it `tells_moves`, those of them in which it is the target hear that it moved.
pub fn keep_difference<const D: usize>(
    scene: &Scene<D>,
    scratch: &mut Scratch<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    let (marks, before) = (&mut scratch.marks, pairs.changed.partition_point(|near| !near.has(Near::IS_IN)));
    let (ending, beginning) = pairs.changed.split_at_mut(before);
    marks.cover(scene.slot_count() as Slot);
    for end in [Near::TARGET, Near::WATCHER] {
        marks.reset();
        ending.iter().filter(|near| near.has(end)).for_each(|near| marks.set_seen(near.slot));
        for near in beginning.iter_mut().filter(|near| near.has(end)) {
            if marks.is_seen(near.slot) {
                marks.set_judged(near.slot);
                near.clear(end);
            }
        }
        for near in ending.iter_mut().filter(|near| near.has(end) && marks.is_judged(near.slot)) {
            near.clear(end);
            pairs.moves.extend((tells_moves && end == Near::WATCHER).then_some([near.slot, pairs.subject]));
        }
    }
    pairs.changed.retain(|near| near.has(Near::TARGET | Near::WATCHER));
}

/// Decides the implicit pairs among those that a move has gathered.
#[inline(never)]
pub fn judge_move<const D: usize>(
    sight: Sight<D>,
    gathered: &[Near],
    before: Side<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    if !before.profile.status.is_plain {
        preload(sight.scene, gathered);
    }
    for &near in gathered.iter().filter(|near| !near.has(Near::STORED)) {
        judge_step(sight, near, before, tells_moves, pairs);
    }
}

/// Reads the entities that the rule will be asked about, so that their cache misses overlap.
#[inline(never)]
fn preload<const D: usize>(scene: &Scene<D>, gathered: &[Near]) {
    let unsure = gathered.iter().filter(|near| !near.has(Near::EXACT));
    std::hint::black_box(unsure.fold(0, |all, near| all ^ scene.profile_key(near.slot)));
}

#[inline(always)]
fn judge_step<const D: usize>(
    sight: Sight<D>,
    near: Near,
    before: Side<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    if near.has(Near::EXACT) && !tells_moves {
        // It was reported because it has crossed the edge.
        return memory::push(&mut pairs.changed, near);
    }
    near.for_each_pair(
        before.slot,
        #[inline(always)]
        |pair| {
            let [saw, sees] = if near.has(Near::EXACT) {
                [near.has(Near::WAS_IN), near.has(Near::IS_IN)]
            } else {
                before_and_after(sight, near, &before, pair)
            };
            pairs.decide(pair, saw, sees);
            if tells_moves && saw && sees && pair[1] == before.slot {
                memory::push(&mut pairs.moves, pair);
            }
        },
    );
}

#[inline]
fn before_and_after<const D: usize>(sight: Sight<D>, near: Near, before: &Side<D>, pair: Pair) -> [bool; 2] {
    let (scene, other) = (sight.scene, sight.scene.side(near.slot));
    // An implicit pair has no margin, so where it is sure to last it is sure to hold.
    let mut holds = [Near::WAS_IN, Near::STAYS].map(|sure| near.has(Near::BY_RANGE) & near.has(sure));
    for (holds, position) in holds.iter_mut().zip([before.position, scene.position(before.slot)]) {
        let mover = Side { position, ..*before };
        let [watcher, target] = if pair[0] == before.slot { [mover, other] } else { [other, mover] };
        *holds = *holds || rule::holds_between(sight, watcher, target, false);
    }
    holds
}
