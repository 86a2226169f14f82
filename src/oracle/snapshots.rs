//! Holds restored spaces to their originals, and plays on spaces from forged snapshots.

use super::game::Game;
use super::script::Script;
use crate::memory::DEFAULT_MAX_BYTES;
use crate::sight::Space;

/// The snapshot of a space, with made-up names for its layers.
pub fn of<const D: usize>(space: &Space<D>) -> Vec<u8> {
    let name_count = if space.config().layered { space.config().layers.len() } else { 0 };
    space.snapshot(&(0..name_count as u8).map(|number| vec![number]).collect::<Vec<_>>())
}

/// Plays a script on one space, and on another that is restored again and again. Both must fire the same events.
pub fn play_twins<const D: usize>(bytes: &[u8]) {
    let [original, restored] = [false, true].map(|restores| {
        let mut game = Game::<D>::new(Script::new(bytes));
        game.restores = restores;
        game.play()
    });
    // A restored space takes other amounts of memory, so a tight cap refuses other calls.
    if Script::new(bytes).config(D).max_bytes == DEFAULT_MAX_BYTES {
        assert_eq!(original, restored);
    }
}
