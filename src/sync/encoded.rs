//! The bytes of a flush's messages, and how packets are joined from them.

/// Short messages are copied as a block of this size, which needs no call and no loop.
const BLOCK: usize = 32;

/// Byte strings, numbered from 0.
pub struct Encoded {
    /// The strings one after another, and then a block of padding.
    bytes: Vec<u8>,
    /// Where each string starts, and where the last ends.
    offsets: Vec<usize>,
}

impl Encoded {
    pub(super) fn new(expected: usize) -> Self {
        let mut offsets = Vec::with_capacity(expected + 1);
        offsets.push(0);
        Self { bytes: Vec::with_capacity(expected * BLOCK / 2), offsets }
    }

    /// Adds the next message's bytes.
    pub fn push(&mut self, string: &[u8]) {
        self.extend([string], |string, bytes| bytes.extend_from_slice(string));
    }

    /// Adds a string for each item, which `write` appends.
    #[inline]
    pub(super) fn extend<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(T, &mut Vec<u8>)) {
        self.bytes.truncate(self.offsets[self.count()]);
        for item in items {
            write(item, &mut self.bytes);
            self.offsets.push(self.bytes.len());
        }
        self.bytes.extend([0; BLOCK]);
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub(super) fn length_of(&self, number: u32) -> usize {
        self.offsets[number as usize + 1] - self.offsets[number as usize]
    }

    /// Joins some strings at the start of `buffer`, and returns their length. `spare` more bytes follow them.
    #[inline]
    pub(super) fn join(&self, numbers: &[u32], spare: usize, buffer: &mut Vec<u8>) -> usize {
        let (bytes, offsets) = (&self.bytes[..], &self.offsets[..]);
        let (mut length, mut room) = (0, numbers.len() * BLOCK + spare);
        buffer.resize(room.max(buffer.len()), 0);
        let mut joined = &mut buffer[..];
        for &number in numbers {
            let (end, start) = (offsets[number as usize + 1], offsets[number as usize]);
            if end - start <= BLOCK {
                joined[length..length + BLOCK].copy_from_slice(&bytes[start..start + BLOCK]);
            } else {
                room += end - start;
                buffer.resize(room.max(buffer.len()), 0);
                joined = &mut buffer[..];
                joined[length..length + end - start].copy_from_slice(&bytes[start..end]);
            }
            length += end - start;
        }
        length
    }
}
