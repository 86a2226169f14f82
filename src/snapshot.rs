//! What all snapshots share. This is a stored format, so every later release must open it.
//!
//! ```text
//! "aoi " KIND "\n"   what it holds, such as `space`
//! VERSION            one byte
//! BODY               a protobuf message, whose fields are called records here
//! CHECKSUM           the CRC-32 of all that, in four bytes, lowest first
//! ```
//!
//! Records are written and read one at a time, so neither side holds a second copy of a large world.

use std::fmt;

use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint, encode_key, encode_varint};

use crate::Id;

const MAGIC: &[u8] = b"aoi ";
const VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 4;

/// The longest record that prost may decode. It does not count memory, so this is what bounds it.
pub const MAX_MESSAGE_BYTES: usize = 64 << 10;

/// Why a snapshot is refused. It owns no memory, so Lua may jump over it when raising the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It does not begin like a snapshot.
    NotASnapshot,
    /// Its checksum is wrong.
    Damaged,
    /// It holds another kind of thing.
    OtherKind,
    /// It has this unknown version.
    Version(u8),
    /// The checksum is right, but no release writes this part so.
    Wrong(&'static str),
    /// It does not fit in so many bytes.
    TooLarge(usize),
    /// It has state for an id that the space lacks.
    NotInSpace(Id),
    /// It has a field whose name the sync's format cannot carry.
    NameNotUtf8,
}

/// The result of reading a snapshot.
pub type Result<T> = std::result::Result<T, Flaw>;

/// Refuses a part of a snapshot unless it is sound.
#[inline]
pub fn ensure(is_sound: bool, part: &'static str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Flaw::Wrong(part)) }
}

/// A snapshot that is being written.
pub struct Writer(Vec<u8>);

impl Writer {
    /// Begins one that will have about so many bytes.
    pub fn new(kind: &[u8], expected_bytes: usize) -> Self {
        let mut bytes = Vec::with_capacity(expected_bytes);
        bytes.extend([MAGIC, kind, &[b'\n', VERSION]].concat());
        Self(bytes)
    }

    /// Adds a record that is a message.
    pub fn message(&mut self, tag: u32, message: &impl Message) {
        prost::encoding::message::encode(tag, message, &mut self.0);
    }

    /// Adds a record that is a string.
    pub fn bytes(&mut self, tag: u32, bytes: &[u8]) {
        self.room(tag, bytes.len()).copy_from_slice(bytes);
    }

    /// Adds a record of so many bytes, and returns them to be filled.
    pub fn room(&mut self, tag: u32, length: usize) -> &mut [u8] {
        encode_key(tag, WireType::LengthDelimited, &mut self.0);
        encode_varint(length as u64, &mut self.0);
        let start = self.0.len();
        self.0.resize(start + length, 0);
        &mut self.0[start..]
    }

    /// The whole snapshot.
    pub fn finish(self) -> Vec<u8> {
        with_checksum(self.0)
    }
}

/// Appends the checksum of some bytes to them.
pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The records of a snapshot that are yet to be read. Each kind of snapshot fixes their order.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Checks all but the records.
    pub fn open(kind: &[u8], snapshot: &'a [u8]) -> Result<Self> {
        let (content, checksum) = snapshot.split_last_chunk::<CHECKSUM_BYTES>().ok_or(Flaw::NotASnapshot)?;
        let rest = content.strip_prefix(MAGIC).ok_or(Flaw::NotASnapshot)?;
        if crc32fast::hash(content).to_le_bytes() != *checksum {
            return Err(Flaw::Damaged);
        }
        match rest.strip_prefix(kind) {
            Some([b'\n', VERSION, body @ ..]) => Ok(Self(body)),
            Some([b'\n', version, ..]) => Err(Flaw::Version(*version)),
            _ => Err(Flaw::OtherKind),
        }
    }

    /// The next record, if it is whole and has this tag.
    pub fn bytes(&mut self, tag: u32) -> Option<&'a [u8]> {
        let mut rest = self.0;
        decode_key(&mut rest).ok().filter(|&key| key == (tag, WireType::LengthDelimited))?;
        let length = decode_varint(&mut rest).ok()?.try_into().ok()?;
        let record = rest.split_off(..length)?;
        self.0 = rest;
        Some(record)
    }

    /// Decodes the next record into `message`, if it has this tag. Returns whether it has.
    pub fn message(&mut self, tag: u32, message: &mut impl Message) -> Result<bool> {
        let Some(record) = self.bytes(tag) else { return Ok(false) };
        message.clear();
        ensure(record.len() <= MAX_MESSAGE_BYTES && message.merge(record).is_ok(), "encoding")?;
        Ok(true)
    }

    /// The length of the records that are left, which bounds any count that they claim.
    pub fn bytes_left(&self) -> usize {
        self.0.len()
    }

    /// Refuses a snapshot that has anything left.
    pub fn finish(self) -> Result<()> {
        ensure(self.0.is_empty(), "encoding")
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotASnapshot => f.write_str("this string is not a snapshot"),
            Self::Damaged => f.write_str("the snapshot is damaged or cut short: its checksum is wrong"),
            Self::OtherKind => {
                f.write_str("the snapshot is of another kind; a space, a sync, a scene and a world each have their own")
            }
            Self::Version(version) => {
                write!(f, "the snapshot has version {version}, and this release opens only version {VERSION}")
            }
            Self::Wrong(part) => write!(f, "the snapshot is damaged: there is a mistake in its {part}"),
            Self::TooLarge(max) => {
                write!(f, "the snapshot does not fit within max_bytes ({max}); give aoi.restore a larger one")
            }
            Self::NotInSpace(id) => write!(f, "the snapshot has state for id {id}, which is not in the space"),
            Self::NameNotUtf8 => f.write_str("the snapshot has a field whose name is not UTF-8, as this encode needs"),
        }
    }
}
