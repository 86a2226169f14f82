//! Decides the stored pairs of any number of changed entities, as far as `max_bytes` allows.

use super::review::{review_view, review_watchers};
use super::riders::follow_parents;
use super::scratch::Scratch;
use super::step::step_watchers;
use super::taken::Taken;
use crate::Slot;
use crate::geometry::Point;
use crate::memory;
use crate::sight::rule;
use crate::sight::state::Sight;
use crate::store::{Allowance, Column, Delta, Edit, Meter, VIEW};

/// How one settling goes.
#[derive(Clone, Copy)]
pub struct SettleMode<'a, const D: usize> {
    /// No other entity waits, so all that is not taken is as the last commit left it.
    pub is_complete: bool,
    /// Where each entity that has only moved was at that commit.
    pub origins: &'a Column<Point<D>>,
    pub allowance: Allowance,
    /// How many steps are taken whatever the memory.
    pub free_steps: usize,
    /// There was no room for their lights, so only the removed can be settled.
    pub is_blocked: bool,
    pub lists_reconfigured: bool,
}

/// How many of the taken, and of the watchers called for review, are done.
#[derive(Clone, Copy, Default)]
struct Progress {
    taken: usize,
    called: usize,
}

/// Decides the pairs of the `taken`, of whom the removed come first. What there is no room for goes to `delta.unsettled`.
pub fn settle<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken: &[Taken],
    mode: SettleMode<D>,
    delta: &mut Delta,
) {
    scratch.begin(sight.capacity(), mode.is_complete);
    let removals = taken.partition_point(|taken| sight.is_removed(taken.slot));
    let reviews_all = mode.is_complete && is_worth_reviewing_all(sight, &taken[removals..]);
    for taken in taken.iter().take(if reviews_all { removals } else { usize::MAX }) {
        if taken.edit > Edit::Harmless {
            scratch.agenda.under_review.set_seen(taken.slot);
        }
    }
    if reviews_all {
        let watchers = sight
            .store
            .records()
            .present()
            .filter(|&(slot, _)| sight.profile(slot).role.watcher || !sight.view(slot).is_empty());
        watchers.for_each(|(slot, _)| scratch.agenda.call_for_review(slot));
    }

    let (mut meter, mut done, mut checked_enters) =
        (Meter::new(mode.allowance, sight.store, mode.free_steps), Progress::default(), 0);
    // Riders are decided last, when it is too late to look at who gains a pair.
    let mut has_repeats =
        !mode.is_complete && !taken.is_empty() && sight.has_families() && end_replaced(sight, scratch, delta);
    let stop = loop {
        let called = scratch.agenda.called.get(done.called).copied().filter(|_| done.taken >= removals);
        let outcome = match (called, taken.get(done.taken)) {
            _ if mode.is_blocked && done.taken >= removals => Err(done),
            (Some(watcher), _) => meter.step(done, delta, |delta| {
                done.called += 1;
                review_view(sight, scratch, watcher, delta);
                0
            }),
            (None, Some(_)) => meter.step(done, delta, |delta| {
                // With every view reviewed, the rest take memory only for their moves.
                let are_free = reviews_all && !mode.allowance.queues_moves && done.taken >= removals;
                let next = &taken[done.taken..if are_free { taken.len() } else { done.taken + 1 }];
                done.taken += next.len();
                next.iter().map(|taken| settle_one(sight, scratch, taken, &mode, reviews_all, delta)).sum()
            }),
            _ if !mode.is_complete && checked_enters < delta.enters.len() => {
                has_repeats |=
                    end_predecessors(sight, scratch, std::mem::replace(&mut checked_enters, delta.enters.len()), delta);
                Ok(())
            }
            _ => break None,
        };
        if let Err(done) = outcome {
            break Some(done);
        }
    };
    if let Some(done) = stop {
        has_repeats |= end_predecessors(sight, scratch, 0, delta);
        has_repeats |= put_back(sight, scratch, taken, done, &meter, delta);
    }
    if has_repeats {
        delta.leaves.sort_unstable();
        delta.leaves.dedup();
    }
    if sight.has_families() {
        let settled = &taken[..stop.map_or(taken.len(), |done| done.taken)];
        follow_parents(sight, (settled, None), &|delta| meter.has_room_for_an_enter(delta), delta);
    }
}

/// When most have changed, going over every view once is cheaper than asking who sees each.
fn is_worth_reviewing_all<const D: usize>(sight: Sight<D>, present: &[Taken]) -> bool {
    if !sight.scene.stores_all() || sight.capacity() > 16 * present.len() {
        return false;
    }
    let (mut changed, mut changed_watchers) = (0, 0);
    for taken in present.iter().filter(|taken| taken.edit > Edit::Harmless) {
        changed += 1;
        changed_watchers += usize::from(sight.profile(taken.slot).role.watcher);
    }
    sight.scene.census().watchers - changed_watchers <= changed && sight.capacity() <= 16 * changed
}

/// Returns how many moves it will fire.
#[inline(always)]
fn settle_one<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    &Taken { slot, edit, has_moved, is_relit }: &Taken,
    mode: &SettleMode<D>,
    reviews_all: bool,
    delta: &mut Delta,
) -> usize {
    if edit == Edit::Changed && sight.is_removed(slot) {
        end_pairs_of(sight, scratch, slot, delta);
        memory::push(&mut delta.removed, slot);
        return 0;
    }
    if !reviews_all {
        if edit > Edit::Harmless {
            review_view(sight, scratch, slot, delta);
        }
        if is_relit || edit == Edit::Changed || (edit == Edit::Moved && sight.config().layered) {
            review_watchers(sight, scratch, slot, delta);
        } else if edit == Edit::Moved {
            step_watchers(sight, scratch, slot, &mode.origins[slot], delta);
        }
    }
    if edit == Edit::Changed && mode.lists_reconfigured {
        memory::push(&mut delta.reconfigured, slot);
    }
    if has_moved {
        memory::push(&mut delta.moved, slot);
    }
    if has_moved && mode.allowance.queues_moves { sight.watchers(slot).len() } else { 0 }
}

/// Ends the pairs of a removed entity, and calls the limited views that it was in for review.
fn end_pairs_of<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, slot: Slot, delta: &mut Delta) {
    delta.end_pairs_of(slot, sight.store.pairs(), &mut scratch.agenda.under_review);
    scratch.agenda.call_limited_watchers(sight, slot);
}

/// An id that was added again may gain a pair before its removal is taken. The leaves must still come first.
///
/// Looks at the enters from `first` on. Returns whether it ended any pairs, some of which may be ended already.
fn end_predecessors<const D: usize>(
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
fn end_replaced<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, delta: &mut Delta) -> bool {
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
fn put_back<const D: usize>(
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
        (side != VIEW && sight.profile(pair[0]).is_capped()) || rule::holds(sight.scene, pair, true)
    });
    delta.leaves.len() > decided
}
