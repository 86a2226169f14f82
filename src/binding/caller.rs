//! The call under way, and how it is refused.

use std::ffi::c_int;
use std::fmt::{self, Write};

use super::stack::Stack;
use super::value::Value;

/// A call from Lua to a function of this module.
#[derive(Clone, Copy)]
pub struct Caller {
    pub stack: Stack,
    pub name: &'static str,
}

/// The methods that may deliver events. On LuaJIT a Lua function stands between each and its caller.
pub const DELIVERING: [&str; 10] =
    ["add", "move", "move_many", "set", "override", "remove", "flush", "adopt", "release", "step"];

impl Caller {
    #[inline(always)]
    pub fn new(stack: Stack, name: &'static str) -> Self {
        Self { stack, name }
    }

    /// The value at an index, under the name that errors give it.
    #[inline(always)]
    pub fn value(self, index: c_int, name: &'static str) -> Value {
        Value { caller: self, index, name, element: 0 }
    }

    /// Raises an error that points at the caller's line.
    #[inline(always)]
    pub fn refuse(self, reason: fmt::Arguments) -> ! {
        // Taking the fields one by one keeps them in registers on the path that succeeds.
        #[cold]
        #[inline(never)]
        fn refuse(stack: Stack, name: &'static str, reason: fmt::Arguments) -> ! {
            Caller { stack, name }.push_refusal(reason);
            stack.raise()
        }
        refuse(self.stack, self.name, reason)
    }

    /// May collect.
    #[cold]
    pub fn push_refusal(&self, reason: fmt::Arguments) {
        let mut text = Text { bytes: [0; 512], length: 0 };
        // An overlong message is cut short.
        let _ = write!(text, "aoi: {}: {reason}", self.name);
        self.stack.push_position(if cfg!(feature = "luajit") && DELIVERING.contains(&self.name) { 2 } else { 1 });
        self.stack.push_bytes(&text.bytes[..text.length]);
        self.stack.concat(2);
    }
}

/// A message on the stack: raising would leak one on the heap.
struct Text {
    bytes: [u8; 512],
    length: usize,
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self.bytes.get_mut(self.length..self.length + text.len()).ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

/// Shows a string from Lua in quotes, cut short, with control characters escaped.
pub struct Quoted<'a>(pub &'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 40;
        f.write_char('"')?;
        for chunk in self.0[..self.0.len().min(SHOWN)].utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_str(if self.0.len() > SHOWN { "...\"" } else { "\"" })
    }
}

/// Shows names as `"a", "b" or "c"`.
pub struct Alternatives<I>(pub I);

impl<'a, I: ExactSizeIterator<Item = &'a str> + Clone> fmt::Display for Alternatives<I> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at, name) in self.0.clone().enumerate() {
            let separator = if at == 0 {
                ""
            } else if at + 1 == self.0.len() {
                " or "
            } else {
                ", "
            };
            write!(f, "{separator}\"{name}\"")?;
        }
        Ok(())
    }
}
