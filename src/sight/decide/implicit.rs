//! Pairs that are not stored: before and after both follow from the scene.

use super::gather::{Finder, Subject};
use super::plan::{IMPLICIT_WATCHERS, TARGETS, Wanted};
use super::scratch::Scratch;
use crate::Slot;
use crate::kernel::Near;
use crate::memory;
use crate::sight::rule;
use crate::sight::scene::{Scene, Side};
use crate::store::{ImplicitPairs, Pair, VIEW, WATCHERS};

/// Which of an entity's pairs are implicit.
#[inline(always)]
pub fn wanted_by<const D: usize>(scene: &Scene<D>, slot: Slot) -> Wanted {
    if scene.stores_view(scene.profile(slot)) { IMPLICIT_WATCHERS } else { IMPLICIT_WATCHERS | TARGETS }
}

/// Appends all implicit pairs that an entity has now.
pub fn all_pairs<const D: usize>(scene: &Scene<D>, finder: &mut Finder<D>, slot: Slot, pairs: &mut Vec<Pair>) {
    let gathered = finder.gather_inline(scene, Subject::of(scene, slot, wanted_by(scene, slot)));
    if !gathered.is_empty() {
        pairs.reserve(2 * gathered.len());
        visit_holding(
            scene,
            gathered,
            slot,
            #[inline(always)]
            |pair| pairs.push(pair),
        );
    }
}

/// Visits the `wanted` pairs of an entity, which must be implicit ones.
pub fn for_each_pair<const D: usize>(
    scene: &Scene<D>,
    finder: &mut Finder<D>,
    slot: Slot,
    wanted: Wanted,
    visit: impl FnMut(Pair),
) {
    visit_holding(scene, finder.gather(scene, &Subject::of(scene, slot, wanted)), slot, visit);
}

#[inline(always)]
fn visit_holding<const D: usize>(scene: &Scene<D>, gathered: &[Near], slot: Slot, mut visit: impl FnMut(Pair)) {
    for &near in gathered {
        // An implicit pair has no margin, so an exact test reports only those that hold.
        if near.has(Near::EXACT) {
            near.for_each_pair(slot, &mut visit);
        } else {
            near.for_each_pair(slot, |pair| _ = rule::holds(scene, pair, false).then(|| visit(pair)));
        }
    }
}

/// With all of an entity's pairs before an edit among the leaves, and all after it among the enters: drops those in both.
///
/// If it `tells_moves`, those of them in which it is the target hear that it moved.
pub fn keep_difference<const D: usize>(
    scene: &Scene<D>,
    scratch: &mut Scratch<D>,
    slot: Slot,
    tells_moves: bool,
    pairs: &mut ImplicitPairs,
) {
    let marks = &mut scratch.marks;
    marks.cover(scene.slot_count() as Slot);
    for side in [VIEW, WATCHERS] {
        marks.reset();
        pairs.leaves.iter().filter(|pair| pair[side] == slot).for_each(|pair| marks.set_seen(pair[1 - side]));
        pairs.enters.retain(|pair| {
            pair[side] != slot || !marks.is_seen(pair[1 - side]) || marks.claim(pair[1 - side]).is_none()
        });
        let lasting = pairs.leaves.extract_if(.., |pair| pair[side] == slot && marks.is_judged(pair[1 - side]));
        pairs.moves.extend(lasting.filter(|_| tells_moves && side == WATCHERS));
    }
}

/// Reads the entities that the rule will be asked about, so that their cache misses overlap.
#[inline(never)]
pub fn preload<const D: usize>(scene: &Scene<D>, gathered: &[Near]) {
    let unsure = gathered.iter().filter(|near| !near.has(Near::EXACT));
    std::hint::black_box(unsure.fold(0, |all, near| all ^ scene.profile_key(near.slot)));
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
    if near.has(Near::EXACT) && !tells_moves {
        // It was reported because it has crossed the edge.
        let list = if near.has(Near::IS_IN) { &mut pairs.enters } else { &mut pairs.leaves };
        return near.for_each_pair(
            before.slot,
            #[inline(always)]
            |pair| memory::push(list, pair),
        );
    }
    near.for_each_pair(
        before.slot,
        #[inline(always)]
        |pair| {
            let [saw, sees] = if near.has(Near::EXACT) {
                [near.has(Near::WAS_IN), near.has(Near::IS_IN)]
            } else {
                before_and_after(scene, near, &before, pair)
            };
            pairs.decide(pair, saw, sees);
            if tells_moves && saw && sees && pair[1] == before.slot {
                memory::push(&mut pairs.moves, pair);
            }
        },
    );
}

#[inline(never)]
fn before_and_after<const D: usize>(scene: &Scene<D>, near: Near, before: &Side<D>, pair: Pair) -> [bool; 2] {
    let other = scene.side(near.slot);
    let holds = |mover: Side<D>, sure: u8| {
        let [watcher, target] = if pair[0] == before.slot { [mover, other] } else { [other, mover] };
        (near.has(Near::BY_RANGE) && near.has(sure)) || rule::holds_between(scene, watcher, target, false)
    };
    // An implicit pair has no margin, so where it is sure to last it is sure to hold.
    [holds(*before, Near::WAS_IN), holds(Side { position: scene.position(before.slot), ..*before }, Near::STAYS)]
}
