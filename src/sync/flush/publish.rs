//! The first step of a flush: each touched entity gets the position that messages carry, and its dirty bits.

use super::dirty::{self, DirtyBits};
use crate::Slot;
use crate::geometry::{Point, distance2};
use crate::sight::Sight;
use crate::sync::message::Motion;
use crate::sync::settings::Prediction;
use crate::sync::state::{Entities, FieldSets, Handle, Life, NOBODY, Sealed, State, ViewChange};

/// Under `predict`, a rider that is further than this from its place on its mount is moved there.
const APART: f64 = 1e-6;

/// Returns the dirty bits, and the entities whose watchers may be due something.
pub fn publish<const D: usize>(state: &mut State<D>, sight: Sight<D>, has_bands: bool) -> (DirtyBits, Vec<Slot>) {
    touch_all_in_play(state, sight);
    let State { entities, sets, settings, emissions, .. } = state;
    let (touched, news) = (entities.take_touched(), DirtyBits::new(entities.capacity()));
    let (prediction, has_waiting) = (settings.prediction, !sight.store.line().is_empty());
    let announced = Vec::with_capacity(touched.len());
    let mut publisher = Publisher { sight, entities, sets, prediction, has_bands, has_waiting, news, announced };
    for (at, &slot) in touched.iter().enumerate() {
        publisher.entities.prefetch_for_publishing(&touched[at..], sight);
        if publisher.entities.find(slot).is_some() && !(sight.has_families() && sight.parent(slot).is_some()) {
            publisher.publish_family(slot, None);
        }
    }
    let Publisher { mut news, mut announced, entities, .. } = publisher;
    emissions.choose(|source, is_committed| {
        let is_settled = is_committed && news.of(source) & dirty::UNSETTLED == 0;
        is_settled || !entities.overdue.contains_key(&source) || sight.is_removed(entities[source].slot)
    });
    news.note_events(emissions);
    let sources = emissions.list().iter().map(|emission| &entities[emission.source]);
    announced.extend(sources.filter(|source| source.is_present()).map(|source| source.slot));
    (news, announced)
}

/// Adds to the touched all that no call has named, but that this flush must know: in new views, waiting, or kin.
fn touch_all_in_play<const D: usize>(state: &mut State<D>, sight: Sight<D>) {
    let State { entities, clients, settings, .. } = state;
    for client in clients.list().iter().filter(|client| client.view_change == ViewChange::Replaced) {
        let Some(slot) = client.slot else { continue };
        for target in sight.view(slot).iter().chain(settings.includes_self.then_some(slot)) {
            entities.touch(target, sight);
        }
    }
    for &slot in sight.store.line() {
        entities.touch_if_known(slot, sight);
        clients.note(slot, ViewChange::News);
    }
    let mut at = 0;
    while let Some(&slot) = entities.touched.get(at).filter(|_| sight.has_families()) {
        at += 1;
        if entities.find(slot).is_some() {
            for kin in sight.parent(slot).into_iter().chain(sight.children(slot).iter()) {
                entities.touch(kin, sight);
            }
        }
    }
}

/// What a rider takes from its mount.
#[derive(Clone, Copy)]
struct Mount {
    handle: Handle,
    /// Its dirty bits.
    bits: u8,
}

struct Publisher<'a, const D: usize> {
    sight: Sight<'a, D>,
    entities: &'a mut Entities<D>,
    sets: &'a mut FieldSets,
    prediction: Option<Prediction>,
    has_bands: bool,
    has_waiting: bool,
    news: DirtyBits,
    announced: Vec<Slot>,
}

impl<const D: usize> Publisher<'_, D> {
    /// Publishes an entity, and then its riders.
    fn publish_family(&mut self, slot: Slot, mount: Option<Mount>) {
        let (sight, handle) = (self.sight, self.entities.handle_at(slot));
        let has_riders = sight.has_families() && !sight.children(slot).is_empty();
        if sight.has_families() {
            self.note_family(handle, mount, has_riders);
        }
        self.entities[handle].advance();
        let bits = match self.take_settled(handle, slot) {
            Some(sealed) => self.publish_one(handle, sealed, mount.filter(|mount| mount.bits & dirty::UNSETTLED == 0)),
            None => dirty::UNSETTLED,
        };
        self.news.bits[handle as usize] |= bits;
        // A rider that is steered by itself takes its family along.
        if mount.is_some() && bits & !self.news.of(self.entities.places[handle as usize].root) & dirty::MOVE != 0 {
            self.news.bits[handle as usize] |= dirty::REGROUPED;
        }
        // A change that waits may be undone before it is settled, and then the space reports nothing.
        if self.entities[handle].glides() || (self.has_waiting && sight.is_waiting(slot)) {
            self.entities.touch(slot, sight);
        }
        if has_riders {
            sight.children(slot).iter().for_each(|rider| self.publish_family(rider, Some(Mount { handle, bits })));
        }
    }

    fn note_family(&mut self, handle: Handle, mount: Option<Mount>, has_riders: bool) {
        let entities = &mut *self.entities;
        (entities.places[handle as usize].root, entities[handle].depth) = match mount {
            Some(Mount { handle: mount, .. }) => {
                entities[handle].mount = mount;
                (entities.places[mount as usize].root, entities[mount].depth + 1)
            }
            None => (if has_riders { handle } else { NOBODY }, 0),
        };
    }

    /// What clients may hear of an entity, if anything.
    fn take_settled(&mut self, handle: Handle, slot: Slot) -> Option<Sealed<D>> {
        if self.has_waiting && self.sight.is_waiting(slot) {
            let overdue = self.entities.overdue.entry(handle).or_default();
            return overdue.sealed.take_if(|_| overdue.fields.is_some());
        }
        let earlier = self.entities.end_overdue(handle);
        Some(self.entities.seal(handle, self.sight, self.sets, earlier))
    }

    /// Returns its dirty bits, but for its fields.
    fn publish_one(&mut self, handle: Handle, sealed: Sealed<D>, mount: Option<Mount>) -> u8 {
        let (position, motion, mut bits) = match (self.prediction, mount) {
            (Some(_), Some(mount)) => self.follow_mount(handle, &sealed, mount),
            (prediction, _) => self.follow_own_course(handle, &sealed, prediction),
        };
        let entity = &mut self.entities[handle];
        let is_new = std::mem::replace(&mut entity.life, Life::Published) == Life::New;
        bits |= if sealed.is_teleported { dirty::TELEPORT } else { u8::from(is_new) * dirty::STEP };
        if bits != 0 {
            entity.position = position;
            if entity.motion() != motion {
                self.entities.course_mut(handle).publish(motion, self.prediction);
            }
        }
        let has_changed = sealed.changed != Default::default();
        if has_changed {
            self.news.note_fields(handle, sealed.changed);
        }
        bits |= u8::from(sealed.is_regrouped) * dirty::REGROUPED;
        let before = std::mem::replace(&mut self.entities.places[handle as usize].position, sealed.position);
        if bits != 0 || has_changed || (self.has_bands && before != sealed.position) {
            self.announced.push(self.entities[handle].slot);
        }
        bits
    }

    /// The pose to publish if a move is sent, and the bits that say whether one is.
    fn follow_own_course(&self, handle: Handle, sealed: &Sealed<D>, prediction: Option<Prediction>) -> Course<D> {
        let (entity, Sealed { position, motion, .. }) = (&self.entities[handle], *sealed);
        let (is_off, is_steered) = match prediction {
            Some(Prediction { tolerance, .. }) => (
                distance2(&entity.position, &position, D) > tolerance * tolerance,
                entity.motion() != motion && !entity.motion().is_about(motion),
            ),
            None => (entity.position != position, entity.motion() != motion),
        };
        (position, motion, if is_steered { dirty::MOVE } else { u8::from(is_off) * dirty::STEP })
    }

    /// Likewise for a rider under `predict`. It is as far off as its mount is, and takes its course and its moves.
    fn follow_mount(&self, handle: Handle, sealed: &Sealed<D>, mount: Mount) -> Course<D> {
        let (rider, carrier) = (&self.entities[handle], &self.entities[mount.handle]);
        let truth = self.entities.places[mount.handle as usize].position;
        let position = std::array::from_fn(|axis| sealed.position[axis] + (carrier.position[axis] - truth[axis]));
        // A turret may face where it likes, while that moves nothing.
        let keeps_own = sealed.motion != Motion::default() && !sealed.motion.is_under_way() && !carrier.glides();
        let motion = if keeps_own { sealed.motion } else { carrier.motion() };
        let is_off = distance2(&rider.position, &position, D) > APART * APART;
        let own = if rider.motion() != motion { dirty::MOVE } else { u8::from(is_off) * dirty::STEP };
        (position, motion, own | mount.bits & (dirty::STEP | dirty::MOVE))
    }
}

type Course<const D: usize> = (Point<D>, Motion, u8);
