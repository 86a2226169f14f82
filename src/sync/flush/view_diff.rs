//! How a client's record differs from its view in the space.

use std::collections::BTreeSet;

use super::FlushContext;
use super::pass::CHUNK;
use crate::bits::places_in;
use crate::sync::state::{Client, Handle, Link, View, ViewChange, Word};
use crate::{Slot, kernel};

/// Searching a record for more leaves than this takes longer than comparing it.
const MOST_SEARCHED: usize = 32;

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
    /// Finds the differences for a client that is being served.
    #[inline]
    pub fn find<const D: usize>(&mut self, context: &FlushContext<D>, client: &Client) {
        self.left.clear();
        self.entered.clear();
        let is_known = client.progress.is_in_step
            && match client.view_change {
                ViewChange::None | ViewChange::News => true,
                ViewChange::Logged(last) => self.follow_log(context, last, &client.view),
                ViewChange::EntersOrLeaves | ViewChange::Replaced => false,
            };
        if !is_known {
            self.compare(context, client.watcher(), &client.view);
        } else if cfg!(debug_assertions) {
            let mut compared = Self::default();
            compared.compare(context, client.watcher(), &client.view);
            let sorted = |targets: &[Handle]| targets.iter().copied().collect::<BTreeSet<_>>();
            assert_eq!((&compared.left, sorted(&compared.entered)), (&self.left, sorted(&self.entered)));
        }
    }

    /// Returns false if there are too many leaves.
    #[inline]
    fn follow_log<const D: usize>(&mut self, context: &FlushContext<D>, last: Link, view: &View) -> bool {
        for (target, is_enter) in context.view_log.chain(last) {
            if is_enter {
                self.entered.push(target);
            } else if self.left.len() < MOST_SEARCHED {
                let place = kernel::place_of(view.words(), Word::target, target);
                self.left.push(place.expect("a client has a pair for all that it has seen") as u32);
            } else {
                return false;
            }
        }
        self.entered.reverse();
        self.left.sort_unstable();
        true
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
