//! The entities that one change settles.

use super::agenda::Agenda;
use super::scratch::Scratch;
use crate::Slot;
use crate::memory;
use crate::sight::origins::Origins;
use crate::sight::scene::Profile;
use crate::sight::state::Sight;
use crate::store::Edit;

/// Finding all watchers takes a pass over the slots. One changed entity pays for about so many.
const SLOTS_PER_CHANGE: usize = 32;

/// A search costs about as much as looking at so many pairs.
const PAIRS_PER_SEARCH: usize = 12;

/// A changed entity to settle.
#[derive(Clone, Copy)]
pub struct Taken {
    pub slot: Slot,
    pub edit: Edit,
    /// Whether its watchers are to hear that it has moved.
    pub has_moved: bool,
    /// Whether it was lit or darkened for a group.
    pub is_relit: bool,
}

/// Lists the `count` that have waited longest, the removed first.
pub fn take_from_line<const D: usize>(sight: Sight<D>, origins: &Origins<D>, count: usize, taken: &mut Vec<Taken>) {
    let (line, has_moves) = (sight.store.line(), sight.config().moves);
    // Once other pairs are judged while an entity waits, what it has done since says too little about its own.
    let least = if count == line.len() && !sight.store.has_leftovers() { Edit::Harmless } else { Edit::Changed };
    taken.reserve_exact(count);
    let mut take = |removed: bool| {
        for &slot in line.range(..count) {
            let record = &sight.store.records()[slot];
            if record.is_removed == removed {
                let has_moved = has_moves && !removed && origins.has_moved(slot, sight.position(slot));
                let edit = record.edit.map_or(least, |edit| edit.max(least));
                taken.push(Taken { slot, edit, has_moved, is_relit: false });
            }
        }
    };
    if sight.store.records().slots_in_use() > sight.store.records().count() {
        take(true);
    }
    take(false);
}

/// Has the watchers of the `relit` judged too. They may be listed twice, or be taken already.
pub fn take_relit<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, relit: &[Slot], taken: &mut Vec<Taken>) {
    let marks = &mut scratch.marks;
    marks.reset();
    relit.iter().for_each(|&slot| marks.set_seen(slot));
    taken.iter_mut().for_each(|taken| taken.is_relit = marks.claim(taken.slot) == Some(true));
    for &slot in relit.iter().filter(|&&slot| marks.claim(slot).is_some() && !sight.is_removed(slot)) {
        memory::push(taken, Taken { slot, edit: Edit::Harmless, has_moved: false, is_relit: true });
    }
}

/// Some entities that look, such as all watchers, and their pairs.
pub struct Lookers<Test> {
    pub test: Test,
    pub count: usize,
    /// `all_count` and `pair_count` take in the lookers that `test` leaves out.
    pub all_count: usize,
    pub pair_count: usize,
    /// Whether some have a limit, so that every move within their range must be looked at.
    pub have_limits: bool,
}

impl<Test: Fn(&Profile) -> bool> Lookers<Test> {
    /// Calls them all for review, if going over each view is cheaper than asking who sees each of the `taken`.
    ///
    /// Returns whether it did.
    pub fn call_all_if_cheaper<const D: usize>(&self, sight: Sight<D>, taken: &[Taken], agenda: &mut Agenda) -> bool {
        let looks = |taken: &&Taken| (self.test)(sight.profile(taken.slot));
        let changed = || taken.iter().filter(|taken| taken.edit > Edit::Harmless);
        let changed_lookers = || changed().filter(looks).take(self.count);
        let (changes, unchanged_lookers) = (changed().count(), self.count - changed_lookers().count());
        if unchanged_lookers == 0 {
            changed_lookers().for_each(|taken| agenda.call_for_review(taken.slot));
            return true;
        }
        let per_view = self.pair_count / self.all_count;
        let per_target = self.pair_count / sight.store.records().count() * if self.have_limits { 4 } else { 1 };
        let is_cheaper = unchanged_lookers * (PAIRS_PER_SEARCH + per_view) <= changes * (PAIRS_PER_SEARCH + per_target)
            && sight.capacity() <= SLOTS_PER_CHANGE * changes;
        if is_cheaper {
            sight.scene.for_each_with(|profile, _| (self.test)(profile), |slot| agenda.call_for_review(slot));
        }
        is_cheaper
    }
}
