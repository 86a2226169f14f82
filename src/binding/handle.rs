//! A method call, and the one door through which it reaches the core.

use std::cell::RefCell;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::caller::Caller;
use super::host::{Attached, Host, World};
use super::stack::{Content, Stack};
use super::value::{Shown, Value};

/// Which worlds have a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Space,
    Collider,
    Either,
}

/// A method call: the world is argument 1.
#[derive(Clone, Copy)]
pub struct Handle<'call> {
    pub caller: Caller<'call>,
    host: &'call RefCell<Host>,
    pub dims: usize,
    pub is_collider: bool,
}

impl<'call> Handle<'call> {
    /// Refuses a call on the wrong value, or on a closed world.
    #[inline(always)]
    pub fn open(stack: Stack<'call>, name: &'static str, receiver: Receiver) -> Self {
        let mut handle = Self::even_if_closed(stack, name);
        // Plain comparisons, since one `match` would cost every call a jump through a table.
        (handle.dims, handle.is_collider) = handle.core(|host| {
            let is_collider = matches!(host.world, World::Collider2(_) | World::Collider3(_));
            let is_3d = matches!(host.world, World::Space3(_) | World::Collider3(_));
            let fits = match receiver {
                Receiver::Space => matches!(host.world, World::Space2(_) | World::Space3(_)),
                Receiver::Collider => is_collider,
                Receiver::Either => !matches!(host.world, World::Closed | World::Broken),
            };
            fits.then_some((2 + usize::from(is_3d), is_collider))
        });
        handle
    }

    #[inline]
    pub fn even_if_closed(stack: Stack<'call>, name: &'static str) -> Self {
        let caller = Caller::new(stack, name);
        let Some(host) = stack.receiver::<Host>() else {
            let (got, name) = (Shown(stack, 1), caller.name);
            caller.refuse(format_args!("self must be a space or a collider, got {got} (write :{name}, not .{name})"))
        };
        Self { caller, host, dims: 0, is_collider: false }
    }

    #[inline]
    pub fn stack(&self) -> Stack<'call> {
        self.caller.stack
    }

    #[inline]
    pub fn value(&self, index: c_int, name: &'static str) -> Value<'call> {
        Value::new(self.caller, index, name)
    }

    /// Runs Rust on the host. It may use no Lua call that can raise. A panic disables this world and is raised.
    #[inline(always)]
    pub fn with<T>(&self, run: impl FnOnce(&mut Host) -> T) -> T {
        match catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || run(&mut self.host.borrow_mut()),
        )) {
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

    /// Pushes the table that the userdata keeps alive, whose keys are [`Attached`].
    #[inline]
    pub fn push_attachment(&self) {
        if !self.stack().push_user_table::<Host>() {
            self.caller.refuse(format_args!("self is damaged: its user value has been replaced"));
        }
    }

    /// Pushes one of the values that the userdata keeps alive.
    pub fn push_attached(&self, key: Attached) {
        let stack = self.stack();
        self.push_attachment();
        stack.raw_get(-1, key as i64);
        stack.replace(-2);
    }

    /// Has the userdata keep the value at an index alive.
    pub fn attach(&self, key: Attached, index: c_int) {
        let stack = self.stack();
        self.push_attachment();
        stack.push_copy(index);
        stack.raw_set(-2, key as i64);
        stack.pop(1);
    }

    /// Reads a point from the arguments at `first` and on. `names` has a name for each of three axes.
    #[inline]
    pub fn point(&self, first: c_int, names: [&'static str; 3]) -> [f64; 3] {
        let (x, y) = (self.value(first, names[0]).coordinate(), self.value(first + 1, names[1]).coordinate());
        [x, y, if self.dims == 3 { self.value(first + 2, names[2]).coordinate() } else { 0.0 }]
    }

    /// The argument after the required ones. A number there is most likely one coordinate too many.
    #[inline]
    pub fn trailing(&self, index: c_int, name: &'static str) -> Option<Value<'call>> {
        let value = self.value(index, name).optional()?;
        if self.dims == 2 && self.stack().number(index).is_some() {
            self.refuse_extra(index);
        }
        Some(value)
    }

    /// Refuses any argument at `index`.
    #[inline]
    pub fn no_more(&self, index: c_int) {
        if self.stack().top() >= index && !self.stack().is_nil(index) {
            self.refuse_extra(index);
        }
    }

    #[inline]
    fn refuse_extra(&self, index: c_int) -> ! {
        let (got, hint) = (Shown(self.stack(), index), if self.dims == 2 { "; a z needs dims = 3" } else { "" });
        self.caller.refuse(format_args!("one argument too many, got {got}{hint}"))
    }
}

#[cold]
#[inline(never)]
fn refuse_world(stack: Stack, name: &'static str) -> ! {
    let reason = Handle::even_if_closed(stack, name).with(|host| match host.world {
        _ if host.is_encoding => "an encoder may not change the space or its sync",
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
    if let Some(Ok(mut host)) = stack.receiver::<Host>().map(RefCell::try_borrow_mut) {
        host.close();
        host.world = World::Broken;
    }
    let (caller, cause) = (Caller::new(stack, name), cause.trim_ascii_end().escape_ascii());
    caller.refuse(format_args!("internal error ({cause}); self is now disabled, and others are unaffected"))
}

/// The coordinates that a world of `D` dimensions uses.
#[inline]
pub fn narrow<const D: usize>(point: [f64; 3]) -> [f64; D] {
    std::array::from_fn(|axis| point[axis])
}

/// The inverse of [`narrow`].
pub fn pad<const D: usize>(point: [f64; D]) -> [f64; 3] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

/// Pushes one value by `push`, which may keep Rust data in its second argument while Lua raises or collects.
///
/// Argument 1 must be a userdata that holds a `C`.
pub fn push_holding<C: Content, T>(stack: Stack, mut push: impl FnMut(Stack, &mut Option<T>)) {
    let mut held = None;
    let has_succeeded = stack.protect::<C>(|stack| push(stack, &mut held));
    drop(held);
    if !has_succeeded {
        stack.raise();
    }
}
