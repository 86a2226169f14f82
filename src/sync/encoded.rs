//! The bytes of a flush's messages, and how packets are joined from them.

/// A short string lies in its cell, whose last byte is its length. It is copied cell and all, with no call and no loop.
const CELL: usize = 32;

/// In place of the length: the cell holds where the string starts and ends among the long ones.
const LONG: u8 = u8::MAX;

/// Byte strings, numbered from 0.
pub struct Encoded {
    cells: Vec<[u8; CELL]>,
    long: Vec<u8>,
    /// An encoder can return one huge string for each message. Those that would pass this limit are dropped.
    max_long_bytes: usize,
    has_dropped: bool,
}

impl Encoded {
    pub(super) fn new(expected: usize, max_long_bytes: usize) -> Self {
        Self { cells: Vec::with_capacity(expected), long: Vec::new(), max_long_bytes, has_dropped: false }
    }

    /// Adds the next message's bytes.
    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        let mut cell = [0; CELL];
        if string.len() < CELL {
            cell[..string.len()].copy_from_slice(string);
            cell[CELL - 1] = string.len() as u8;
        } else if string.len() > self.max_long_bytes - self.long.len() {
            self.has_dropped = true;
        } else {
            cell[..8].copy_from_slice(&(self.long.len() as u64).to_ne_bytes());
            self.long.extend_from_slice(string);
            cell[8..16].copy_from_slice(&(self.long.len() as u64).to_ne_bytes());
            cell[CELL - 1] = LONG;
        }
        self.cells.push(cell);
    }

    /// [`Encoded::push`] for the start of a buffer, which is quicker if the buffer is a cell long.
    #[inline(always)]
    pub(super) fn push_start(&mut self, buffer: &[u8], length: usize) {
        match buffer.first_chunk() {
            Some(&cell) if length < CELL => {
                self.cells.push(cell);
                self.cells.last_mut().expect("it was just pushed")[CELL - 1] = length as u8;
            }
            _ => self.push(&buffer[..length]),
        }
    }

    pub(super) fn has_dropped(&self) -> bool {
        self.has_dropped
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    pub(super) fn length_of(&self, number: u32) -> usize {
        let cell = &self.cells[number as usize];
        if cell[CELL - 1] == LONG { self.long_string(cell).len() } else { cell[CELL - 1].into() }
    }

    /// Joins some strings at the start of `buffer`, and returns their length. `spare` more bytes follow them.
    #[inline]
    pub(super) fn join(&self, numbers: &[u32], spare: usize, buffer: &mut Vec<u8>) -> usize {
        let (cells, mut length, mut room) = (&self.cells[..], 0, numbers.len() * CELL + spare);
        buffer.resize(room.max(buffer.len()), 0);
        let mut joined = &mut buffer[..];
        for &number in numbers {
            let cell = &cells[number as usize];
            if cell[CELL - 1] != LONG {
                joined[length..][..CELL].copy_from_slice(cell);
                length += usize::from(cell[CELL - 1]);
            } else {
                let string = self.long_string(cell);
                room += string.len();
                buffer.resize(room.max(buffer.len()), 0);
                joined = &mut buffer[..];
                joined[length..][..string.len()].copy_from_slice(string);
                length += string.len();
            }
        }
        length
    }

    fn long_string(&self, cell: &[u8; CELL]) -> &[u8] {
        let word = |at: usize| u64::from_ne_bytes(cell.as_chunks().0[at]) as usize;
        &self.long[word(0)..word(1)]
    }
}
