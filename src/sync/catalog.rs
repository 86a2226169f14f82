//! Finds the message that says something, and makes it only if no other client has needed it in this flush.

use super::emissions::Emissions;
use super::entity::Entity;
use super::message::{FieldChange, Message};
use super::outbox::{Key, NONE, Outbox};
use crate::memory::Map;
use crate::{Id, Slot};

/// How a message carries an entity's state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Appear,
    Delta,
    Full,
}

/// The messages that have been made about one entity.
#[derive(Clone, Copy)]
struct Made {
    /// The move without the teleport flag, and the one with it.
    moves: [Key; 2],
    /// The last of its [`Variant`]s.
    variant: u32,
    /// The message of the [`Form::Delta`] for a client in step, where all such clients get the same.
    usual_delta: Key,
}

/// One of the messages with an entity's state, which differ by band, audience, and how far behind a client is.
struct Variant {
    form: Form,
    key: Key,
    previous: u32,
}

pub struct Catalog {
    pub outbox: Outbox,
    by_slot: Vec<Made>,
    variants: Vec<Variant>,
    disappearances: Map<Id, Key>,
    events: Vec<Key>,
    reset: Key,
}

impl Catalog {
    pub fn new(outbox: Outbox, slots: usize, events: usize) -> Self {
        let by_slot = vec![Made { moves: [NONE; 2], variant: NONE, usual_delta: NONE }; slots];
        let (variants, disappearances) = Default::default();
        Self { outbox, by_slot, variants, disappearances, events: vec![NONE; events], reset: NONE }
    }

    pub fn reset(&mut self) -> Key {
        get_or_add(&mut self.reset, &mut self.outbox, || Message::Reset)
    }

    pub fn disappear(&mut self, id: Id) -> Key {
        *self.disappearances.entry(id).or_insert_with(|| self.outbox.add(Message::Disappear { id }))
    }

    pub fn event(&mut self, place: u32, emissions: &Emissions) -> Key {
        let emission = &emissions.list()[place as usize];
        let make = || Message::Event { id: emission.source.id, event: emission.event.clone() };
        get_or_add(&mut self.events[place as usize], &mut self.outbox, make)
    }

    /// The bytes of an event whose message has been made and encoded.
    pub fn event_bytes(&self, place: u32) -> usize {
        self.outbox.bytes_of(self.events[place as usize])
    }

    #[inline(always)]
    pub fn movement<const D: usize>(&mut self, slot: Slot, entity: &Entity<D>, is_teleport: bool) -> Key {
        let known = &mut self.by_slot[slot as usize].moves[usize::from(is_teleport)];
        get_or_add(known, &mut self.outbox, || Message::Move { id: entity.id, pose: entity.pose(), is_teleport })
    }

    /// The message that carries just these fields.
    pub fn state<const D: usize>(&mut self, slot: Slot, entity: &Entity<D>, form: Form, fields: &[FieldChange]) -> Key {
        let last = &mut self.by_slot[slot as usize].variant;
        let variant_at = |place: u32| self.variants.get(place as usize);
        let mut variants = std::iter::successors(variant_at(*last), |variant| variant_at(variant.previous));
        let messages = self.outbox.messages();
        if let Some(known) = variants.find(|known| known.form == form && carries(&messages[known.key as usize], fields))
        {
            return known.key;
        }
        let (id, fields) = (entity.id, fields.to_vec());
        let key = self.outbox.add(match form {
            Form::Appear => Message::Appear { id, pose: entity.pose(), fields },
            Form::Delta | Form::Full => Message::Update { id, fields, is_full: form == Form::Full },
        });
        self.variants.push(Variant { form, key, previous: *last });
        *last = self.variants.len() as u32 - 1;
        key
    }

    /// [`NONE`] until it is set.
    #[inline(always)]
    pub fn usual_delta(&mut self, slot: Slot) -> &mut Key {
        &mut self.by_slot[slot as usize].usual_delta
    }
}

#[inline(always)]
fn get_or_add(known: &mut Key, outbox: &mut Outbox, make: impl FnOnce() -> Message) -> Key {
    if *known == NONE {
        *known = outbox.add(make());
    }
    *known
}

/// Within a flush a field has one value, so names tell messages apart.
fn carries(message: &Message, wanted: &[FieldChange]) -> bool {
    let (Message::Appear { fields, .. } | Message::Update { fields, .. }) = message else { return false };
    fields.len() == wanted.len() && fields.iter().zip(wanted).all(|(a, b)| a.0 == b.0 && a.1.is_some() == b.1.is_some())
}
