//! Groups the events of one change by watcher.

use super::entities::Entities;
use crate::events::{BATCH_HEADER, Kind, Queue};
use crate::memory::{self, Footprint};
use crate::pairs::{Marks, Pairs, VIEW};
use crate::{Id, Slot};

/// A batch has a list each for leaves, enters and moves.
const LISTS: usize = 3;

/// An id on its way into a list.
#[derive(Clone, Copy)]
struct Mention {
    target: Id,
    list: usize,
}

/// The stored views after a change, and the targets that moved in it, marked as seen.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub pairs: &'a Pairs,
    pub movers: &'a Marks,
}

#[derive(Default)]
pub struct Batches {
    mentions: Vec<Mention>,
    /// The watcher of each batch.
    watchers: Vec<Slot>,
    /// The length of each list of each batch; while writing, where its next id goes.
    lengths: Vec<usize>,
    /// By slot: one more than the number of its batch, or 0.
    batch_of: Vec<u32>,
}

impl Batches {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.watchers.is_empty()
    }

    #[inline(always)]
    pub fn mention<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot, kind: Kind, target: Id) {
        let batch = match self.batch_of.get(watcher as usize) {
            Some(&number) if number > 0 => number - 1,
            _ => self.open(entities, watcher),
        };
        let list = LISTS * batch as usize + kind as usize;
        self.lengths[list] += 1;
        memory::push(&mut self.mentions, Mention { target, list });
    }

    /// Gives a watcher a batch, in case [`Batches::write`] finds moves for it.
    pub fn expect_moves<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot) {
        self.open(entities, watcher);
    }

    /// Sorts the mentions into the queue, by counting. Moves that are not mentioned come from the `views`.
    pub fn write<const D: usize>(&mut self, entities: &Entities<D>, queue: &mut Queue, views: Option<Views>) {
        for (&watcher, lists) in self.watchers.iter().zip(self.lengths.as_chunks_mut::<LISTS>().0) {
            // The targets that have just entered are at the end of a view.
            let view = views.map_or(&[][..], |views| views.pairs.list(watcher, VIEW));
            let stayed = &view[..view.len().saturating_sub(lists[Kind::Enter as usize])];
            let mentioned: usize = lists.iter().sum();
            let words = queue.room(Kind::Batch, BATCH_HEADER + mentioned + stayed.len());
            let header = words.len();
            words.resize(header + BATCH_HEADER + mentioned, 0);
            if let Some(Views { movers, .. }) = views {
                words
                    .extend(stayed.iter().filter(|&&target| movers.is_seen(target)).map(|&target| entities[target].id));
            }
            let ([left, entered, _], all) = (*lists, words.len() - header - BATCH_HEADER);
            let [left, entered, moved] = [left, entered, all - left - entered].map(|length| length as i64);
            words[header..header + BATCH_HEADER].copy_from_slice(&[entities[watcher].id, left, entered, moved]);
            if all == 0 {
                words.truncate(header);
            }
            let mut at = header + BATCH_HEADER;
            for list in lists {
                at += std::mem::replace(list, at);
            }
            self.batch_of[watcher as usize] = 0;
        }
        let (words, next) = (&mut queue.room(Kind::Batch, 0)[..], &mut self.lengths[..]);
        for &Mention { target, list } in &self.mentions {
            words[next[list]] = target;
            next[list] += 1;
        }
        self.recycle();
    }

    pub fn recycle(&mut self) {
        memory::recycle(&mut self.mentions);
        memory::recycle(&mut self.watchers);
        memory::recycle(&mut self.lengths);
    }

    pub fn bytes(&self) -> usize {
        self.mentions.bytes() + self.watchers.bytes() + self.lengths.bytes() + self.batch_of.bytes()
    }

    fn open<const D: usize>(&mut self, entities: &Entities<D>, watcher: Slot) -> u32 {
        // An id that was removed and added again gets one batch, kept under its present bearer.
        let entity = &entities[watcher];
        let owner = if entity.removed { entities.find(entity.id).unwrap_or(watcher) } else { watcher };
        memory::cover(&mut self.batch_of, owner);
        if self.batch_of[owner as usize] == 0 {
            self.watchers.push(owner);
            self.lengths.extend_from_slice(&[0; LISTS]);
            self.batch_of[owner as usize] = self.watchers.len() as u32;
        }
        self.batch_of[owner as usize] - 1
    }
}
