//! A step: finds the hits that began and ended among the bodies that changed.

use super::{Body, Collider};
use crate::Slot;
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::index::Classes;
use crate::memory;
use crate::pairs::{BYTES_PER_STORED_PAIR, KEPT_AT_A_STOP, Marks, VIEW, WATCHERS, projected_bytes};

impl<const D: usize> Collider<D> {
    /// Raises the hits that ended, then those that began. At `max_bytes` it stops, and the rest waits.
    pub fn step(&mut self) -> Result<()> {
        let mut changed = std::mem::take(&mut self.changed);
        let judged = self.judge_while_there_is_room(&changed);
        let (mut done, is_stopped) = (judged, judged < changed.len());
        for at in judged..changed.len() {
            // The hits that have ended, a removed body's among them, are what makes room for the next step.
            self.judge(changed[at], false);
            if self.bodies[changed[at] as usize].removed {
                changed.swap(done, at);
                done += 1;
            }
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
            self.hits.shrink_to_fit();
            self.trim();
        }
        self.measured = self.bytes();
        if is_stopped { Err(Error::Stopped(self.max_bytes)) } else { Ok(()) }
    }

    /// Returns how many of the changed bodies are decided.
    fn judge_while_there_is_room(&mut self, changed: &[Slot]) -> usize {
        let mut fallback = (0, 0, 0);
        for (at, &slot) in changed.iter().enumerate() {
            let (begun, ended) = (self.begun.len(), self.ended.len());
            if begun <= KEPT_AT_A_STOP || fallback.0 == 0 {
                fallback = (at, begun, ended);
            }
            self.judge(slot, true);
            if self.begun.len() - begun > self.ended.len() - ended && !self.has_room_for_begun() {
                self.begun.truncate(fallback.1);
                self.ended.truncate(fallback.2);
                return fallback.0;
            }
        }
        changed.len()
    }

    /// Decides a changed body's hits, and those on it by bodies that will not decide their own.
    fn judge(&mut self, slot: Slot, finds_new: bool) {
        let body = &self.bodies[slot as usize];
        let (solid, removed) = (body.solid(), body.removed);
        let mut overlapping = std::mem::take(&mut self.overlapping);
        if body.fixture.enabled && !finds_new {
            let partners = [VIEW, WATCHERS].into_iter().flat_map(|side| self.hits.list(slot, side));
            let overlaps = |other: &Body<D>| other.fixture.enabled && other.solid().overlaps(&solid);
            overlapping.extend(partners.filter(|&&other| overlaps(&self.bodies[other as usize])));
        } else if body.fixture.enabled {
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
                if a.mask & b.category != 0 && self.marks.claim(other) == Some(false) && finds_new {
                    memory::push(&mut self.begun, pair(other));
                }
            }
            for &other in hit.iter().filter(|&&other| self.marks.is_seen(other) && is_mine(other)) {
                memory::push(&mut self.ended, pair(other));
            }
        }
        overlapping.clear();
        self.overlapping = overlapping;
    }

    fn has_room_for_begun(&self) -> bool {
        let bytes = memory::after_compaction(self.bytes(), self.count(), self.bodies.capacity());
        let reserved = (self.hit_count - self.ended.len()) * BYTES_PER_STORED_PAIR;
        projected_bytes(bytes, reserved, self.begun.len()) <= self.max_bytes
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
                self.queue.push(Kind::BodyCallback, [a.fixture.callback, b.id]);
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
