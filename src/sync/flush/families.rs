//! The order of a family's messages: a client hears of a mount before its riders, and loses it after them.

use super::builder::Offer;
use crate::sync::state::{Entities, Handle, NOBODY};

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
