//! A client that a flush does not serve, because it is paused or the flush has failed, is owed all the news.

use super::FlushContext;
use super::view_diff::ViewDiff;
use crate::sync::state::{Baseline, Client, FieldSets, Lacks, ViewChange};

/// Adds the news to the client's pairs, unless they have it already, and counts how long each has been out of sight.
pub fn hold_back<const D: usize>(
    context: &FlushContext<D>,
    sets: &mut FieldSets,
    diff: &mut ViewDiff,
    client: &mut Client,
    is_caught_up: bool,
) {
    let (watcher, view) = (client.watcher(), &mut client.view);
    diff.compare(context, watcher, view);
    let own = context.own_entity(watcher);
    let mut left = diff.left.iter().copied().peekable();
    for at in 0..view.len() {
        let before = view.get(at);
        let mut pair = if is_caught_up { before } else { context.news.add_to(before, sets) };
        let is_lost = left.next_if_eq(&at).is_some() || context.is_hidden(watcher, pair.target);
        pair.debt.lost_for = if is_lost { pair.debt.lost_for.saturating_add(1) } else { 0 };
        if pair.debt != before.debt {
            view.set(at, pair.late());
        }
        if view.stream().is_some() && (pair.debt.lacks > Lacks::Nothing || Some(pair.target) == own) {
            let baseline = &mut view.with_stream().2.baselines[at as usize];
            *baseline = if pair.is_held() { baseline.unknown() } else { Baseline::default() };
        }
    }
    client.progress.is_in_step = false;
    // The space says nothing of who watches an entity that is out of sight.
    (client.progress.is_owed, client.view_change) = (!diff.left.is_empty(), ViewChange::None);
}
