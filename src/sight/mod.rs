//! Spaces: entities go in, and events about who sees whom come out.
//!
//! A space starts with *implicit* pairs: who sees whom follows from the positions, so a change is
//! judged on the spot (`step`) and nothing is stored. Once a view can depend on the past, pairs are
//! *stored*, and changed entities wait in line to be settled (`settle`).

mod batches;
mod cap;
mod config;
mod departures;
mod entities;
mod field;
mod gather;
mod handoff;
mod moves;
mod outbox;
mod overrides;
mod profile;
mod reads;
mod review;
mod rule;
mod settle;
mod spread;
mod step;
mod stop;
mod upkeep;
#[cfg(any(test, feature = "oracle"))]
mod validate;

use std::collections::VecDeque;

pub use config::{Config, Layer, LodBand, MAX_LAYERS};
pub use handoff::Transfer;
pub use overrides::Override;
pub use profile::{LayerRoles, NO_LIMIT, Profile};

use crate::error::{Error, Result};
use crate::events::Queue;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::metric::Shape;
use crate::{Id, Slot};

/// Entities, and who among them sees whom.
// The queue comes first, here and in a collider, so the binding reaches it without asking which it has.
#[repr(C)]
pub struct Space<const D: usize> {
    outbox: outbox::Outbox,
    config: Config,
    default_profile: Profile,
    rule: rule::Rule,
    entities: entities::Entities<D>,
    profiles: profile::Profiles,
    /// One for each layer.
    fields: Vec<field::Field<D>>,
    overrides: overrides::Overrides,
    kernel: Kernel,
    /// Whether pairs are stored. The fields from here to `work` are empty until they are.
    stored: bool,
    pairs: crate::pairs::Pairs,
    /// The changed entities, longest waiting first.
    waiting: VecDeque<Slot>,
    caps: cap::Caps,
    moves: moves::Moves<D>,
    work: settle::Work,
    /// The moves of a `move_many` that is being read.
    staged: Vec<(Slot, Point<D>)>,
    measured: usize,
    /// Whether a limit was reached when last measured, so that the next change must look again.
    full: bool,
}

impl<const D: usize> Space<D> {
    /// An empty space.
    pub fn new(config: Config) -> Self {
        let (entities, profiles, overrides, pairs, waiting, caps, moves, work, staged) = Default::default();
        Self {
            default_profile: config.default_profile(),
            rule: rule::Rule::new(&config, D),
            fields: config.layers.iter().map(|layer| field::Field::new(layer, &config)).collect(),
            stored: config.deferred || config.layered,
            kernel: Kernel::new(),
            outbox: outbox::Outbox::new(D),
            measured: 0,
            full: false,
            config,
            entities,
            profiles,
            overrides,
            pairs,
            waiting,
            caps,
            moves,
            work,
            staged,
        }
    }

    /// Where the events wait.
    #[inline(always)]
    pub fn queue(&mut self) -> &mut Queue {
        &mut self.outbox.queue
    }

    /// Adds an entity.
    pub fn add(&mut self, id: Id, position: Point<D>, profile: &Profile) -> Result<()> {
        if self.has(id) {
            return Err(Error::IdPresent(id));
        }
        self.admit(profile.has_history())?;
        let slot = self.create(id, position, profile);
        if self.stored {
            self.changed(slot);
        } else {
            self.raise_all(slot, true);
            self.end_change();
        }
        Ok(())
    }

    /// Moves an entity, by a step or a jump.
    #[inline(always)]
    pub fn move_to(&mut self, id: Id, to: Point<D>) -> Result<()> {
        let slot = self.entities.require(id)?;
        self.admit(false)?;
        let (from, matters) = self.relocate(slot, to);
        if self.config.deferred {
            self.enqueue(slot, matters);
        } else if matters || self.config.moves || !self.waiting.is_empty() {
            self.judge_move(slot, &from, matters);
        }
        Ok(())
    }

    /// Forgets the moves of a `move_many` that was refused half-way.
    pub fn unstage(&mut self) {
        self.staged.clear();
    }

    /// Notes one move for [`Space::move_staged`]. No other change may come between them.
    #[inline(always)]
    pub fn stage(&mut self, id: Id, to: Point<D>) -> Result<()> {
        self.staged.push((self.entities.require(id)?, to));
        Ok(())
    }

    /// Makes all the staged moves as one change.
    pub fn move_staged(&mut self) -> Result<()> {
        let mut staged = std::mem::take(&mut self.staged);
        self.admit(true)?;
        for (slot, to) in &staged {
            let (_, matters) = self.relocate(*slot, *to);
            self.enqueue(*slot, matters);
        }
        crate::memory::recycle(&mut staged);
        self.staged = staged;
        if self.config.deferred { Ok(()) } else { self.flush(usize::MAX) }
    }

    /// Replaces an entity's options.
    pub fn set(&mut self, id: Id, profile: &Profile) -> Result<()> {
        let slot = self.entities.require(id)?;
        self.admit(profile.has_history())?;
        let old = self.refit(slot, profile);
        if self.stored {
            self.changed(slot);
        } else {
            self.raise_difference(slot, &old);
            self.end_change();
        }
        Ok(())
    }

    /// Sets or clears the override of one pair.
    pub fn set_override(&mut self, watcher: Id, target: Id, state: Option<Override>) -> Result<()> {
        let (watcher_slot, target_slot) = (self.entities.require(watcher)?, self.entities.require(target)?);
        if watcher == target {
            return Err(Error::SelfOverride(watcher));
        }
        self.admit(state.is_some())?;
        if self.stored {
            self.overrides.set(watcher_slot, target_slot, state);
            self.changed(watcher_slot);
        }
        Ok(())
    }

    /// Removes an entity, whatever the memory. Returns whether it was present.
    pub fn remove(&mut self, id: Id) -> bool {
        let Some(slot) = self.entities.unname(id) else { return false };
        if self.stored {
            self.unfile(slot);
            self.overrides.clear_watcher(slot);
            self.overrides.clear_target(slot);
            self.depart(slot);
            self.changed(slot);
        } else {
            self.raise_all(slot, false);
            self.unfile(slot);
            self.outbox.seal(&mut self.entities);
            self.entities.free(slot);
            self.tidy();
        }
        true
    }

    fn create(&mut self, id: Id, position: Point<D>, profile: &Profile) -> Slot {
        let slot = self.entities.create(id, position, 0);
        self.entities.name(id, slot);
        self.file(slot, profile);
        if self.stored {
            self.open_records(slot);
        }
        slot
    }

    /// Gives an entity its profile, and its place in each layer.
    fn file(&mut self, slot: Slot, profile: &Profile) {
        let key = self.profiles.acquire(profile, || self.fields[0].describe(profile));
        self.entities[slot].profile = key;
        let position = self.entities[slot].position;
        self.in_each_layer(key, |field, profile, level| field.insert(slot, &position, profile, level));
        if self.profiles[key].users == 1 {
            self.in_each_layer(key, |field, profile, level| field.widen(profile, level));
        }
    }

    fn unfile(&mut self, slot: Slot) {
        let key = self.entities[slot].profile;
        self.in_each_layer(key, |field, profile, level| field.remove(slot, profile, level));
        if self.profiles.release(key) {
            self.fields.iter_mut().for_each(|field| field.plans.forget());
        }
    }

    /// Returns the profile that it had.
    fn refit(&mut self, slot: Slot, profile: &Profile) -> Profile {
        let old = *self.party(slot).profile;
        if old != *profile {
            self.unfile(slot);
            self.file(slot, profile);
        }
        old
    }

    /// Updates an entity's position. Returns the old one, and whether the move may have altered its pairs.
    #[inline(always)]
    fn relocate(&mut self, slot: Slot, to: Point<D>) -> (Point<D>, bool) {
        let entity = &mut self.entities[slot];
        let (key, from) = (entity.profile, std::mem::replace(&mut entity.position, to));
        if self.keeps_its_cells(&self.profiles[key], from, to) {
            return (from, false);
        }
        self.refile(slot);
        (from, (0..D).any(|axis| from[axis] != to[axis]))
    }

    fn refile(&mut self, slot: Slot) {
        let (key, to) = (self.entities[slot].profile, &self.entities[slot].position.clone());
        let mut has_grown = false;
        self.in_each_layer(
            key,
            #[inline(always)]
            |field, profile, level| has_grown |= field.update(slot, to, profile, level),
        );
        if has_grown {
            self.measure();
        }
    }

    /// The early return of the cell shape: a move that changes neither its cell nor its window changes no pair.
    #[inline(always)]
    fn keeps_its_cells(&self, shared: &profile::Shared, from: Point<D>, to: Point<D>) -> bool {
        let (metric, census) = (&self.rule.metric, &self.profiles.census);
        if metric.shape != Shape::Cell || self.config.layered || census.capped + census.altering_reach > 0 {
            return false;
        }
        let profile::Shared { profile, sees_whole_cells, .. } = shared;
        let same_window = move |reach| metric.same_window(from, to, reach);
        metric.same_cell(&from, &to)
            && (D == 2 || metric.axes == D || from[D - 1] == to[D - 1])
            && (*sees_whole_cells || (same_window(profile.radius) && same_window(profile.radius + profile.margin)))
    }

    /// Visits each layer with what a profile amounts to there, and its size class.
    #[inline(always)]
    fn in_each_layer(&mut self, key: profile::ProfileKey, mut visit: impl FnMut(&mut field::Field<D>, &Profile, u8)) {
        let shared = &self.profiles[key];
        if !self.config.layered {
            return visit(&mut self.fields[0], &shared.profile, shared.level);
        }
        for (layer, field) in self.fields.iter_mut().enumerate() {
            let profile = self.config.in_layer(&shared.profile, layer);
            visit(field, &profile, field.level_of(&profile));
        }
    }
}
