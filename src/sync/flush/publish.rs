//! The first step of a flush: each touched entity gets the position that messages carry, and its dirty bits.

use std::mem::{replace, take};

use super::changes::{self, Before};
use super::dirty::{self, DirtyBits};
use crate::Slot;
use crate::geometry::{Point, distance2};
use crate::sight::Sight;
use crate::sync::message::Motion;
use crate::sync::settings::{Prediction, StreamSettings};
use crate::sync::state::{Change, FieldSet, Handle, Life, NOBODY, State, ViewChange, stale};
use crate::sync::wire::scale;

/// Under `predict`, a rider that is further than this from its place on its mount is moved there.
const APART: f64 = 1e-6;

/// Returns the dirty bits, and the entities whose watchers may be due something.
pub fn publish<const D: usize>(state: &mut State<D>, sight: Sight<D>) -> (DirtyBits, Vec<Slot>) {
    touch_all_in_play(state, sight);
    let (touched, mut news) = (take(&mut state.entities.touched), DirtyBits::new(state.entities.capacity()));
    state.entities.touched.reserve_exact(touched.len());
    let stream = state.settings.stream(D);
    if stream.is_some() || state.settings.has_exact_self() {
        (news.changes, news.replaced) = (vec![Change::default(); news.bits.len()], take(&mut state.entities.replaced));
    }
    let mut publisher = Publisher { sight, state, stream, news, announced: Vec::with_capacity(touched.len()) };
    for (at, &slot) in touched.iter().enumerate() {
        publisher.state.entities.prefetch_for_publishing(&touched[at..], sight);
        if publisher.state.entities.find(slot).is_none() {
            publisher.state.entities.untouch(slot);
        } else if !sight.has_families() || sight.parent(slot).is_none() {
            let unsettled = if sight.store.line().is_empty() { 0 } else { publisher.unsettled_bits(slot) };
            let handle = publisher.state.entities.handle_at(slot);
            match sight.has_families() {
                true => publisher.publish_family(slot, None, unsettled),
                false => publisher.publish_one(handle, slot, None, unsettled),
            }
        }
    }
    let Publisher { mut news, mut announced, .. } = publisher;
    // What is left over and has no news is not published, since a long line would then make each flush long.
    for &slot in sight.store.line() {
        state.clients.note_news(slot);
        if let Some(handle) = state.entities.find(slot).filter(|&handle| news.of(handle) == 0) {
            news.bits[handle as usize] = dirty::UNSETTLED | dirty::LEFT_OVER;
            announced.extend((!sight.watchers(slot).is_empty()).then_some(slot));
        }
    }
    news.note_events(&state.emissions);
    let sources = state.emissions.sources().map(|source| &state.entities[source]);
    announced.extend(sources.filter(|source| source.is_present()).map(|source| source.slot));
    state.was_line_empty = false;
    (news, announced)
}

/// Adds to the touched all that no call has named, but that this flush must know: in new views, waiting, or kin.
fn touch_all_in_play<const D: usize>(state: &mut State<D>, sight: Sight<D>) {
    let State { entities, clients, settings, was_line_empty, .. } = state;
    for client in clients.list().iter().filter(|client| client.view_change == ViewChange::Replaced) {
        for target in sight.view(client.watcher()).iter().chain(settings.includes_self.then_some(client.watcher())) {
            entities.touch(target, sight);
        }
    }
    for &slot in sight.store.line().iter().filter(|_| *was_line_empty || sight.has_families()) {
        let has_family = sight.parent(slot).is_some() || !sight.children(slot).is_empty();
        if has_family || (*was_line_empty && entities.find(slot).is_some()) {
            entities.touch(slot, sight);
        }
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

/// What an entity's clients would be sent, and the dirty bits that say whether they are.
struct Move<const D: usize> {
    position: Point<D>,
    /// `None` if it is as last published.
    motion: Option<Motion>,
    bits: u8,
}

struct Publisher<'a, const D: usize> {
    sight: Sight<'a, D>,
    state: &'a mut State<D>,
    stream: Option<StreamSettings>,
    news: DirtyBits,
    announced: Vec<Slot>,
}

impl<const D: usize> Publisher<'_, D> {
    /// What waits of a family holds all of it back, so that it stays together.
    fn unsettled_bits(&self, head: Slot) -> u8 {
        if !self.has_member(head, &|slot| self.sight.is_waiting(slot)) {
            0
        } else if self.state.was_line_empty || self.has_member(head, &|slot| self.state.entities.was_settled(slot)) {
            // An observer may change it again after every commit, so it cannot wait until it is found settled.
            dirty::UNSETTLED
        } else {
            dirty::UNSETTLED | dirty::LEFT_OVER
        }
    }

    fn has_member(&self, head: Slot, test: &impl Fn(Slot) -> bool) -> bool {
        test(head) || self.sight.children(head).iter().any(|rider| self.has_member(rider, test))
    }

    /// Publishes an entity, and then its riders.
    fn publish_family(&mut self, slot: Slot, mount: Option<Handle>, unsettled: u8) {
        let (sight, handle) = (self.sight, self.state.entities.handle_at(slot));
        self.note_family(handle, mount, !sight.children(slot).is_empty());
        self.publish_one(handle, slot, mount, unsettled);
        sight.children(slot).iter().for_each(|rider| self.publish_family(rider, Some(handle), unsettled));
    }

    fn note_family(&mut self, handle: Handle, mount: Option<Handle>, has_riders: bool) {
        let entities = &mut self.state.entities;
        (entities.sites[handle as usize].root, entities[handle].depth) = match mount {
            Some(mount) => {
                entities[handle].mount = mount;
                (entities.sites[mount as usize].root, entities[mount].depth + 1)
            }
            None => (if has_riders { handle } else { NOBODY }, 0),
        };
    }

    #[inline(always)]
    fn publish_one(&mut self, handle: Handle, slot: Slot, mount: Option<Handle>, unsettled: u8) {
        let truth = *self.sight.position(slot);
        self.state.entities[handle].advance();
        let Move { position, motion, mut bits } = match mount.filter(|_| self.state.settings.prediction.is_some()) {
            Some(mount) => self.follow_mount(handle, truth, mount),
            None => self.follow_own_course(handle, truth),
        };
        let State { entities, settings, .. } = &mut *self.state;
        let before = (!self.news.changes.is_empty()).then(|| Before::of(entities, handle));
        let entity = &mut entities[handle];
        let (is_new, is_regrouped) =
            (replace(&mut entity.life, Life::Published) == Life::New, take(&mut entity.is_regrouped));
        bits |= if take(&mut entity.is_teleported) { dirty::TELEPORT } else { u8::from(is_new) * dirty::STEP };
        if bits != 0 {
            entity.position = position;
            if let Some(motion) = motion {
                entities.course_mut(handle).publish(motion, settings.prediction);
            }
        }
        let site = &mut entities.sites[handle as usize];
        if is_new || is_regrouped {
            site.priority = self.sight.profile(slot).priority;
        }
        let has_moved = replace(&mut site.position, truth) != truth;
        let root = site.root;
        if let Some(before) = &before {
            bits |= self.note_change(handle, mount, before, bits);
        }
        let State { entities, clients, sets, settings, .. } = &mut *self.state;
        // A rider that is steered by itself takes its family along.
        let leads_family = mount.is_some() && bits & !self.news.of(root) & dirty::MOVE != 0;
        self.news.bits[handle as usize] = bits | unsettled | (u8::from(is_regrouped | leads_family) * dirty::REGROUPED);
        let changed = entities.take_changes(handle, sets);
        if changed != FieldSet::EMPTY {
            self.news.note_fields(handle, changed);
        }
        if self.news.of(handle) != 0 || (has_moved && !settings.access.band_edges.is_empty()) {
            self.announced.push(slot);
        }
        entities.untouch(slot);
        // A change that waits may be undone before it is settled, and then the space reports nothing.
        let is_held = || !self.sight.watchers(slot).is_empty() || clients.at_slot(slot).is_some();
        if (unsettled != 0 && is_held()) || entities[handle].glides() {
            entities.touch(slot, self.sight);
        }
    }

    /// Returns more dirty bits.
    fn note_change(&mut self, handle: Handle, mount: Option<Handle>, before: &Before<D>, bits: u8) -> u8 {
        let State { entities, clients, settings, .. } = &mut *self.state;
        let is_reseated = self.stream.is_some_and(|stream| {
            self.sight.has_families() && changes::note_ride(entities, self.sight, handle, mount, stream.predicts)
        });
        let more = u8::from(is_reseated) * dirty::MOVE;
        let scale = scale(self.stream.map_or(0, |stream| stream.decimals));
        let mut change = changes::measure(entities, handle, before, bits | more, scale);
        change.stale |= u8::from(is_reseated) * stale::RIDE;
        if change.true_travel > 0 && settings.has_exact_self() {
            clients.note_news(entities[handle].slot);
        }
        self.news.changes[handle as usize] = change;
        more
    }

    #[inline(always)]
    fn follow_own_course(&self, handle: Handle, position: Point<D>) -> Move<D> {
        let entity = &self.state.entities[handle];
        let (course, prediction) = (entity.course.as_deref(), self.state.settings.prediction);
        let changed = course.filter(|course| course.steered != course.published);
        let is_steered =
            changed.is_some_and(|course| prediction.is_none() || !course.published.is_about(course.steered));
        let is_close = prediction.map_or(entity.position == position, |Prediction { tolerance, .. }| {
            distance2(&entity.position, &position, D) <= tolerance * tolerance
        });
        let bits = if is_steered { dirty::MOVE } else { u8::from(!is_close) * dirty::STEP };
        Move { position, motion: changed.map(|course| course.steered), bits }
    }

    /// Under `predict` a rider is as far off as its mount is, and takes its course and its moves.
    fn follow_mount(&self, handle: Handle, truth: Point<D>, mount: Handle) -> Move<D> {
        let entities = &self.state.entities;
        let (rider, carrier, carrier_truth) =
            (&entities[handle], &entities[mount], entities.sites[mount as usize].position);
        let position = std::array::from_fn(|axis| truth[axis] + (carrier.position[axis] - carrier_truth[axis]));
        // A turret may face where it likes, while that moves nothing.
        let keeps_own = rider.steered() != Motion::default() && !rider.steered().is_under_way() && !carrier.glides();
        let motion = if keeps_own { rider.steered() } else { carrier.motion() };
        let motion = Some(motion).filter(|&motion| motion != rider.motion());
        let is_close = distance2(&rider.position, &position, D) <= APART * APART;
        let own = if motion.is_some() { dirty::MOVE } else { u8::from(!is_close) * dirty::STEP };
        Move { position, motion, bits: own | self.news.of(mount) & (dirty::STEP | dirty::MOVE) }
    }
}
