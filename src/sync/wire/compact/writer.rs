//! Writes one client's messages against its baselines, and brings those up to date.

use super::aliases::Aliases;
use super::bytes::{Put, code, flag};
use super::messages::{Body, Messages, Shared};
use super::place::{Place, Point, form_for, point_of, step_length};
use super::steps::{Step, Steps};
use crate::sync::state::{Baseline, Context, Handle, Meaning, Ride, Term, Terms, Word, stale};
use crate::sync::wire::Item;

/// An origin is a multiple of this. It follows the watcher once that is [`STRAY`] units away.
const ORIGIN_UNIT: i64 = 256;
const STRAY: u32 = 16;

pub struct Writer<'a> {
    pub messages: &'a Messages,
    pub terms: &'a Terms,
    pub aliases: &'a mut Aliases,
    pub steps: &'a mut Steps,
    pub words: &'a [Word],
    pub baselines: &'a mut [Baseline],
    pub context: &'a mut Context,
    pub out: &'a mut Vec<u8>,
    pub dimensions: usize,
    pub predicts: bool,
    pub eye: [f64; 3],
    pub own: Handle,
    /// The bytes so far that belong to no one message: of definitions, and of the origin.
    pub definition_bytes: usize,
    pub origin_bytes: usize,
}

impl Writer<'_> {
    /// Writes a message, but leaves a plain step waiting in `steps`.
    #[inline(always)]
    pub fn write(&mut self, item: Item) {
        match &self.messages.list[item.key as usize] {
            Shared::Move(place) => self.write_move(item, place),
            shared => self.write_other(item, shared),
        }
    }

    fn write_other(&mut self, item: Item, shared: &Shared) {
        let (messages, at) = (self.messages, item.pair as usize);
        for &term in shared.body().map_or(&[][..], |body| messages.needs(body)) {
            if !self.context.terms.has(term) {
                self.define(term);
            }
        }
        match *shared {
            Shared::Reset | Shared::Move(_) => {}
            Shared::Disappear(target) => self.out.begin(code::DISAPPEAR, self.aliases.release(target)),
            Shared::Appear(number, ref body) => return self.write_appearance(at, number, body),
            Shared::Update(code, _) => self.out.begin(code, held(self.baselines[at].alias())),
            Shared::Event(target, _) => {
                self.out.begin(code::EVENT, held(self.aliases.find(target, self.words, self.baselines)));
            }
            Shared::OwnEvent(_) => self.out.push(code::OWN_EVENT),
            Shared::Effect(number, _) => {
                let origin = self.origin();
                self.out.push(code::EFFECT);
                self.write_point(messages.points[number as usize], origin);
            }
        }
        shared.body().inspect(|body| messages.write_body(body, self.out));
    }

    fn write_appearance(&mut self, at: usize, number: u32, body: &Body) {
        let ((id, place), target) = (&self.messages.arrivals[number as usize], self.words[at].target());
        let (ride, origin) = (self.ride_of(place), self.origin());
        let (alias, motion) =
            (self.aliases.assign(target, self.baselines), if ride.is_some() { 0 } else { place.motion });
        self.out.begin(code::APPEAR + motion, alias);
        self.out.sint(*id);
        self.write_point(place.point, origin);
        place.write_motion(motion, self.out);
        self.messages.write_body(body, self.out);
        ride.inspect(|&ride| self.write_ride(alias, place, ride, target == self.own));
        self.baselines[at] = Baseline::new(alias, ride.is_some(), false);
    }

    #[inline(always)]
    fn write_move(&mut self, item: Item, place: &Place) {
        let (at, old) = (item.pair as usize, self.baselines[item.pair as usize]);
        let (alias, form) = (held(old.alias()), form_for(old.travel() + u32::from(place.change.travel)));
        let stale = old.stale() | place.change.stale;
        if stale != 0 || form == flag::WHOLE || place.is_teleport || old.rides() {
            return self.write_full_move(at, place, form, stale);
        }
        self.add_step(item.key, alias, place, form);
        self.baselines[at] = Baseline::new(alias, false, self.is_guessed(at, place));
    }

    #[inline(always)]
    fn add_step(&mut self, key: u32, alias: u32, place: &Place, form: u8) {
        self.steps.waiting[usize::from(form)].push(Step { key, alias, bits: place.step(form, self.dimensions) });
        self.context.is_promised = true;
    }

    /// Whether the client will guess how the entity goes on, as against being told.
    #[inline(always)]
    fn is_guessed(&self, at: usize, place: &Place) -> bool {
        !self.predicts || place.motion != flag::HEADING | flag::SPEED || self.words[at].target() == self.own
    }

    fn write_full_move(&mut self, at: usize, place: &Place, mut form: u8, stale: u8) {
        let (old, is_own) = (self.baselines[at], self.words[at].target() == self.own);
        let alias = held(old.alias());
        // A ride that is not stale stands, or is missing, as it did before.
        let may_ride = stale & stale::RIDE != 0 || old.rides();
        let shares = |ride: u32| self.messages.rides[ride as usize].shares_motion && !is_own;
        if old.rides() && !is_own && (stale == 0 || stale & stale::RIDE == 0 && place.ride.is_some_and(shares)) {
            self.baselines[at] = Baseline::new(alias, true, false);
            return;
        }
        let ride = if may_ride { self.ride_of(place) } else { None };
        if ride.is_none() || is_own {
            let mut motion = (stale & (stale::HEADING | stale::SPEED)) * flag::HEADING;
            let ends_ride = may_ride && ride.is_none();
            if ride.is_some() {
                motion = 0;
            } else if ends_ride || motion & !place.motion != 0 {
                motion = flag::CLEAR | place.motion;
            }
            // A client follows a rider's mount, and so has lost track of the rider's own position.
            if ends_ride {
                form = flag::WHOLE;
            }
            let origin = (form == flag::WHOLE).then(|| self.origin());
            self.out.begin(code::MOVE + form + motion + u8::from(place.is_teleport) * flag::TELEPORT, alias);
            match origin {
                Some(origin) => self.write_point(place.point, origin),
                None => self.out.fixed(place.step(form, self.dimensions), step_length(form, self.dimensions)),
            }
            place.write_motion(motion, self.out);
            self.context.is_promised = true;
        }
        ride.filter(|_| stale != 0).inspect(|&ride| self.write_ride(alias, place, ride, is_own));
        self.baselines[at] = Baseline::new(alias, ride.is_some(), ride.is_none() && self.is_guessed(at, place));
    }

    /// An entity's ride and the alias of its mount, if the client holds that.
    fn ride_of(&mut self, place: &Place) -> Option<(Ride, u32)> {
        let ride = self.messages.rides[place.ride? as usize];
        Some((ride, self.aliases.find(ride.mount, self.words, self.baselines)?))
    }

    fn write_ride(&mut self, alias: u32, place: &Place, (ride, mount): (Ride, u32), is_own: bool) {
        let motion = if ride.shares_motion && !is_own { flag::SHARES_MOTION } else { place.motion };
        self.out.begin(code::RIDE + motion + u8::from(place.is_teleport) * flag::TELEPORT, alias);
        self.out.uint(mount.into());
        self.write_point(point_of(ride.offset, self.messages.scale), [0; 3]);
        place.write_motion(motion, self.out);
    }

    #[inline]
    fn write_point(&mut self, point: Point, origin: Point) {
        (0..self.dimensions).for_each(|axis| self.out.sint(point[axis].wrapping_sub(origin[axis])));
    }

    /// The origin for a whole position. It is sent first if it has to move.
    #[inline]
    fn origin(&mut self) -> Point {
        let coarse = |eye: f64| (eye * self.messages.scale / ORIGIN_UNIT as f64) as i32;
        let (wanted, in_full) =
            (self.eye.map(coarse), |origin: [i32; 3]| origin.map(|unit| i64::from(unit) * ORIGIN_UNIT));
        let is_near = |origin: &[i32; 3]| (0..3).all(|axis| origin[axis].abs_diff(wanted[axis]) <= STRAY);
        if let Some(origin) = self.context.origin.filter(is_near) {
            return in_full(origin);
        }
        let start = self.out.len();
        self.out.push(code::ORIGIN);
        self.write_point(in_full(wanted), [0; 3]);
        (self.context.origin, self.origin_bytes) = (Some(wanted), self.out.len() - start);
        in_full(wanted)
    }

    #[cold]
    fn define(&mut self, term: Term) {
        let start = self.out.len();
        write_definition(self.terms, term, self.context, self.out);
        self.definition_bytes += self.out.len() - start;
    }
}

/// Tells a client a term, and before it any words of it that the client lacks.
pub fn write_definition(terms: &Terms, term: Term, context: &mut Context, out: &mut Vec<u8>) {
    if context.terms.has(term) {
        return;
    }
    context.terms.add(term);
    match terms.meaning(term) {
        Meaning::Word(text) => {
            out.begin(code::WORD, term.into());
            out.uint(text.len() as u64);
            out.extend_from_slice(text);
        }
        Meaning::Shape(words) => {
            words.iter().for_each(|&word| write_definition(terms, word, context, out));
            out.begin(code::SHAPE, term.into());
            out.uint(words.len() as u64);
            words.iter().for_each(|&word| out.uint(word.into()));
        }
    }
}

#[inline(always)]
fn held(alias: Option<u32>) -> u32 {
    alias.expect("only an appearance is about an entity that the client does not hold")
}
