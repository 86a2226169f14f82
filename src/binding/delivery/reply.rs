//! The results of a method that delivers.

use std::ffi::c_int;

use crate::binding::handle::Handle;
use crate::binding::host::on_space;

/// What a change returns to Lua.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Nothing,
    Flag(bool),
    /// How many changed entities wait when the call returns, those that observers changed included.
    Waiting,
}

impl Reply {
    /// Returns the number of values pushed.
    #[inline]
    pub(super) fn push(self, handle: &Handle) -> c_int {
        match self {
            Self::Nothing => return 0,
            Self::Flag(flag) => handle.stack().push_boolean(flag),
            Self::Waiting => {
                let waiting = handle.with(|host| on_space!(host.world, |space| space.waiting_count()));
                handle.stack().push_integer(waiting.unwrap_or(0) as i64);
            }
        }
        1
    }
}

impl From<()> for Reply {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}
