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
    /// An attached entity was to be moved by itself.
    Attached(Id),
    /// This child was to be attached to itself, or to one that it carries.
    Cycle(Id),
    /// A chain would have more than so many attachments.
    ChainTooLong(usize),
    /// The space was made without `tile_size`.
    NoTiles,
    /// The tiles would not fit in a square of this side.
    TilesTooFarApart(i64),
    /// Nothing changed, because of this `max_bytes`.
    OverLimit(usize),
    /// No tile was written, because they may take so many bytes more, and there is this `max_bytes`.
    TilesOverLimit(usize, usize),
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
            Self::Attached(id) => write!(f, "id {id} is attached, and moves with its parent; detach it first"),
            Self::Cycle(id) => write!(f, "id {id} would be attached to itself, in a cycle"),
            Self::ChainTooLong(most) => write!(f, "a chain must have at most {most} attachments"),
            Self::NoTiles => write!(f, "this space has no tiles; create it with tile_size"),
            Self::TilesTooFarApart(side) => {
                write!(f, "all tiles ever written must fit in {side} tiles a side, and these are too far out")
            }
            Self::OverLimit(max) => {
                write!(f, "refused at max_bytes ({max}); remove entities, or let queued events be delivered")
            }
            Self::TilesOverLimit(bytes, max) => write!(
                f,
                "refused at max_bytes ({max}); these tiles may take {bytes} bytes, even the open ones, so write fewer or raise it"
            ),
            Self::Stopped(max) => {
                write!(f, "stopped at max_bytes ({max}); the rest waits, so remove or spread entities")
            }
        }
    }
}

impl std::error::Error for Error {}
