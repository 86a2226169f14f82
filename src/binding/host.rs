//! What a userdata holds, and the one door through which the core is called.

use std::cell::RefCell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::caller::Caller;
use super::delivery::Delivery;
use super::stack::Stack;
use super::value::{Shown, Value};
use crate::Id;
use crate::collision::Collider;
use crate::events::Queue;
use crate::memory;
use crate::sight::Space;

/// A space or a collider, in two or three dimensions.
#[derive(Default)]
pub enum World {
    Space2(Box<Space<2>>),
    Space3(Box<Space<3>>),
    Collider2(Box<Collider<2>>),
    Collider3(Box<Collider<3>>),
    #[default]
    Closed,
    /// Disabled by a panic.
    Broken,
}

/// Evaluates an expression for whichever of some variants a world is. [`Handle::core`] takes the result.
macro_rules! dispatch {
    ($world:expr, [$($variant:ident)*], |$core:ident| $body:expr) => {
        match &mut $world {
            $($crate::binding::host::World::$variant($core) => Some($body),)*
            _ => None,
        }
    };
}
macro_rules! on_space {
    ($world:expr, $($rest:tt)*) => { $crate::binding::host::dispatch!($world, [Space2 Space3], $($rest)*) };
}
macro_rules! on_collider {
    ($world:expr, $($rest:tt)*) => { $crate::binding::host::dispatch!($world, [Collider2 Collider3], $($rest)*) };
}
macro_rules! on_either {
    ($world:expr, $($rest:tt)*) => {
        $crate::binding::host::dispatch!($world, [Space2 Space3 Collider2 Collider3], $($rest)*)
    };
}
pub(super) use {dispatch, on_collider, on_either, on_space};

#[derive(Default)]
pub struct Host {
    pub world: World,
    pub delivery: Delivery,
    /// The list on its way to Lua, and how many there have been.
    pub list: Vec<Id>,
    lists_made: u32,
    /// The native memory that Lua's collector has been told of.
    pub charged_bytes: usize,
    /// The last number given to a body's own callback.
    pub last_callback: i64,
}

impl Host {
    #[inline(always)]
    pub fn queue(&mut self) -> Option<&mut Queue> {
        on_either!(self.world, |core| core.queue())
    }

    pub fn close(&mut self) {
        (self.world, self.list) = (World::Closed, Vec::new());
    }
}

/// The keys of the table that a userdata keeps alive. Observers follow, from [`Attached::OBSERVERS`] on.
///
/// Every key is filled from the start, so that storing into one never allocates.
#[derive(Clone, Copy)]
pub enum Attached {
    /// A weak table, which holds the delivering coroutine at key 1.
    Deliverer = 1,
    /// The closure that drains the queue; on LuaJIT, the table through which events are lent.
    Driver,
    /// The message handler, and the traceback that it leaves.
    #[cfg(not(feature = "luajit"))]
    Handler,
    #[cfg(not(feature = "luajit"))]
    FreshTraceback,
    /// The latest error of an observer, and its traceback.
    Error,
    Traceback,
    /// The error to raise when the queue is empty, its traceback, and that of an error observer that failed too.
    Unheard,
    UnheardTraceback,
    SecondError,
    /// The three arrays of a batch.
    Left,
    Entered,
    Moved,
    /// The names of a space's layers, or the callbacks of a collider's bodies.
    Extras,
}

impl Attached {
    pub const OBSERVERS: i64 = Self::Extras as i64;
}

/// Which worlds have a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Space,
    Collider,
    Either,
}

/// A method call: the world is argument 1.
#[derive(Clone, Copy)]
pub struct Handle {
    pub caller: Caller,
    host: &'static RefCell<Host>,
    pub dims: usize,
    pub is_collider: bool,
}

impl Handle {
    /// Refuses a call on the wrong value, or on a closed world.
    #[inline(always)]
    pub fn open(stack: Stack, name: &'static str, receiver: Receiver) -> Self {
        let mut handle = Self::even_if_closed(stack, name);
        (handle.dims, handle.is_collider) = handle.core(|host| match (&host.world, receiver) {
            (World::Space2(_), Receiver::Space | Receiver::Either) => Some((2, false)),
            (World::Space3(_), Receiver::Space | Receiver::Either) => Some((3, false)),
            (World::Collider2(_), Receiver::Collider | Receiver::Either) => Some((2, true)),
            (World::Collider3(_), Receiver::Collider | Receiver::Either) => Some((3, true)),
            _ => None,
        });
        handle
    }

    #[inline(always)]
    pub fn even_if_closed(stack: Stack, name: &'static str) -> Self {
        let caller = Caller::new(stack, name);
        let Some(host) = stack.host(1) else {
            let (got, name) = (Shown(stack, 1), caller.name);
            caller.refuse(format_args!("self must be a space or a collider, got {got} (write :{name}, not .{name})"))
        };
        Self { caller, host, dims: 0, is_collider: false }
    }

    #[inline(always)]
    pub fn stack(&self) -> Stack {
        self.caller.stack
    }

    #[inline(always)]
    pub fn value(&self, index: c_int, name: &'static str) -> Value {
        self.caller.value(index, name)
    }

    /// Runs Rust on the host. It may use no Lua call that can raise. A panic disables this world and is raised.
    #[inline(always)]
    pub fn with<T>(&self, run: impl FnOnce(&mut Host) -> T) -> T {
        match catch_unwind(AssertUnwindSafe(|| run(&mut self.host.borrow_mut()))) {
            Ok(value) => value,
            Err(panic) => disable(self.caller.stack, self.caller.name, panic),
        }
    }

    /// [`Handle::with`], where `None` means that the world is not one for this call.
    #[inline(always)]
    pub fn core<T>(&self, run: impl FnOnce(&mut Host) -> Option<T>) -> T {
        let Some(value) = self.with(run) else { refuse_world(self.caller.stack, self.caller.name) };
        value
    }

    /// Pushes one of the values that the userdata keeps alive.
    pub fn push_attached(&self, key: Attached) {
        let stack = self.stack();
        stack.push_attachment(1);
        stack.raw_get(-1, key as i64);
        stack.replace(-2);
    }

    /// Has the userdata keep the value at an index alive.
    pub fn attach(&self, key: Attached, index: c_int) {
        let stack = self.stack();
        stack.push_attachment(1);
        stack.push_copy(index);
        stack.raw_set(-2, key as i64);
        stack.pop(1);
    }

    /// Reads a point from the arguments at `first` and on. `names` has a name for each of three axes.
    #[inline(always)]
    pub fn point(&self, first: c_int, names: [&'static str; 3]) -> [f64; 3] {
        let (x, y) = (self.value(first, names[0]).coordinate(), self.value(first + 1, names[1]).coordinate());
        [x, y, if self.dims == 3 { self.value(first + 2, names[2]).coordinate() } else { 0.0 }]
    }

    /// The argument after the required ones. A number there is most likely one coordinate too many.
    #[inline(always)]
    pub fn trailing(&self, index: c_int, name: &'static str) -> Option<Value> {
        let value = self.value(index, name).optional()?;
        if self.dims == 2 && self.stack().number(index).is_some() {
            self.refuse_extra(index);
        }
        Some(value)
    }

    /// Refuses any argument at `index`.
    #[inline(always)]
    pub fn no_more(&self, index: c_int) {
        if self.stack().top() >= index && !self.stack().is_nil(index) {
            self.refuse_extra(index);
        }
    }

    /// The index of the table to fill, if the argument at `index` is one.
    pub fn out(&self, index: c_int) -> Option<c_int> {
        self.value(index, "out").optional().map(Value::table)
    }

    /// Pushes the ids that `make` appends to its vector: as a new table, or into `out`. May collect.
    pub fn push_list(&self, out: Option<c_int>, make: impl Fn(&mut World, &mut Vec<Id>) -> Option<()>) {
        self.push_words(out, |id| self.stack().push_integer(id), make);
    }

    /// [`Handle::push_list`] for words that `push` turns into values.
    pub fn push_words(
        &self,
        out: Option<c_int>,
        push: impl Fn(i64),
        make: impl Fn(&mut World, &mut Vec<i64>) -> Option<()>,
    ) {
        let stack = self.stack();
        let make = || {
            self.core(|host| {
                host.list.clear();
                host.lists_made = host.lists_made.wrapping_add(1);
                make(&mut host.world, &mut host.list).map(|()| (host.list.len(), host.lists_made))
            })
        };
        let (mut length, made) = make();
        match out {
            Some(out) => stack.push_copy(out),
            None => stack.push_table(length, 0),
        }
        // Making the table may have run a finalizer that made a list of its own, or closed the world.
        if self.with(|host| (host.list.len(), host.lists_made)) != (length, made) {
            length = make().0;
        }
        let read =
            |at: usize, words: &mut [i64]| self.with(|host| words.copy_from_slice(&host.list[at..][..words.len()]));
        fill_array(stack, length, read, push);
        self.with(|host| {
            host.list.clear();
            memory::recycle(&mut host.list);
        });
    }

    #[inline(always)]
    fn refuse_extra(&self, index: c_int) -> ! {
        let (got, hint) = (Shown(self.stack(), index), if self.dims == 2 { "; a z needs dims = 3" } else { "" });
        self.caller.refuse(format_args!("one argument too many, got {got}{hint}"))
    }
}

#[cold]
#[inline(never)]
fn refuse_world(stack: Stack, name: &'static str) -> ! {
    let reason = Handle::even_if_closed(stack, name).with(|host| match host.world {
        World::Space2(_) | World::Space3(_) => "self must be a collider, got a space",
        World::Collider2(_) | World::Collider3(_) => "self must be a space, got a collider",
        World::Closed => "self is closed",
        World::Broken => "self is disabled after an internal error",
    });
    Caller::new(stack, name).refuse(format_args!("{reason}"))
}

#[cold]
#[inline(never)]
fn disable(stack: Stack, name: &'static str, panic: Box<dyn std::any::Any + Send>) -> ! {
    let mut cause = [b' '; 120];
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    cause.iter_mut().zip(text.unwrap_or("a panic").bytes()).for_each(|(to, from)| *to = from);
    drop(panic);
    if let Some(Ok(mut host)) = stack.host(1).map(RefCell::try_borrow_mut) {
        host.close();
        host.world = World::Broken;
    }
    let (caller, cause) = (Caller::new(stack, name), cause.trim_ascii_end().escape_ascii());
    caller.refuse(format_args!("internal error ({cause}); self is now disabled, and others are unaffected"))
}

/// Makes the table on top hold just `length` words. May raise, so `read` copies them out a few at a time.
#[inline(always)]
pub fn fill_array(stack: Stack, length: usize, read: impl Fn(usize, &mut [i64]), push: impl Fn(i64)) {
    let old_length = stack.raw_length(-1);
    // Clearing from the end keeps it an array. A few scattered keys can make it seem of any length.
    for key in (length..old_length.min(length + (1 << 26))).rev() {
        stack.push_nil();
        stack.raw_set(-2, key as i64 + 1);
    }
    for first in (0..length).step_by(32) {
        let words = &mut [0; 32][..(length - first).min(32)];
        read(first, words);
        for (key, &word) in (first as i64 + 1..).zip(&*words) {
            push(word);
            stack.raw_set(-2, key);
        }
    }
}

/// The coordinates that a world of `D` dimensions uses.
#[inline(always)]
pub fn fit<const D: usize>(point: [f64; 3]) -> [f64; D] {
    std::array::from_fn(|axis| point[axis])
}

/// The inverse of [`fit`].
pub fn pad<const D: usize>(point: [f64; D]) -> [f64; 3] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}
