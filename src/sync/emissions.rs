//! The events that the game has emitted since the last flush.

use std::collections::VecDeque;

use super::entities::Identity;
use super::entity::Life;
use super::value::Value;
use crate::memory::Footprint;
use crate::store::Renumbering;
use crate::{Id, Slot};

pub struct Emission {
    pub source: Identity,
    pub event: Value,
    /// The one watcher that it is for, which missed it on the way from another sync.
    pub only_for: Option<Id>,
}

#[derive(Default)]
pub struct Emissions {
    /// In the order in which they are sent.
    list: VecDeque<Emission>,
    /// During a flush: the places in `list`, by source.
    index: Vec<(Life, u32)>,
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

    /// Prepares for [`Emissions::between`].
    pub fn index(&mut self) {
        self.index = self.list.iter().zip(0..).map(|(emission, place)| (emission.source.life, place)).collect();
        self.index.sort_unstable();
    }

    /// The places of an entity's events that are for a watcher.
    pub fn between(&self, source: Option<Life>, watcher: Id) -> impl Iterator<Item = u32> {
        let first = self.index.partition_point(|entry| Some(entry.0) < source);
        let places = self.index[first..].iter().take_while(move |entry| Some(entry.0) == source).map(|entry| entry.1);
        places.filter(move |&place| self.list[place as usize].only_for.is_none_or(|id| id == watcher))
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        for Emission { source, .. } in &mut self.list {
            source.slot = renumbering.get(source.slot).unwrap_or(Slot::MAX);
        }
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes() + self.index.bytes() + self.value_bytes
    }
}
