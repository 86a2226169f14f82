//! The connected watchers, by id and by slot.

use super::client::Client;
use super::entities::Entities;
use crate::memory::{self, Footprint, Map};
use crate::store::Renumbering;
use crate::{Id, Slot};

#[derive(Default)]
pub struct Clients {
    list: Vec<Client>,
    place_by_id: Map<Id, u32>,
    /// One more than the place in `list`, or 0.
    place_by_slot: Vec<u32>,
    client_bytes: usize,
}

impl Clients {
    pub fn list(&self) -> &[Client] {
        &self.list
    }

    /// The place of a watcher's client. A place is good until a client is removed.
    pub fn find(&self, id: Id) -> Option<usize> {
        self.place_by_id.get(&id).map(|&place| place as usize)
    }

    #[inline(always)]
    pub fn at_slot(&self, slot: Slot) -> Option<usize> {
        (*self.place_by_slot.get(slot as usize)? as usize).checked_sub(1)
    }

    /// Changes a client, but not its slot.
    #[inline(always)]
    pub fn change(&mut self, place: usize, change: impl FnOnce(&mut Client)) {
        let client = &mut self.list[place];
        self.client_bytes -= client.bytes();
        change(client);
        self.client_bytes += client.bytes();
    }

    pub fn set_slot(&mut self, place: usize, slot: Option<Slot>) {
        if let Some(old) = std::mem::replace(&mut self.list[place].slot, slot) {
            self.place_by_slot[old as usize] = 0;
        }
        self.index_slot(place);
    }

    /// Adds a client, in place of any with its id.
    pub fn insert(&mut self, client: Client) {
        self.remove(client.id);
        self.client_bytes += client.bytes();
        self.place_by_id.insert(client.id, self.list.len() as u32);
        memory::push(&mut self.list, client);
        self.index_slot(self.list.len() - 1);
    }

    pub fn remove(&mut self, id: Id) -> Option<Client> {
        let place = self.place_by_id.remove(&id)? as usize;
        self.set_slot(place, None);
        let client = self.list.swap_remove(place);
        self.client_bytes -= client.bytes();
        if let Some(moved) = self.list.get(place) {
            self.place_by_id.insert(moved.id, place as u32);
            self.index_slot(place);
        }
        if self.list.capacity() > 4 * self.list.len() + 64 {
            self.list.shrink_to_fit();
            self.place_by_id.shrink_to_fit();
        }
        Some(client)
    }

    /// `entities` must still have the old numbers.
    pub fn renumber<const D: usize>(&mut self, renumbering: &Renumbering, entities: &Entities<D>) {
        self.place_by_slot = Vec::new();
        for place in 0..self.list.len() {
            self.change(place, |client| client.renumber(renumbering, entities));
            self.index_slot(place);
        }
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes() + self.place_by_id.bytes() + self.place_by_slot.bytes() + self.client_bytes
    }

    fn index_slot(&mut self, place: usize) {
        if let Some(slot) = self.list[place].slot {
            memory::cover(&mut self.place_by_slot, slot);
            self.place_by_slot[slot as usize] = place as u32 + 1;
        }
    }
}
