//! Ends a change by calling the observers.
//!
//! One coroutine at a time is the *deliverer*. It drains the queue inside one protected call, and
//! starts another after each observer's error. What differs between Luas is who runs that loop.

mod calls;
#[cfg_attr(feature = "luajit", path = "luajit.rs")]
#[cfg_attr(not(feature = "luajit"), path = "native.rs")]
mod driver;
mod errors;
mod reply;

use std::ffi::c_int;

pub use driver::{load, prepare, push_method, recall_lease};
pub use reply::Reply;

use super::collector;
use super::handle::Handle;
use super::host::{Host, on_either, on_space};
use crate::error::{Error, Result};

/// Whether a call ends a tick. In a deferred space no other call delivers, even what an abandoned tick left behind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    WithinTick,
    EndOfTick,
}

/// Makes a change and delivers its events, unless the space is deferred. The result is that of the calling method.
#[inline]
pub fn change<T: Into<Reply>>(handle: &Handle, make: impl FnOnce(&mut Host) -> Option<Result<T>>) -> c_int {
    finish(handle, Moment::WithinTick, handle.core(|host| make(host.unlocked()?)).map(T::into))
}

/// [`change`] that ends a tick, and so delivers in a deferred space too.
#[inline]
pub fn tick<T: Into<Reply>>(handle: &Handle, make: impl FnOnce(&mut Host) -> Option<Result<T>>) -> c_int {
    finish(handle, Moment::EndOfTick, handle.core(|host| make(host.unlocked()?)).map(T::into))
}

/// [`change`] for a move, which mostly fires no event and takes no more memory.
#[inline(always)]
pub fn small_change(handle: &Handle, make: impl FnOnce(&mut Host) -> Option<Result<()>>) -> c_int {
    match handle.core(
        #[inline(always)]
        |host| {
            let outcome = make(host.unlocked()?)?;
            let (is_idle, bytes) = on_either!(host.world, |core| (core.queue().is_idle(), core.counted_bytes()))?;
            Some((outcome, is_idle && !host.has_outgrown_charge(bytes)))
        },
    ) {
        (Ok(()), true) => 0,
        (outcome, _) => finish(&{ *handle }, Moment::WithinTick, outcome.map(Reply::from)),
    }
}

#[inline(never)]
fn finish(handle: &Handle, moment: Moment, outcome: Result<Reply>) -> c_int {
    let (is_due, new_size) = handle.core(|host| {
        let (is_idle, bytes) = on_either!(host.world, |core| (core.queue().is_idle(), core.counted_bytes()))?;
        let is_deferred = on_space!(host.world, |space| space.config().deferred) == Some(true);
        let is_due = !is_idle && (!is_deferred || moment == Moment::EndOfTick);
        Some((is_due, host.is_charge_stale(bytes).then_some(bytes)))
    });
    if let Some(bytes) = new_size {
        collector::account(handle, bytes);
    }
    match outcome {
        // The queue may be what fills the memory, so these deliver before they are raised.
        Ok(_) | Err(Error::OverLimit(_) | Error::TilesOverLimit(..) | Error::Stopped(_)) if is_due => {
            driver::deliver(handle, outcome)
        }
        Ok(reply) => reply.push(handle),
        Err(error) => handle.caller.refuse(format_args!("{error}")),
    }
}
