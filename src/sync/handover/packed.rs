//! A record as one string, for a hand-off between regions. Nothing stores it, so only the same version must read it.
//!
//! It is the record's values in order, without names, packed as `packing.rs` says.
//! The string is in Base64, since a game may carry its regions' packets in a form that takes only text.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::packing::{DAMAGED, Packer, Unpacker};
use super::record::{Record, Sink, Source};
use crate::sync::refusal::{Refusal, Result};
use crate::sync::value::{MAX_DEPTH, Table, Value};

const VERSION: u8 = 2;

impl Record {
    pub fn pack(&self) -> Value {
        let mut packer = Packer(vec![VERSION]);
        self.write(&mut packer);
        BASE64_STANDARD.encode(packer.0).as_bytes().into()
    }

    /// Reads the field `packed` of a table, whose other fields are news. Both may take `room` bytes together.
    pub fn unpack(parcel: &Value, room: usize) -> Result<Self> {
        let mut news: &Table = parcel.as_table().ok_or(DAMAGED)?;
        let text = news.field(b"packed").and_then(Value::as_text).ok_or(DAMAGED)?;
        let [VERSION, bytes @ ..] = &BASE64_STANDARD.decode(text).or(Err(DAMAGED))?[..] else {
            return Err(Refusal::BadRecord("version"));
        };
        let mut unpacker = Unpacker::new(bytes, room.saturating_sub(news.bytes()));
        let record = Self::read(&mut unpacker, &mut news)?;
        if unpacker.is_at_end() { Ok(record) } else { Err(DAMAGED) }
    }
}

impl Sink for Packer {
    #[inline]
    fn value(&mut self, _: &'static str, value: Option<Value>) {
        self.put_optional(value);
    }

    fn label(&mut self, _: &'static str, _: impl FnOnce() -> Value) {}

    fn part<T>(&mut self, name: &'static str, part: Option<T>, write: impl Fn(T, &mut Self)) {
        self.flag(name, part.is_some());
        if let Some(part) = part {
            write(part, self);
        }
    }

    fn list<T>(&mut self, name: &'static str, list: Option<&[T]>, write: impl Fn(&T, &mut Self)) {
        self.part(name, list, |list, packer| {
            packer.put_count(list.len());
            list.iter().for_each(|item| write(item, packer));
        });
    }
}

impl Source for Unpacker<'_> {
    #[inline]
    fn value(&mut self, _: &'static str) -> Result<Option<Value>> {
        self.take_optional(MAX_DEPTH + 1)
    }

    fn part<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag(name)?.then(|| read(self)).transpose()
    }

    fn list<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<Vec<T>>> {
        self.part(name, |this| this.many(&read))
    }
}
