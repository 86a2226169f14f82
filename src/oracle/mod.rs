//! Plays calls on a space or a collider and on a linear scan, and panics where they differ. For tests and fuzzing.

mod collider;
mod explanations;
mod forgery;
mod game;
mod listener;
mod model;
mod reads;
mod referee;
mod script;
pub mod snapshots;

use collider::ColliderGame;
pub use forgery::play_forged;
use game::Game;
use script::Script;

/// Plays the calls that any bytes spell.
pub fn play(bytes: &[u8]) {
    let mut script = Script::new(bytes);
    match (script.one_in(8), script.one_in(3)) {
        (false, false) => _ = Game::<2>::new(script).play(),
        (false, true) => _ = Game::<3>::new(script).play(),
        (true, false) => ColliderGame::<2>::new(script).play(),
        (true, true) => ColliderGame::<3>::new(script).play(),
    }
}

/// Panics unless the memory is within what is promised after any call, before its events are delivered.
pub fn assert_near_cap(bytes: usize, max_bytes: usize) {
    assert!(bytes <= 4 * max_bytes + (64 << 10), "{bytes} bytes under a cap of {max_bytes}");
}
