//! What a userdata holds, in Rust and in Lua.

use super::stack::{Content, Tag};
use crate::Id;
use crate::border::Border;
use crate::collision::Collider;
use crate::events::Queue;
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

/// Evaluates an expression for whichever of some variants a world is. `Handle::core` takes the result.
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

/// The state of delivery that is not in the queue.
#[derive(Default)]
pub struct Delivery {
    #[cfg(not(feature = "luajit"))]
    pub deliverer: Deliverer,
    /// How many ids the loop in Lua has been lent.
    #[cfg(feature = "luajit")]
    pub lent: usize,
    /// Whether an error now would be an observer's, rather than one of delivery itself.
    pub is_in_observer: bool,
    pub has_unheard_error: bool,
}

/// Who is delivering.
#[cfg(not(feature = "luajit"))]
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Deliverer {
    #[default]
    Nobody,
    /// A call that cannot yield, and so is sure to come back.
    Direct,
    /// A coroutine, which may have been closed or collected since.
    Coroutine,
}

/// Lua's collector is told of native memory in steps of this much.
const CHARGE_STEP: usize = 8 << 10;

#[derive(Default)]
pub struct Host {
    pub world: World,
    pub delivery: Delivery,
    /// The list on its way to Lua, and how many there have been.
    pub list: Vec<Id>,
    pub lists_made: u32,
    /// The native memory that Lua's collector has been told of.
    pub charged_bytes: usize,
    /// The most that this has been.
    pub peak_bytes: usize,
    /// The last number given to a body's own callback.
    pub last_callback: i64,
    /// A sync is calling the game's encoder, in the middle of making its lists.
    pub is_encoding: bool,
    /// Only the space of a region has one.
    pub border: Option<Box<Border>>,
}

impl Content for Host {
    #[inline]
    fn tag() -> &'static Tag<Self> {
        static TAG: Tag<Host> = Tag::new();
        &TAG
    }
}

impl Host {
    /// `None` while nothing may change.
    #[inline]
    pub fn unlocked(&mut self) -> Option<&mut Self> {
        (!self.is_encoding).then_some(self)
    }

    /// Whether the world has grown by so much that Lua's collector should be told.
    #[inline]
    pub fn has_outgrown_charge(&self, bytes: usize) -> bool {
        bytes > self.charged_bytes + CHARGE_STEP
    }

    /// Likewise for growing or shrinking.
    #[inline]
    pub fn is_charge_stale(&self, bytes: usize) -> bool {
        bytes.abs_diff(self.charged_bytes) > CHARGE_STEP
    }

    #[inline]
    pub fn queue(&mut self) -> Option<&mut Queue> {
        on_either!(self.world, |core| core.queue())
    }

    pub fn close(&mut self) {
        (self.world, self.list) = (World::Closed, Vec::new());
        self.border = None;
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
    Handler,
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
