//! One flush of a sync: it publishes the entities, and then gives each client its turn.
//!
//! A turn changes the client at once. The [`Journal`] takes that back if the lists never reach Lua.

mod addressed;
mod adopted;
mod budget;
mod builder;
mod cache;
mod changes;
mod dirty;
mod families;
mod journal;
mod lod;
mod parts;
mod pass;
mod priority;
mod publish;
mod selection;
mod spares;
mod tickets;
mod turn;
mod unserved;
mod view_diff;

use std::mem::take;

use addressed::Addressed;
use builder::PacketBuilder;
use cache::MessageCache;
use dirty::DirtyBits;
pub(super) use families::leaving_order;
use journal::Journal;
pub(super) use spares::Spares;
use tickets::Ticket;
use turn::{Turn, Viewer};

use super::message::Pose;
use super::refusal::{Refusal, Result};
use super::settings::{Budget, Settings};
use super::state::{Emissions, Entities, Handle, NOBODY, Pair, Scope, State, ViewLog};
use super::wire::{Changes, Outbox, Subject};
use crate::geometry::distance2;
use crate::sight::Sight;
use crate::{Id, Slot};

/// All that the clients' turns read.
pub struct FlushContext<'a, const D: usize> {
    sight: Sight<'a, D>,
    settings: &'a Settings,
    entities: &'a Entities<D>,
    emissions: &'a Emissions,
    news: &'a DirtyBits,
    addressed: &'a Addressed,
    view_log: &'a ViewLog,
    /// The number of this flush, from 1.
    flush: i64,
    /// A client whose last list is from this flush or an earlier one is due another.
    too_old: i64,
    band_edges: &'a [f64],
    lod: &'a [lod::Band],
    has_friends_fields: bool,
    has_waiting: bool,
    has_exact_self: bool,
}

/// What is fixed once the entities are published.
struct Published {
    news: DirtyBits,
    addressed: Addressed,
    view_log: ViewLog,
    flush: i64,
    too_old: i64,
    lod: Vec<lod::Band>,
}

/// A flush under way. Whoever hands its lists to Lua owns it, so that it outlives whatever happens meanwhile.
pub struct Flush {
    published: Published,
    cache: MessageCache,
    builder: PacketBuilder,
    journal: Journal,
    /// The clients that have yet to have their turn, the next last.
    tickets: Vec<Ticket>,
    /// That turn waits for its messages to be encoded.
    is_turn_open: bool,
    /// The clients' memory when the flush began.
    client_bytes: usize,
}

impl Flush {
    /// Publishes the entities, and so ends the tick for all that is written from now on. It may take `room` bytes.
    pub(super) fn begin<const D: usize>(state: &mut State<D>, sight: Sight<D>, spares: Spares, room: usize) -> Self {
        let (news, announced) = publish::publish(state, sight);
        let addressed = Addressed::find(&state.emissions, &mut state.clients, sight, room);
        let lod = lod::bands(sight.config(), state.flushes as u64);
        state.flushes += 1;
        let too_old = state.flushes - state.settings.heartbeat();
        let view_log = take(&mut state.view_log);
        let published = Published { news, addressed, view_log, flush: state.flushes, too_old, lod };
        let (paused, tickets) = tickets::choose(&mut state.clients, sight, &announced, too_old);
        let (cache, journal) = spares.open(state, room);
        let mut flush = Self {
            published,
            cache,
            builder: PacketBuilder::default(),
            journal,
            tickets,
            is_turn_open: false,
            client_bytes: state.clients.bytes(),
        };
        flush.hold_back(state, sight, paused);
        flush
    }

    /// The messages and lists so far.
    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.cache.outbox
    }

    /// Gives the clients their turns, and returns whether the lists are ready. It stops early for the game's encoder.
    pub(super) fn serve<const D: usize>(&mut self, state: &mut State<D>, sight: Sight<D>) -> Result<bool> {
        let State { settings, entities, emissions, clients, names, sets, .. } = state;
        let Self { published, cache, builder, journal, tickets, is_turn_open, client_bytes } = self;
        let context = &FlushContext::new(sight, settings, entities, emissions, published);
        let fixed_bytes = published.addressed.bytes().saturating_add(published.news.replaced.bytes());
        if published.addressed.bytes() == usize::MAX {
            return Err(Refusal::TooManyBytes);
        }
        while let Some(&Ticket { place, watcher: slot }) = tickets.last() {
            tickets::prefetch(clients, sight, tickets);
            let own = context.own_entity(slot).unwrap_or(NOBODY);
            let client = &clients.list()[place as usize];
            let viewer =
                Viewer { id: client.id, slot, eye: *sight.position(slot), own, has_waits: client.progress.has_waits };
            let turn = &mut Turn { context, viewer, cache, sets, journal };
            let is_done = clients.change(place as usize, |client| {
                if !*is_turn_open {
                    let is_caught_up = adopted::catch_up(context, names, turn.sets, client);
                    turn.journal.begin_turn(place, client);
                    builder.open(turn, client, is_caught_up);
                }
                let budget = client.budget.unwrap_or(settings.budget);
                *is_turn_open = budget != Budget::Unlimited && turn.cache.outbox.wire.unencoded().is_some();
                if !*is_turn_open {
                    builder.close(turn, client, budget);
                }
                !*is_turn_open
            });
            let bytes = cache.bytes().saturating_add(journal.bytes() + clients.bytes().saturating_sub(*client_bytes));
            if !cache.outbox.has_room_for(bytes.saturating_add(fixed_bytes)) {
                return Err(Refusal::TooManyBytes);
            } else if !is_done {
                return Ok(false);
            }
            tickets.pop();
        }
        if cache.outbox.wire.unencoded().is_some() {
            return Ok(false);
        }
        cache.outbox.check_lists(cache.bytes()).map(|()| true)
    }

    /// Ends a flush that has made its lists.
    pub(super) fn finish(&mut self, held_bytes: usize, max_bytes: usize) -> Spares {
        Spares::of(take(&mut self.cache), take(&mut self.journal), held_bytes, max_bytes)
    }

    /// Ends a flush whose lists will not be sent. The next one makes up for it.
    pub(super) fn undo<const D: usize>(&mut self, state: &mut State<D>, sight: Sight<D>) {
        take(&mut self.journal).undo(&mut state.clients);
        let unserved = (0..).zip(state.clients.list()).filter(|(_, client)| !client.is_paused).map(|(place, _)| place);
        self.hold_back(state, sight, unserved.collect());
        state.emissions.age();
    }

    fn hold_back<const D: usize>(&mut self, state: &mut State<D>, sight: Sight<D>, places: Vec<u32>) {
        let State { settings, entities, emissions, clients, names, sets, .. } = state;
        let context = &FlushContext::new(sight, settings, entities, emissions, &self.published);
        for place in places {
            clients.change(place as usize, |client| {
                let is_caught_up = adopted::catch_up(context, names, sets, client);
                unserved::hold_back(context, sets, &mut self.builder.diff, client, is_caught_up);
            });
        }
    }
}

impl<'a, const D: usize> FlushContext<'a, D> {
    fn new(
        sight: Sight<'a, D>,
        settings: &'a Settings,
        entities: &'a Entities<D>,
        emissions: &'a Emissions,
        Published { news, addressed, view_log, flush, too_old, lod }: &'a Published,
    ) -> Self {
        Self {
            sight,
            settings,
            entities,
            emissions,
            news,
            addressed,
            view_log,
            flush: *flush,
            too_old: *too_old,
            band_edges: &settings.access.band_edges,
            lod,
            has_friends_fields: settings.access.has_friends_fields,
            has_waiting: !sight.store.line().is_empty(),
            has_exact_self: settings.has_exact_self(),
        }
    }

    /// The entities' changes, as a client is told of them.
    #[inline]
    fn changes_for(&self, viewer: Viewer<D>) -> Changes<'a> {
        Changes { all: &self.news.changes, exact: if self.has_exact_self { viewer.own } else { NOBODY } }
    }

    #[inline]
    fn subject(&self, target: Handle) -> Subject<'a> {
        let (entity, change) = (&self.entities[target], self.news.changes.get(target as usize));
        Subject { id: entity.id, pose: entity.pose(), change: change.copied().unwrap_or_default(), ride: entity.ride() }
    }

    /// The same, at its true position.
    fn exact_subject(&self, target: Handle) -> Subject<'a> {
        let (subject, truth) = (self.subject(target), self.entities.sites[target as usize].position);
        let pose = Pose { x: truth[0], y: truth[1], z: truth.get(2).copied(), ..subject.pose };
        Subject { pose, change: subject.change.exact(), ..subject }
    }

    /// A watcher's own entity, if clients hold theirs.
    fn own_entity(&self, watcher: Slot) -> Option<Handle> {
        self.settings.includes_self.then(|| self.entities.handle_at(watcher))
    }

    #[inline]
    fn distance2(&self, viewer: Viewer<D>, target: Handle) -> f64 {
        distance2(&viewer.eye, &self.entities.sites[target as usize].position, D)
    }

    /// Whether a target is in view only because its last change is not settled.
    #[inline]
    fn is_hidden(&self, watcher: Slot, target: Handle) -> bool {
        let slot = || self.entities[target].slot;
        self.news.of(target) & dirty::UNSETTLED != 0 && slot() != watcher && !self.sight.would_last(watcher, slot())
    }

    /// It is false for an entity without fields for friends, so that its friends need no record.
    #[inline]
    fn is_friend(&self, viewer: Viewer<D>, target: Handle) -> bool {
        let entity = &self.entities[target];
        entity.has_friends_fields && (target == viewer.own || self.sight.is_friend(viewer.slot, entity.slot))
    }

    /// The places of the events of a pair's target that its client may hear.
    #[inline]
    fn events_for(&self, watcher: Id, pair: &Pair) -> impl Iterator<Item = u32> {
        let lost_for = pair.debt.lost_for;
        let hears_all = lost_for == 0 && !self.emissions.has_addressed();
        self.news.events(pair.target).filter(move |&place| {
            let emission = || &self.emissions.list()[place as usize];
            let is_for_another = || matches!(emission().scope, Scope::Holder(id) if id != watcher);
            hears_all || (emission().age >= lost_for && !is_for_another())
        })
    }
}
