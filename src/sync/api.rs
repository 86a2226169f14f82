//! The calls of a sync. Each checks all that it can refuse before it changes anything.

use super::flush::Flush;
use super::handover::{self, Record};
use super::message::{FieldChange, Motion};
use super::names::Names;
use super::refusal::{Refusal, Result};
use super::settings::{Budget, Settings};
use super::state::{Client, Emission, Entities, NOBODY, Scope, Spot, State};
use super::synchronizer::Synchronizer;
use super::value::{Table, Value};
use crate::error::Error;
use crate::geometry::Point;
use crate::sight::{ReaderKey, Sight, Space};
use crate::{Id, Slot};

/// The fields of one `update`. Of two writes to one, the later counts.
pub struct Writes<'a> {
    names: &'a mut Names,
    settings: &'a Settings,
    list: &'a mut Vec<FieldChange>,
}

impl Writes<'_> {
    /// Writes a field, or without a value removes it.
    pub fn push(&mut self, name: &[u8], value: Option<Value>) {
        self.list.push((self.names.name(name, &self.settings.access), value));
    }
}

/// One of a space's syncs, for the length of a call.
pub struct SyncApi<'a, const D: usize> {
    space: &'a mut Space<D>,
    key: ReaderKey,
}

impl<'a, const D: usize> SyncApi<'a, D> {
    /// Gives a space a new sync.
    pub fn create(space: &mut Space<D>, settings: Settings) -> Result<ReaderKey> {
        space.check_budget()?;
        Ok(space.add_reader(Box::new(Synchronizer::<D>::new(settings))))
    }

    /// Refuses a sync that is closed.
    #[inline]
    pub fn open(space: &'a mut Space<D>, key: ReaderKey) -> Result<Self> {
        space.reader::<Synchronizer<D>>(key).ok_or(Refusal::Closed)?;
        Ok(Self { space, key })
    }

    /// Frees it. The space stays open.
    pub fn close(self) {
        self.space.remove_reader(self.key);
    }

    /// The bytes that may still be taken under `max_bytes`.
    pub fn room(&mut self) -> usize {
        let has_any = self.space.check_budget().is_ok();
        if has_any { self.space.config().max_bytes.saturating_sub(self.space.counted_bytes()) } else { 0 }
    }

    /// The space's cap.
    pub fn max_bytes(&self) -> usize {
        self.space.config().max_bytes
    }

    fn require(&mut self, id: Id) -> Result<Slot> {
        self.parts().1.find(id).ok_or(Refusal::NotInSpace(id))
    }

    /// Writes and removes the fields that `read` lists, unless it gives up. It is told how many bytes they may take.
    pub fn update<E>(
        &mut self,
        id: Id,
        read: impl FnOnce(&mut Writes, usize) -> std::result::Result<(), E>,
    ) -> Result<std::result::Result<(), E>> {
        let room = self.room();
        let cap = if room == 0 { self.space.check_budget() } else { Ok(()) };
        self.change(id, |state, sight, slot| {
            let State { entities, names, settings, updates, .. } = state;
            entities.find(slot).inspect(|&handle| entities.prefetch(handle));
            let outcome = read(&mut Writes { names, settings, list: &mut updates.writes }, room);
            let writes = updates.unconfirmed();
            let refusal = match !settings.format.needs_utf8() || writes.iter().all(|(name, _)| name.is_utf8()) {
                true if writes.iter().all(|(_, value)| value.is_none()) => Ok(()),
                true => cap.map_err(Refusal::Space),
                false => Err(Refusal::NameNotUtf8),
            };
            if outcome.is_ok() && refusal.is_ok() {
                updates.confirm(entities.touch(slot, sight));
            }
            if !updates.may_wait(room) {
                state.apply_updates();
            }
            if outcome.is_ok() { refusal.map(Ok) } else { Ok(outcome) }
        })?
    }

    /// Sets the heading and speed that go with the position.
    pub fn steer(&mut self, id: Id, motion: Motion) -> Result<()> {
        self.space.check_budget()?;
        self.change(id, |State { entities, .. }, sight, slot| {
            let handle = entities.touch(slot, sight);
            entities.course_mut(handle).steered = motion;
        })
    }

    /// Moves an entity, and flags its move and those of its riders. The space may then have events to deliver.
    pub fn teleport(&mut self, id: Id, to: Point<D>) -> Result<()> {
        self.require(id)?;
        let outcome = self.space.move_to(id, to);
        if matches!(outcome, Ok(()) | Err(Error::Stopped(_))) {
            self.change(id, |state, sight, slot| flag_teleport(&mut state.entities, sight, slot))?;
        }
        Ok(outcome?)
    }

    /// Sends an event with the next flush.
    pub fn emit(&mut self, id: Id, event: Value) -> Result<()> {
        self.space.check_budget()?;
        self.change(id, |State { entities, emissions, .. }, sight, slot| {
            emissions.push_back(Emission::new(entities.touch(slot, sight), Scope::Holders, event));
        })
    }

    /// Sends an event to one client, with the next flush in which it is not paused.
    pub fn send(&mut self, id: Id, event: Value) -> Result<()> {
        let serial = self.change_client(id, |client| client.serial)?;
        self.emit_without_source(Scope::Client { id, serial }, event)
    }

    /// Sends an event to the clients that would see a marker at a spot after the next flush.
    pub fn emit_at(&mut self, spot: Spot, event: Value) -> Result<()> {
        self.emit_without_source(Scope::Witnesses(Box::new(spot)), event)
    }

    fn emit_without_source(&mut self, scope: Scope, event: Value) -> Result<()> {
        self.space.check_budget()?;
        self.settled().0.emissions.push_back(Emission::new(NOBODY, scope, event));
        let (sync, sight) = self.parts();
        if sync.is_count_stale(sight) {
            self.recount();
        }
        Ok(())
    }

    /// An entity's whole state, or one field.
    pub fn state(&mut self, id: Id, field: Option<&[u8]>) -> Option<Value> {
        let (Synchronizer { state: State { entities, .. }, .. }, sight) = self.parts();
        let fields = entities.find(sight.find(id)?).map(|handle| &entities[handle].fields);
        let all = fields.iter().flat_map(|fields| fields.all()).map(|field| (field.name.text(), field.value.clone()));
        match field {
            Some(name) => fields?.get(name).cloned(),
            None => Some(Table::with_fields(all).into()),
        }
    }

    /// Starts a watcher's messages, or starts them over.
    pub fn connect(&mut self, id: Id) -> Result<()> {
        self.prepare_client(id)?;
        self.change(id, |state, _, slot| {
            let clients = &mut state.clients;
            let mut client = clients.remove(id).unwrap_or_else(|| Client::new(id, slot, clients.next_serial()));
            client.start_over(client.progress.seq);
            let place = clients.insert(Client { slot: Some(slot), is_paused: false, ..client });
            state.release_mail(place);
        })
    }

    /// Returns whether the watcher was connected.
    pub fn disconnect(&mut self, id: Id) -> bool {
        let was_connected = self.settled().0.clients.remove(id).is_some();
        if was_connected {
            self.recount();
        }
        was_connected
    }

    /// Holds a watcher's messages back, or lets it catch up.
    pub fn set_paused(&mut self, id: Id, is_paused: bool) -> Result<()> {
        let has_mail = self.change_client(id, |client| {
            client.is_paused = is_paused;
            client.mail.is_some()
        })?;
        if has_mail && !is_paused {
            let state = self.settled().0;
            state.clients.find(id).inspect(|&place| state.release_mail(place));
        }
        Ok(())
    }

    /// Gives a watcher a budget of its own, or the sync's again.
    pub fn set_budget(&mut self, id: Id, budget: Option<Budget>) -> Result<()> {
        if !self.parts().0.state.settings.format.makes_bytes() {
            return Err(Refusal::BudgetWithoutEncoder);
        }
        self.change_client(id, |client| client.budget = budget)
    }

    /// What a watcher's client knows, if it is connected.
    pub fn export(&mut self, id: Id) -> Option<Value> {
        Some(self.record_of(id)?.to_table())
    }

    /// The same, in one string.
    pub fn export_packed(&mut self, id: Id) -> Option<Value> {
        Some(self.record_of(id)?.pack())
    }

    /// Connects a watcher that another sync exported.
    pub fn adopt(&mut self, record: &Value) -> Result<()> {
        self.adopt_record(Record::from_table(record)?)
    }

    /// The same, from a table with the string as its field `packed`.
    pub fn adopt_packed(&mut self, parcel: &Value) -> Result<()> {
        let record = Record::unpack(parcel, self.room())?;
        self.adopt_record(record)
    }

    /// Its options, and the state and motion of its entities.
    pub fn snapshot(&mut self) -> Vec<u8> {
        let (sync, sight) = self.parts();
        handover::snapshot::save(&sync.state, sight)
    }

    /// Fills a new sync from a snapshot. If that is refused, the sync must be closed.
    pub fn restore(&mut self, snapshot: &[u8]) -> crate::snapshot::Result<()> {
        let room = self.room();
        let (state, sight) = self.settled();
        let outcome = handover::snapshot::restore(state, sight, snapshot, room);
        self.recount();
        outcome
    }

    /// Starts to make the lists of a tick. [`SyncApi::end_flush`] must follow, whatever happens.
    pub fn begin_flush(&mut self) -> Result<Flush> {
        let (sync, sight) = self.parts();
        if sync.is_flushing() {
            return Err(Refusal::Flushing);
        }
        for id in sync.follow_ids(sight) {
            self.space.store_view(id)?;
        }
        let held_bytes = self.space.counted_bytes();
        let (sync, sight) = self.parts();
        Ok(sync.begin_flush(sight, held_bytes))
    }

    /// Returns whether the lists are ready. If not, encode the outbox's messages and call again, with no change between.
    pub fn serve(&mut self, flush: &mut Flush) -> Result<bool> {
        let (sync, sight) = self.parts();
        sync.serve(sight, flush)
    }

    /// If the lists are not sent, the next flush makes up for them.
    pub fn end_flush(&mut self, flush: &mut Flush, is_sent: bool) {
        let (sync, sight) = self.parts();
        sync.end_flush(sight, flush, is_sent);
        self.recount();
    }

    fn parts(&mut self) -> (&mut Synchronizer<D>, Sight<'_, D>) {
        let (sync, sight) = self.parts_as_they_are();
        sync.state.apply_updates();
        (sync, sight)
    }

    /// The same, while updates may still wait.
    fn parts_as_they_are(&mut self) -> (&mut Synchronizer<D>, Sight<'_, D>) {
        self.space.reader(self.key).expect("the sync is open")
    }

    /// The state, for a call that a finalizer may be making in the middle of a flush.
    fn settled(&mut self) -> (&mut State<D>, Sight<'_, D>) {
        let (sync, sight) = self.parts();
        sync.commit();
        (&mut sync.state, sight)
    }

    fn change<T>(&mut self, id: Id, change: impl FnOnce(&mut State<D>, Sight<D>, Slot) -> T) -> Result<T> {
        let (sync, sight) = self.parts_as_they_are();
        let slot = sight.find(id).ok_or(Refusal::NotInSpace(id))?;
        sync.commit();
        let result = change(&mut sync.state, sight, slot);
        if sync.is_count_stale(sight) {
            self.recount();
        }
        Ok(result)
    }

    fn recount(&mut self) {
        let sync = self.parts().0;
        sync.counted_bytes = sync.state.bytes();
        self.space.recount_bytes();
    }

    fn change_client<T>(&mut self, id: Id, change: impl FnOnce(&mut Client) -> T) -> Result<T> {
        let clients = &mut self.settled().0.clients;
        Ok(clients.change(clients.find(id).ok_or(Refusal::NotConnected(id))?, change))
    }

    fn record_of(&mut self, id: Id) -> Option<Record> {
        let (state, sight) = self.settled();
        Some(handover::export(state, sight, &state.clients.list()[state.clients.find(id)?]))
    }

    fn adopt_record(&mut self, record: Record) -> Result<()> {
        let format = self.parts().0.state.settings.format;
        if format.needs_utf8() && record.names().any(|name| str::from_utf8(name).is_err()) {
            return Err(Refusal::NameNotUtf8);
        }
        self.prepare_client(record.id)?;
        self.change(record.id, |state, sight, slot| handover::adopt(state, sight, slot, record))
    }

    fn prepare_client(&mut self, id: Id) -> Result<()> {
        self.require(id)?;
        self.space.check_budget()?;
        Ok(self.space.store_view(id)?)
    }
}

fn flag_teleport<const D: usize>(entities: &mut Entities<D>, sight: Sight<D>, slot: Slot) {
    let handle = entities.touch(slot, sight);
    entities[handle].is_teleported = true;
    sight.children(slot).iter().for_each(|rider| flag_teleport(entities, sight, rider));
}
