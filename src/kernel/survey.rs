//! Lists all markers in range of one point, sorted by what their distance says. It is the way for a whole view.

use super::lanes::{Job, Lanes};
use super::origin::Origin;
use super::probe::{Band, RangeTest};
use super::slot_list::SlotList;
use crate::geometry::Point;
use crate::index::{Block, Blocks, LANES};
use crate::metric::Shape;

/// The markers near a point. One that is in none of the lists is out of range.
#[derive(Default)]
pub struct Surveyed {
    /// A pair with these begins or lasts.
    pub inside: SlotList,
    /// A pair with these lasts, but does not begin.
    pub fringe: SlotList,
    /// The rule must judge these.
    pub unsure: SlotList,
}

impl Surveyed {
    #[inline]
    pub fn clear(&mut self) {
        [&mut self.inside, &mut self.fringe, &mut self.unsure].into_iter().for_each(SlotList::clear);
    }

    pub fn bytes(&self) -> usize {
        self.inside.bytes() + self.fringe.bytes() + self.unsure.bytes()
    }
}

/// Appends the markers of `found` that may be in range of a point, the point's own included.
pub struct Survey<'a, const D: usize, B> {
    pub test: &'a RangeTest,
    /// Whether a marker that is in range needs no more judging.
    pub range_suffices: bool,
    pub from: &'a Point<D>,
    pub found: B,
    pub lists: &'a mut Surveyed,
}

impl<const D: usize, B: Blocks<D>> Job for Survey<'_, D, B> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // A constant shape gives each a loop of its own.
        match self.test.metric.shape {
            Shape::Circle => self.sort_markers::<L>(Shape::Circle),
            Shape::Box => self.sort_markers::<L>(Shape::Box),
            Shape::Cell => self.sort_markers::<L>(Shape::Cell),
        }
    }
}

impl<const D: usize, B: Blocks<D>> Survey<'_, D, B> {
    #[inline(always)]
    fn sort_markers<L: Lanes>(self, shape: Shape) {
        let Self { test, range_suffices, from, found, lists: Surveyed { inside, fringe, unsure } } = self;
        let (RangeTest { enter, stay, along_y, height, .. }, origin) =
            (*test, Origin::<L, D>::new(shape, &test.metric, from));
        let has_floors = D > 2 && test.metric.axes == 2;
        let is_one_distance = along_y.is_none() && !has_floors;
        let is_sharp = enter.sure == enter.maybe && stay.sure == stay.maybe;
        let (begins, lasts) = (L::splat(enter.sure), L::splat(stay.maybe));

        if is_one_distance && (!range_suffices || enter.sure == stay.maybe) {
            append::<L, D, 1>(
                [if range_suffices { inside } else { unsure }],
                found,
                #[inline(always)]
                |block| [origin.distances(shape, block, false).at_most(lasts)],
            );
        } else if is_one_distance && is_sharp {
            append::<L, D, 2>(
                [inside, fringe],
                found,
                #[inline(always)]
                |block| {
                    let distances = origin.distances(shape, block, false);
                    [distances.at_most(begins), distances.at_most(lasts) & !distances.at_most(begins)]
                },
            );
        } else {
            let trusted = if range_suffices { u8::MAX } else { 0 };
            append::<L, D, 3>(
                [inside, fringe, unsure],
                found,
                #[inline(always)]
                |block| {
                    let mut within = Within::ALL;
                    if let Some(along_y) = along_y {
                        within.narrow(origin.offsets(shape, block, 0).abs(), [enter, stay]);
                        within.narrow(origin.offsets(shape, block, 1).abs(), along_y);
                    } else {
                        within.narrow(origin.distances(shape, block, has_floors), [enter, stay]);
                    }
                    if has_floors {
                        within.narrow(L::load(&block.coordinates[D - 1]).sub(L::splat(from[D - 1])).abs(), [height; 2]);
                    }
                    let (inside, fringe) = (within.begins & trusted, within.lasts & !within.may_begin & trusted);
                    [inside, fringe, within.may_last & !(inside | fringe)]
                },
            );
        }
    }
}

/// The lanes that are within each edge of the two bands.
struct Within {
    begins: u8,
    may_begin: u8,
    lasts: u8,
    may_last: u8,
}

impl Within {
    const ALL: Self = Self { begins: u8::MAX, may_begin: u8::MAX, lasts: u8::MAX, may_last: u8::MAX };

    #[inline(always)]
    fn narrow<L: Lanes>(&mut self, distances: L, [enter, stay]: [Band; 2]) {
        self.begins &= distances.at_most(L::splat(enter.sure));
        self.may_begin &= distances.at_most(L::splat(enter.maybe));
        self.lasts &= distances.at_most(L::splat(stay.sure));
        self.may_last &= distances.at_most(L::splat(stay.maybe));
    }
}

/// Appends to each list the markers in the lanes that `masks_of` gives for it.
#[inline(always)]
fn append<L: Lanes, const D: usize, const N: usize>(
    mut lists: [&mut SlotList; N],
    found: impl Blocks<D>,
    masks_of: impl Fn(&Block<D>) -> [u8; N],
) {
    let rooms = lists.each_mut().map(|list| list.room(LANES * found.most()));
    let mut counts = [0; N];
    found.for_each(
        #[inline(always)]
        |block| {
            let masks = masks_of(block);
            for list in 0..N {
                let mask = masks[list] & block.markers;
                rooms[list][counts[list]..counts[list] + LANES].copy_from_slice(&L::compress(&block.slots, mask));
                counts[list] += mask.count_ones() as usize;
            }
        },
    );
    for list in 0..N {
        lists[list].keep(counts[list]);
    }
}
