//! Plain values as bytes: each a tag, and then its content, with protobuf's varints. Snapshots store this form.
//!
//! It is read in one pass that counts memory before taking it, which a decoder that prost derives cannot do.

use prost::bytes::Buf;
use prost::encoding::{decode_varint, encode_varint};

use crate::sync::refusal::{Refusal, Result};
use crate::sync::value::{Number, SHARING_BYTES, Table, Value};

const ABSENT: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const TEXT: u8 = 5;
const TABLE: u8 = 6;

pub const DAMAGED: Refusal = Refusal::BadRecord("packing");

#[derive(Default)]
pub struct Packer(pub Vec<u8>);

impl Packer {
    fn head(&mut self, tag: u8, number: u64) {
        self.0.push(tag);
        encode_varint(number, &mut self.0);
    }

    pub fn put_count(&mut self, count: usize) {
        encode_varint(count as u64, &mut self.0);
    }

    /// A string without a tag.
    pub fn put_text(&mut self, text: &[u8]) {
        self.put_count(text.len());
        self.0.extend_from_slice(text);
    }

    #[inline]
    pub fn put_optional(&mut self, value: Option<Value>) {
        match value {
            Some(value) => self.put(&value),
            None => self.0.push(ABSENT),
        }
    }

    pub fn put(&mut self, value: &Value) {
        match value {
            Value::Boolean(boolean) => self.0.push(if *boolean { TRUE } else { FALSE }),
            Value::Number(Number::Integer(integer)) => self.head(INTEGER, *integer as u64),
            Value::Number(Number::Float(float)) => {
                self.0.push(FLOAT);
                self.0.extend(float.to_le_bytes());
            }
            Value::Text(text) => {
                self.0.push(TEXT);
                self.put_text(text);
            }
            Value::Table(table) => {
                self.head(TABLE, table.items().len() as u64);
                table.items().iter().for_each(|item| self.put(item));
                self.put_count(table.entries().len());
                table.entries().as_flattened().iter().for_each(|value| self.put(value));
            }
        }
    }
}

pub struct Unpacker<'a> {
    bytes: &'a [u8],
    /// The memory that may still be taken.
    pub room: usize,
}

impl<'a> Unpacker<'a> {
    pub fn new(bytes: &'a [u8], room: usize) -> Self {
        Self { bytes, room }
    }

    pub fn is_at_end(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64> {
        decode_varint(&mut self.bytes).or(Err(DAMAGED))
    }

    /// How many things of a size follow. Each has a byte at least.
    pub fn count(&mut self, size: usize) -> Result<usize> {
        let count = self.varint().ok().filter(|&count| count <= self.bytes.len() as u64);
        let count = count.ok_or(DAMAGED)? as usize;
        self.spend(count.saturating_mul(size).saturating_add(SHARING_BYTES))?;
        Ok(count)
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Refusal::RecordTooLarge)?;
        Ok(())
    }

    pub fn many<T>(&mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count(size_of::<T>())?;
        let mut list = Vec::with_capacity(count);
        for _ in 0..count {
            list.push(read(self)?);
        }
        Ok(list)
    }

    /// A value in which tables may be nested so deep.
    #[inline(always)]
    pub fn take(&mut self, depth: usize) -> Result<Value> {
        Ok(match self.bytes.try_get_u8().or(Err(DAMAGED))? {
            tag @ (FALSE | TRUE) => Value::Boolean(tag == TRUE),
            INTEGER => (self.varint()? as i64).into(),
            FLOAT => self.bytes.try_get_f64_le().or(Err(DAMAGED))?.into(),
            TEXT => self.text()?.into(),
            TABLE if depth > 0 => self.table(depth - 1)?,
            _ => return Err(DAMAGED),
        })
    }

    #[inline(always)]
    pub fn take_optional(&mut self, depth: usize) -> Result<Option<Value>> {
        if self.skip(ABSENT) { Ok(None) } else { self.take(depth).map(Some) }
    }

    #[inline(never)]
    fn table(&mut self, depth: usize) -> Result<Value> {
        self.spend(size_of::<Table>())?;
        let items = self.many(|this| this.take(depth))?;
        let entries = self.many(|this| Ok((this.key()?, this.take(depth)?)))?;
        Ok(Table::new(items, entries).into())
    }

    fn key(&mut self) -> Result<Value> {
        if self.skip(TEXT) {
            return self.text().map(Value::from);
        }
        let number = self.take(0)?.as_number().filter(|number| !number.as_float().is_nan());
        number.map(Value::Number).ok_or(DAMAGED)
    }

    pub fn text(&mut self) -> Result<&'a [u8]> {
        let length = self.count(1)?;
        self.bytes.split_off(..length).ok_or(DAMAGED)
    }

    /// Whether this tag was next.
    fn skip(&mut self, tag: u8) -> bool {
        self.bytes.first() == Some(&tag) && self.bytes.split_off_first().is_some()
    }
}
