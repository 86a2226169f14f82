//! Pairs that are not stored: before and after both follow from the scene.

use super::gather::{Finder, Subject, verdict};
use super::plan::{IMPLICIT_WATCHERS, TARGETS, Wanted};
use crate::Slot;
use crate::kernel::Near;
use crate::memory;
use crate::sight::rule;
use crate::sight::scene::{Profile, Scene, Side};
use crate::store::{ImplicitPairs, Pair};

/// Appends all implicit pairs of an entity: the enters of one just added, or the leaves of one about to be removed.
#[inline]
pub fn all_pairs<const D: usize>(scene: &Scene<D>, finder: &mut Finder<D>, slot: Slot, pairs: &mut Vec<Pair>) {
    for_each_pair(
        scene,
        finder,
        slot,
        wanted_by(scene, scene.profile(slot)),
        #[inline(always)]
        |pair| memory::push(pairs, pair),
    );
}

/// Visits the `wanted` pairs of an entity, which must be implicit ones.
#[inline(always)]
pub fn for_each_pair<const D: usize>(
    scene: &Scene<D>,
    finder: &mut Finder<D>,
    slot: Slot,
    wanted: Wanted,
    mut visit: impl FnMut(Pair),
) {
    for &near in finder.gather(scene, &Subject::of(scene, slot, wanted)) {
        near.for_each_pair(
            slot,
            #[inline(always)]
            |pair| {
                if verdict(scene, near, pair, false) {
                    visit(pair);
                }
            },
        );
    }
}

/// Decides what has changed since an entity was as `before`. If it `tells_moves`, the lasting pairs hear that it moved.
pub fn difference<const D: usize>(
    scene: &Scene<D>,
    finder: &mut Finder<D>,
    before: Side<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    let (slot, after) = (before.slot, scene.side(before.slot));
    for (side, is_after) in [(before, false), (after, true)] {
        for &near in finder.gather(scene, &Subject::around(side, wanted_by(scene, after.profile))) {
            near.for_each_pair(slot, |pair| {
                let [saw, sees] = [before, after].map(|side| holds_with(scene, side, pair));
                // Both searches may find a pair, and it belongs to the first if it held before.
                if saw != is_after {
                    note(pairs, pair, [saw, sees], tells_moves && pair[1] == slot);
                }
            });
        }
    }
}

/// Decides a pair that a step has gathered.
#[inline(always)]
pub fn judge_step<const D: usize>(
    scene: &Scene<D>,
    near: Near,
    before: Side<D>,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    near.for_each_pair(
        before.slot,
        #[inline(always)]
        |pair| {
            let verdicts = if near.has(Near::EXACT) {
                [near.has(Near::WAS_IN), near.has(Near::IS_IN)]
            } else {
                [holds_with(scene, before, pair), rule::holds(scene, pair, false)]
            };
            note(pairs, pair, verdicts, tells_moves && pair[1] == before.slot);
        },
    );
}

#[inline(always)]
fn note(pairs: &mut ImplicitPairs, pair: Pair, [saw, sees]: [bool; 2], target_moved: bool) {
    pairs.decide(pair, saw, sees);
    if target_moved && saw && sees {
        memory::push(&mut pairs.moves, pair);
    }
}

#[inline(always)]
fn wanted_by<const D: usize>(scene: &Scene<D>, profile: &Profile) -> Wanted {
    if scene.stores_view(profile) { IMPLICIT_WATCHERS } else { IMPLICIT_WATCHERS | TARGETS }
}

/// The rule for a pair, with `stand_in` in place of the end that has its slot.
#[inline(always)]
fn holds_with<const D: usize>(scene: &Scene<D>, stand_in: Side<D>, pair: Pair) -> bool {
    let side = |slot| if slot == stand_in.slot { stand_in } else { scene.side(slot) };
    rule::can_see(scene, side(pair[0]), side(pair[1]), false)
}
