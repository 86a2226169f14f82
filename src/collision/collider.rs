//! The calls of a collider.

use super::bodies::{Bodies, Fixture};
use super::find::{self, Finder};
use super::step;
use crate::Id;
use crate::error::{Error, Result};
use crate::events::{Kind, Queue};
use crate::geometry::{Aabb, Point};
use crate::index::Structure;
use crate::store::cap::{self, Capped, Growth, MemoryCap};
use crate::store::{Allowance, Delta, Discard, Edit, Store, VIEW};

/// A world of hit boxes.
// The queue comes first, as in a space.
#[repr(C)]
pub struct Collider<const D: usize> {
    queue: Queue,
    bodies: Bodies<D>,
    store: Store,
    cap: MemoryCap,
    searching: find::Scratch<D>,
    deciding: step::Scratch,
    delta: Delta,
}

impl<const D: usize> Collider<D> {
    /// An empty world.
    pub fn new(structure: Structure, max_bytes: usize) -> Self {
        let ((store, searching, deciding, delta), mut queue) = (Default::default(), Queue::new(D));
        queue.attach(Kind::BodyCallback);
        Self {
            queue,
            bodies: Bodies::new(structure),
            store,
            cap: MemoryCap::new(max_bytes),
            searching,
            deciding,
            delta,
        }
    }

    /// Adds a body.
    pub fn add(&mut self, id: Id, position: Point<D>, fixture: &Fixture<D>) -> Result<()> {
        if self.has(id) {
            return Err(Error::IdPresent(id));
        }
        cap::check(self)?;
        let slot = self.store.insert(id);
        self.bodies.insert(slot, position, fixture);
        self.store.enqueue(slot, Edit::Changed);
        cap::count(self, Growth::Small);
        Ok(())
    }

    /// Moves a body.
    pub fn move_to(&mut self, id: Id, to: Point<D>) -> Result<()> {
        let slot = cap::slot_to_change(self, id)?;
        self.store.enqueue(slot, Edit::Moved);
        if self.bodies.move_to(slot, to) {
            cap::count(self, Growth::Small);
        }
        Ok(())
    }

    /// Replaces a body's options.
    pub fn set(&mut self, id: Id, fixture: &Fixture<D>) -> Result<()> {
        let slot = cap::slot_to_change(self, id)?;
        self.bodies.set_fixture(slot, fixture);
        self.store.enqueue(slot, Edit::Changed);
        cap::count(self, Growth::Small);
        Ok(())
    }

    /// Removes a body, whatever the memory. Returns whether it was present.
    pub fn remove(&mut self, id: Id) -> bool {
        let Some(slot) = self.store.remove(id) else { return false };
        self.bodies.disable(slot);
        self.store.enqueue(slot, Edit::Changed);
        true
    }

    /// Fires the hits that ended, then those that began. At `max_bytes` it stops, and the rest waits.
    pub fn step(&mut self) -> Result<()> {
        let (max_bytes, held_bytes) =
            (self.cap.max_bytes(), self.bytes() - self.queue.spare_bytes() - self.delta.bytes());
        let allowance = Allowance { max_bytes, held_bytes, has_moves: false, queues_moves: false };
        let Self { queue, bodies, store, searching, deciding, delta, .. } = self;
        step::decide(
            store,
            &mut Finder { bodies, records: store.records(), scratch: searching },
            deciding,
            allowance,
            delta,
        );
        store.commit(delta, |store, delta| write_events(store, bodies, delta, queue));
        let is_stopped = !delta.unsettled.is_empty();
        store.finish(delta);
        cap::tidy(self);
        cap::count(self, Growth::Any);
        if is_stopped { Err(Error::Stopped(max_bytes)) } else { Ok(()) }
    }

    /// Where the events wait.
    #[inline]
    pub fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }

    /// Its queries and rays.
    pub fn finder(&mut self) -> Finder<'_, D> {
        Finder { bodies: &self.bodies, records: self.store.records(), scratch: &mut self.searching }
    }

    /// Whether a body is present.
    pub fn has(&self, id: Id) -> bool {
        self.store.records().find(id).is_some()
    }

    /// Where a body is.
    pub fn position(&self, id: Id) -> Option<Point<D>> {
        Some(self.bodies[self.store.records().find(id)?].position)
    }

    /// A body's options.
    pub fn fixture(&self, id: Id) -> Option<Fixture<D>> {
        Some(self.bodies[self.store.records().find(id)?].fixture)
    }

    /// How many bodies there are.
    pub fn count(&self) -> usize {
        self.store.records().count()
    }

    /// How many hits there were at the last step, one for each direction.
    pub fn pair_count(&self) -> usize {
        self.store.pair_count()
    }

    /// Appends all ids.
    pub fn ids(&self, out: &mut Vec<Id>) {
        out.extend(self.store.records().present().map(|(_, record)| record.id));
    }

    /// Appends what a body hit at the last step.
    pub fn hits(&self, id: Id, out: &mut Vec<Id>) {
        if let Some(slot) = self.store.records().find(id) {
            out.extend(self.store.pairs().set(slot, VIEW).iter().map(|other| self.store.records()[other].id));
        }
    }

    /// Appends the nodes of its structures.
    pub fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        self.bodies.classes.outline(boxes);
    }

    /// Its structure and its `max_bytes`.
    pub fn config(&self) -> (Structure, usize) {
        (self.bodies.classes.structure, self.cap.max_bytes())
    }

    /// The heap memory that it holds, queued events included.
    pub fn bytes(&self) -> usize {
        self.held_bytes()
    }

    /// [`Collider::bytes`] as of the last change that may have raised it.
    #[inline]
    pub fn counted_bytes(&self) -> usize {
        self.cap.counted()
    }

    /// Panics unless its invariants hold.
    #[cfg(any(test, feature = "oracle"))]
    pub fn validate(&self) {
        self.store.validate();
        assert!(
            self.bodies.classes.validate().iter().all(|(_, entry)| self.bodies[entry.slot].position == entry.position)
        );
    }
}

fn write_events<const D: usize>(store: &Store, bodies: &Bodies<D>, delta: &Delta, queue: &mut Queue) {
    let id_of = |slot| store.records()[slot].id;
    queue.push_pairs(Kind::Leave, &delta.leaves, id_of);
    queue.push_pairs(Kind::Enter, &delta.enters, id_of);
    for &[body, other] in delta.enters.iter().filter(|pair| bodies[pair[0]].fixture.callback != 0) {
        queue.push(Kind::BodyCallback, [bodies[body].fixture.callback, id_of(other)]);
    }
    queue.seal();
    queue.recycle_if_idle();
}

impl<const D: usize> Capped for Collider<D> {
    #[inline]
    fn accounts(&mut self) -> (&mut MemoryCap, &Store) {
        (&mut self.cap, &self.store)
    }

    fn held_bytes(&self) -> usize {
        let scratch = self.searching.bytes() + self.deciding.bytes() + self.delta.bytes();
        size_of::<Self>() + self.queue.bytes() + self.bodies.bytes() + self.store.bytes() + self.cap.bytes() + scratch
    }

    fn queues_leaves(&self) -> bool {
        self.queue.wants(Kind::Leave)
    }

    fn trim(&mut self) {
        (self.searching, self.deciding, self.delta) = Default::default();
        self.store.trim();
        self.queue.trim();
    }

    fn compact(&mut self, discard: Discard) {
        self.bodies.renumber(&self.store.compact(discard));
    }
}
