//! The call under way, and how it is refused.

use std::ffi::c_int;
use std::fmt::{self, Write};

use super::stack::{Stack, Type};

/// A call from Lua to a function of this module.
#[derive(Clone, Copy)]
pub struct Caller<'call> {
    pub stack: Stack<'call>,
    pub name: &'static str,
}

impl<'call> Caller<'call> {
    #[inline]
    pub fn new(stack: Stack<'call>, name: &'static str) -> Self {
        Self { stack, name }
    }

    /// Raises an error that points at the caller's line.
    #[inline]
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
        // A method that LuaJIT reaches through a Lua function has `true` for an upvalue.
        let is_wrapped = self.stack.type_of(Stack::upvalue(1)) == Type::Boolean;
        // The text comes first, since it may show a missing argument, whose place the next push takes.
        self.push_text(format_args!("aoi: {}: {reason}", self.name));
        self.stack.push_position(if is_wrapped { 2 } else { 1 });
        self.stack.push_copy(-2);
        self.stack.concat(2);
        self.stack.replace(-2);
    }

    /// An overlong text is cut short. May collect.
    pub fn push_text(&self, words: fmt::Arguments) {
        let mut text = Text { bytes: [0; 512], length: 0 };
        let _ = text.write_fmt(words);
        self.stack.push_bytes(&text.bytes[..text.length]);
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

/// A copy of the start of a string from Lua. It shows in quotes, with control characters escaped.
pub struct Excerpt {
    start: [u8; Self::KEPT],
    full_length: usize,
}

impl Excerpt {
    const KEPT: usize = 40;

    /// `None` unless the value at the index is a string.
    pub fn at(stack: Stack, index: c_int) -> Option<Self> {
        stack.read_string(index, |text| Self {
            start: std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)),
            full_length: text.len(),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.start[..self.full_length.min(Self::KEPT)]
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.bytes().utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_str(if self.full_length > Self::KEPT { "...\"" } else { "\"" })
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
