//! The bytes of a flush's messages, and how packets are joined from them.

use crate::memory::Footprint;

/// A string that fits one of these lengths is copied with what follows it. That takes no call and no loop.
const SHORT: usize = 32;
const MEDIUM: usize = 64;

/// Byte strings, numbered from 0.
#[derive(Default)]
pub struct Encoded {
    /// The strings, and then at least [`MEDIUM`] bytes of room.
    bytes: Vec<u8>,
    /// Where each starts, and where the next will.
    starts: Vec<usize>,
    used: usize,
    longest: usize,
    /// An encoder can return one huge string for each message. Those that would pass this limit are dropped.
    max_bytes: usize,
    has_dropped: bool,
}

impl Encoded {
    /// An empty list in the same memory, with room for so many strings.
    pub(super) fn opened(self, expected: usize, max_bytes: usize) -> Self {
        let Self { bytes, mut starts, .. } = self;
        let bytes = if bytes.is_empty() { vec![0; expected * SHORT + MEDIUM] } else { bytes };
        starts.clear();
        starts.reserve(expected);
        starts.push(0);
        Self { bytes, starts, max_bytes, ..Self::default() }
    }

    /// Adds the next message's bytes.
    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        if string.len() <= self.max_bytes - self.used {
            self.room(string.len())[..string.len()].copy_from_slice(string);
        }
        self.close(string.len());
    }

    /// The place to write the next string, with some bytes to spare after `length`. What was written there stays.
    #[inline(always)]
    pub(super) fn room(&mut self, length: usize) -> &mut [u8] {
        if self.bytes.len() < self.used + length + MEDIUM {
            self.grow(length);
        }
        &mut self.bytes[self.used..]
    }

    /// Adds the string that was written in [`Encoded::room`].
    #[inline(always)]
    pub(super) fn close(&mut self, length: usize) {
        if length <= self.max_bytes - self.used {
            (self.used, self.longest) = (self.used + length, self.longest.max(length));
        } else {
            self.has_dropped = true;
        }
        self.starts.push(self.used);
    }

    /// The memory in use, or `usize::MAX` if a string had to be dropped.
    pub(super) fn bytes(&self) -> usize {
        if self.has_dropped { usize::MAX } else { self.used + size_of_val(&self.starts[..]) }
    }

    /// The memory that it holds, used or not.
    pub(super) fn capacity_bytes(&self) -> usize {
        self.bytes.bytes() + self.starts.bytes()
    }

    /// No string is longer.
    pub(super) fn longest(&self) -> usize {
        self.longest
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn length_of(&self, number: u32) -> usize {
        self.starts[number as usize + 1] - self.starts[number as usize]
    }

    /// Joins some strings at the start of `buffer`, and returns their length. `spare` more bytes follow them.
    #[inline]
    pub(super) fn join(&self, numbers: &[u32], spare: usize, buffer: &mut Vec<u8>) -> usize {
        let (mut rest, mut joined) = (numbers, 0);
        loop {
            buffer.resize(buffer.len().max(joined + rest.len() * MEDIUM + spare), 0);
            let (count, length) = self.join_until_long(rest, &mut buffer[joined..]);
            joined += length;
            let Some((&long, after)) = rest[count..].split_first() else { return joined };
            let string = &self.bytes[self.starts[long as usize]..self.starts[long as usize + 1]];
            buffer.resize(buffer.len().max(joined + string.len()), 0);
            buffer[joined..][..string.len()].copy_from_slice(string);
            (rest, joined) = (after, joined + string.len());
        }
    }

    /// Returns how many strings it has joined, and their length.
    #[inline(never)]
    fn join_until_long(&self, numbers: &[u32], packet: &mut [u8]) -> (usize, usize) {
        let (bytes, starts, size, mut rest) = (&self.bytes[..], &self.starts[..], packet.len(), packet);
        for (count, &number) in numbers.iter().enumerate() {
            let (end, start) = (starts[number as usize + 1], starts[number as usize]);
            let (length, string) = (end - start, &bytes[start..]);
            if length <= SHORT {
                rest[..SHORT].copy_from_slice(&string[..SHORT]);
                rest = &mut rest[length..];
            } else if length <= MEDIUM {
                rest[..MEDIUM].copy_from_slice(&string[..MEDIUM]);
                rest = &mut rest[length..];
            } else {
                return (count, size - rest.len());
            }
        }
        (numbers.len(), size - rest.len())
    }

    /// Only a page more is written, so that the spare capacity takes no real memory.
    #[cold]
    fn grow(&mut self, length: usize) {
        self.bytes.resize(self.used + length + 4096, 0);
    }
}
