//! Points and boxes in two or three dimensions.

use std::array;

/// No coordinate is farther from zero than this.
pub const WORLD: f64 = 1e12;

/// The smallest cell. It keeps cell numbers below 2^51, where [`floor`] holds.
pub const MIN_CELL: f64 = 0.001;

/// The largest cell that an index needs: wider than the world, even along its diagonal.
pub const MAX_CELL: f64 = 4.0 * WORLD;

/// A position whose coordinates lie within ±[`WORLD`].
pub type Point<const D: usize> = [f64; D];

/// Adding this to a number below 2^51 rounds it to a whole number, held in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// `x.floor()` for `|x| < 2^51`, without the library call that plain x86-64 needs.
#[inline]
pub fn floor(x: f64) -> f64 {
    let nearest = (x + ROUNDER) - ROUNDER;
    nearest - if nearest > x { 1.0 } else { 0.0 }
}

/// The nearest integer, for `|x| < 2^51`.
#[inline]
pub fn round_to_integer(x: f64) -> i64 {
    (x + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64
}

/// [`floor`] as an integer.
#[inline]
pub fn floor_to_integer(x: f64) -> i64 {
    round_to_integer(x) - i64::from((x + ROUNDER) - ROUNDER > x)
}

/// `a.min(b)` in one instruction, for numbers that are not NaN.
#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `a.max(b)` in one instruction, for numbers that are not NaN.
#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// More than rounding can shift an edge that lies `reach` away from `coordinate`.
///
/// -45.6 sees -15.6 at radius 30 although -15.6 > -45.6 + 30, and a tiny distance squares to zero.
#[inline]
pub fn rounding_slack(coordinate: f64, reach: f64) -> f64 {
    (coordinate.abs() + reach) / (1u64 << 50) as f64 + 1e-150
}

/// The squared distance over the first `axes` axes.
#[inline]
pub fn distance2<const D: usize>(a: &Point<D>, b: &Point<D>, axes: usize) -> f64 {
    let square = |axis: usize| (b[axis] - a[axis]) * (b[axis] - a[axis]);
    let level = square(0) + square(1);
    if axes > 2 { level + square(D - 1) } else { level }
}

/// The squared cross product over the first `axes` axes: the distance of `offset` from a line along `way`, times
/// the length of `way`, squared. It divides by nothing, so it is exact on whole numbers.
pub fn cross2<const D: usize>(offset: &[f64; D], way: &[f64; D], axes: usize) -> f64 {
    let minor = |a: usize, b: usize| offset[a] * way[b] - offset[b] * way[a];
    (0..axes).flat_map(|a| (0..a).map(move |b| minor(a, b) * minor(a, b))).sum()
}

/// An axis-aligned box that includes its edges. It is empty where `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<const D: usize> {
    /// The lowest corner.
    pub min: Point<D>,
    /// The highest corner.
    pub max: Point<D>,
}

impl<const D: usize> Aabb<D> {
    /// Holds no point.
    pub const EMPTY: Self = Self { min: [f64::INFINITY; D], max: [f64::NEG_INFINITY; D] };

    /// The box that holds one point.
    pub fn at(point: Point<D>) -> Self {
        Self { min: point, max: point }
    }

    /// A box from the two ends of each axis.
    #[inline(always)]
    pub fn from_axes(ends: impl Fn(usize) -> (f64, f64)) -> Self {
        let ends: [_; D] = array::from_fn(ends);
        Self { min: array::from_fn(|axis| ends[axis].0), max: array::from_fn(|axis| ends[axis].1) }
    }

    /// This box widened by `reach` along each axis, and by what rounding may add.
    #[inline]
    pub fn widened(&self, reach: [f64; D]) -> Self {
        Self::from_axes(|axis| {
            let (min, max, reach) = (self.min[axis], self.max[axis], reach[axis]);
            (min - (reach + rounding_slack(min, reach)), max + (reach + rounding_slack(max, reach)))
        })
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn hull(&self, other: &Self) -> Self {
        Self::from_axes(|axis| (lesser(self.min[axis], other.min[axis]), greater(self.max[axis], other.max[axis])))
    }

    /// With both corners moved into the world.
    #[inline]
    pub fn clamped(&self) -> Self {
        let clamp = |coordinate| lesser(greater(coordinate, -WORLD), WORLD);
        Self::from_axes(|axis| (clamp(self.min[axis]), clamp(self.max[axis])))
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        (0..D).any(|axis| self.min[axis] > self.max[axis])
    }

    /// Whether it holds the point.
    #[inline]
    pub fn contains(&self, point: &Point<D>) -> bool {
        (0..D).fold(true, |inside, axis| inside & self.spans(axis, point[axis]))
    }

    /// Whether it holds the coordinate on one axis.
    #[inline]
    pub fn spans(&self, axis: usize, coordinate: f64) -> bool {
        (self.min[axis] <= coordinate) & (coordinate <= self.max[axis])
    }

    /// Its extent along x and y.
    #[inline]
    pub fn on_floor(&self) -> Aabb<2> {
        Aabb::from_axes(|axis| (self.min[axis], self.max[axis]))
    }

    /// The squared distance to a point, which is 0 inside.
    #[inline]
    pub fn distance2_to(&self, point: &Point<D>) -> f64 {
        (0..D)
            .map(|axis| greater(greater(self.min[axis] - point[axis], point[axis] - self.max[axis]), 0.0).powi(2))
            .sum()
    }

    /// Whether they share a point.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..D).fold(true, |meet, axis| meet & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]))
    }

    /// Whether it holds all of `other`.
    #[inline]
    pub fn encloses(&self, other: &Self) -> bool {
        self.contains(&other.min) && self.contains(&other.max)
    }
}
