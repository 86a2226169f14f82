//! A sync as a string, and back: its options, and the state and motion of its entities. This is a stored format.
//!
//! The records come in the order below. Each is packed as `packing.rs` says.

use super::packing::{Packer, Unpacker};
use crate::Id;
use crate::memory::Map;
use crate::sight::Sight;
use crate::snapshot::{Flaw, Reader, Result, Writer, ensure};
use crate::sync::message::Motion;
use crate::sync::names::Name;
use crate::sync::refusal::Refusal;
use crate::sync::settings::{Access, Audience, Budget, Format, Settings};
use crate::sync::state::{Entity, Field, State};
use crate::sync::value::{MAX_DEPTH, Number, Table, Value};

const KIND: &[u8] = b"sync";

/// One table, as `aoi.sync.new` takes it.
const OPTIONS: u32 = 1;
/// Optional: how many entities follow, as a count. It is only a hint.
const ENTITY_COUNT: u32 = 3;
/// Some entities, one after the other. Each is: its id as a value, its heading and its speed as optional values, and a
/// count of fields. A field is the number of its name, and a value. The next unused number is followed by its text.
const ENTITIES: u32 = 2;

/// A record of entities ends once it has so many bytes.
const BATCH_BYTES: usize = 16 << 10;

/// For a guess at the length of the snapshot.
const BYTES_PER_ENTITY: usize = 64;

/// The most that a sync's options may take, which only many thousands of restricted fields would near.
const MAX_OPTION_BYTES: usize = 64 << 20;

/// How deep the tables of a scene's or a world's snapshot may be nested.
pub const MAX_SEALED_DEPTH: usize = 32;

pub fn save<const D: usize>(state: &State<D>, sight: Sight<D>) -> Vec<u8> {
    let (mut out, mut packer) = (Writer::new(KIND, BYTES_PER_ENTITY * state.entities.capacity()), Packer::default());
    packer.put(&options_of(&state.settings));
    out.bytes(OPTIONS, &std::mem::take(&mut packer.0));
    let handles = || sight.store.records().present().filter_map(|(slot, _)| state.entities.find(slot));
    let entities = || handles().map(|handle| &state.entities[handle]).filter(|entity| has_state(entity));
    packer.put_count(entities().count());
    out.bytes(ENTITY_COUNT, &std::mem::take(&mut packer.0));
    let mut name_numbers = Map::default();
    for entity in entities() {
        write_entity(entity, &mut name_numbers, &mut packer);
        if packer.0.len() >= BATCH_BYTES {
            out.bytes(ENTITIES, &packer.0);
            packer.0.clear();
        }
    }
    out.bytes(ENTITIES, &packer.0);
    out.finish()
}

/// The options that make these settings again. An encoder that is a function is left out.
fn options_of(settings: &Settings) -> Value {
    // Naming every field makes a new option an error here, until it is saved too.
    let &Settings { log, ref access, format, budget, includes_self, prediction, interval } = settings;
    let text = |text: &str| Some(Value::from(text.as_bytes()));
    let table = |fields: &[(&str, Option<Value>)]| {
        Value::from(Table::with_fields(fields.iter().map(|(name, value)| (name.as_bytes(), value.clone()))))
    };
    let by_field = |value_of: &dyn Fn(Access) -> Option<Value>| {
        Some(Table::with_fields(access.by_name.iter().map(|(name, &access)| (&**name, value_of(access)))).into())
    };
    let audience_of = |access: Access| match access.audience {
        Audience::Everyone => None,
        Audience::Friends => text("friends"),
        Audience::Owner => text("self"),
    };
    let (encode, decimals) = match format {
        Format::Tables | Format::Function => (None, None),
        Format::Protobuf { decimals } => (text("protobuf"), Some(i64::from(decimals).into())),
        Format::Compact { decimals } => (text("compact"), Some(i64::from(decimals).into())),
    };
    let predict = prediction.map(|predict| {
        // The sync's own interval serves for both, so that a restore may change it.
        let own_interval = interval.is_none().then(|| predict.interval.into());
        table(&[("tolerance", Some(predict.tolerance.into())), ("interval", own_interval)])
    });
    table(&[
        ("log", Some((log as f64).into())),
        ("bands", by_field(&|access| access.band2.is_finite().then(|| access.band2.sqrt().into()))),
        ("audience", by_field(&audience_of)),
        ("encode", encode),
        ("decimals", decimals),
        ("budget", if let Budget::Bytes(bytes) = budget { Some((bytes as f64).into()) } else { None }),
        ("self", Some(Value::Boolean(includes_self))),
        ("predict", predict),
        ("interval", interval.map(Value::from)),
    ])
}

fn has_state<const D: usize>(entity: &Entity<D>) -> bool {
    entity.fields.all().iter().any(|field| field.value.is_some()) || entity.steered() != Motion::default()
}

fn write_entity<const D: usize>(entity: &Entity<D>, name_numbers: &mut Map<usize, usize>, packer: &mut Packer) {
    let fields = || entity.fields.all().iter().filter_map(|field| Some((&field.name, field.value.as_ref()?)));
    let (count, motion) = (fields().count(), entity.steered());
    packer.put(&entity.id.into());
    [motion.heading, motion.speed].into_iter().for_each(|number| packer.put_optional(number.map(Value::Number)));
    packer.put_count(count);
    for (name, value) in fields() {
        let unused = name_numbers.len();
        let number = *name_numbers.entry(name.address()).or_insert(unused);
        packer.put_count(number);
        if number == unused {
            packer.put_text(name.text());
        }
        packer.put(value);
    }
}

/// The options of the sync that was saved.
pub fn saved_options(snapshot: &[u8]) -> Result<Value> {
    let record = Reader::open(KIND, snapshot)?.bytes(OPTIONS).ok_or(Flaw::Wrong("options"))?;
    let options = unpack(record, MAX_OPTION_BYTES, 2).ok().filter(|options| options.as_table().is_some());
    options.ok_or(Flaw::Wrong("options"))
}

/// Fills a new sync, which may take `room` bytes more. If that fails, the sync must be closed.
pub fn restore<const D: usize>(state: &mut State<D>, sight: Sight<D>, snapshot: &[u8], room: usize) -> Result<()> {
    let mut records = Reader::open(KIND, snapshot)?;
    records.bytes(OPTIONS).ok_or(Flaw::Wrong("options"))?;
    let most_bytes = state.bytes().saturating_add(room);
    if let Some(count) = records.bytes(ENTITY_COUNT).and_then(|record| Unpacker::new(record, 0).varint().ok()) {
        state.entities.reserve(count.min(sight.store.records().count() as u64) as usize, room);
    }
    let mut restorer = Restorer { state, sight, names: Vec::new() };
    while let Some(record) = records.bytes(ENTITIES) {
        let mut unpacker = Unpacker::new(record, 0);
        while !unpacker.is_at_end() {
            unpacker.room = most_bytes.saturating_sub(restorer.state.bytes());
            restorer.entity(&mut unpacker)?;
        }
    }
    if restorer.state.bytes() > most_bytes { Err(Flaw::TooLarge(sight.config().max_bytes)) } else { records.finish() }
}

struct Restorer<'a, const D: usize> {
    state: &'a mut State<D>,
    sight: Sight<'a, D>,
    /// By number.
    names: Vec<Name>,
}

impl<const D: usize> Restorer<'_, D> {
    fn entity(&mut self, unpacker: &mut Unpacker) -> Result<()> {
        let max_bytes = self.sight.config().max_bytes;
        let flaw = |refusal| flaw_of(refusal, max_bytes);
        let (id, motion) = read_head(unpacker).ok_or(Flaw::Wrong("entities"))?;
        let slot = self.sight.find(id).ok_or(Flaw::NotInSpace(id))?;
        let count = unpacker.count(size_of::<Field>()).map_err(flaw)?;
        let mut fields = Vec::with_capacity(count);
        for _ in 0..count {
            let number = unpacker.varint().map_err(flaw)?;
            if number == self.names.len() as u64 {
                self.add_name(unpacker.text().map_err(flaw)?)?;
            }
            let name = usize::try_from(number).ok().and_then(|number| self.names.get(number));
            let name = name.ok_or(Flaw::Wrong("fields"))?.clone();
            fields.push(Field { name, value: Some(unpacker.take(MAX_DEPTH).map_err(flaw)?), is_dirty: false });
        }
        let entities = &mut self.state.entities;
        ensure(entities.find(slot).is_none(), "ids")?;
        ensure(fields.is_sorted_by(|a, b| a.name < b.name), "fields")?;
        let handle = entities.touch(slot, self.sight);
        let fields = fields.into();
        self.state.updates.note_restored(&fields);
        entities.restore_fields(handle, fields);
        if motion != Motion::default() {
            entities.course_mut(handle).steered = motion;
        }
        Ok(())
    }

    fn add_name(&mut self, text: &[u8]) -> Result<()> {
        let State { names, settings, .. } = self.state;
        if settings.format.needs_utf8() && str::from_utf8(text).is_err() {
            return Err(Flaw::NameNotUtf8);
        }
        self.names.push(names.name(text, &settings.access));
        Ok(())
    }
}

#[inline(always)]
fn read_head(unpacker: &mut Unpacker) -> Option<(Id, Motion)> {
    let id = unpacker.take(0).ok()?.as_integer()?;
    let mut finite = || -> Option<Option<Number>> {
        let Some(value) = unpacker.take_optional(0).ok()? else { return Some(None) };
        value.as_number().filter(|number| number.as_float().is_finite()).map(Some)
    };
    Some((id, Motion { heading: finite()?, speed: finite()? }))
}

/// A snapshot of some kind that holds one value. Scenes and worlds keep their own data so.
pub fn seal(kind: &[u8], value: &Value) -> Vec<u8> {
    let mut packer = Packer::default();
    packer.put(value);
    let mut out = Writer::new(kind, packer.0.len() + BYTES_PER_ENTITY);
    out.bytes(1, &packer.0);
    out.finish()
}

/// The value that was sealed. Its memory is in proportion to the snapshot.
pub fn unseal(kind: &[u8], snapshot: &[u8]) -> Result<Value> {
    let mut records = Reader::open(kind, snapshot)?;
    let record = records.bytes(1).ok_or(Flaw::Wrong("encoding"))?;
    records.finish()?;
    // A count may promise a value for each byte that is left, at each depth. No true snapshot needs more than this.
    const MOST_BYTES_PER_BYTE: usize = 64;
    unpack(record, record.len().saturating_mul(MOST_BYTES_PER_BYTE), MAX_SEALED_DEPTH)
}

fn unpack(record: &[u8], room: usize, depth: usize) -> Result<Value> {
    let mut unpacker = Unpacker::new(record, room);
    unpacker.take(depth).ok().filter(|_| unpacker.is_at_end()).ok_or(Flaw::Wrong("values"))
}

fn flaw_of(refusal: Refusal, max_bytes: usize) -> Flaw {
    if refusal == Refusal::RecordTooLarge { Flaw::TooLarge(max_bytes) } else { Flaw::Wrong("fields") }
}
