//! Lists all markers in range of one point. It is the short way for a whole view whose range alone decides.

use super::lanes::{Job, Lanes};
use super::origin::Origin;
use super::probe::RangeTest;
use crate::Slot;
use crate::geometry::Point;
use crate::index::{Found, LANES};
use crate::memory::{self, Footprint};
use crate::metric::Shape;

/// Slots, in a buffer that is written a whole block at a time.
#[derive(Default)]
pub struct SlotList {
    buffer: Vec<Slot>,
    len: usize,
}

impl SlotList {
    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        &self.buffer[..self.len]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        self.buffer.bytes()
    }

    /// Appends, of each block, the markers in the lanes that `mask_of` gives for its distances.
    #[inline(always)]
    fn append<L: Lanes, const D: usize>(
        &mut self,
        shape: Shape,
        origin: &Origin<L, D>,
        found: Found<D>,
        mask_of: impl Fn(L) -> u8,
    ) {
        memory::cover(&mut self.buffer, (self.len + LANES * found.picks.len()) as u32);
        let (buffer, mut len) = (&mut self.buffer[..], self.len);
        for &pick in found.picks {
            let block = &found.blocks[pick as usize];
            let mask = mask_of(origin.distances(shape, block, false)) & block.markers;
            buffer[len..len + LANES].copy_from_slice(&L::compress(&block.slots, mask));
            len += mask.count_ones() as usize;
        }
        self.len = len;
    }
}

/// Appends the markers of `found` that a sharp test without floors has in range, the point's own included.
pub struct Survey<'a, const D: usize> {
    pub test: &'a RangeTest,
    pub from: &'a Point<D>,
    pub found: Found<'a, D>,
    /// Those with which a pair begins, and those with which it only lasts.
    pub lists: &'a mut [SlotList; 2],
}

impl<const D: usize> Job for Survey<'_, D> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // A constant shape gives each a loop of its own.
        match self.test.metric.shape {
            Shape::Circle => self.list::<L>(Shape::Circle),
            Shape::Box => self.list::<L>(Shape::Box),
            Shape::Cell => self.list::<L>(Shape::Cell),
        }
    }
}

impl<const D: usize> Survey<'_, D> {
    #[inline(always)]
    fn list<L: Lanes>(self, shape: Shape) {
        let Self { test, from, found, lists: [inside, fringe] } = self;
        let (origin, enter, stay) =
            (Origin::<L, D>::new(shape, &test.metric, from), L::splat(test.enter.sure), L::splat(test.stay.sure));
        inside.append(
            shape,
            &origin,
            found,
            #[inline(always)]
            |distances| distances.at_most(enter),
        );
        if test.stay.sure > test.enter.sure {
            fringe.append(
                shape,
                &origin,
                found,
                #[inline(always)]
                |distances| distances.at_most(stay) & !distances.at_most(enter),
            );
        }
    }
}
