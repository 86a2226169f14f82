//! The events that the game has emitted, and that no flush has sent yet.

use std::collections::VecDeque;

use super::entities::{Handle, NOBODY};
use crate::memory::Footprint;
use crate::sync::value::Value;
use crate::{Group, Id};

/// Where an effect is, and the options of the marker that it counts as.
#[allow(missing_docs)]
pub struct Spot {
    pub position: [f64; 3],
    pub category: u32,
    pub only_for: Box<[Group]>,
    /// The one watcher that it is for, which missed it on the way from another sync.
    pub watcher: Option<Id>,
}

/// Who gets an event.
pub enum Scope {
    /// Those that hold its source.
    Holders,
    /// One of them, which missed it on the way from another sync.
    Holder(Id),
    /// One client, and no later one of that watcher.
    Client { id: Id, serial: u32 },
    /// Those that would see a marker there.
    Witnesses(Box<Spot>),
}

pub struct Emission {
    /// [`NOBODY`] unless it is for holders.
    pub source: Handle,
    pub scope: Scope,
    pub event: Value,
    /// How many flushes have failed to send it. It goes to no client that had lost sight of its source before them.
    pub age: u8,
}

impl Emission {
    pub fn new(source: Handle, scope: Scope, event: Value) -> Self {
        Self { source, scope, event, age: 0 }
    }

    fn held_bytes(&self) -> usize {
        let spot = if let Scope::Witnesses(spot) = &self.scope { Some(spot) } else { None };
        self.event.bytes() + spot.map_or(0, |spot| size_of::<Spot>() + size_of_val(&*spot.only_for))
    }
}

#[derive(Default)]
pub struct Emissions {
    /// In the order in which they are sent.
    list: VecDeque<Emission>,
    held_bytes: usize,
    has_addressed: bool,
}

impl Emissions {
    pub fn list(&self) -> &VecDeque<Emission> {
        &self.list
    }

    /// Whether any is not simply for all that hold its source.
    pub fn has_addressed(&self) -> bool {
        self.has_addressed
    }

    pub fn sources(&self) -> impl Iterator<Item = Handle> {
        self.list.iter().map(|emission| emission.source).filter(|&source| source != NOBODY)
    }

    /// Those of `send`, each with the id and the serial of its client.
    pub fn mail(&self) -> impl Iterator<Item = (Id, u32, &Value)> {
        self.list.iter().take_while(|_| self.has_addressed).filter_map(|emission| match emission.scope {
            Scope::Client { id, serial } => Some((id, serial, &emission.event)),
            _ => None,
        })
    }

    pub fn push_back(&mut self, emission: Emission) {
        self.count(&emission);
        self.list.push_back(emission);
    }

    pub fn push_front(&mut self, emission: Emission) {
        self.count(&emission);
        self.list.push_front(emission);
    }

    /// Ends a flush that has failed.
    pub fn age(&mut self) {
        self.list.iter_mut().for_each(|emission| emission.age = emission.age.saturating_add(1));
    }

    pub fn retarget(&mut self, new_handle: &impl Fn(Handle) -> Handle) {
        let with_source = self.list.iter_mut().filter(|emission| emission.source != NOBODY);
        with_source.for_each(|emission| emission.source = new_handle(emission.source));
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes() + self.held_bytes
    }

    fn count(&mut self, emission: &Emission) {
        self.held_bytes += emission.held_bytes();
        self.has_addressed |= !matches!(emission.scope, Scope::Holders);
    }
}

/// The events of `send` that wait for a client to be resumed.
#[derive(Default)]
pub struct Mail {
    events: Vec<Value>,
    held_bytes: usize,
}

impl Mail {
    pub fn events(&self) -> &[Value] {
        &self.events
    }

    pub fn push(&mut self, event: Value) {
        self.held_bytes += event.bytes();
        self.events.push(event);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.events.bytes() + self.held_bytes
    }
}
