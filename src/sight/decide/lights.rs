//! Decides which lights begin and end. They are settled before the views, which go by them.

use super::gather::Subject;
use super::plan::{PRIVATE_TARGETS, SOURCES, TARGETS};
use super::scratch::Scratch;
use super::taken::Taken;
use crate::Slot;
use crate::sight::rule;
use crate::sight::scene::Tie;
use crate::sight::state::Sight;
use crate::store::{Delta, Edit, VIEW, WATCHERS, pair_on};

/// What a light takes while it is decided and stored, and for each group that it counts for.
const BYTES_PER_LIGHT: usize = 24;
const BYTES_PER_COUNT: usize = 48;

/// Writes the lights of the `taken` as the enters and leaves of a delta.
///
/// Returns whether all that begin or gain groups fit in `room` bytes. Those that end are always decided.
pub fn relight<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken: &[Taken],
    room: usize,
    delta: &mut Delta,
) -> bool {
    let changed = || taken.iter().filter(|taken| taken.edit > Edit::Harmless).map(|taken| taken.slot);
    let cost = |lights: &[[Slot; 2]]| -> usize {
        let groups = |source| sight.scene.details().groups(source, Tie::SharesWith).len();
        lights.iter().map(|&[source, _]| BYTES_PER_LIGHT + BYTES_PER_COUNT * groups(source)).sum()
    };
    scratch.begin(sight.capacity(), false);
    changed().for_each(|slot| scratch.agenda.under_review.set_seen(slot));
    let mut spent = 0;
    for slot in changed() {
        let (begun, ended, has_room) = (delta.enters.len(), delta.leaves.len(), spent <= room);
        review(sight, scratch, slot, has_room, delta);
        if delta.enters.len() - begun > delta.leaves.len() - ended {
            spent += cost(&delta.enters[begun + delta.leaves.len() - ended..]);
        }
        let groups = sight.scene.details().groups(slot, Tie::SharesWith);
        spent += BYTES_PER_COUNT * sight.scene.lights().counts_added_by(slot, groups);
        if has_room && spent > room {
            delta.enters.truncate(begun);
        }
    }
    spent <= room
}

/// Decides what an entity lights, and by which of the sources that are not under review it is lit.
fn review<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, slot: Slot, finds_new: bool, delta: &mut Delta) {
    let (scene, Scratch { finder, marks, agenda }) = (sight.scene, scratch);
    let is_source = scene.profile(slot).status.names(Tie::SharesWith);
    for (side, wanted, may_gain) in [(VIEW, TARGETS | PRIVATE_TARGETS, is_source), (WATCHERS, SOURCES, true)] {
        let (lit, may_gain) = (scene.lights().pairs().set(slot, side), may_gain && finds_new);
        let mut judge = |other: Slot, was_lit: bool| {
            if side == VIEW || !agenda.under_review.is_marked(other) {
                let pair = pair_on(side, slot, other);
                delta.decide(pair, was_lit, rule::lights(scene, pair, was_lit));
            }
        };
        lit.for_each(|other| judge(other, true));
        if may_gain {
            marks.reset_to_seen(lit);
            let near = finder.gather(scene, &Subject::of(scene, slot, wanted)).iter().map(|near| near.slot);
            near.chain([slot]).filter(|&other| marks.claim(other) == Some(false)).for_each(|other| judge(other, false));
        }
    }
}
