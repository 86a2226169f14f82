//! What the kernel is asked, and what it answers.

use crate::Slot;
use crate::geometry::Point;
use crate::metric::{Metric, Shape};

/// Bounds on a distance that differs from pair to pair: all pairs pass within `sure`, none beyond `maybe`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub sure: f64,
    pub maybe: f64,
}

impl Band {
    /// As `sure`: no distance is short enough to be sure of.
    pub const NEVER: f64 = f64::NEG_INFINITY;
}

/// Which points a probe reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Those that the move may have brought into range or taken out of it.
    Crossed,
    /// Those that may be in range at either end.
    Either,
    /// Those that may be in range at the start. The end is not measured, and counts as out of range.
    Start,
    /// The other way round.
    End,
}

/// The ranges that a probe measures against. They hold for all moves of one kind of entity.
#[derive(Clone, Copy)]
pub struct RangeTest {
    pub metric: Metric,
    /// The distance at which a pair forms, and that up to which it lasts: squared for circles, in cells for cells.
    pub enter: Band,
    pub stay: Band,
    /// For rectangles: `enter` and `stay` along y. Those above then apply along x.
    pub along_y: Option<[Band; 2]>,
    /// The vertical distance, where the metric leaves that axis out.
    pub height: Band,
    /// Which of [`Near::TARGET`] and [`Near::WATCHER`] to look for, and the later flags that hold for all.
    pub flags: u8,
}

impl RangeTest {
    /// `enter` and `stay` are plain distances here.
    #[inline]
    pub fn new(metric: Metric, enter: Band, stay: Band, height: Band, flags: u8) -> Self {
        Self::per_axis(metric, [enter; 2], [stay; 2], height, flags)
    }

    /// With distances along x and along y, which must be the same for circles.
    #[inline]
    pub fn per_axis(metric: Metric, enter: [Band; 2], stay: [Band; 2], height: Band, flags: u8) -> Self {
        let convert = |Band { sure, maybe }| match metric.shape {
            Shape::Circle => Band { sure: sure * sure.abs(), maybe: maybe * maybe },
            Shape::Box => Band { sure, maybe },
            Shape::Cell => Band {
                sure: if sure < 0.0 { sure } else { metric.cells_reached(sure).0 },
                maybe: metric.cells_reached(maybe).1,
            },
        };
        let along_y = ((enter[0], stay[0]) != (enter[1], stay[1])).then(|| [enter[1], stay[1]].map(convert));
        Self { metric, enter: convert(enter[0]), stay: convert(stay[0]), along_y, height, flags }
    }

    /// Whether all pairs have the same ranges.
    #[inline]
    pub fn is_sharp(&self) -> bool {
        [self.enter, self.stay, self.height]
            .iter()
            .chain(self.along_y.iter().flatten())
            .all(|band| band.sure == band.maybe)
    }
}

/// What to measure.
#[derive(Clone, Copy)]
pub struct Probe<'a, const D: usize> {
    pub test: &'a RangeTest,
    pub from: &'a Point<D>,
    pub to: &'a Point<D>,
    pub report: Report,
    /// The mover itself, which is never reported.
    pub except: Slot,
}

/// A point that a probe reports, and what it measured there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Near {
    pub slot: Slot,
    /// As wide as the slot, so that several are written as one vector.
    pub(super) flags: u32,
}

impl Near {
    /// Within `enter.sure` of the start.
    pub const WAS_IN: u8 = 1;
    /// Within `enter.maybe` of the end.
    pub const IS_IN: u8 = 1 << 1;
    /// Within `stay.sure` of the end.
    pub const STAYS: u8 = 1 << 2;
    /// It is a marker, which the mover may see.
    pub const TARGET: u8 = 1 << 3;
    /// It is a watcher, which may see the mover.
    pub const WATCHER: u8 = 1 << 4;
    /// The bands have no width and no mask interferes, so the flags are the rule's own verdict.
    pub const EXACT: u8 = 1 << 5;
    /// Its pairs with the mover are stored.
    pub const STORED: u8 = 1 << 6;

    /// Being in range is enough, so a pair lasts where it has [`Near::STAYS`].
    pub const BY_RANGE: u8 = 1 << 7;

    /// A point that was found without the kernel.
    #[inline(always)]
    pub fn new(slot: Slot, flags: u8) -> Self {
        Self { slot, flags: flags.into() }
    }

    #[inline(always)]
    pub fn has(self, flag: u8) -> bool {
        self.flags & u32::from(flag) != 0
    }

    #[inline(always)]
    pub fn clear(&mut self, flag: u8) {
        self.flags &= !u32::from(flag);
    }

    /// Visits the pairs that it may have with the mover, as watcher and target.
    #[inline(always)]
    pub fn for_each_pair(self, mover: Slot, mut visit: impl FnMut([Slot; 2])) {
        if self.has(Self::TARGET) {
            visit([mover, self.slot]);
        }
        if self.has(Self::WATCHER) {
            visit([self.slot, mover]);
        }
    }
}
