//! What a client knows, and how either form writes and reads it. Reading checks all of it before anything is changed.

use std::rc::Rc;

use crate::Id;
use crate::memory::Map;
use crate::sync::message::{Motion, Pose};
use crate::sync::refusal::{Refusal, Result};
use crate::sync::settings::{Budget, StreamSettings};
use crate::sync::state::{Baseline, RecordedCopy, Spot};
use crate::sync::value::{Table, Value};

pub struct Record {
    pub id: Id,
    pub seq: i64,
    pub is_paused: bool,
    pub starts_over: bool,
    pub budget: Option<Budget>,
    pub copies: Vec<Copy>,
    /// The entities that a budget has kept from appearing, and for how many flushes.
    pub waiting: Vec<(Id, u16)>,
    /// The events that were emitted while the client was in no sync.
    pub missed_events: Vec<(Missed, Value)>,
    /// The events of `send` that it has yet to get.
    pub mail: Vec<Value>,
    /// Without an interval there is none.
    pub clock: Option<Clock>,
    /// That of a client of compact packets.
    pub stream: Option<StreamSettings>,
}

/// What an event was emitted on.
pub enum Missed {
    Entity(Id),
    Spot(Spot),
}

#[derive(Clone, Copy)]
pub struct Clock {
    /// The client's tick at the last flush, and at the last one that sent it a list.
    pub tick: i64,
    pub last_sent: i64,
}

/// What the client holds of one entity.
#[derive(Default)]
pub struct Copy {
    pub id: Id,
    pub held: RecordedCopy,
    pub is_teleport: bool,
    pub is_friend: bool,
    pub is_lost: bool,
    pub waited: u16,
    /// In a stream. A record keeps only its alias and its flags.
    pub baseline: Baseline,
}

/// A form that is being written. It may leave the names out, so a [`Source`] is asked in the same order.
pub trait Sink {
    fn value(&mut self, name: &'static str, value: Option<Value>);
    /// A value that nothing reads back.
    fn label(&mut self, name: &'static str, value: impl FnOnce() -> Value);
    fn part<T>(&mut self, name: &'static str, part: Option<T>, write: impl Fn(T, &mut Self));
    fn list<T>(&mut self, name: &'static str, list: Option<&[T]>, write: impl Fn(&T, &mut Self));

    fn flag(&mut self, name: &'static str, is_set: bool) {
        self.value(name, is_set.then_some(Value::Boolean(true)));
    }

    fn waited(&mut self, waited: u16) {
        self.value("waited", (waited > 0).then(|| i64::from(waited).into()));
    }
}

/// A form that is being read.
pub trait Source {
    fn value(&mut self, name: &'static str) -> Result<Option<Value>>;
    fn part<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>>;
    fn list<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<Vec<T>>>;

    #[inline]
    fn get<T>(&mut self, name: &'static str, read: impl FnOnce(&Value) -> Option<T>) -> Result<Option<T>> {
        self.value(name)?.map(|value| read(&value).ok_or(Refusal::BadRecord(name))).transpose()
    }

    fn require<T>(&mut self, name: &'static str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T> {
        self.get(name, read)?.ok_or(Refusal::BadRecord(name))
    }

    fn flag(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.get(name, as_boolean)?.unwrap_or(false))
    }

    fn id(&mut self) -> Result<Id> {
        self.require("id", Value::as_integer)
    }

    fn waited(&mut self) -> Result<u16> {
        Ok(self.get("waited", as_whole)?.unwrap_or(0))
    }
}

impl Record {
    pub(super) fn write(&self, sink: &mut impl Sink) {
        let bytes_of = |budget| if let Budget::Bytes(bytes) = budget { bytes as f64 } else { f64::INFINITY };
        sink.value("seq", Some(self.seq.into()));
        sink.value("id", Some(self.id.into()));
        sink.list("copies", Some(&self.copies), Copy::write);
        sink.list("waiting", (!self.waiting.is_empty()).then_some(&self.waiting), |&(id, waited), entry| {
            entry.value("id", Some(id.into()));
            entry.waited(waited);
        });
        sink.value("paused", Some(Value::Boolean(self.is_paused)));
        sink.value("starts_over", Some(Value::Boolean(self.starts_over)));
        sink.value("budget", self.budget.map(|budget| bytes_of(budget).into()));
        sink.list("mail", (!self.mail.is_empty()).then_some(&self.mail), |event, entry| {
            entry.value("event", Some(event.clone()))
        });
        sink.value("tick", self.clock.map(|clock| clock.tick.into()));
        sink.value("last_sent", self.clock.map(|clock| clock.last_sent.into()));
        sink.part("stream", self.stream, write_stream);
    }

    /// `news` has what was learnt after the export, if anything: `missed`, `paused`, `starts_over`, and how many ticks have `elapsed`.
    pub(super) fn read(source: &mut impl Source, news: &mut impl Source) -> Result<Self> {
        let mut record = Self {
            seq: source.require("seq", as_count)?,
            id: source.id()?,
            copies: source.list("copies", Copy::read)?.ok_or(Refusal::BadRecord("copies"))?,
            waiting: source.list("waiting", |entry| Ok((entry.id()?, entry.waited()?)))?.unwrap_or_default(),
            is_paused: news.get("paused", as_boolean)?.unwrap_or(source.flag("paused")?),
            starts_over: source.flag("starts_over")? | news.flag("starts_over")?,
            budget: source.get("budget", as_budget)?,
            missed_events: Vec::new(),
            mail: source.list("mail", |entry| entry.require("event", |event| Some(event.clone())))?.unwrap_or_default(),
            clock: read_clock(source, news.get("elapsed", as_tick)?.unwrap_or(0))?,
            stream: source.part("stream", read_stream)?,
        };
        let aliases: Map<_, ()> = record.copies.iter().filter_map(|copy| Some((copy.baseline.alias()?, ()))).collect();
        if record.stream.is_some() && (aliases.len() < record.copies.len() || record.clock.is_none()) {
            return Err(Refusal::BadRecord("stream"));
        }
        let ids = record.copies.iter().map(|copy| copy.id).chain(record.waiting.iter().map(|entry| entry.0));
        let places: Map<_, usize> = ids.zip(0..).collect();
        if places.len() < record.copies.len() + record.waiting.len() {
            return Err(Refusal::BadRecord("list of copies"));
        }
        let missed = news.list("missed", |entry| {
            let on = entry
                .part("spot", read_spot)?
                .map_or_else(|| entry.id().map(Missed::Entity), |spot| Ok(Missed::Spot(spot)));
            Ok((on?, entry.flag("teleport")?, entry.value("event")?))
        })?;
        for (on, is_teleport, event) in missed.unwrap_or_default() {
            if let Missed::Entity(id) = &on
                && let Some(copy) = places.get(id).and_then(|&place| record.copies.get_mut(place))
            {
                copy.is_teleport |= is_teleport;
            }
            record.missed_events.extend(event.map(|event| (on, event)));
        }
        Ok(record)
    }

    /// The names of all fields that the client holds or is owed.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        let tables = self.copies.iter().flat_map(|copy| copy.held.fields.iter().chain(&copy.held.owed));
        tables.flat_map(|table| table.entries()).filter_map(|[name, _]| name.as_text())
    }
}

impl Copy {
    fn write(&self, sink: &mut impl Sink) {
        sink.value("id", Some(self.id.into()));
        sink.value("fields", self.held.fields.clone().map(Value::Table));
        sink.value("owed", self.held.owed.clone().map(Value::Table));
        sink.part("move", self.held.pose, |pose, sink| write_move(self.id, pose, sink));
        sink.flag("teleport", self.is_teleport);
        sink.flag("friend", self.is_friend);
        sink.flag("lost", self.is_lost);
        sink.waited(self.waited);
        sink.value("alias", self.baseline.alias().map(|alias| i64::from(alias).into()));
        sink.flag("rides", self.baseline.rides());
        sink.flag("moving", self.baseline.is_moving());
    }

    fn read(source: &mut impl Source) -> Result<Self> {
        Ok(Self {
            id: source.id()?,
            held: RecordedCopy {
                fields: source.get("fields", as_named)?,
                owed: source.get("owed", as_named)?,
                pose: source.part("move", read_move)?,
            },
            is_teleport: source.flag("teleport")?,
            is_friend: source.flag("friend")?,
            is_lost: source.flag("lost")?,
            waited: source.waited()?,
            baseline: read_baseline(source)?,
        })
    }
}

fn write_move(id: Id, pose: Pose, sink: &mut impl Sink) {
    sink.label("type", || b"move"[..].into());
    sink.label("id", || id.into());
    sink.value("heading", pose.motion.heading.map(Value::Number));
    sink.value("speed", pose.motion.speed.map(Value::Number));
    sink.value("x", Some(pose.x.into()));
    sink.value("y", Some(pose.y.into()));
    sink.value("z", pose.z.map(Value::from));
}

fn read_move(source: &mut impl Source) -> Result<Pose> {
    let finite = |value: &Value| value.as_number().filter(|number| number.as_float().is_finite());
    let motion = Motion { heading: source.get("heading", finite)?, speed: source.get("speed", finite)? };
    Ok(Pose {
        x: source.require("x", as_finite)?,
        y: source.require("y", as_finite)?,
        z: source.get("z", as_finite)?,
        motion,
    })
}

fn read_baseline(source: &mut impl Source) -> Result<Baseline> {
    let alias = source.get("alias", |value| as_whole(value).filter(|&alias| alias < Baseline::ALIASES))?;
    let (rides, is_moving) = (source.flag("rides")?, source.flag("moving")?);
    Ok(alias.map_or_else(Baseline::default, |alias| Baseline::new(alias, rides, is_moving).unknown()))
}

fn read_clock(source: &mut impl Source, elapsed: i64) -> Result<Option<Clock>> {
    match (source.get("tick", as_tick)?, source.get("last_sent", as_tick)?) {
        (None, None) => Ok(None),
        (Some(tick), Some(last_sent)) if last_sent <= tick => Ok(Some(Clock { tick: tick + elapsed, last_sent })),
        _ => Err(Refusal::BadRecord("tick")),
    }
}

fn write_stream(stream: StreamSettings, sink: &mut impl Sink) {
    sink.value("interval", Some(stream.interval.into()));
    sink.value("dims", Some((stream.dimensions as i64).into()));
    sink.value("decimals", Some(i64::from(stream.decimals).into()));
    sink.flag("predicts", stream.predicts);
}

fn read_stream(source: &mut impl Source) -> Result<StreamSettings> {
    Ok(StreamSettings {
        interval: source.require("interval", as_finite)?,
        dimensions: source.require("dims", as_whole)?,
        decimals: source.require("decimals", as_whole)?,
        predicts: source.flag("predicts")?,
    })
}

fn read_spot(source: &mut impl Source) -> Result<Spot> {
    let groups = |value: &Value| value.as_table()?.items().iter().map(Value::as_integer).collect();
    let Pose { x, y, z, .. } = read_move(source)?;
    let (category, only_for) = (source.get("category", as_whole)?, source.get("only_for", groups)?);
    let position = [x, y, z.unwrap_or(0.0)].map(|coordinate| coordinate.clamp(-1e12, 1e12));
    Ok(Spot { position, category: category.unwrap_or(1), only_for: only_for.unwrap_or_default(), watcher: None })
}

fn as_finite(value: &Value) -> Option<f64> {
    Some(value.as_number()?.as_float()).filter(|number| number.is_finite())
}

fn as_whole<T: TryFrom<i64>>(value: &Value) -> Option<T> {
    value.as_integer()?.try_into().ok()
}

/// A packet has room for 49 bits.
fn as_tick(value: &Value) -> Option<i64> {
    value.as_integer().filter(|tick| (0..1 << 46).contains(tick))
}

fn as_boolean(value: &Value) -> Option<bool> {
    if let Value::Boolean(boolean) = *value { Some(boolean) } else { None }
}

fn as_count(value: &Value) -> Option<i64> {
    value.as_integer().filter(|count| (0..1 << 62).contains(count))
}

fn as_budget(value: &Value) -> Option<Budget> {
    let bytes = value.as_number()?.as_float();
    (bytes >= 0.0).then_some(if bytes.is_finite() { Budget::Bytes(bytes as usize) } else { Budget::Unlimited })
}

/// A table whose keys are all strings.
fn as_named(value: &Value) -> Option<Rc<Table>> {
    let has_names = |table: &&Rc<Table>| table.entries().iter().all(|[key, _]| key.as_text().is_some());
    value.as_table().filter(|table| table.items().is_empty()).filter(has_names).cloned()
}
