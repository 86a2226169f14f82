//! The numbers and codes of docs/compact.md.

use crate::sync::wire::zigzag;

pub const VERSION: u8 = 1;

/// The heads of packets.
pub mod head {
    pub const PARTIAL: u8 = 16;
    pub const GAP: u8 = 32;
    pub const LONG_GAP: u8 = 6;
    pub const START: u8 = 224;
}

/// The codes of messages.
pub mod code {
    pub const MOVE: u8 = 0;
    pub const RIDE: u8 = 64;
    pub const APPEAR: u8 = 96;
    pub const STEPS: u8 = 112;
    pub const UPDATE: u8 = 115;
    pub const FULL_UPDATE: u8 = 116;
    pub const DISAPPEAR: u8 = 117;
    pub const REST: u8 = 118;
    pub const EVENT: u8 = 119;
    pub const OWN_EVENT: u8 = 120;
    pub const EFFECT: u8 = 121;
    pub const WORD: u8 = 122;
    pub const SHAPE: u8 = 123;
    pub const ORIGIN: u8 = 124;
}

/// What is added to the code of a move, a ride or an appearance.
pub mod flag {
    pub const WHOLE: u8 = 3;
    pub const SHARES_MOTION: u8 = 1;
    pub const HEADING: u8 = 4;
    pub const SPEED: u8 = 8;
    pub const TELEPORT: u8 = 16;
    pub const CLEAR: u8 = 32;
}

pub const CHECKSUM_LENGTH: usize = 2;

/// Appends numbers to bytes.
pub trait Put {
    fn uint(&mut self, number: u64);
    /// The first `length` of eight bytes, the lowest first.
    fn fixed(&mut self, bytes: u64, length: usize);

    #[inline]
    fn sint(&mut self, number: i64) {
        self.uint(zigzag(number));
    }

    /// A code, and the number that follows it.
    fn begin(&mut self, code: u8, number: u32);
}

impl Put for Vec<u8> {
    #[inline]
    fn uint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    #[inline]
    fn fixed(&mut self, bytes: u64, length: usize) {
        self.extend_from_slice(&bytes.to_le_bytes());
        self.truncate(self.len() - 8 + length);
    }

    #[inline]
    fn begin(&mut self, code: u8, number: u32) {
        self.push(code);
        self.uint(number.into());
    }
}

/// The bytes of a `uint`.
pub fn uint_length(number: u64) -> usize {
    prost::encoding::encoded_len_varint(number)
}

/// The bytes as one number, the highest first and after `seed`, modulo a prime.
pub fn checksum(seed: u64, bytes: &[u8]) -> u16 {
    const MODULUS: u64 = 65521;
    // Each takes four bytes without a division: 2^32 is 225 and 2^64 is 225^2, modulo the prime.
    let (words, rest) = bytes.as_chunks();
    let fold = |sum: u64, word: &[u8; 4]| {
        (sum >> 32) * 225 * 225 + (sum & 0xFFFF_FFFF) * 225 + u64::from(u32::from_be_bytes(*word))
    };
    let sum = words.iter().fold(seed, fold) % MODULUS;
    (rest.iter().fold(sum, |sum, &byte| sum << 8 | u64::from(byte)) % MODULUS) as u16
}
