//! How native code follows a space without going through its events.

use std::any::Any;

use super::state::Sight;
use crate::Slot;
use crate::store::{Delta, Renumbering};

/// Something that a space holds and tells of every change. Its memory counts as the space's.
pub trait Reader<const D: usize>: Any {
    /// Called after each commit, before the slots in `delta.removed` are freed.
    ///
    /// A change that fires nothing and concerns no stored view may be left out, unless it removes an entity.
    fn read(&mut self, sight: Sight<D>, delta: &Delta);

    /// Called before a hand-off replaces a watcher's view, which no delta will tell of.
    fn view_will_be_replaced(&mut self, sight: Sight<D>, watcher: Slot);

    /// Called when a compaction has given the entities new slots.
    fn renumber(&mut self, renumbering: &Renumbering);

    /// Gives back scratch space, because the space is at `max_bytes`.
    fn trim(&mut self) {}

    /// Its heap memory, in constant time.
    fn bytes(&self) -> usize;
}

/// Names a reader of one space.
pub type ReaderKey = usize;
