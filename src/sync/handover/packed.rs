//! A record as one string, for a hand-off between regions. Nothing stores it, so only the same version must read it.
//!
//! It is the record's values in order, without names: each a tag, and then its content. It is read in one pass that
//! counts memory before taking it, which a decoder that prost derives cannot do.
//! The string is in Base64, since a game may carry its regions' packets in a form that takes only text.

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::bytes::Buf;
use prost::encoding::{decode_varint, encode_varint};

use super::record::{Record, Sink, Source};
use super::sharing::Sharing;
use crate::sync::refusal::{Refusal, Result};
use crate::sync::value::{MAX_DEPTH, Number, SHARING_BYTES, Table, Value};

const VERSION: u8 = 1;

const ABSENT: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const TEXT: u8 = 5;
const TABLE: u8 = 6;

const DAMAGED: Refusal = Refusal::BadRecord("packing");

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
        let mut unpacker = Unpacker { bytes, room: room.saturating_sub(news.bytes()), sharing: Sharing::default() };
        let record = Self::read(&mut unpacker, &mut news)?;
        if unpacker.bytes.is_empty() { Ok(record) } else { Err(DAMAGED) }
    }
}

struct Packer(Vec<u8>);

impl Packer {
    fn head(&mut self, tag: u8, number: u64) {
        self.0.push(tag);
        encode_varint(number, &mut self.0);
    }

    fn put(&mut self, value: &Value) {
        match value {
            Value::Boolean(boolean) => self.0.push(if *boolean { TRUE } else { FALSE }),
            Value::Number(Number::Integer(integer)) => self.head(INTEGER, *integer as u64),
            Value::Number(Number::Float(float)) => {
                self.0.push(FLOAT);
                self.0.extend(float.to_le_bytes());
            }
            Value::Text(text) => {
                self.head(TEXT, text.len() as u64);
                self.0.extend_from_slice(text);
            }
            Value::Table(table) => {
                self.head(TABLE, table.items().len() as u64);
                table.items().iter().for_each(|item| self.put(item));
                encode_varint(table.entries().len() as u64, &mut self.0);
                table.entries().iter().flat_map(|(key, value)| [key, value]).for_each(|value| self.put(value));
            }
        }
    }
}

impl Sink for Packer {
    #[inline]
    fn value(&mut self, _: &'static str, value: Option<Value>) {
        match value {
            Some(value) => self.put(&value),
            None => self.0.push(ABSENT),
        }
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
            encode_varint(list.len() as u64, &mut packer.0);
            list.iter().for_each(|item| write(item, packer));
        });
    }
}

struct Unpacker<'a> {
    bytes: &'a [u8],
    /// The memory that may still be taken.
    room: usize,
    sharing: Sharing,
}

impl<'a> Unpacker<'a> {
    /// How many things of a size follow. Each has a byte at least.
    fn count(&mut self, size: usize) -> Result<usize> {
        let count = decode_varint(&mut self.bytes).ok().filter(|&count| count <= self.bytes.len() as u64);
        let count = count.ok_or(DAMAGED)? as usize;
        self.spend(count.saturating_mul(size).saturating_add(SHARING_BYTES))?;
        Ok(count)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Refusal::RecordTooLarge)?;
        Ok(())
    }

    fn many<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count(size_of::<T>())?;
        let mut list = Vec::with_capacity(count);
        for _ in 0..count {
            list.push(read(self)?);
        }
        Ok(list)
    }

    /// A value in which tables may be nested so deep.
    fn take(&mut self, depth: usize) -> Result<Value> {
        Ok(match self.bytes.try_get_u8().or(Err(DAMAGED))? {
            tag @ (FALSE | TRUE) => Value::Boolean(tag == TRUE),
            INTEGER => (decode_varint(&mut self.bytes).or(Err(DAMAGED))? as i64).into(),
            FLOAT => self.bytes.try_get_f64_le().or(Err(DAMAGED))?.into(),
            TEXT => self.text()?.into(),
            TABLE if depth > 0 => {
                self.spend(size_of::<Table>())?;
                let items = self.many(|this| this.take(depth - 1))?;
                let entries = self.many(|this| Ok((this.key()?, this.take(depth - 1)?)))?;
                Value::Table(self.sharing.table(items, entries))
            }
            _ => return Err(DAMAGED),
        })
    }

    fn key(&mut self) -> Result<Value> {
        if self.skip(TEXT) {
            return self.text().map(|text| self.sharing.name(text));
        }
        let number = self.take(0)?.as_number().filter(|number| !number.as_float().is_nan());
        number.map(Value::Number).ok_or(DAMAGED)
    }

    fn text(&mut self) -> Result<&'a [u8]> {
        let length = self.count(1)?;
        self.bytes.split_off(..length).ok_or(DAMAGED)
    }

    /// Whether this tag was next.
    fn skip(&mut self, tag: u8) -> bool {
        self.bytes.first() == Some(&tag) && self.bytes.split_off_first().is_some()
    }
}

impl Source for Unpacker<'_> {
    #[inline]
    fn value(&mut self, _: &'static str) -> Result<Option<Value>> {
        if self.skip(ABSENT) { Ok(None) } else { self.take(MAX_DEPTH + 1).map(Some) }
    }

    fn part<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.flag(name)?.then(|| read(self)).transpose()
    }

    fn list<T>(&mut self, name: &'static str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Option<Vec<T>>> {
        self.part(name, |this| this.many(&read))
    }
}
