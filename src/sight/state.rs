//! A space as deciding, the output and readers see it: to be read, not changed.

use super::scene::{Config, Profile, Scene, Tie};
use crate::geometry::Point;
use crate::store::{SlotSet, Store, VIEW, WATCHERS};
use crate::{Id, Slot};

/// The scene, which is current, and the store, which is as of the last commit.
#[derive(Clone, Copy)]
pub struct Sight<'a, const D: usize> {
    pub(super) scene: &'a Scene<D>,
    /// Ids, the waiting line, the stored pairs and the lights.
    pub store: &'a Store,
}

impl<'a, const D: usize> Sight<'a, D> {
    /// The options that the space was made with.
    #[inline]
    pub fn config(self) -> &'a Config {
        self.scene.config()
    }

    /// The slot of the present entity with an id.
    #[inline]
    pub fn find(self, id: Id) -> Option<Slot> {
        self.store.records().find(id)
    }

    /// Every slot is below this.
    #[inline]
    pub fn capacity(self) -> usize {
        self.store.records().capacity()
    }

    /// What the game calls an entity.
    #[inline]
    pub fn id(self, slot: Slot) -> Id {
        self.store.records()[slot].id
    }

    /// Whether it is removed, and kept only until its pairs are ended.
    #[inline]
    pub fn is_removed(self, slot: Slot) -> bool {
        self.store.records()[slot].is_removed
    }

    /// Whether it has a change that is not settled yet.
    #[inline]
    pub fn is_waiting(self, slot: Slot) -> bool {
        self.store.records()[slot].edit.is_some()
    }

    /// Where it is now.
    #[inline]
    pub fn position(self, slot: Slot) -> &'a Point<D> {
        self.scene.position(slot)
    }

    /// Its options now. A removed entity has no role.
    #[inline]
    pub fn profile(self, slot: Slot) -> &'a Profile {
        self.scene.profile(slot)
    }

    /// The entity that it is attached to.
    #[inline]
    pub fn parent(self, slot: Slot) -> Option<Slot> {
        self.scene.families().parent(slot)
    }

    /// Where it sits on its parent. At the edge of the world, that is nearer than it was attached.
    pub fn offset(self, slot: Slot) -> Point<D> {
        let (offset, own) = (self.scene.families().offset(slot), self.position(slot));
        let parent = self.position(self.parent(slot).unwrap_or(slot));
        std::array::from_fn(|axis| {
            if parent[axis] + offset[axis] == own[axis] { offset[axis] } else { own[axis] - parent[axis] }
        })
    }

    /// The entities that are attached to it.
    pub fn children(self, slot: Slot) -> &'a SlotSet {
        self.scene.families().children(slot)
    }

    /// Whether anything was ever attached in this space.
    #[inline]
    pub fn has_families(self) -> bool {
        self.scene.families().is_in_use()
    }

    /// Whether anything is lit, or may be by the next flush.
    #[inline]
    pub(super) fn has_lights(self) -> bool {
        self.scene.census().sources + self.store.lights().pairs().count() > 0
    }

    /// Above that of its parent, and 0 if it was never attached. It outlasts a `detach` and a removal.
    #[inline]
    pub fn generation(self, slot: Slot) -> u64 {
        self.scene.families().generation(slot)
    }

    /// Whether a watcher is in a group of a target's `always_for`.
    #[inline]
    pub fn is_friend(self, watcher: Slot, target: Slot) -> bool {
        self.scene.details().common_group(watcher, target, Tie::AlwaysFor).is_some()
    }

    /// Whether a watcher would go on seeing a target that waits, if that were settled now.
    pub fn would_last(self, watcher: Slot, target: Slot) -> bool {
        super::rule::would_last(self, [watcher, target])
    }

    /// Whom it sees, if its view is stored.
    #[inline]
    pub fn view(self, slot: Slot) -> &'a SlotSet {
        self.store.pairs().set(slot, VIEW)
    }

    /// Who sees it, of those whose views are stored.
    #[inline]
    pub fn watchers(self, slot: Slot) -> &'a SlotSet {
        self.store.pairs().set(slot, WATCHERS)
    }
}
