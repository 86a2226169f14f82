//! The messages of a flush, as far as they are the same for every client.

use std::ops::Range;

use super::bytes::{Put, code};
use super::place::{Place, point_of};
use super::values::{self, Bodies};
use crate::sync::message::Message;
use crate::sync::state::{Handle, NOBODY, Ride, Term, Terms};
use crate::sync::wire::{Chosen, Form, Key, StateMessage, Subject};

/// The part of a message that follows its code, alias and position.
#[derive(Clone)]
pub struct Body {
    bytes: Range<usize>,
    needs: Range<u32>,
}

pub enum Shared {
    Reset,
    Disappear(Handle),
    Move(Place),
    /// The place is among [`Messages::arrivals`], with the id.
    Appear(u32, Body),
    Update(u8, Body),
    Event(Handle, Body),
    OwnEvent(Body),
    /// The point is among [`Messages::points`].
    Effect(u32, Body),
}

pub struct Messages {
    pub list: Vec<Shared>,
    pub arrivals: Vec<(crate::Id, Place)>,
    pub points: Vec<[i64; 3]>,
    pub rides: Vec<Ride>,
    pub scale: f64,
    bodies: Bodies,
}

impl Messages {
    pub fn new(scale: f64, expected: usize) -> Self {
        let (arrivals, points, rides, bodies) = Default::default();
        Self { list: Vec::with_capacity(expected), arrivals, points, rides, scale, bodies }
    }

    pub fn add(&mut self, message: Message, target: Handle, terms: &mut Terms) -> Key {
        let shared = match message {
            Message::Reset => Shared::Reset,
            Message::Disappear { .. } => Shared::Disappear(target),
            Message::Event { event, .. } => {
                let body = self.body(|bodies| bodies.value(&event, terms));
                if target == NOBODY { Shared::OwnEvent(body) } else { Shared::Event(target, body) }
            }
            Message::Effect { x, y, z, event } => {
                self.points.push(point_of([x, y, z.unwrap_or(0.0)], self.scale));
                Shared::Effect(self.points.len() as u32 - 1, self.body(|bodies| bodies.value(&event, terms)))
            }
            _ => unreachable!("the rest go to add_move and add_state"),
        };
        self.push(shared)
    }

    #[inline]
    pub fn add_move(&mut self, subject: &Subject, is_teleport: bool) -> Key {
        let place = Place::new(subject, is_teleport, self.scale, &mut self.rides);
        self.push(Shared::Move(place))
    }

    pub fn add_state(&mut self, message: &StateMessage, terms: &mut Terms) -> Key {
        let entries = message.changes().zip(message.chosen).map(|((name, value), chosen)| {
            (
                values::Key::Text(name.text()),
                value,
                if let Chosen::Patch(_, old) = chosen { Some(&**old) } else { None },
            )
        });
        let body = self.body(|bodies| bodies.named_fields(message.changes().map(|change| change.0), entries, terms));
        let shared = match message.form {
            Form::Update => Shared::Update(code::UPDATE, body),
            Form::FullUpdate => Shared::Update(code::FULL_UPDATE, body),
            Form::Appearance => {
                let place = Place::new(&message.subject, false, self.scale, &mut self.rides);
                self.arrivals.push((message.subject.id, place));
                Shared::Appear(self.arrivals.len() as u32 - 1, body)
            }
        };
        self.push(shared)
    }

    #[inline]
    pub fn needs(&self, body: &Body) -> &[Term] {
        &self.bodies.needs[body.needs.start as usize..body.needs.end as usize]
    }

    #[inline]
    pub fn write_body(&self, body: &Body, out: &mut Vec<u8>) {
        // Most are short, and are copied with no call.
        match self.bodies.bytes[body.bytes.start..].first_chunk() {
            Some(&bytes) if body.bytes.len() <= 8 => out.fixed(u64::from_le_bytes(bytes), body.bytes.len()),
            _ => out.extend_from_slice(&self.bodies.bytes[body.bytes.clone()]),
        }
    }

    pub fn bytes(&self) -> usize {
        let places = size_of_val(&self.arrivals[..]) + size_of_val(&self.points[..]) + size_of_val(&self.rides[..]);
        size_of_val(&self.list[..]) + places + self.bodies.bytes.len() + size_of_val(&self.bodies.needs[..])
    }

    #[inline]
    fn push(&mut self, shared: Shared) -> Key {
        self.list.push(shared);
        self.list.len() as Key - 1
    }

    fn body(&mut self, write: impl FnOnce(&mut Bodies)) -> Body {
        let (bytes, needs) = (self.bodies.bytes.len(), self.bodies.needs.len() as u32);
        write(&mut self.bodies);
        Body { bytes: bytes..self.bodies.bytes.len(), needs: needs..self.bodies.needs.len() as u32 }
    }
}

impl Shared {
    #[inline]
    pub fn body(&self) -> Option<&Body> {
        match self {
            Self::Reset | Self::Disappear(_) | Self::Move(_) => None,
            Self::Appear(_, body) | Self::Update(_, body) | Self::Event(_, body) => Some(body),
            Self::OwnEvent(body) | Self::Effect(_, body) => Some(body),
        }
    }
}
