//! Packets as aoi.proto describes them.
//!
//! A packet is its messages, each with its own tag and length, and then a trailer with `decimals` and `seq`.
//! So a message's bytes suit every client. And since `seq` is never 0, a packet that is cut anywhere shows it.

mod decode;
mod encode;
mod schema;

pub use decode::{Damage, Packet};
pub(super) use encode::{MAX_TRAILER, write_message, write_state, write_trailer};

/// What coordinates are multiplied by.
#[inline(always)]
fn scale(decimals: u32) -> f64 {
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6][decimals as usize]
}
