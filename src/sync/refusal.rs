//! Why a sync refuses a call.

use std::fmt;

use crate::Id;
use crate::error::Error;

/// It owns no memory, so Lua may jump over it when raising the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The space refused.
    Space(Error),
    /// The sync is closed.
    Closed,
    /// No entity has the id.
    NotInSpace(Id),
    /// The watcher has no client.
    NotConnected(Id),
    /// A flush was asked for during a flush.
    Flushing,
    /// A budget was given to a sync that makes no bytes.
    BudgetWithoutEncoder,
    /// This part of a record is not as `export` writes it.
    BadRecord(&'static str),
    /// A packed record would pass `max_bytes`.
    RecordTooLarge,
    /// A field's name cannot be a protobuf string.
    NameNotUtf8,
    /// What one flush makes would pass `max_bytes`.
    TooManyBytes,
}

/// The result of a call that may be refused.
pub type Result<T> = std::result::Result<T, Refusal>;

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Space(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Space(error) => error.fmt(f),
            Self::Closed => f.write_str("the sync is closed"),
            Self::NotInSpace(id) => write!(f, "id {id} is not in the space"),
            Self::NotConnected(id) => write!(f, "watcher {id} is not connected"),
            Self::TooManyBytes => f.write_str(
                "the encoded messages of this tick do not fit within max_bytes; pause some clients, and flush again",
            ),
            Self::Flushing => f.write_str("the sync is already making its lists"),
            Self::BudgetWithoutEncoder => f.write_str("budget counts bytes, so it needs the option encode"),
            Self::BadRecord(part) => write!(f, "record must be a result of export, but its {part} is wrong"),
            Self::RecordTooLarge => f.write_str("record does not fit within the space's max_bytes"),
            Self::NameNotUtf8 => f.write_str("a field's name must be UTF-8 with encode = \"protobuf\""),
        }
    }
}
