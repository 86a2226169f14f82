//! Exceptions to the rule, for single pairs.

use std::collections::{BTreeMap, BTreeSet};

use crate::Slot;
use crate::memory;
use crate::store::Renumbering;

/// What replaces the rule for one watcher and one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Override {
    /// Neither range nor mask matters.
    Always,
    /// The target is never seen.
    Never,
    /// The mask does not matter.
    InRange,
}

#[derive(Default)]
pub struct Overrides {
    by_watcher: BTreeMap<(Slot, Slot), Override>,
    by_target: BTreeSet<(Slot, Slot)>,
}

impl Overrides {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_watcher.is_empty()
    }

    #[inline(never)]
    pub fn get(&self, watcher: Slot, target: Slot) -> Option<Override> {
        self.by_watcher.get(&(watcher, target)).copied()
    }

    pub fn set(&mut self, watcher: Slot, target: Slot, state: Option<Override>) {
        if let Some(state) = state {
            self.by_watcher.insert((watcher, target), state);
            self.by_target.insert((target, watcher));
        } else {
            self.by_watcher.remove(&(watcher, target));
            self.by_target.remove(&(target, watcher));
        }
    }

    /// All of them, each with its watcher and its target.
    pub fn iter(&self) -> impl Iterator<Item = ([Slot; 2], Override)> {
        self.by_watcher.iter().map(|(&pair, &state)| (pair.into(), state))
    }

    /// The targets for which a watcher has an override.
    pub fn targets_of(&self, watcher: Slot) -> impl Iterator<Item = (Slot, Override)> {
        self.by_watcher.range((watcher, 0)..=(watcher, Slot::MAX)).map(|(&(_, target), &state)| (target, state))
    }

    /// The watchers that have an override for a target.
    pub fn watchers_of(&self, target: Slot) -> impl Iterator<Item = Slot> {
        self.by_target.range((target, 0)..=(target, Slot::MAX)).map(|&(_, watcher)| watcher)
    }

    pub fn clear_watcher(&mut self, watcher: Slot) {
        while let Some((&(_, target), _)) = self.by_watcher.range((watcher, 0)..=(watcher, Slot::MAX)).next() {
            self.set(watcher, target, None);
        }
    }

    pub fn clear_target(&mut self, target: Slot) {
        while let Some(&(_, watcher)) = self.by_target.range((target, 0)..=(target, Slot::MAX)).next() {
            self.set(watcher, target, None);
        }
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        for ((watcher, target), state) in std::mem::take(self).by_watcher {
            self.set(renumbering.new_slot(watcher), renumbering.new_slot(target), Some(state));
        }
    }

    pub fn bytes(&self) -> usize {
        2 * memory::tree_bytes::<(Slot, Slot)>(self.by_target.len())
    }
}
