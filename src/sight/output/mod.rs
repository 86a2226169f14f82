//! Turns a delta into events. This is the only place that writes a space's queue, and it only reads the rest.

mod batches;
mod lod;

use batches::{Batches, Moves};
use lod::Lod;

use super::origins::Origins;
use super::state::Sight;
use crate::events::{Kind, Queue};
use crate::store::{Delta, ImplicitPairs, Marks, Renumbering};
use crate::{Id, Slot};

// The queue comes first, here and in a collider, so the binding reaches it without asking which it has.
#[repr(C)]
pub struct Output {
    pub queue: Queue,
    batches: Batches,
    pub lod: Lod,
    marks: Marks,
}

impl Output {
    pub fn new(dims: usize) -> Self {
        Self { queue: Queue::new(dims), batches: Batches::default(), lod: Lod::default(), marks: Marks::default() }
    }

    #[inline]
    pub fn wants_moves(&self) -> bool {
        self.queue.wants(Kind::Move) || self.queue.wants(Kind::Batch)
    }

    #[inline]
    pub fn wants_leaves(&self) -> bool {
        self.queue.wants(Kind::Leave) || self.queue.wants(Kind::Batch)
    }

    /// A function that queues the enter or the leave of each of some implicit pairs.
    #[inline(always)]
    pub fn implicit_writer(&mut self, pairs: &ImplicitPairs) -> impl FnMut([Id; 2], bool) + use<'_> {
        self.queue.pair_writer(2 * pairs.changed.len())
    }

    /// Queues the other events of a change. Call while the store holds just the pairs that last through it.
    ///
    /// `origins` has the settled positions of the entities that wait.
    #[inline(always)]
    pub fn write<const D: usize>(&mut self, sight: Sight<D>, origins: &Origins<D>, delta: &Delta) {
        let id_of = |slot| sight.id(slot);
        self.queue.push_pairs(Kind::Leave, &delta.leaves, id_of);
        self.queue.push_pairs(Kind::Enter, &delta.enters, id_of);
        if self.wants_moves() || !sight.config().lod.is_empty() {
            self.write_moves_and_batches(sight, origins, delta);
        }
        if self.queue.wants(Kind::Watched) {
            for is_watched in [false, true] {
                for &(target, _) in delta.watched.iter().filter(|flip| flip.1 == is_watched) {
                    self.queue.push(Kind::Watched, [sight.id(target), is_watched.into()]);
                }
            }
        }
        self.queue.seal();
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.lod.renumber(renumbering);
    }

    /// Gives back all scratch space. Call between changes.
    pub fn trim(&mut self) {
        (self.batches, self.marks) = Default::default();
        self.lod.trim();
        self.queue.trim();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.queue.bytes() + self.batches.bytes() + self.lod.bytes() + self.marks.bytes()
    }

    #[inline(never)]
    fn write_moves_and_batches<const D: usize>(&mut self, sight: Sight<D>, origins: &Origins<D>, delta: &Delta) {
        let has_lod = !sight.config().lod.is_empty();
        // A move that was held back tells where its target was settled, although it may have moved on since.
        let settled = |slot| if has_lod && sight.is_waiting(slot) { origins.of(slot) } else { sight.position(slot) };
        let mut moves =
            Moves { of_targets: if self.wants_moves() { &delta.moved } else { &[] }, of_pairs: &delta.implicit.moves };
        if has_lod {
            self.marks.cover(sight.capacity() as Slot);
            moves = Moves {
                of_targets: &[],
                of_pairs: self.lod.take_turn(sight, moves.of_targets, settled, &mut self.marks),
            };
        }
        if self.queue.wants(Kind::Move) {
            let count = moves.of_pairs.len()
                + moves.of_targets.iter().map(|&target| sight.watchers(target).len()).sum::<usize>();
            let words = self.queue.room(Kind::Move, (2 + D) * count);
            moves.for_each(sight, |[watcher, target]| {
                words.extend_from_slice(&[sight.id(watcher), sight.id(target)]);
                words.extend_from_slice(&settled(target).map(|coordinate| coordinate.to_bits() as i64));
            });
        }
        if self.queue.wants(Kind::Batch) {
            self.batches.write(sight, delta, moves, &mut self.marks, &mut self.queue);
        }
    }
}
