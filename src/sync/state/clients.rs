//! The connected watchers, by id and by slot.

use std::rc::Rc;

use super::emissions::Mail;
use super::view::View;
use super::view_log::Link;
use crate::memory::{self, Footprint, Map};
use crate::store::Renumbering;
use crate::sync::message::Pose;
use crate::sync::settings::Budget;
use crate::sync::value::Table;
use crate::{Id, Slot};

/// What the space has done to a client's view since the last flush.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewChange {
    None,
    /// It has the same targets, but something has happened to one of them or to the watcher.
    News,
    /// The log has all its enters and leaves, of which this is the last.
    Logged(Link),
    EntersOrLeaves,
    /// It may have targets that the sync has never heard of.
    Replaced,
}

/// What serving a client changes, beside its view.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// The number of its last list.
    pub seq: i64,
    /// The flush that made it.
    pub sent_at: i64,
    /// Its next list begins with a reset.
    pub starts_over: bool,
    /// The last flush served it, or had nothing for it.
    pub is_in_step: bool,
    /// Its options have changed, and so it may be the friend of others than before.
    pub is_regrouped: bool,
    /// The next flush has work for it, even if nothing happens.
    pub is_owed: bool,
    /// Its last list was cut down to its budget.
    pub has_waits: bool,
    /// And its own entity went first in that list.
    pub own_went_first: bool,
}

/// What another sync has recorded of one entity that a client holds.
#[derive(Clone, Default)]
pub struct RecordedCopy {
    pub fields: Option<Rc<Table>>,
    /// The names whose value the client lacks, as a set. Without it, any may be wrong.
    pub owed: Option<Rc<Table>>,
    /// Without it, the client is owed a move.
    pub pose: Option<Pose>,
}

pub struct Client {
    pub id: Id,
    /// Tells it from earlier clients of its watcher.
    pub serial: u32,
    /// Its tick, less the number of the flush. It has counted other syncs' flushes too.
    pub tick_offset: i64,
    /// `None` from the removal of its entity until the next flush, by which the id may have been added again.
    pub slot: Option<Slot>,
    /// `None` for the sync's own.
    pub budget: Option<Budget>,
    pub is_paused: bool,
    pub view_change: ViewChange,
    pub progress: Progress,
    pub view: View,
    /// From an `adopt` to the next flush, which compares them with what it publishes: one for each of the first pairs.
    pub copies: Box<[RecordedCopy]>,
    pub mail: Option<Box<Mail>>,
}

impl Client {
    /// A client that holds nothing.
    pub fn new(id: Id, slot: Slot, serial: u32) -> Self {
        let (progress, view_change) = (Progress { starts_over: true, ..Progress::default() }, ViewChange::Replaced);
        let (tick_offset, budget, is_paused, view, copies, mail) = Default::default();
        Self { id, serial, tick_offset, slot: Some(slot), budget, is_paused, view_change, progress, view, copies, mail }
    }

    /// Forgets all that it holds, and counts its lists on from `seq`.
    pub fn start_over(&mut self, seq: i64) {
        self.progress = Progress { seq, starts_over: true, ..Progress::default() };
        (self.view_change, self.view, self.copies) = (ViewChange::Replaced, View::default(), Box::default());
    }

    /// Its slot during a flush, which begins by dropping the clients that have none.
    pub fn watcher(&self) -> Slot {
        self.slot.expect("the client has an entity")
    }

    pub fn may_hold_gone_entities(&self) -> bool {
        !self.progress.is_in_step || self.view_change != ViewChange::None
    }

    fn bytes(&self) -> usize {
        let tables = self.copies.iter().flat_map(|copy| [&copy.fields, &copy.owed]).flatten();
        let copies = size_of_val(&*self.copies) + tables.map(|table| table.bytes()).sum::<usize>();
        self.view.bytes() + copies + self.mail.as_ref().map_or(0, |mail| mail.bytes())
    }
}

#[derive(Default)]
pub struct Clients {
    list: Vec<Client>,
    place_by_id: Map<Id, u32>,
    /// One more than the place in `list`, or 0.
    place_by_slot: Vec<u32>,
    client_bytes: usize,
    last_serial: u32,
}

impl Clients {
    pub fn list(&self) -> &[Client] {
        &self.list
    }

    /// The place of a watcher's client. A place is good until a client is removed.
    pub fn find(&self, id: Id) -> Option<usize> {
        self.place_by_id.get(&id).map(|&place| place as usize)
    }

    /// The same, unless the watcher has been disconnected since it had that serial.
    pub fn find_same(&self, id: Id, serial: u32) -> Option<usize> {
        self.find(id).filter(|&place| self.list[place].serial == serial)
    }

    pub fn next_serial(&mut self) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.last_serial
    }

    #[inline]
    pub fn at_slot(&self, slot: Slot) -> Option<usize> {
        (*self.place_by_slot.get(slot as usize)? as usize).checked_sub(1)
    }

    /// What has happened to a watcher's view, if it has a client.
    #[inline]
    pub fn view_change_mut(&mut self, watcher: Slot) -> Option<&mut ViewChange> {
        self.at_slot(watcher).map(|place| &mut self.list[place].view_change)
    }

    #[inline]
    pub fn note_news(&mut self, watcher: Slot) {
        if let Some(change @ ViewChange::None) = self.view_change_mut(watcher) {
            *change = ViewChange::News;
        }
    }

    /// Changes a client, but not its slot.
    #[inline]
    pub fn change<T>(&mut self, place: usize, change: impl FnOnce(&mut Client) -> T) -> T {
        let client = &mut self.list[place];
        self.client_bytes -= client.bytes();
        let result = change(client);
        self.client_bytes += client.bytes();
        result
    }

    pub fn set_slot(&mut self, place: usize, slot: Option<Slot>) {
        let client = &mut self.list[place];
        (client.view_change, client.progress.is_regrouped) = (ViewChange::Replaced, true);
        if let Some(old) = std::mem::replace(&mut client.slot, slot) {
            self.place_by_slot[old as usize] = 0;
        }
        self.index_slot(place);
    }

    /// Adds a client, in place of any with its id. Returns its place.
    pub fn insert(&mut self, client: Client) -> usize {
        self.remove(client.id);
        self.client_bytes += client.bytes();
        self.place_by_id.insert(client.id, self.list.len() as u32);
        memory::push(&mut self.list, client);
        self.index_slot(self.list.len() - 1);
        self.list.len() - 1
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

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.place_by_slot = Vec::new();
        for place in 0..self.list.len() {
            self.list[place].slot = self.list[place].slot.and_then(|slot| renumbering.get(slot));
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
