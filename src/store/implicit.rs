//! The part of a delta that is about pairs which follow from the positions alone, so that the store only counts them.

use super::pairs::Pair;
use crate::Slot;
use crate::kernel::Near;
use crate::memory::{self, Footprint};

/// Only a change to one entity has implicit pairs, and that entity is one end of each.
#[derive(Default)]
pub struct ImplicitPairs {
    /// That entity.
    pub subject: Slot,
    /// The other ends of the pairs that begin, which have [`Near::IS_IN`], and of those that end.
    ///
    /// An exact answer of the kernel has this form already, and is not copied.
    pub changed: Vec<Near>,
    /// The pairs that last while their target moves.
    pub moves: Vec<Pair>,
}

impl ImplicitPairs {
    /// Notes what a pair was and is.
    #[inline]
    pub fn decide(&mut self, [watcher, target]: Pair, saw: bool, sees: bool) {
        if saw != sees {
            let (other, end) = if watcher == self.subject { (target, Near::TARGET) } else { (watcher, Near::WATCHER) };
            memory::push(&mut self.changed, Near::new(other, if sees { end | Near::IS_IN } else { end }));
        }
    }

    /// Visits each pair that changes, with whether it begins.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(Pair, bool)) {
        self.changed
            .iter()
            .for_each(|near| near.for_each_pair(self.subject, |pair| visit(pair, near.has(Near::IS_IN))));
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.changed.len() + self.moves.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.changed.bytes() + self.moves.bytes()
    }
}
