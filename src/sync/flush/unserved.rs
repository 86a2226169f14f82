//! A client that a flush does not serve, because it is paused or the flush has failed, is owed all the news.

use super::FlushContext;
use super::view_diff::ViewDiff;
use crate::sync::state::{Client, FieldSets, ViewChange};

/// Adds the news to the client's pairs, unless they have it already, and counts how long each has been out of sight.
pub fn hold_back<const D: usize>(
    context: &FlushContext<D>,
    sets: &mut FieldSets,
    diff: &mut ViewDiff,
    client: &mut Client,
    is_caught_up: bool,
) {
    diff.compare(context, client.watcher(), &client.view);
    let view = &mut client.view;
    let mut left = diff.left.iter().copied().peekable();
    for at in 0..view.len() {
        let before = view.get(at);
        let mut pair = if is_caught_up { before } else { context.news.add_to(before, sets) };
        pair.debt.lost_for = left.next_if_eq(&at).map_or(0, |_| pair.debt.lost_for.saturating_add(1));
        if pair.debt != before.debt {
            view.set(at, pair.late());
        }
    }
    client.progress.is_in_step = false;
    // The space says nothing of who watches an entity that is out of sight.
    (client.progress.is_owed, client.view_change) = (!diff.left.is_empty(), ViewChange::None);
}
