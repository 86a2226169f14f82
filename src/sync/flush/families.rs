//! The order of a family's messages: a client hears of a mount before its riders, and loses it after them.

use super::FlushContext;
use super::builder::Offer;
use crate::sync::state::{Change, Entities, Handle, Lacks, NOBODY, View, stale};

/// Longer than any chain of attachments. Former mounts can form a ring.
const MOST_MOUNTS: usize = 16;

/// An entity with a greater value disappears first. It goes by former mounts too, since a removal detaches.
pub fn leaving_order<const D: usize>(entities: &Entities<D>, target: Handle) -> (usize, u8) {
    let mounts = std::iter::successors(entities.get(target), |rider| entities.get(rider.mount));
    (mounts.take(MOST_MOUNTS).count(), entities[target].depth)
}

/// What an entity rides, and what that rides, and so on.
pub fn mounts_of<const D: usize>(entities: &Entities<D>, target: Handle) -> impl Iterator<Item = Handle> {
    let mounts = std::iter::successors(Some(entities[target].mount), |&mount| Some(entities.get(mount)?.mount));
    mounts.take(entities[target].depth.into())
}

/// Moves the appearances in families to the front, from the head down.
pub fn put_mounts_first<const D: usize>(entities: &Entities<D>, offers: &mut [Offer]) {
    let joins_family =
        |offer: &Offer| offer.is_appearance() && entities.sites[offer.before.target as usize].root != NOBODY;
    if offers.iter().any(joins_family) {
        offers.sort_by_key(|offer| if joins_family(offer) { entities[offer.before.target].depth } else { u8::MAX });
    }
}

/// A stream's client has a rider on its mount only while it holds both. So it is owed a move for each rider that stays
/// in view while the mount comes or goes. `view` has lost the pairs that go, and not yet gained those that come.
pub fn reseat_riders<const D: usize>(
    context: &FlushContext<D>,
    view: &mut View,
    come_or_go: impl Iterator<Item = Handle>,
    riders: &mut Vec<Handle>,
) {
    let (entities, pairs) = (context.entities, view.words().iter().zip(view.debts()));
    let waiting = pairs.filter(|(_, debt)| debt.lacks == Lacks::Entity).map(|(word, _)| word.target());
    riders.clear();
    for mount in come_or_go.chain(waiting).filter(|&mount| entities.sites[mount as usize].root != NOBODY) {
        let children = entities[mount].is_present().then(|| context.sight.children(entities[mount].slot));
        riders.extend(children.into_iter().flat_map(|children| children.iter()).filter_map(|slot| entities.find(slot)));
    }
    riders.sort_unstable();
    for at in 0..if riders.is_empty() { 0 } else { view.len() } {
        if riders.binary_search(&view.words()[at as usize].target()).is_ok() {
            let mut pair = view.get(at).late();
            pair.debt.lacks = pair.debt.lacks.max(Lacks::Move);
            view.set(at, pair);
            let baseline = &mut view.with_stream().2.baselines[at as usize];
            *baseline = baseline.behind(Change { stale: stale::RIDE, ..Change::default() });
        }
    }
}
