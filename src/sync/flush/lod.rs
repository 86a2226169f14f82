//! Puts off the steps of far entities until it is their turn.

use super::turn::Viewer;
use super::{FlushContext, dirty};
use crate::geometry::distance2;
use crate::sight::Config;
use crate::sync::state::{Handle, NOBODY, View};
use crate::sync::wire::Item;

/// A band of `lod` in one flush.
pub struct Band {
    distance2: f64,
    /// The flush's number, less whole periods.
    phase: u32,
    /// 2^64 over the period, rounded up. A multiple of the period times this wraps round to below it.
    inverse: u64,
}

impl Band {
    fn is_turn(&self, turn: u32) -> bool {
        u64::from(turn.wrapping_add(self.phase)).wrapping_mul(self.inverse) <= self.inverse.wrapping_sub(1)
    }
}

/// The bands for the flush with that number.
pub fn bands(config: &Config, number: u64) -> Vec<Band> {
    let periods = config.lod.iter().map(|band| (band.distance * band.distance, u64::from(band.every)));
    let band = |(distance2, every): (f64, u64)| Band {
        distance2,
        phase: (number % every) as u32,
        inverse: (u64::MAX / every).wrapping_add(1),
    };
    periods.map(band).collect()
}

/// Takes from `steps` the pairs whose turn it is not, and has them owed again. It empties `placed_families`.
///
/// A family goes by its head, so it moves as one. The viewer's own family, and those that are placed anyway, always go.
pub fn thin<const D: usize>(
    context: &FlushContext<D>,
    viewer: Viewer<D>,
    view: &mut View,
    steps: &mut Vec<Item>,
    placed_families: &mut Vec<Handle>,
) {
    if !context.sight.has_families() {
        return thin_by(context, viewer, view, steps, |target| target, |head| head == viewer.own);
    }
    let sites = &context.entities.sites[..];
    let head_of = |target: Handle| match sites[target as usize].root {
        root if (root as usize) < sites.len() => root,
        _ => target,
    };
    placed_families.extend((viewer.own != NOBODY).then(|| head_of(viewer.own)));
    placed_families.sort_unstable();
    thin_by(context, viewer, view, steps, head_of, |head| placed_families.binary_search(&head).is_ok());
    placed_families.clear();
}

#[inline]
fn thin_by<const D: usize>(
    context: &FlushContext<D>,
    viewer: Viewer<D>,
    view: &mut View,
    steps: &mut Vec<Item>,
    head_of: impl Fn(Handle) -> Handle,
    is_placed: impl Fn(Handle) -> bool,
) {
    let (bands, sites, bits) = (context.lod, &context.entities.sites[..], &context.news.bits[..]);
    let ((words, debts), list, mut kept) = (view.halves_mut(), &mut steps[..], 0);
    for index in 0..list.len() {
        let step @ Item { pair: at, .. } = list[index];
        let word = &mut words[at as usize];
        let head = head_of(word.target());
        let site = &sites[head as usize];
        let apart = distance2(&viewer.eye, &site.position, D);
        let band = bands[..bands.len() - 1].partition_point(|band| apart > band.distance2);
        let has_waited =
            viewer.has_waits && site.root == NOBODY && debts.get(at as usize).is_some_and(|debt| debt.waited > 0);
        let is_urgent = (bits[head as usize] & dirty::MOVE != 0) | has_waited | is_placed(head);
        let is_due = bands[band].is_turn(site.turn) | is_urgent;
        word.set_step(!is_due);
        list[kept] = step;
        kept += usize::from(is_due);
    }
    steps.truncate(kept);
}
