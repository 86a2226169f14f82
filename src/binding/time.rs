//! The time of day, for Lua states that have no `os` library.

use std::ffi::c_int;
use std::time::UNIX_EPOCH;

use super::stack::Stack;

/// `aoi.internal.time()`: whole seconds since 1970, as from `os.time()`.
pub extern "C-unwind" fn time(stack: Stack) -> c_int {
    let seconds = UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs());
    stack.push_integer(i64::try_from(seconds).unwrap_or(i64::MAX));
    1
}
