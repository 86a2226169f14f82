//! What a tick must still do when `max_bytes` or `flush(n)` cuts it short.

use super::scratch::Scratch;
use super::taken::Taken;
use crate::Slot;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::{Delta, Meter, VIEW};

/// How many of the taken, and of the watchers called for review, are done.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub taken: usize,
    pub called: usize,
}

/// An id that was added again may gain a pair before its removal is taken. The leaves must still come first.
///
/// Looks at the enters from `first` on. Returns whether it ended any pairs, some of which may be ended already.
pub fn end_predecessors<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    first: usize,
    delta: &mut Delta,
) -> bool {
    let records = sight.store.records();
    if !records.has_departed() {
        return false;
    }
    let gaining = delta.enters[first..].iter().flatten();
    let mut departed: Vec<_> = gaining.flat_map(|&slot| records.departed_with_id(sight.id(slot))).collect();
    departed.sort_unstable();
    departed.dedup();
    end_out_of_turn(sight, scratch, &departed, delta)
}

/// Ends the pairs of each removed entity whose id is in use again by one that may gain a pair through a family.
pub fn end_replaced<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, delta: &mut Delta) -> bool {
    let may_gain = |slot: Slot| sight.scene.families().involves(slot) || sight.profile(slot).role.watcher;
    let replaced = sight.store.records().departed().filter(|&slot| sight.find(sight.id(slot)).is_some_and(may_gain));
    end_out_of_turn(sight, scratch, &replaced.collect::<Vec<_>>(), delta)
}

/// The removed keep their places in the line. Returns whether there were any.
fn end_out_of_turn<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    departed: &[Slot],
    delta: &mut Delta,
) -> bool {
    for &slot in departed {
        scratch.marks.reset();
        delta.end_pairs_of(slot, sight.store.pairs(), &mut scratch.marks);
        scratch.agenda.call_limited_watchers(sight, slot);
    }
    !departed.is_empty()
}

/// After a stop: lists what is not done, and ends the pairs that it has lost.
///
/// Returns whether there were any. One that is undone as a target may have ended them already, as a watcher.
#[cold]
pub fn put_back<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken: &[Taken],
    done: Progress,
    meter: &Meter<Progress>,
    delta: &mut Delta,
) -> bool {
    let Scratch { marks, agenda, .. } = scratch;
    marks.reset();
    let undone = taken[done.taken..].iter().map(|taken| taken.slot).chain(agenda.called[done.called..].iter().copied());
    delta.unsettled.extend(undone.filter(|&slot| marks.claim(slot).is_some()));
    let decided = delta.leaves.len();
    // A limited view that is not waiting itself would miss its refill.
    meter.prune(sight.store, &agenda.under_review, delta, |pair, side| {
        (side != VIEW && sight.profile(pair[0]).is_capped()) || rule::holds(sight, pair, true)
    });
    delta.leaves.len() > decided
}
