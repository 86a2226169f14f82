//! The bytes of a flush's messages, and how packets are joined from them.

use crate::memory;

/// A short string lies in its cell, whose last byte is its length. It is copied cell and all, with no call and no loop.
const CELL: usize = 32;

/// In place of the length: the cell holds where the string starts and ends among the long ones.
const LONG: u8 = u8::MAX;

/// Byte strings, numbered from 0.
pub struct Encoded {
    /// Those from `count` on are room for the next string.
    cells: Vec<[u8; CELL]>,
    count: usize,
    long: LongStrings,
}

impl Encoded {
    pub(super) fn new(expected: usize, max_long_bytes: usize) -> Self {
        let long = LongStrings {
            bytes: Vec::with_capacity((expected * CELL).min(max_long_bytes)),
            longest: 0,
            max_bytes: max_long_bytes,
            has_dropped: false,
        };
        Self { cells: vec![[0; CELL]; expected], count: 0, long }
    }

    /// Adds the next message's bytes.
    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        if string.len() < CELL {
            self.room(string.len())[..string.len()].copy_from_slice(string);
            return self.close(string.len());
        }
        self.room(0);
        self.cells[self.count] = self.long.keep(string);
        self.count += 1;
    }

    /// The place to write the next string, with a cell to spare after `length` bytes. What was written there stays.
    #[inline(always)]
    pub(super) fn room(&mut self, length: usize) -> &mut [u8] {
        let needed = self.count + length.div_ceil(CELL) + 1;
        if self.cells.len() < needed {
            self.grow(needed);
        }
        self.cells[self.count..].as_flattened_mut()
    }

    /// Adds the string that was written in [`Encoded::room`].
    #[inline(always)]
    pub(super) fn close(&mut self, length: usize) {
        if length < CELL {
            self.cells[self.count][CELL - 1] = length as u8;
        } else {
            let string = &self.cells[self.count..].as_flattened()[..length];
            self.cells[self.count] = self.long.keep(string);
        }
        self.count += 1;
    }

    /// Its memory, or `usize::MAX` if a string had to be dropped.
    pub(super) fn bytes(&self) -> usize {
        if self.long.has_dropped { usize::MAX } else { self.count * CELL + self.long.bytes.len() }
    }

    /// No string is longer.
    pub(super) fn longest(&self) -> usize {
        self.long.longest.max(CELL)
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn length_of(&self, number: u32) -> usize {
        let cell = &self.cells[number as usize];
        if cell[CELL - 1] == LONG { self.long.get(cell).len() } else { cell[CELL - 1].into() }
    }

    /// Joins some strings at the start of `buffer`, and returns their length. `spare` more bytes follow them.
    #[inline]
    pub(super) fn join(&self, numbers: &[u32], spare: usize, buffer: &mut Vec<u8>) -> usize {
        let (cells, mut room) = (&self.cells[..], numbers.len() * CELL + spare);
        buffer.resize(room.max(buffer.len()), 0);
        let (mut size, mut rest) = (buffer.len(), &mut buffer[..]);
        for &number in numbers {
            let cell = &cells[number as usize];
            let length = usize::from(cell[CELL - 1]);
            if length < CELL {
                rest[..CELL].copy_from_slice(cell);
                rest = &mut rest[length..];
            } else {
                let (string, start) = (self.long.get(cell), size - rest.len());
                room += string.len();
                size = size.max(room);
                buffer.resize(size, 0);
                buffer[start..][..string.len()].copy_from_slice(string);
                rest = &mut buffer[start + string.len()..];
            }
        }
        size - rest.len()
    }

    #[cold]
    fn grow(&mut self, cells: usize) {
        self.cells.resize(cells + memory::growth(self.count), [0; CELL]);
    }
}

/// The strings that do not fit in a cell.
struct LongStrings {
    bytes: Vec<u8>,
    longest: usize,
    /// An encoder can return one huge string for each message. Those that would pass this limit are dropped.
    max_bytes: usize,
    has_dropped: bool,
}

impl LongStrings {
    /// Returns the string's cell.
    fn keep(&mut self, string: &[u8]) -> [u8; CELL] {
        let mut cell = [0; CELL];
        if string.len() > self.max_bytes - self.bytes.len() {
            self.has_dropped = true;
        } else {
            cell[..8].copy_from_slice(&(self.bytes.len() as u64).to_ne_bytes());
            self.bytes.extend_from_slice(string);
            self.longest = self.longest.max(string.len());
            cell[8..16].copy_from_slice(&(self.bytes.len() as u64).to_ne_bytes());
            cell[CELL - 1] = LONG;
        }
        cell
    }

    fn get(&self, cell: &[u8; CELL]) -> &[u8] {
        let word = |at: usize| u64::from_ne_bytes(cell.as_chunks().0[at]) as usize;
        &self.bytes[word(0)..word(1)]
    }
}
