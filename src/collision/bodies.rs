//! What is: the bodies, and the indexes that find them.

use std::ops::Index;

use super::shape::{Shape, Solid};
use crate::Slot;
use crate::geometry::{MAX_CELL, MIN_CELL, Point, greater, lesser};
use crate::index::{Classes, Entry, Item, Layout, Role, Structure};
use crate::memory::{self, Footprint};
use crate::store::Renumbering;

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

/// A removed body is disabled.
#[derive(Clone, Copy)]
pub struct Body<const D: usize> {
    pub position: Point<D>,
    pub fixture: Fixture<D>,
    level: u8,
}

impl<const D: usize> Body<D> {
    #[inline]
    pub fn solid(&self) -> Solid<D> {
        self.fixture.shape.at(&self.position)
    }

    /// The rule of a collider, given that the two overlap.
    #[inline]
    pub fn can_hit(&self, other: &Self) -> bool {
        self.fixture.enabled && other.fixture.enabled && self.fixture.mask & other.fixture.category != 0
    }

    #[inline]
    fn item(&self, slot: Slot) -> Item<D> {
        Item { entry: Entry { slot, position: self.position, role: Role::MARKER }, view: None }
    }
}

/// The farthest that a body of one class reaches from its centre, along each axis.
pub struct Extent<const D: usize>(pub [f64; D]);

impl<const D: usize> Default for Extent<D> {
    fn default() -> Self {
        Self([0.0; D])
    }
}

/// The bodies, by slot.
pub struct Bodies<const D: usize> {
    bodies: Vec<Body<D>>,
    /// Holds the centres of the enabled bodies, by their level of size.
    pub classes: Classes<D, u8, Extent<D>>,
}

impl<const D: usize> Bodies<D> {
    pub fn new(structure: Structure) -> Self {
        Self { bodies: Vec::new(), classes: Classes::new(structure) }
    }

    pub fn insert(&mut self, slot: Slot, position: Point<D>, fixture: &Fixture<D>) {
        let body = Body { position, fixture: *fixture, level: 0 };
        match self.bodies.get_mut(slot as usize) {
            Some(old) => *old = body,
            None => memory::push(&mut self.bodies, body),
        }
        self.index_insert(slot);
    }

    /// Returns whether memory may have grown.
    #[inline(always)]
    pub fn move_to(&mut self, slot: Slot, to: Point<D>) -> bool {
        let body = &mut self.bodies[slot as usize];
        body.position = to;
        body.fixture.enabled && self.classes.update(body.level, &body.item(slot)).1
    }

    pub fn set_fixture(&mut self, slot: Slot, fixture: &Fixture<D>) {
        self.disable(slot);
        self.insert(slot, self[slot].position, fixture);
    }

    pub fn disable(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot as usize];
        if std::mem::take(&mut body.fixture.enabled) {
            self.classes.remove(body.level, slot);
        }
    }

    /// Indexes the bodies anew under their new slots.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let old = std::mem::replace(self, Self::new(self.classes.structure)).bodies;
        for (slot, old_slot) in renumbering.pairs() {
            self.insert(slot, old[old_slot as usize].position, &old[old_slot as usize].fixture);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bodies.bytes() + self.classes.bytes()
    }

    fn index_insert(&mut self, slot: Slot) {
        let body = &mut self.bodies[slot as usize];
        if !body.fixture.enabled {
            return;
        }
        let half = body.fixture.shape.half_extent();
        let size = half.into_iter().fold(MIN_CELL, greater);
        let level = ((size / MIN_CELL) as u64).ilog2() as u8;
        let levels = self.classes.classes.iter().map(|class| class.key);
        let nearest = levels.min_by_key(|other| other.abs_diff(level));
        body.level = nearest.filter(|other| other.abs_diff(level) <= CLASS_SPREAD).unwrap_or(level);
        if self.classes.get(body.level).is_none() {
            let cell = [lesser(CELL_PER_SIZE * size, MAX_CELL); D];
            self.classes.open(body.level, &Layout { cell, bounds: None, bounds_budget: 0 });
        }
        let Extent(extent) = self.classes.insert(body.level, &body.item(slot));
        *extent = std::array::from_fn(|axis| greater(extent[axis], half[axis]));
    }
}

impl<const D: usize> Index<Slot> for Bodies<D> {
    type Output = Body<D>;

    #[inline]
    fn index(&self, slot: Slot) -> &Body<D> {
        &self.bodies[slot as usize]
    }
}
