//! A call of a sync's method. A sync is a Lua table that names its space, which owns all that it keeps.

use std::ffi::c_int;

use crate::Id;
use crate::binding::caller::Caller;
use crate::binding::collector;
use crate::binding::handle::Handle;
use crate::binding::host::{Host, World, on_space};
use crate::binding::stack::{Content, Stack, Tag, Type};
use crate::binding::value::{Shown, Value};
use crate::sight::ReaderKey;
use crate::sync::Result;

/// The keys of a sync's table. Closing it sets the last two to false.
pub const SPACE: i64 = 1;
pub const KEY: i64 = 2;
pub const ENCODER: i64 = 3;

/// Evaluates an expression, which gives a `sync::Result`, for the sync of a call. [`Call::read`] takes the result.
macro_rules! on_sync {
    ($call:expr, $host:expr, |$sync:ident| $body:expr) => {
        $crate::binding::host::on_space!($host.world, |space| {
            #[allow(unused_mut)]
            $crate::sync::SyncApi::open(space, $call.key).and_then(|mut $sync| $body)
        })
    };
}
pub(super) use on_sync;

#[derive(Clone, Copy)]
pub struct Call<'call> {
    pub handle: Handle<'call>,
    pub key: ReaderKey,
}

impl<'call> Call<'call> {
    /// Puts the space in the sync's place at index 1. Refuses a wrong or closed sync.
    #[inline]
    pub fn open(stack: Stack<'call>, name: &'static str) -> Self {
        let (mut handle, key) = Self::even_if_closed(stack, name);
        let Some(key) = key else { handle.caller.refuse(format_args!("the sync is closed")) };
        handle.dims = match handle.with(|host| dims_of(&host.world)) {
            Ok(dims) => dims,
            Err(reason) => handle.caller.refuse(format_args!("{reason}")),
        };
        Self { handle, key }
    }

    #[inline]
    pub fn even_if_closed(stack: Stack<'call>, name: &'static str) -> (Handle<'call>, Option<ReaderKey>) {
        let mut key = [0];
        if stack.type_of(1) == Type::Table {
            let is_open = stack.get_integers(1, KEY, &mut key) == 1;
            stack.push_copy(1);
            stack.raw_get(1, SPACE);
            stack.replace(1);
            if stack.receiver::<Host>().is_some() {
                stack.pop(1);
                return (Handle::even_if_closed(stack, name), is_open.then_some(key[0] as ReaderKey));
            }
            stack.replace(1);
        }
        let got = Shown(stack, 1);
        Caller::new(stack, name).refuse(format_args!("self must be a sync, got {got} (write sync:{name}(...))"))
    }

    /// Leaves the stack as it is.
    pub fn has_closed_space(stack: Stack<'call>, name: &'static str) -> bool {
        stack.set_top(stack.top().max(1));
        stack.push_copy(1);
        let is_closed = Self::even_if_closed(stack, name).0.with(|host| matches!(host.world, World::Closed));
        stack.replace(1);
        is_closed
    }

    /// An entity's id. The words differ a little from a space's, and are released.
    #[inline]
    pub fn id(&self, index: c_int, name: &'static str) -> Id {
        let (stack, value) = (self.handle.stack(), self.handle.value(index, name));
        stack.integer(index).unwrap_or_else(|| {
            value.number("an integer", |number| number.fract() == 0.0);
            value.integer()
        })
    }

    #[inline]
    pub fn value(&self, index: c_int, name: &'static str) -> Value<'call> {
        self.handle.value(index, name)
    }

    /// Runs Rust on the sync, as [`Handle::with`] does, and raises its refusal.
    #[inline]
    pub fn read<T>(&self, run: impl FnOnce(&mut Host) -> Option<Result<T>>) -> T {
        match self.handle.core(run) {
            Ok(value) => value,
            Err(refusal) => self.handle.caller.refuse(format_args!("{refusal}")),
        }
    }

    /// [`Call::read`] for a change, which an encoder may not make. May collect.
    #[inline]
    pub fn change<T: Copy>(&self, run: impl FnOnce(&mut Host) -> Option<Result<T>>) -> T {
        let value = self.read(|host| run(host.unlocked()?));
        self.charge_collector();
        value
    }

    /// May collect.
    #[inline]
    pub fn charge_collector(&self) {
        let stale = self.handle.with(|host| {
            on_space!(host.world, |space| space.counted_bytes()).filter(|&bytes| host.is_charge_stale(bytes))
        });
        stale.inspect(|&bytes| collector::account(&self.handle, bytes));
    }
}

/// The dimensions of a space, or why it has no sync.
pub fn dims_of(world: &World) -> std::result::Result<usize, &'static str> {
    match world {
        World::Space2(_) => Ok(2),
        World::Space3(_) => Ok(3),
        World::Collider2(_) | World::Collider3(_) => Err("space must be a space, got a collider"),
        World::Closed => Err("the space is closed"),
        World::Broken => Err("the space is disabled after an internal error"),
    }
}

/// Stands in for the space that other calls have at index 1.
#[derive(Default)]
pub struct NoSpace;

impl Content for NoSpace {
    fn tag() -> &'static Tag<Self> {
        static TAG: Tag<NoSpace> = Tag::new();
        &TAG
    }
}

/// Moves so many arguments up by one, and puts a [`NoSpace`] before them. May collect.
pub fn open_without_space(stack: Stack, arguments: c_int) {
    stack.set_top(arguments);
    stack.push_nil();
    for index in (1..=arguments).rev() {
        stack.push_copy(index);
        stack.replace(index + 1);
    }
    stack.push_table(0, 0);
    stack.push_userdata::<NoSpace>();
    stack.replace(1);
}
