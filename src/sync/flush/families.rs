//! The order of a family's messages: a client hears of a mount before its riders, and loses it after them.

use super::FlushContext;
use super::parts::Offer;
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
/// in view while the mount comes or goes.
#[derive(Default)]
pub struct Reseating {
    /// The members of families that come, go, or wait to appear.
    changing: Vec<Handle>,
    /// Their riders that do none of these.
    staying: Vec<Handle>,
}

impl Reseating {
    pub fn note<const D: usize>(&mut self, context: &FlushContext<D>, targets: impl Iterator<Item = Handle>) {
        self.changing.extend(targets.filter(|&target| context.entities.sites[target as usize].root != NOBODY));
    }

    /// `view` has lost the pairs that go, and not yet gained those that come.
    pub fn owe_moves<const D: usize>(&mut self, context: &FlushContext<D>, view: &mut View) {
        let (entities, Self { changing, staying }) = (context.entities, self);
        changing.sort_unstable();
        for mount in changing.iter().map(|&mount| &entities[mount]).filter(|mount| mount.is_present()) {
            let riders = context.sight.children(mount.slot).iter().filter_map(|slot| entities.find(slot));
            staying.extend(riders.filter(|rider| changing.binary_search(rider).is_err()));
        }
        changing.clear();
        if staying.is_empty() {
            return;
        }
        staying.sort_unstable();
        for at in 0..view.len() {
            if staying.binary_search(&view.words()[at as usize].target()).is_ok() {
                let mut pair = view.get(at).late();
                pair.debt.lacks = pair.debt.lacks.max(Lacks::Move);
                view.set(at, pair);
                let baseline = &mut view.with_stream().2.baselines[at as usize];
                *baseline = baseline.behind(Change { stale: stale::RIDE, ..Change::default() });
            }
        }
        staying.clear();
    }
}
