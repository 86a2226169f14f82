//! The calls of a sync. Each checks all that it can refuse before it changes anything.

use std::rc::Rc;

use super::client::Client;
use super::emissions::Emission;
use super::message::Motion;
use super::record::Record;
use super::refusal::{Refusal, Result};
use super::settings::{Format, Settings};
use super::state::State;
use super::synchronizer::Synchronizer;
use super::tick::Tick;
use super::value::{Table, Value};
use super::{adopt, export};
use crate::error::Error;
use crate::geometry::Point;
use crate::sight::{ReaderKey, Sight, Space};
use crate::{Id, Slot};

/// A field's name, and the value to write or none to remove it.
pub type Write = (Rc<[u8]>, Option<Value>);

/// One of a space's syncs, for the length of a call.
pub struct Facade<'a, const D: usize> {
    space: &'a mut Space<D>,
    key: ReaderKey,
}

impl<'a, const D: usize> Facade<'a, D> {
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

    /// Refuses an id that is not in the space.
    pub fn require(&mut self, id: Id) -> Result<Slot> {
        self.parts().1.find(id).ok_or(Refusal::NotInSpace(id))
    }

    /// Writes and removes fields. Of two writes to one, the later counts.
    pub fn update(&mut self, id: Id, mut writes: Vec<Write>) -> Result<()> {
        // A state is in this order too, so that filling one only appends.
        writes.sort_by(|a, b| a.0.cmp(&b.0));
        self.check_names(writes.iter().map(|write| &write.0[..]))?;
        if writes.iter().any(|write| write.1.is_some()) {
            self.space.check_budget()?;
        }
        self.change(id, |sync, sight, slot| {
            let Synchronizer { entities, names, clock, settings, .. } = sync;
            entities.change(slot, sight, clock.now, |details| {
                let write = |(name, value): Write| details.state.write(&name, value, clock.now, names);
                let has_changed = writes.into_iter().map(write).fold(false, |a, b| a | b);
                if has_changed {
                    details.state.log_version(clock, settings.log);
                }
                has_changed
            });
        })
    }

    /// Sets the heading and speed that go with the position.
    pub fn steer(&mut self, id: Id, motion: Motion) -> Result<()> {
        self.space.check_budget()?;
        self.change(id, |sync, sight, slot| sync.entities.edit(slot, sight, |details| details.next_motion = motion))
    }

    /// Moves an entity, and flags its move and those of its riders. The space may then have events to deliver.
    pub fn teleport(&mut self, id: Id, to: Point<D>) -> Result<()> {
        self.require(id)?;
        let outcome = self.space.move_to(id, to);
        if matches!(outcome, Ok(()) | Err(Error::Stopped(_))) {
            self.change(id, flag_teleport)?;
        }
        Ok(outcome?)
    }

    /// Sends an event with the next flush.
    pub fn emit(&mut self, id: Id, event: Value) -> Result<()> {
        self.space.check_budget()?;
        self.change(id, |sync, sight, slot| {
            sync.entities.touch(slot, sight).emits = true;
            sync.emissions.push_back(Emission { source: sync.entities.identify(slot, sight), event, only_for: None });
        })
    }

    /// An entity's whole state, or one field.
    pub fn state(&mut self, id: Id, field: Option<&[u8]>) -> Option<Value> {
        let (sync, sight) = self.parts();
        let state = sync.entities.get(sight.find(id)?).and_then(|entity| entity.state()).unwrap_or(State::EMPTY);
        match field {
            Some(name) => state.get(name).cloned(),
            None => Some(
                Table::with_fields(state.fields().iter().map(|field| (field.name.text(), field.value.clone()))).into(),
            ),
        }
    }

    /// Starts a watcher's messages, or starts them over.
    pub fn connect(&mut self, id: Id) -> Result<()> {
        self.prepare_client(id)?;
        self.change(id, |sync, _, slot| {
            let old = sync.clients.remove(id, &sync.entities);
            let (seq, budget) = old.map_or((0, None), |old| (old.seq, old.budget));
            sync.clients.insert(Client { seq, budget, ..Client::new(id, slot) }, &sync.entities);
        })
    }

    /// Returns whether the watcher was connected.
    pub fn disconnect(&mut self, id: Id) -> bool {
        let sync = self.settled().0;
        let was_connected = sync.clients.remove(id, &sync.entities).is_some();
        self.space.recount_bytes();
        was_connected
    }

    /// Holds a watcher's messages back, or lets it catch up.
    pub fn set_paused(&mut self, id: Id, is_paused: bool) -> Result<()> {
        self.change_client(id, |client| client.is_paused = is_paused)
    }

    /// Gives a watcher a budget of its own, or the sync's again.
    pub fn set_budget(&mut self, id: Id, bytes: Option<usize>) -> Result<()> {
        if self.parts().0.settings.format == Format::Tables {
            return Err(Refusal::BudgetWithoutEncoder);
        }
        self.change_client(id, |client| client.budget = bytes)
    }

    /// What a watcher's client knows, if it is connected.
    pub fn export(&mut self, id: Id) -> Option<Value> {
        let (sync, sight) = self.settled();
        Some(export::export(sync, sight, sync.clients.find(id)?))
    }

    /// Connects a watcher that another sync exported.
    pub fn adopt(&mut self, record: &Value) -> Result<()> {
        let record = Record::read(record)?;
        self.check_names(record.copies.iter().flat_map(|copy| copy.names()))?;
        self.prepare_client(record.id)?;
        self.change(record.id, |sync, sight, slot| adopt::adopt(sync, sight, slot, &record))
    }

    /// Starts to make the lists of a tick. [`Facade::end_flush`] must follow, whatever happens.
    pub fn begin_flush(&mut self) -> Result<Tick> {
        let (sync, sight) = self.parts();
        if sync.is_flushing() {
            return Err(Refusal::Flushing);
        }
        for id in sync.follow_ids(sight) {
            self.space.store_view(id)?;
        }
        let (sync, sight) = self.parts();
        Ok(sync.begin_flush(sight))
    }

    /// Returns whether the lists are ready. If not, encode the outbox's messages and call again, with no change between.
    pub fn plan(&mut self, tick: &mut Tick) -> Result<bool> {
        let (sync, sight) = self.parts();
        let is_ready = sync.plan(sight, tick);
        if tick.outbox().encoded_mut().has_dropped() { Err(Refusal::TooManyBytes) } else { Ok(is_ready) }
    }

    /// If the lists are not sent, the next flush makes up for them.
    pub fn end_flush(&mut self, tick: &mut Tick, is_sent: bool) {
        self.parts().0.end_flush(tick, is_sent);
        self.space.recount_bytes();
    }

    #[inline(always)]
    fn parts(&mut self) -> (&mut Synchronizer<D>, Sight<'_, D>) {
        self.space.reader(self.key).expect("the sync is open")
    }

    /// [`Facade::parts`] for a call that a finalizer may be making in the middle of a flush.
    #[inline(always)]
    fn settled(&mut self) -> (&mut Synchronizer<D>, Sight<'_, D>) {
        let (sync, sight) = self.parts();
        sync.commit();
        (sync, sight)
    }

    fn change<T>(&mut self, id: Id, change: impl FnOnce(&mut Synchronizer<D>, Sight<D>, Slot) -> T) -> Result<T> {
        let slot = self.require(id)?;
        let (sync, sight) = self.settled();
        let result = change(sync, sight, slot);
        self.space.recount_bytes();
        Ok(result)
    }

    fn change_client(&mut self, id: Id, change: impl FnOnce(&mut Client)) -> Result<()> {
        let sync = self.settled().0;
        sync.clients.change(sync.clients.find(id).ok_or(Refusal::NotConnected(id))?, change);
        Ok(())
    }

    fn prepare_client(&mut self, id: Id) -> Result<()> {
        self.require(id)?;
        self.space.check_budget()?;
        Ok(self.space.store_view(id)?)
    }

    fn check_names<'n>(&mut self, mut names: impl Iterator<Item = &'n [u8]>) -> Result<()> {
        let is_protobuf = matches!(self.parts().0.settings.format, Format::Protobuf { .. });
        if is_protobuf && names.any(|name| str::from_utf8(name).is_err()) { Err(Refusal::NameNotUtf8) } else { Ok(()) }
    }
}

fn flag_teleport<const D: usize>(sync: &mut Synchronizer<D>, sight: Sight<D>, slot: Slot) {
    sync.entities.edit(slot, sight, |details| details.will_teleport = true);
    sight.children(slot).iter().for_each(|rider| flag_teleport(sync, sight, rider));
}
