//! The connected watchers, by id and by slot.

use super::client::Client;
use super::entities::Entities;
use super::ledger::Crossing;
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
    detached_count: usize,
    /// The latest changes to views, each with its client's place. Mostly a flush follows and uses them up, so
    /// they are filed with their clients only when one of those is needed whole.
    recent: Vec<(u32, Crossing)>,
}

/// The recent crossings, sorted by client.
pub struct CrossingsByClient {
    crossings: Vec<Crossing>,
    /// Where each client's begin, and then where the last end.
    starts: Vec<u32>,
}

impl CrossingsByClient {
    #[inline(always)]
    pub fn of(&self, place: usize) -> &[Crossing] {
        &self.crossings[self.starts[place] as usize..self.starts[place + 1] as usize]
    }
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

    /// [`Clients::at_slot`], unless that client is detached.
    #[inline(always)]
    pub fn follower_at(&self, slot: Slot) -> Option<usize> {
        self.at_slot(slot).filter(|&place| self.detached_count == 0 || !self.list[place].is_detached)
    }

    /// Notes a change to a follower's view.
    #[inline(always)]
    pub fn note(&mut self, place: usize, crossing: Crossing) {
        memory::push(&mut self.recent, (place as u32, crossing));
    }

    /// The targets that have lately entered a view.
    pub fn recent_entrants(&self) -> impl Iterator<Item = Slot> {
        self.recent
            .iter()
            .filter_map(|&(_, crossing)| if let Crossing::Enter(slot) = crossing { Some(slot) } else { None })
    }

    /// Whether more has been noted than one tick is likely to bring.
    pub fn has_many_crossings(&self) -> bool {
        self.recent.len() > 64 * (self.list.len() + 16)
    }

    /// Gives each client its recent crossings. This must come before a client is detached or exported.
    #[inline]
    pub fn file_crossings<const D: usize>(&mut self, entities: &Entities<D>) {
        self.file_crossings_of(|_| true, entities);
    }

    /// Ends a flush, which has used the crossings of all but the paused.
    pub fn drop_served_crossings<const D: usize>(&mut self, entities: &Entities<D>) {
        if self.list.iter().any(|client| client.is_paused) {
            self.file_crossings_of(|client| client.is_paused, entities);
        } else {
            memory::recycle(&mut self.recent);
        }
    }

    pub fn crossings_by_client(&self) -> CrossingsByClient {
        let mut starts = vec![0; self.list.len() + 2];
        self.recent.iter().for_each(|&(place, _)| starts[place as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut crossings = vec![Crossing::Enter(0); self.recent.len()];
        for &(place, crossing) in &self.recent {
            crossings[starts[place as usize + 1] as usize] = crossing;
            starts[place as usize + 1] += 1;
        }
        CrossingsByClient { crossings, starts }
    }

    /// Changes a client, but not its slot.
    #[inline(always)]
    pub fn change(&mut self, place: usize, change: impl FnOnce(&mut Client)) {
        let client = &mut self.list[place];
        self.client_bytes -= client.bytes();
        self.detached_count -= usize::from(client.is_detached);
        change(client);
        self.client_bytes += client.bytes();
        self.detached_count += usize::from(client.is_detached);
    }

    pub fn set_slot(&mut self, place: usize, slot: Option<Slot>) {
        if let Some(old) = std::mem::replace(&mut self.list[place].slot, slot) {
            self.place_by_slot[old as usize] = 0;
        }
        self.index_slot(place);
    }

    /// Adds a client, in place of any with its id.
    pub fn insert<const D: usize>(&mut self, client: Client, entities: &Entities<D>) {
        self.remove(client.id, entities);
        self.client_bytes += client.bytes();
        self.detached_count += usize::from(client.is_detached);
        self.place_by_id.insert(client.id, self.list.len() as u32);
        memory::push(&mut self.list, client);
        self.index_slot(self.list.len() - 1);
    }

    pub fn remove<const D: usize>(&mut self, id: Id, entities: &Entities<D>) -> Option<Client> {
        let place = self.place_by_id.remove(&id)? as usize;
        self.file_crossings(entities);
        self.set_slot(place, None);
        let client = self.list.swap_remove(place);
        self.client_bytes -= client.bytes();
        self.detached_count -= usize::from(client.is_detached);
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
        self.file_crossings(entities);
        self.place_by_slot = Vec::new();
        for place in 0..self.list.len() {
            self.change(place, |client| client.renumber(renumbering, entities));
            self.index_slot(place);
        }
    }

    /// Gives back spare room.
    pub fn trim(&mut self) {
        self.recent.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.list.bytes()
            + self.place_by_id.bytes()
            + self.place_by_slot.bytes()
            + self.recent.bytes()
            + self.client_bytes
    }

    fn file_crossings_of<const D: usize>(&mut self, keeps: impl Fn(&Client) -> bool, entities: &Entities<D>) {
        for (place, crossing) in std::mem::take(&mut self.recent) {
            if keeps(&self.list[place as usize]) {
                self.change(place as usize, |client| client.note(crossing, entities));
            }
        }
    }

    fn index_slot(&mut self, place: usize) {
        if let Some(slot) = self.list[place].slot {
            memory::cover(&mut self.place_by_slot, slot);
            self.place_by_slot[slot as usize] = place as u32 + 1;
        }
    }
}
