//! Hit boxes: which bodies overlap, over the same indexes as sight.

mod find;
mod shape;
mod step;

use slab::Slab;

pub use shape::{NOTATIONS, Notation, Shape, Solid};

use crate::error::{Error, Result};
use crate::events::{Kind, Queue};
use crate::geometry::{MAX_CELL, MIN_CELL, Point, greater, lesser};
use crate::ids::Ids;
use crate::index::{Classes, Entry, Item, Layout, Role, Structure};
use crate::kernel::Kernel;
use crate::memory::{self, Footprint, MAX_ENTITIES};
use crate::pairs::{Marks, Pair, Pairs, VIEW};
use crate::{Id, Slot};

/// A size class is founded by a body, and takes those within this many doublings of its size. Fixed borders would
/// often cut a game's usual sizes in two, and double its searches.
const CLASS_SPREAD: u8 = 2;

/// The cell of a class, in half-widths of its founder.
const CELL_PER_SIZE: f64 = 8.0;

/// The options of a body.
#[derive(Clone, Copy, Debug)]
pub struct Fixture<const D: usize> {
    /// Its outline.
    pub shape: Shape<D>,
    /// What it is.
    pub category: u32,
    /// What it hits.
    pub mask: u32,
    /// Whether it takes part at all.
    pub enabled: bool,
    /// Names its own callback in [`Kind::BodyCallback`] events; 0 for none.
    pub callback: i64,
}

impl<const D: usize> Fixture<D> {
    /// The default options, on a shape of no size.
    pub const POINT: Self = Self { shape: Shape::Ball(0.0), category: 1, mask: u32::MAX, enabled: true, callback: 0 };
}

struct Body<const D: usize> {
    id: Id,
    position: Point<D>,
    /// A removed body is disabled, and kept until the next step.
    fixture: Fixture<D>,
    level: u8,
    removed: bool,
    changed: bool,
}

impl<const D: usize> Body<D> {
    #[inline(always)]
    fn item(&self, slot: Slot) -> Item<D> {
        Item { entry: Entry { slot, position: self.position, role: Role::MARKER }, view: None }
    }
}

#[inline(always)]
fn id_in<const D: usize>(bodies: &Slab<Body<D>>) -> impl Fn(Slot) -> Option<Id> {
    |slot| Some(bodies.get(slot as usize)?.id)
}

/// The farthest that a body of one class reaches from its centre, along each axis.
struct Extent<const D: usize>([f64; D]);

impl<const D: usize> Default for Extent<D> {
    fn default() -> Self {
        Self([0.0; D])
    }
}

/// A world of hit boxes.
#[repr(C)]
pub struct Collider<const D: usize> {
    queue: Queue,
    bodies: Slab<Body<D>>,
    by_id: Ids,
    /// Holds the centres of the enabled bodies.
    classes: Classes<D, Extent<D>>,
    /// A body's view is what it hit at the last step.
    hits: Pairs,
    hit_count: usize,
    changed: Vec<Slot>,
    kernel: Kernel,
    marks: Marks,
    overlapping: Vec<Slot>,
    begun: Vec<Pair>,
    ended: Vec<Pair>,
    max_bytes: usize,
    measured: usize,
}

impl<const D: usize> Collider<D> {
    /// An empty world.
    pub fn new(structure: Structure, max_bytes: usize) -> Self {
        let (bodies, by_id, hits, hit_count, changed, marks, overlapping, begun, ended, measured) = Default::default();
        let (classes, mut queue) = (Classes::new(structure), Queue::new(D));
        queue.attach(Kind::BodyCallback);
        Self {
            bodies,
            by_id,
            classes,
            hits,
            hit_count,
            changed,
            queue,
            kernel: Kernel::new(),
            marks,
            overlapping,
            begun,
            ended,
            max_bytes,
            measured,
        }
    }

    /// Where the events wait.
    #[inline(always)]
    pub fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }

    /// Adds a body.
    pub fn add(&mut self, id: Id, position: Point<D>, fixture: &Fixture<D>) -> Result<()> {
        if self.has(id) {
            return Err(Error::IdPresent(id));
        }
        self.admit()?;
        let slot = self.insert(Body { id, position, fixture: *fixture, level: 0, removed: false, changed: false });
        self.note_change(slot);
        self.measured = self.bytes();
        Ok(())
    }

    /// Moves a body.
    pub fn move_to(&mut self, id: Id, to: Point<D>) -> Result<()> {
        let slot = self.require(id)?;
        self.admit()?;
        let body = &mut self.bodies[slot as usize];
        body.position = to;
        if body.fixture.enabled && self.classes.update(body.level, &body.item(slot)) {
            self.measured = self.bytes();
        }
        self.note_change(slot);
        Ok(())
    }

    /// Replaces a body's options.
    pub fn set(&mut self, id: Id, fixture: &Fixture<D>) -> Result<()> {
        let slot = self.require(id)?;
        self.admit()?;
        self.disable(slot);
        self.bodies[slot as usize].fixture = *fixture;
        self.file(slot);
        self.note_change(slot);
        self.measured = self.bytes();
        Ok(())
    }

    /// Removes a body, whatever the memory. Returns whether it was present.
    pub fn remove(&mut self, id: Id) -> bool {
        let Some(slot) = self.by_id.remove(id, id_in(&self.bodies)) else { return false };
        self.disable(slot);
        self.bodies[slot as usize].removed = true;
        self.note_change(slot);
        true
    }

    /// Whether a body is present.
    pub fn has(&self, id: Id) -> bool {
        self.require(id).is_ok()
    }

    /// Where a body is.
    pub fn position(&self, id: Id) -> Option<Point<D>> {
        Some(self.bodies[self.require(id).ok()? as usize].position)
    }

    /// A body's options.
    pub fn fixture(&self, id: Id) -> Option<Fixture<D>> {
        Some(self.bodies[self.require(id).ok()? as usize].fixture)
    }

    /// How many bodies there are.
    pub fn count(&self) -> usize {
        self.by_id.count()
    }

    /// How many hits there were at the last step, one for each direction.
    pub fn pair_count(&self) -> usize {
        self.hit_count
    }

    /// Appends all ids.
    pub fn ids(&self, out: &mut Vec<Id>) {
        out.extend(self.bodies.iter().filter(|(_, body)| !body.removed).map(|(_, body)| body.id));
    }

    /// Appends what a body hit at the last step.
    pub fn hits(&self, id: Id, out: &mut Vec<Id>) {
        if let Ok(slot) = self.require(id) {
            out.extend(self.hits.list(slot, VIEW).iter().map(|&other| self.bodies[other as usize].id));
        }
    }

    /// Appends the nodes of its structures.
    pub fn outline(&self, boxes: &mut Vec<crate::geometry::Aabb<D>>) {
        self.classes.outline(boxes);
    }

    /// Its structure and its `max_bytes`.
    pub fn config(&self) -> (Structure, usize) {
        (self.classes.structure, self.max_bytes)
    }

    /// The heap memory that it holds, queued events included.
    pub fn bytes(&self) -> usize {
        let tables = self.bodies.bytes() + self.by_id.bytes() + self.classes.bytes() + self.hits.bytes();
        let scratch = self.marks.bytes() + self.overlapping.bytes() + self.begun.bytes() + self.ended.bytes();
        size_of::<Self>() + tables + scratch + self.kernel.bytes() + self.changed.bytes() + self.queue.bytes()
    }

    /// [`Collider::bytes`] as of the last change that may have raised it.
    pub fn measured_bytes(&self) -> usize {
        self.measured
    }

    #[inline(always)]
    fn require(&self, id: Id) -> Result<Slot> {
        self.by_id.find(id, id_in(&self.bodies)).ok_or(Error::UnknownId(id))
    }

    #[inline(always)]
    fn admit(&mut self) -> Result<()> {
        let is_full = |world: &Self| world.measured > world.max_bytes || world.bodies.len() >= MAX_ENTITIES;
        if is_full(self) {
            self.trim();
        }
        if is_full(self) { Err(Error::OverLimit(self.max_bytes)) } else { Ok(()) }
    }

    #[cold]
    fn trim(&mut self) {
        (self.overlapping, self.begun, self.ended) = Default::default();
        self.kernel = Kernel::new();
        self.changed.shrink_to_fit();
        self.queue.trim();
        self.measured = self.bytes();
    }

    fn insert(&mut self, body: Body<D>) -> Slot {
        let id = body.id;
        let slot = memory::insert(&mut self.bodies, body);
        self.by_id.insert(id, slot, id_in(&self.bodies));
        self.hits.cover(slot);
        self.marks.cover(slot);
        self.file(slot);
        slot
    }

    #[inline(always)]
    fn note_change(&mut self, slot: Slot) {
        if !std::mem::replace(&mut self.bodies[slot as usize].changed, true) {
            self.changed.push(slot);
        }
    }

    fn file(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot as usize];
        if !body.fixture.enabled {
            return;
        }
        let half = body.fixture.shape.half_extent();
        let size = half.into_iter().fold(MIN_CELL, greater);
        let level = ((size / MIN_CELL) as u64).ilog2() as u8;
        let levels = self.classes.classes.iter().map(|class| class.level);
        let nearest = levels.min_by_key(|other| other.abs_diff(level));
        body.level = nearest.filter(|other| other.abs_diff(level) <= CLASS_SPREAD).unwrap_or(level);
        if !self.classes.has_level(body.level) {
            let cell = [lesser(CELL_PER_SIZE * size, MAX_CELL); D];
            self.classes.open(body.level, &Layout { cell, bounds: None, bounds_budget: 0 });
        }
        self.classes.insert(body.level, &body.item(slot));
        let Extent(extent) = self.classes.summary_mut(body.level);
        *extent = std::array::from_fn(|axis| greater(extent[axis], half[axis]));
    }

    fn disable(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot as usize];
        if std::mem::take(&mut body.fixture.enabled) {
            self.classes.remove(body.level, slot);
        }
    }
}
