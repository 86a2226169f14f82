//! Makes each call of a script on a collider, and tests every two bodies beside it.

use std::array;
use std::collections::{BTreeMap, BTreeSet};

use super::listener::{IdPair, Listener, sorted};
use super::script::Script;
use crate::Id;
use crate::collision::{Collider, Fixture, Shape};
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::geometry::Point;
use crate::index::Structure;
use crate::query::Filter;

const SIZES: [f64; 8] = [0.001, 2.5, 2.5, 5.0, 5.0, 7.3, 40.0, 1e12];

#[derive(Clone, Copy)]
struct Body<const D: usize> {
    position: Point<D>,
    fixture: Fixture<D>,
}

impl<const D: usize> Body<D> {
    /// Touching is not enough.
    fn overlaps(&self, other: &Self) -> bool {
        let [(a, a_radius), (b, b_radius)] = [self, other].map(|body| match body.fixture.shape {
            Shape::Box(size) => (size.map(|width| width / 2.0), 0.0),
            Shape::Ball(radius) => ([0.0; D], radius),
        });
        let mut gaps = (0..D).map(|axis| {
            let (from, to) = (self.position[axis], other.position[axis]);
            ((from - a[axis]) - (to + b[axis])).max((to - b[axis]) - (from + a[axis]))
        });
        match a_radius + b_radius {
            0.0 => gaps.all(|gap| gap < 0.0),
            radii => gaps.map(|gap| gap.max(0.0) * gap.max(0.0)).sum::<f64>() < radii * radii,
        }
    }

    fn hits(&self, other: &Self) -> bool {
        let (own, its) = (&self.fixture, &other.fixture);
        own.enabled && its.enabled && own.mask & its.category != 0 && self.overlaps(other)
    }
}

pub struct ColliderGame<'a, const D: usize> {
    script: Script<'a>,
    world: Collider<D>,
    bodies: BTreeMap<Id, Body<D>>,
    listener: Listener,
    /// The hits that were told of a body that is removed now. Each must end, although its id may be back.
    doomed: BTreeSet<IdPair>,
}

impl<'a, const D: usize> ColliderGame<'a, D> {
    pub fn new(mut script: Script<'a>) -> Self {
        let mut world = Collider::new(script.pick(&[Structure::Quadtree, Structure::Rtree]), script.max_bytes());
        world.queue().attach(Kind::Leave);
        world.queue().attach(Kind::Enter);
        Self { script, world, bodies: BTreeMap::new(), listener: Listener::default(), doomed: BTreeSet::new() }
    }

    pub fn play(mut self) {
        while !self.script.is_over() {
            let outcome = self.call();
            assert!(matches!(outcome, Ok(()) | Err(Error::OverLimit(_))) && self.world.queue().is_idle());
            super::assert_near_cap(self.world.bytes(), self.world.config().1);
            if self.script.one_in(4) {
                self.step();
            }
            if self.script.one_in(8) {
                self.compare_reads();
            }
        }
        self.thin_out(0);
        assert!((0..20).any(|_| self.step()), "an empty world stays at its cap");
    }

    fn call(&mut self) -> Result<()> {
        let (id, roll) = (self.script.id(), self.script.byte());
        let Some(&Body { mut position, mut fixture }) = self.bodies.get(&id) else {
            let position = self.script.point();
            return self.add(id, position);
        };
        match roll {
            0..20 => {
                self.remove(id);
                return Ok(());
            }
            20 => {
                self.thin_out(8);
                return Ok(());
            }
            21..24 => return self.script.ids().take(60).try_for_each(|id| self.add(id, position)),
            24..60 => {
                fixture = self.fixture();
                self.world.set(id, &fixture)?;
            }
            _ => {
                position = self.script.step(position);
                self.world.move_to(id, position)?;
            }
        }
        self.bodies.insert(id, Body { position, fixture });
        Ok(())
    }

    fn add(&mut self, id: Id, position: Point<D>) -> Result<()> {
        if !self.world.has(id) {
            let fixture = self.fixture();
            self.world.add(id, position, &fixture)?;
            self.bodies.insert(id, Body { position, fixture });
        }
        Ok(())
    }

    fn remove(&mut self, id: Id) {
        assert!(self.world.remove(id) && self.bodies.remove(&id).is_some());
        self.doomed.extend(self.listener.pairs.iter().filter(|pair| pair.0 == id || pair.1 == id));
    }

    fn thin_out(&mut self, kept: usize) {
        self.bodies.keys().copied().skip(kept).collect::<Vec<_>>().into_iter().for_each(|id| self.remove(id));
    }

    fn fixture(&mut self) -> Fixture<D> {
        let lengths = array::from_fn(|_| self.script.pick(&SIZES));
        let shape = if self.script.one_in(2) { Shape::Box(lengths) } else { Shape::Ball(lengths[0]) };
        let (category, mask) =
            self.script.pick(&[(1, u32::MAX), (1, u32::MAX), (1, 1), (2, 1), (3, 2), (0, 3), (1, 0)]);
        let (enabled, callback) = self.script.pick(&[(true, 0), (true, 0), (true, 7), (true, 8), (false, 7)]);
        Fixture { shape, category, mask, enabled, callback }
    }

    /// Returns whether it settled all.
    fn step(&mut self) -> bool {
        let outcome = self.world.step();
        super::assert_near_cap(self.world.bytes(), self.world.config().1);
        let heard = self.listener.hear::<D>(self.world.queue());
        let (bodies, [leaves, enters, _]) = (&self.bodies, &heard.pairs);
        let hits = |pair: &IdPair| pair.0 != pair.1 && bodies[&pair.0].hits(&bodies[&pair.1]);
        assert!(leaves.iter().all(|pair| self.doomed.remove(pair) || !hits(pair)), "a hit ends that holds");
        assert!(enters.iter().all(hits), "a hit begins that does not hold");
        let callbacks = enters.iter().map(|(id, other)| (bodies[id].fixture.callback, *other));
        assert_eq!(sorted(heard.callbacks), sorted(callbacks.filter(|call| call.0 != 0)), "callbacks");
        if outcome.is_ok() {
            let all = bodies.keys().flat_map(|&id| bodies.keys().map(move |&other| (id, other)));
            assert_eq!(self.listener.pairs, all.filter(hits).collect(), "hits");
            assert!(self.doomed.is_empty(), "a hit outlives its body");
        }
        outcome.is_ok()
    }

    fn compare_reads(&mut self) {
        self.world.validate();
        assert_eq!((self.world.count(), self.world.pair_count()), (self.bodies.len(), self.listener.pairs.len()));
        let (id, mut found) = (self.script.id(), Vec::new());
        if self.doomed.is_empty() {
            self.world.hits(id, &mut found);
            assert_eq!(sorted(found.drain(..)), self.listener.view_of(id), "hits");
        }
        let probe = Body { position: self.script.point(), fixture: self.fixture() };
        self.world.finder().query(&probe.fixture.shape.at(&probe.position), Filter::default(), &mut found);
        let expected = self.bodies.iter().filter(|(_, body)| body.fixture.enabled && body.overlaps(&probe));
        assert_eq!(sorted(found), sorted(expected.map(|(&id, _)| id)), "a query");
    }
}
