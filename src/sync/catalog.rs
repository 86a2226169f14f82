//! Finds the message that says something, and makes it only if no other client has needed it in this flush.

use std::ops::Range;

use super::emissions::Emissions;
use super::entities::{Entities, Identity};
use super::entity::Entity;
use super::message::{FieldChange, LentField, Message};
use super::names::Name;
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

/// The messages about one entity that most clients need. Each is [`NONE`] until it is made.
#[derive(Clone, Copy)]
pub struct Usual {
    movement: Key,
    disappear: Key,
    /// These two are set only where bands and audiences cannot make them differ.
    pub appear: Key,
    pub delta_since_last_flush: Key,
}

/// One of the messages with an entity's state, which differ by band, audience, and how far behind a client is.
struct Variant {
    form: Form,
    /// Its part of `variant_fields`.
    fields: Range<usize>,
    key: Key,
    previous: Option<usize>,
}

pub struct Catalog {
    pub outbox: Outbox,
    usual: Vec<Usual>,
    /// The last variant of each entity.
    variant_by_slot: Map<Slot, usize>,
    variants: Vec<Variant>,
    /// Within a flush a field has one value, so its name and whether it is removed tell messages apart.
    variant_fields: Vec<(Name, bool)>,
    teleports: Map<Slot, Key>,
    /// The disappearances of entities that are gone.
    farewells: Map<Id, Key>,
    events: Vec<Key>,
    reset: Key,
}

impl Catalog {
    pub fn new(outbox: Outbox, slots: usize, events: usize) -> Self {
        let usual = vec![Usual { movement: NONE, disappear: NONE, appear: NONE, delta_since_last_flush: NONE }; slots];
        let (variant_by_slot, variants, variant_fields, teleports, farewells) = Default::default();
        let (events, reset) = (vec![NONE; events], NONE);
        Self { outbox, usual, variant_by_slot, variants, variant_fields, teleports, farewells, events, reset }
    }

    #[inline(always)]
    pub fn usual(&mut self, slot: Slot) -> &mut Usual {
        &mut self.usual[slot as usize]
    }

    pub fn reset(&mut self) -> Key {
        get_or_add(&mut self.reset, &mut self.outbox, || Message::Reset)
    }

    #[inline]
    pub fn disappear<const D: usize>(&mut self, who: Identity, entities: &Entities<D>) -> Key {
        let known = match entities.is_alive(who) {
            true => &mut self.usual[who.slot as usize].disappear,
            false => self.farewells.entry(who.id).or_insert(NONE),
        };
        get_or_add(known, &mut self.outbox, || Message::Disappear { id: who.id })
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
        let known = match is_teleport {
            true => self.teleports.entry(slot).or_insert(NONE),
            false => &mut self.usual[slot as usize].movement,
        };
        get_or_add(known, &mut self.outbox, || Message::Move { id: entity.id, pose: entity.pose(), is_teleport })
    }

    /// The message that carries just these fields.
    pub fn state<const D: usize>(&mut self, slot: Slot, entity: &Entity<D>, form: Form, fields: &[FieldChange]) -> Key {
        let previous = self.variant_by_slot.get(&slot).copied();
        if let Some(known) = self.find_variant(previous, form, fields) {
            return known;
        }
        let start = self.variant_fields.len();
        self.variant_fields.extend(fields.iter().map(|(name, value)| (name.clone(), value.is_some())));
        let key = self.add_state(entity, form, fields.iter().map(|(name, value)| (name, value.as_ref())));
        self.variant_by_slot.insert(slot, self.variants.len());
        self.variants.push(Variant { form, fields: start..self.variant_fields.len(), key, previous });
        key
    }

    /// [`Catalog::state`] for a message that the caller keeps as [`Usual`].
    #[inline(always)]
    pub fn add_state<'a, const D: usize>(
        &mut self,
        entity: &Entity<D>,
        form: Form,
        fields: impl Iterator<Item = LentField<'a>> + Clone,
    ) -> Key {
        self.outbox.add_state(entity.id, (form == Form::Appear).then(|| entity.pose()), form == Form::Full, fields)
    }

    fn find_variant(&self, last: Option<usize>, form: Form, fields: &[FieldChange]) -> Option<Key> {
        let has_fields = |variant: &Variant| {
            let known = self.variant_fields[variant.fields.clone()].iter().map(|(name, is_set)| (name, *is_set));
            known.eq(fields.iter().map(|(name, value)| (name, value.is_some())))
        };
        let variants = std::iter::successors(last, |&at| self.variants[at].previous).map(|at| &self.variants[at]);
        variants.filter(|variant| variant.form == form).find(|variant| has_fields(variant)).map(|variant| variant.key)
    }
}

#[inline(always)]
fn get_or_add(known: &mut Key, outbox: &mut Outbox, make: impl FnOnce() -> Message) -> Key {
    #[inline(never)]
    fn add(outbox: &mut Outbox, make: impl FnOnce() -> Message) -> Key {
        outbox.add(make())
    }
    if *known == NONE {
        *known = add(outbox, make);
    }
    *known
}
