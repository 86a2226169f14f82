//! How a client's record differs from its view in the space.

use super::FlushContext;
use super::pass::CHUNK;
use crate::Slot;
use crate::sync::bits::places_in;
use crate::sync::state::{Handle, View};

#[derive(Default)]
pub struct ViewDiff {
    /// The places of the pairs that are out of view, rising.
    pub left: Vec<u32>,
    /// The targets in view that have no pair.
    pub entered: Vec<Handle>,
    /// Those of a view that is too large to be packed.
    slots: Vec<Slot>,
    /// By handle, and all false between uses.
    is_unmatched: Vec<bool>,
}

impl ViewDiff {
    pub fn clear(&mut self) {
        self.left.clear();
        self.entered.clear();
    }

    pub fn compare<const D: usize>(&mut self, context: &FlushContext<D>, watcher: Slot, view: &View) {
        let (entities, seen) = (context.entities, context.sight.view(watcher));
        let (own, words) = (context.own_entity(watcher), view.words());
        self.is_unmatched.resize(entities.capacity(), false);
        let is_unmatched = &mut self.is_unmatched[..];
        let slots = seen.as_packed().unwrap_or_else(|| {
            self.slots.clear();
            seen.for_each(|slot| self.slots.push(slot));
            &self.slots
        });
        let in_view = own.into_iter().chain(entities.handles_at(slots));
        in_view.clone().for_each(|target| is_unmatched[target as usize] = true);
        let mut take = |target: Handle| std::mem::take(&mut is_unmatched[target as usize]);
        self.left.clear();
        for (chunk, start) in words.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            let left = chunk.iter().rev().fold(0, |left, word| 2 * left + u64::from(!take(word.target())));
            self.left.extend(places_in(left, start));
        }
        // The newest targets are mostly the last.
        let count = slots.len() + usize::from(own.is_some()) + self.left.len() - words.len();
        self.entered.clear();
        self.entered.extend(in_view.rev().filter(|&target| take(target)).take(count));
        self.entered.reverse();
    }
}
