//! Why the core refuses a call.

use std::fmt;

use crate::Id;

/// A refusal. It owns no memory, so Lua may jump over it when raising the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The id is taken.
    IdPresent(Id),
    /// No entity has the id.
    UnknownId(Id),
    /// An override named one entity as both watcher and target.
    SelfOverride(Id),
    /// Nothing changed, because of this `max_bytes`.
    OverLimit(usize),
    /// Only a part was settled, because of this `max_bytes`.
    Stopped(usize),
}

/// The result of a call that may be refused.
pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::IdPresent(id) => write!(f, "id {id} is already present"),
            Self::UnknownId(id) => write!(f, "unknown id {id}"),
            Self::SelfOverride(id) => write!(f, "watcher and target must differ, got id {id} for both"),
            Self::OverLimit(max) => {
                write!(f, "refused at max_bytes ({max}); remove entities, or let queued events be delivered")
            }
            Self::Stopped(max) => {
                write!(f, "stopped at max_bytes ({max}); the rest waits, so remove or spread entities")
            }
        }
    }
}

impl std::error::Error for Error {}
