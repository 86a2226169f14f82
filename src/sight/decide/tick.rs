//! A whole tick: decides the stored pairs of any number of changed entities.
//!
//! The removed end their pairs first. If much has changed, every view is then reviewed once, but in a flush those that
//! follow the lights hear just of what was lit, darkened or edited. If little has, each changed entity reviews its own
//! view and asks who sees it. Riders come last. What `max_bytes` leaves no room for goes to `stop`.

use super::agenda::PREFETCHED;
use super::review::{Among, prefetch_views, review_view, review_watchers};
use super::riders::follow_parents;
use super::scratch::Scratch;
use super::step::step_watchers;
use super::stop::{Progress, end_predecessors, end_replaced, put_back};
use super::taken::{Lookers, Taken};
use crate::Slot;
use crate::memory;
use crate::sight::origins::Origins;
use crate::sight::scene::Profile;
use crate::sight::state::Sight;
use crate::store::{Admission, Allowance, Delta, Edit, Meter};

/// How much of what has changed is settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// No other entity waits, so all that is not taken is as the last commit left it.
    Whole,
    /// Others wait on.
    Part,
    /// There was no room for the lights of the taken, so only the removed can be settled.
    Removals,
}

/// How one settling goes.
#[derive(Clone, Copy)]
pub struct SettleMode<'a, const D: usize> {
    pub scope: Scope,
    pub origins: &'a Origins<D>,
    pub allowance: Allowance,
    pub admission: Admission,
    pub lists_reconfigured: bool,
}

/// Whose views a tick reviews.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reviews {
    /// Those of the changed, each in its turn.
    Changed,
    All,
    /// See [`Profile::follows_lights`].
    AllButFollowers,
}

/// Decides the pairs of the `taken`, of whom the removed come first. What there is no room for goes to `delta.unsettled`.
pub fn settle<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken: &[Taken],
    mode: SettleMode<D>,
    delta: &mut Delta,
) {
    let (is_whole, removals) =
        (mode.scope == Scope::Whole, taken.partition_point(|taken| sight.is_removed(taken.slot)));
    scratch.begin(sight.capacity(), is_whole);
    let reviews = set_agenda(sight, scratch, taken.split_at(removals), &mode);

    let (mut meter, mut done, mut checked_enters) =
        (Meter::new(mode.allowance, sight.store, mode.admission), Progress::default(), 0);
    // Riders are decided last, when it is too late to look at who gains a pair.
    let mut has_repeats = !is_whole && !taken.is_empty() && sight.has_families() && end_replaced(sight, scratch, delta);
    let stop = loop {
        let called = scratch.agenda.called.get(done.called).copied().filter(|_| done.taken >= removals);
        let outcome = match (called, taken.get(done.taken)) {
            _ if mode.scope == Scope::Removals && done.taken >= removals => Err(done),
            (Some(watcher), _) => meter.step(done, delta, |delta| {
                if reviews != Reviews::Changed && done.called % PREFETCHED == 0 {
                    let next = &scratch.agenda.called[done.called..];
                    prefetch_views(sight, scratch, &next[..next.len().min(PREFETCHED)]);
                }
                done.called += 1;
                review_view(sight, scratch, watcher, delta);
                0
            }),
            (None, Some(_)) => meter.step(done, delta, |delta| {
                // With the views reviewed, most of the rest take memory only for their moves.
                let are_free = reviews != Reviews::Changed && !mode.allowance.queues_moves && done.taken >= removals;
                let free =
                    taken[done.taken..].iter().take_while(|taken| are_free && !concerns_followers(reviews, taken));
                let next = &taken[done.taken..][..free.count().max(1)];
                done.taken += next.len();
                next.iter().map(|taken| settle_one(sight, scratch, taken, &mode, reviews, delta)).sum()
            }),
            _ if !is_whole && checked_enters < delta.enters.len() => {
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
    scratch.finder.end_surveys();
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
        follow_parents(sight, &mut scratch.pairs, (settled, None), &|delta| meter.has_room_for_an_enter(delta), delta);
    }
}

/// Chooses whose views are reviewed, and puts them under review.
fn set_agenda<const D: usize>(
    sight: Sight<D>,
    Scratch { agenda, finder, .. }: &mut Scratch<D>,
    (removed, present): (&[Taken], &[Taken]),
    mode: &SettleMode<D>,
) -> Reviews {
    let census = sight.scene.census();
    // A single change, unlike a flush, gets its first step unmetered. That step must be its own whole view.
    let followers = if mode.admission == Admission::Metered { census.followers } else { 0 };
    let watchers = Lookers {
        test: |profile: &Profile| profile.role.watcher && !(followers > 0 && profile.follows_lights()),
        count: census.watchers - followers,
        pair_count: sight.store.pairs().count(),
        all_count: census.watchers,
        have_limits: census.capped > 0,
    };
    removed.iter().for_each(|taken| agenda.under_review.set_seen(taken.slot));
    if !(mode.scope == Scope::Whole && sight.scene.stores_all() && watchers.call_all_if_cheaper(sight, present, agenda))
    {
        for taken in present.iter().filter(|taken| taken.edit > Edit::Harmless) {
            agenda.under_review.set_seen(taken.slot);
        }
        return Reviews::Changed;
    }
    finder.expect_surveys(sight.scene, watchers.count, u32::MAX);
    let reviews = if followers > 0 { Reviews::AllButFollowers } else { Reviews::All };
    for taken @ &Taken { slot, edit, .. } in present {
        // A follower's new options may change its view, and one that has stopped watching still has a view to lose.
        if edit == Edit::Changed && (sight.profile(slot).role.watcher || !sight.view(slot).is_empty()) {
            agenda.call_for_review(slot);
        }
        if concerns_followers(reviews, taken) {
            sight.watchers(slot).prefetch();
        }
    }
    reviews
}

/// Whether it may enter or leave views that are not reviewed.
#[inline]
fn concerns_followers(reviews: Reviews, taken: &Taken) -> bool {
    reviews == Reviews::AllButFollowers && (taken.is_relit || taken.edit == Edit::Changed)
}

/// Returns how many moves it will fire.
#[inline]
fn settle_one<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken @ &Taken { slot, edit, has_moved, is_relit }: &Taken,
    mode: &SettleMode<D>,
    reviews: Reviews,
    delta: &mut Delta,
) -> usize {
    if edit == Edit::Changed && sight.is_removed(slot) {
        end_pairs_of(sight, scratch, slot, delta);
        memory::push(&mut delta.removed, slot);
        return 0;
    }
    if reviews == Reviews::Changed {
        if edit > Edit::Harmless && (edit == Edit::Changed || sight.profile(slot).role.watcher) {
            review_view(sight, scratch, slot, delta);
        }
        if is_relit || edit == Edit::Changed || (edit == Edit::Moved && sight.config().layered) {
            review_watchers(sight, scratch, slot, Among::All, delta);
        } else if edit == Edit::Moved {
            step_watchers(sight, scratch, slot, mode.origins.of(slot), delta);
        }
    } else if concerns_followers(reviews, taken) {
        review_watchers(sight, scratch, slot, Among::Followers, delta);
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
