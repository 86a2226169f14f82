//! What each entity means in this flush to a client that is in step. This is all that most pairs need.

use std::hint::select_unpredictable;

use super::ledger::Wait;
use super::outbox::{Key, NONE};
use crate::Slot;
use crate::store::SlotSet;

/// Nothing has happened to it. Any value below the four here is the key of its move, which is all that has.
const QUIET: Key = NONE;
/// It is one of the current client's exceptions, and is reviewed as such.
const HIDDEN: Key = NONE - 1;
/// It needs a review for each client.
const EVENTFUL: Key = NONE - 2;
/// It has only moved, and no client has needed that message yet.
const MOVED: Key = NONE - 3;

pub struct News {
    by_slot: Vec<Key>,
    hidden: Vec<(Slot, Key)>,
}

impl News {
    pub fn new(slots: usize) -> Self {
        Self { by_slot: vec![QUIET; slots], hidden: Vec::new() }
    }

    pub fn slot_count(&self) -> usize {
        self.by_slot.len()
    }

    pub fn announce(&mut self, slot: Slot, has_only_moved: bool) {
        self.by_slot[slot as usize] = if has_only_moved { MOVED } else { EVENTFUL };
    }

    /// Takes the plain move that one client was offered, which then serves all others.
    #[inline(always)]
    pub fn learn_move(&mut self, slot: Slot, key: Key) {
        let news = &mut self.by_slot[slot as usize];
        if *news == MOVED {
            *news = key;
        }
    }

    /// Keeps some slots out of the lists, until [`News::reveal`].
    #[inline(always)]
    pub fn hide(&mut self, slots: impl Iterator<Item = Slot>) {
        self.hidden.extend(slots.map(|slot| (slot, std::mem::replace(&mut self.by_slot[slot as usize], HIDDEN))));
    }

    #[inline(always)]
    pub fn reveal(&mut self) {
        self.hidden.drain(..).for_each(|(slot, news)| self.by_slot[slot as usize] = news);
    }

    #[inline(always)]
    pub fn is_hidden(&self, slot: Slot) -> bool {
        self.by_slot[slot as usize] == HIDDEN
    }

    /// Appends the known moves of a view's targets to `keys`, and the targets with other news to `unreviewed`.
    #[inline(always)]
    pub fn list_moves(&self, view: &SlotSet, keys: &mut Vec<Key>, unreviewed: &mut Vec<Slot>) {
        let (by_slot, mut key_count) = (&self.by_slot[..], keys.len());
        keys.resize(key_count + view.len(), NONE);
        let room = &mut keys[..];
        view.for_each(|target| {
            // Whether a target has moved is a toss-up, so that must not be a branch.
            let news = by_slot[target as usize];
            room[key_count] = news;
            key_count += usize::from(news < MOVED);
            if matches!(news, MOVED | EVENTFUL) {
                unreviewed.push(target);
            }
        });
        keys.truncate(key_count);
    }

    /// The message that is all a client lacks of a target, if it is known. `appearance` is the usual one, if made.
    #[inline(always)]
    pub fn known_message(&self, wait: Wait, appearance: Key) -> Option<Key> {
        let news = self.by_slot[wait.target as usize];
        let key = select_unpredictable(wait.lacks_entity & (news != EVENTFUL), appearance, news);
        (key < MOVED).then_some(key)
    }

    /// Whether anything has happened to a slot that is not hidden.
    #[inline(always)]
    pub fn has_any(&self, slot: Slot) -> bool {
        self.by_slot[slot as usize] < HIDDEN
    }

    /// Appends the targets of a view that have any news.
    #[inline(always)]
    pub fn list_targets(&self, view: &SlotSet, targets: &mut Vec<Slot>) {
        let (by_slot, mut count) = (&self.by_slot[..], targets.len());
        targets.resize(count + view.len(), 0);
        let room = &mut targets[..];
        view.for_each(|target| {
            room[count] = target;
            count += usize::from(by_slot[target as usize] < HIDDEN);
        });
        targets.truncate(count);
    }
}
