//! A step: finds the hits that began and ended among the bodies that changed.

use super::Collider;
use crate::Slot;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::index::Classes;
use crate::memory;
use crate::pairs::{Marks, VIEW, WATCHERS, projected_bytes};

impl<const D: usize> Collider<D> {
    /// Raises the hits that ended, then those that began. At `max_bytes` it stops, and the rest waits.
    pub fn step(&mut self) -> Result<()> {
        let mut changed = std::mem::take(&mut self.changed);
        let (mut done, mut is_stopped) = (0, false);
        for at in 0..changed.len() {
            let slot = changed[at];
            // Removals are settled whatever the memory.
            if (is_stopped && !self.bodies[slot as usize].removed) || !self.judge(slot) {
                is_stopped = true;
                continue;
            }
            changed.swap(done, at);
            done += 1;
        }
        self.apply();
        for slot in changed.drain(..done) {
            self.bodies[slot as usize].changed = false;
            if self.bodies[slot as usize].removed {
                self.bodies.remove(slot as usize);
                self.hits.free(slot);
            }
        }
        self.changed = changed;
        let is_tight = is_stopped || self.bytes() > self.max_bytes;
        if memory::is_sparse(self.bodies.len(), self.bodies.capacity(), is_tight) {
            self.compact();
        } else if is_tight {
            self.trim();
        }
        self.measured = self.bytes();
        if is_stopped { Err(Error::Stopped(self.max_bytes)) } else { Ok(()) }
    }

    /// Decides a changed body's hits, and those on it by bodies that will not decide their own.
    /// Returns false, with nothing decided, if there is no room for the new ones.
    fn judge(&mut self, slot: Slot) -> bool {
        let (body, before) = (&self.bodies[slot as usize], (self.begun.len(), self.ended.len()));
        let (solid, removed) = (body.solid(), body.removed);
        let mut overlapping = std::mem::take(&mut self.overlapping);
        if body.fixture.enabled {
            self.for_each_near(&solid.core, solid.radius, |other, body| {
                if other != slot && body.solid().overlaps(&solid) {
                    overlapping.push(other);
                }
            });
        }
        for side in [VIEW, WATCHERS] {
            let pair = |other| if side == VIEW { [slot, other] } else { [other, slot] };
            // A pair with a removed body is that body's to end, since the other may have to wait.
            let is_mine = |other: Slot| {
                let other = &self.bodies[other as usize];
                if removed != other.removed { removed } else { side == VIEW || !other.changed }
            };
            let hit = self.hits.list(slot, side);
            self.marks.reset_to_seen(hit);
            for &other in overlapping.iter().filter(|&&other| is_mine(other)) {
                let [a, b] = pair(other).map(|slot| &self.bodies[slot as usize].fixture);
                if a.mask & b.category != 0 && self.marks.claim(other) == Some(false) {
                    memory::push(&mut self.begun, pair(other));
                }
            }
            for &other in hit.iter().filter(|&&other| self.marks.is_seen(other) && is_mine(other)) {
                memory::push(&mut self.ended, pair(other));
            }
        }
        overlapping.clear();
        self.overlapping = overlapping;

        let adds_hits = self.begun.len() - before.0 > self.ended.len() - before.1;
        if adds_hits && !self.has_room_for_begun() {
            self.begun.truncate(before.0);
            self.ended.truncate(before.1);
            return false;
        }
        true
    }

    fn has_room_for_begun(&self) -> bool {
        let bytes = memory::after_compaction(self.bytes(), self.count(), self.bodies.capacity());
        projected_bytes(bytes, self.hit_count.saturating_sub(self.ended.len()), self.begun.len()) <= self.max_bytes
    }

    fn apply(&mut self) {
        for pair in &self.ended {
            self.queue.push(Kind::Leave, pair.map(|slot| self.bodies[slot as usize].id));
        }
        self.hits.unlink(&mut self.ended, &mut self.marks);
        for &pair in &self.begun {
            let [a, b] = pair.map(|slot| &self.bodies[slot as usize]);
            self.queue.push(Kind::Enter, [a.id, b.id]);
            if a.fixture.callback != 0 {
                self.queue.push(Kind::Struck, [a.fixture.callback, b.id]);
            }
            self.hits.link(pair);
        }
        self.hit_count = self.hit_count + self.begun.len() - self.ended.len();
        memory::recycle(&mut self.begun);
        memory::recycle(&mut self.ended);
        self.queue.seal();
        self.queue.recycle_if_idle();
    }

    /// Files the bodies anew in dense slots, which leaves behind all that a departed crowd had needed.
    #[cold]
    fn compact(&mut self) {
        let (old, mut hits) = (std::mem::take(&mut self.bodies), std::mem::take(&mut self.hits));
        (self.by_id, self.marks) = (Default::default(), Marks::default());
        self.classes = Classes::new(self.classes.structure);
        let (mut kept, mut new_slots) = (Vec::with_capacity(old.len()), vec![0; old.capacity()]);
        for (old_slot, body) in old {
            kept.push(old_slot as Slot);
            new_slots[old_slot] = self.insert(body);
        }
        hits.renumber(&kept, &new_slots);
        self.hits = hits;
        self.changed.iter_mut().for_each(|slot| *slot = new_slots[*slot as usize]);
        self.trim();
    }
}
