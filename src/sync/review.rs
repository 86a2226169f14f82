//! Compares what one client holds of one entity with what it should hold.

use super::catalog::{Catalog, Form};
use super::clock::Clock;
use super::emissions::Emissions;
use super::entities::Entities;
use super::entity::Entity;
use super::fields::{Selection, Standing};
use super::ledger::{Fields, Holding, Lacks};
use super::names::Names;
use super::outbox::{Key, NONE};
use super::settings::{Format, Settings};
use super::state::State;
use crate::geometry::distance2;
use crate::sight::Sight;
use crate::{Id, Slot};

/// All that a flush reads.
#[derive(Clone, Copy)]
pub struct Scene<'a, const D: usize> {
    pub sight: Sight<'a, D>,
    pub entities: &'a Entities<D>,
    pub emissions: &'a Emissions,
    pub settings: &'a Settings,
    /// As it stood when the flush began.
    pub clock: Clock,
}

/// The client whose list is being made.
#[derive(Clone, Copy)]
pub struct Viewer {
    pub id: Id,
    pub slot: Slot,
    /// The flush before this one served it.
    pub is_in_step: bool,
}

impl<const D: usize> Scene<'_, D> {
    #[inline(always)]
    pub fn distance2(&self, viewer: Viewer, target: Slot) -> f64 {
        distance2(self.sight.position(viewer.slot), self.sight.position(target), D)
    }

    /// The viewer's own entity, if clients hold theirs.
    #[inline(always)]
    pub fn own(&self, viewer: Viewer) -> Option<Slot> {
        self.settings.includes_self.then_some(viewer.slot)
    }

    /// The places of a target's events.
    pub fn events(&self, viewer: Viewer, target: Slot) -> impl Iterator<Item = u32> {
        let entity = &self.entities[target];
        self.emissions.between(entity.life.filter(|_| entity.emits), viewer.id)
    }

    /// Whether `lod` holds a plain move back in this flush.
    #[inline(always)]
    fn thins(&self, viewer: Viewer, entity: &Entity<D>, holding: &Holding) -> bool {
        let Some(last) = self.sight.config().lod.last() else { return false };
        // A move that a budget has held back was due already, which the time of a `Wait` no longer shows.
        let is_late = holding.since != self.clock.flushed || holding.waited > 0;
        if is_late || holding.target == viewer.slot || entity.steered_after(holding.since) {
            return false;
        }
        let apart = self.distance2(viewer, holding.target);
        let band = self.sight.config().lod.iter().find(|band| apart <= band.distance * band.distance).unwrap_or(last);
        // Taking turns by id spreads the far moves over the flushes.
        !(self.clock.flushes + u64::from(entity.id as u32)).is_multiple_of(band.every.into())
    }
}

/// The messages that would bring a client up to date on one entity.
#[derive(Clone)]
pub struct Offer {
    /// An appearance or an update, then a move. Either may be [`NONE`].
    pub keys: [Key; 2],
    /// What the client holds once it has them.
    pub after: Holding,
}

/// Makes offers, and the messages for them.
pub struct Reviewer {
    pub catalog: Catalog,
    selection: Selection,
}

impl Reviewer {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, selection: Selection::default() }
    }

    /// [`Reviewer::review`] for the common case: one message that many clients get, after which the client is in step.
    #[inline(always)]
    pub fn sole_message<const D: usize>(&mut self, scene: &Scene<D>, viewer: Viewer, holding: &Holding) -> Option<Key> {
        let (target, entity) = (holding.target, &scene.entities[holding.target]);
        if entity.emits | entity.has_friends_fields | holding.is_exception_in_state() {
            return None;
        } else if !holding.is_held() {
            return Some(self.catalog.usual(target).appear).filter(|&key| key != NONE);
        }
        let has_moved = (entity.moved_at > holding.since) | (holding.lacks == Lacks::Move);
        let has_only_moved = has_moved & (entity.changed_at <= holding.since);
        let is_plain = holding.lacks != Lacks::Teleport && !entity.teleported_after(holding.since);
        (has_only_moved && is_plain && !scene.thins(viewer, entity, holding))
            .then(|| self.catalog.movement(target, entity, false))
    }

    /// Also notes in `holding` any move that it lacks, in case the offer has to wait.
    #[inline(always)]
    pub fn review<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        names: &mut Names,
        viewer: Viewer,
        holding: &mut Holding,
    ) -> Offer {
        let (target, entity) = (holding.target, &scene.entities[holding.target]);
        let mut offer = Offer { keys: [NONE; 2], after: Holding::in_step(target, scene.clock.now) };
        if !holding.is_held() {
            offer.keys[0] = self.catalog.usual(target).appear;
            if offer.keys[0] == NONE {
                self.appear(scene, names, viewer, &mut offer);
            }
            return offer;
        }
        if entity.moved_at > holding.since {
            let lacks = if entity.teleported_after(holding.since) { Lacks::Teleport } else { Lacks::Move };
            holding.lacks = holding.lacks.max(lacks);
        } else if !viewer.is_in_step && entity.glides() {
            // Nobody knows how often the client has advanced it meanwhile.
            holding.lacks = holding.lacks.max(Lacks::Move);
        }
        if holding.lacks == Lacks::Move && scene.thins(viewer, entity, holding) {
            offer.after.lacks = Lacks::Move;
        } else if holding.lacks != Lacks::Nothing {
            offer.keys[1] = self.catalog.movement(target, entity, holding.lacks == Lacks::Teleport);
        }
        if entity.changed_at > holding.since || entity.has_friends_fields || holding.is_exception_in_state() {
            let is_usual = holding.since == scene.clock.flushed && !holding.is_exception_in_state();
            offer.keys[0] = if is_usual { self.catalog.usual(target).delta_since_last_flush } else { NONE };
            if offer.keys[0] == NONE {
                self.update(scene, names, viewer, holding, &mut offer);
            }
        }
        offer
    }

    #[inline(never)]
    fn appear<const D: usize>(&mut self, scene: &Scene<D>, names: &mut Names, viewer: Viewer, offer: &mut Offer) {
        let (target, entity) = (offer.after.target, &scene.entities[offer.after.target]);
        if scene.sight.is_removed(target) {
            offer.after = Holding::absent(target);
            return;
        }
        let state = entity.state().unwrap_or(State::EMPTY);
        if !state.is_restricted {
            offer.keys[0] = self.catalog.add_state(entity, Form::Appear, state.values());
            self.catalog.usual(target).appear = offer.keys[0];
            return;
        }
        let standing = standing(scene, viewer, target, state, &offer.after);
        self.selection.whole(state, standing);
        offer.keys[0] = self.catalog.state(target, entity, Form::Appear, &self.selection.sent);
        offer.after.fields = Fields::given_to(standing.is_friend);
        offer.after.withheld = names.set(&mut self.selection.withheld);
    }

    #[inline(never)]
    fn update<const D: usize>(
        &mut self,
        scene: &Scene<D>,
        names: &mut Names,
        viewer: Viewer,
        holding: &Holding,
        offer: &mut Offer,
    ) {
        let (target, entity) = (holding.target, &scene.entities[holding.target]);
        let state = entity.state().unwrap_or(State::EMPTY);
        let is_usual = !state.is_restricted && !holding.is_exception_in_state() && holding.since == scene.clock.flushed;
        // This way skips the catalog's variants, so a client that is behind may have the same message made again.
        // Only a game's encoder would notice.
        if is_usual && scene.settings.format != Format::Function {
            let changes = state.changes_after(holding.since);
            if changes.clone().next().is_some() {
                offer.keys[0] = self.catalog.add_state(entity, Form::Delta, changes);
                self.catalog.usual(target).delta_since_last_flush = offer.keys[0];
            }
            return;
        }
        let standing = standing(scene, viewer, target, state, holding);
        offer.after.fields = Fields::given_to(standing.is_friend);
        let is_current = holding.takes_delta(state) && entity.changed_at <= holding.since;
        let is_too_far = holding.withheld.as_ref().is_none_or(|set| standing.distance2 > set.widest_band2());
        if is_current && is_too_far && standing.is_friend == holding.is_friend() {
            offer.after.withheld.clone_from(&holding.withheld);
            return;
        }
        if !holding.takes_delta(state) {
            self.selection.whole(state, standing);
            offer.keys[0] = self.catalog.state(target, entity, Form::Full, &self.selection.sent);
        } else {
            self.selection.delta(state, holding, standing);
            if !self.selection.sent.is_empty() {
                offer.keys[0] = self.catalog.state(target, entity, Form::Delta, &self.selection.sent);
            }
        }
        offer.after.withheld = names.set(&mut self.selection.withheld);
        if is_usual {
            self.catalog.usual(target).delta_since_last_flush = offer.keys[0];
        }
    }
}

/// Works out only what can matter, so that a friend of an entity without such fields needs no record.
fn standing<const D: usize>(scene: &Scene<D>, viewer: Viewer, target: Slot, state: &State, held: &Holding) -> Standing {
    let (is_owner, matters) = (viewer.slot == target, state.is_restricted || held.is_exception_in_state());
    let distance2 = if matters { scene.distance2(viewer, target) } else { 0.0 };
    let is_friend =
        (state.has_friends_fields || held.is_friend()) && (is_owner || scene.sight.is_friend(viewer.slot, target));
    Standing { is_owner, is_friend, distance2 }
}
