//! The events that the game has emitted, and that no flush has sent yet.

use std::collections::VecDeque;

use super::entities::Handle;
use crate::Id;
use crate::memory::Footprint;
use crate::sync::value::Value;

pub struct Emission {
    pub source: Handle,
    pub event: Value,
    /// The one watcher that it is for, which missed it on the way from another sync.
    pub only_for: Option<Id>,
    /// How many flushes have failed to send it. It goes to no client that had lost sight of its source before them.
    pub age: u8,
}

impl Emission {
    pub fn new(source: Handle, event: Value, only_for: Option<Id>) -> Self {
        Self { source, event, only_for, age: 0 }
    }
}

#[derive(Default)]
pub struct Emissions {
    /// In the order in which they are sent.
    list: VecDeque<Emission>,
    value_bytes: usize,
}

impl Emissions {
    pub fn list(&self) -> &VecDeque<Emission> {
        &self.list
    }

    pub fn push_back(&mut self, emission: Emission) {
        self.value_bytes += emission.event.bytes();
        self.list.push_back(emission);
    }

    pub fn push_front(&mut self, emission: Emission) {
        self.value_bytes += emission.event.bytes();
        self.list.push_front(emission);
    }

    /// Ends a flush that has failed.
    pub fn age(&mut self) {
        self.list.iter_mut().for_each(|emission| emission.age = emission.age.saturating_add(1));
    }

    pub fn retarget(&mut self, new_handle: &impl Fn(Handle) -> Handle) {
        self.list.iter_mut().for_each(|emission| emission.source = new_handle(emission.source));
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes() + self.value_bytes
    }
}
