//! Puts off the steps of far entities until it is their turn.

use super::builder::Viewer;
use super::{FlushContext, dirty};
use crate::geometry::distance2;
use crate::sync::state::{Handle, NOBODY, View};

/// Takes from `stepping` the pairs whose turn it is not, and has them owed again. It empties `placed_families`.
///
/// A family goes by its head, so it moves as one. The viewer's own family, and those that are placed anyway, always go.
pub fn thin<const D: usize>(
    context: &FlushContext<D>,
    viewer: Viewer<D>,
    view: &mut View,
    stepping: &mut Vec<u32>,
    placed_families: &mut Vec<Handle>,
) {
    let (bands, places, words) = (&context.sight.config().lod[..], &context.entities.places[..], view.words_mut());
    let head_of = |target: Handle| match places[target as usize].root {
        root if (root as usize) < places.len() => root,
        _ => target,
    };
    let own_head = if viewer.own == NOBODY { NOBODY } else { head_of(viewer.own) };
    placed_families.sort_unstable();
    let mut kept = 0;
    for index in 0..stepping.len() {
        let (at, word) = (stepping[index], &mut words[stepping[index] as usize]);
        let head = head_of(word.target());
        let place = &places[head as usize];
        let apart = distance2(&viewer.eye, &place.position, D);
        let band = bands[..bands.len() - 1].iter().filter(|band| apart > band.distance * band.distance).count();
        let is_turn = (context.number + u64::from(place.turn)).is_multiple_of(bands[band].every.into());
        let is_steered = context.news.of(head) & dirty::MOVE != 0;
        let is_due = is_turn | is_steered | (head == own_head) | placed_families.binary_search(&head).is_ok();
        word.set_step(!is_due);
        stepping[kept] = at;
        kept += usize::from(is_due);
    }
    stepping.truncate(kept);
    placed_families.clear();
}
