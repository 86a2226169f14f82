//! Which clients a flush has work for.

use crate::Slot;
use crate::kernel::{self, prefetch_all};
use crate::sight::Sight;
use crate::sync::state::{Client, Clients, ViewChange};

/// A client that is to be served.
#[derive(Clone, Copy)]
pub struct Ticket {
    pub place: u32,
    pub watcher: Slot,
}

/// Returns the places of the paused clients that have news, and the clients to serve, the first last.
///
/// A client near which nothing has happened is in neither list, unless its last list was made by flush `too_old`.
pub fn choose<const D: usize>(
    clients: &mut Clients,
    sight: Sight<D>,
    announced: &[Slot],
    too_old: i64,
) -> (Vec<u32>, Vec<Ticket>) {
    // With little news, it is quicker to ask who sees each piece than to go over every view.
    let is_busy = 2 * announced.len() >= clients.list().len();
    for &target in announced.iter().filter(|_| !is_busy) {
        sight.watchers(target).iter().chain([target]).for_each(|watcher| clients.note_news(watcher));
    }
    let (mut paused, mut served) = (Vec::new(), Vec::with_capacity(clients.list().len()));
    for place in (0..clients.list().len() as u32).rev() {
        let client = &clients.list()[place as usize];
        let progress = client.progress;
        let has_news = is_busy || progress.is_owed || progress.is_regrouped || client.view_change != ViewChange::None;
        if client.is_paused {
            paused.extend((has_news || progress.is_in_step).then_some(place));
        } else if has_news || !progress.is_in_step || progress.sent_at <= too_old {
            served.push(Ticket { place, watcher: client.watcher() });
        }
    }
    (paused, served)
}

/// Starts what the next turns will read on its way into the cache. Each stage follows one more pointer than the last.
pub fn prefetch<const D: usize>(clients: &Clients, sight: Sight<D>, tickets: &[Ticket]) {
    if let [.., later, soon, next, _] = *tickets {
        prefetch_all(std::slice::from_ref(&clients.list()[later.place as usize]));
        kernel::prefetch(sight.view(later.watcher));
        kernel::prefetch(sight.position(later.watcher));
        clients.list()[soon.place as usize].view.stream().into_iter().for_each(kernel::prefetch_ends);
        let Client { view, view_change, .. } = &clients.list()[next.place as usize];
        prefetch_all(view.words());
        prefetch_all(view.debts());
        view.stream().inspect(|stream| prefetch_all(&stream.baselines));
        if matches!(view_change, ViewChange::EntersOrLeaves | ViewChange::Replaced) {
            sight.view(next.watcher).prefetch();
        }
    }
}
