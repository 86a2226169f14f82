//! An entity's position and motion, as packets have them.

use super::bytes::{Put, flag};
use crate::sync::message::Pose;
use crate::sync::state::{Change, Ride};
use crate::sync::wire::{Subject, rounded, single};

/// Up to here a client's doubles hold a coordinate exactly, and so can take a step from it.
const EXACT: u64 = 1 << 50;

pub type Point = [i64; 3];

pub fn point_of(coordinates: [f64; 3], scale: f64) -> Point {
    coordinates.map(|coordinate| rounded(coordinate * scale))
}

#[derive(Clone, Copy)]
pub struct Place {
    pub point: Point,
    heading: f32,
    speed: f32,
    /// The flags of those two that it has.
    pub motion: u8,
    pub is_teleport: bool,
    pub change: Change,
    /// Its place among the flush's rides.
    pub ride: Option<u32>,
}

impl Place {
    #[inline]
    pub fn new(subject: &Subject, is_teleport: bool, scale: f64, rides: &mut Vec<Ride>) -> Self {
        let Pose { x, y, z, motion } = subject.pose;
        let (point, mut change) = (point_of([x, y, z.unwrap_or(0.0)], scale), subject.change);
        if point.iter().any(|coordinate| coordinate.unsigned_abs() >= EXACT) {
            change.travel = u16::MAX;
        }
        let ride = subject.ride.map(|ride| {
            rides.push(*ride);
            rides.len() as u32 - 1
        });
        let [heading, speed] = [motion.heading, motion.speed].map(|number| number.map_or(0.0, single));
        let motion = motion.heading.map_or(0, |_| flag::HEADING) | motion.speed.map_or(0, |_| flag::SPEED);
        Self { point, heading, speed, motion, is_teleport, change, ride }
    }

    /// Writes the heading and the speed, each if `flags` has it.
    #[inline]
    pub fn write_motion(&self, flags: u8, out: &mut Vec<u8>) {
        for (flag, number) in [(flag::HEADING, self.heading), (flag::SPEED, self.speed)] {
            if flags & flag != 0 {
                out.fixed(number.to_bits().into(), 4);
            }
        }
    }

    /// The low bits of the coordinates, in a form of step.
    #[inline]
    pub fn step(&self, form: u8, dimensions: usize) -> u64 {
        let bits = bits_of(form);
        let low = |axis: usize| self.point[axis] as u64 & ((1 << bits) - 1);
        low(0) | low(1) << bits | if dimensions == 3 { low(2) << (2 * bits) } else { 0 }
    }
}

fn bits_of(form: u8) -> usize {
    8 + 4 * usize::from(form)
}

/// The shortest form of position for a client that is at most so far off.
#[inline]
pub fn form_for(travel: u32) -> u8 {
    (0..flag::WHOLE).map(|form| u8::from(travel >= 1 << (bits_of(form) - 1))).sum()
}

#[inline]
pub fn step_length(form: u8, dimensions: usize) -> usize {
    (bits_of(form) * dimensions).div_ceil(8)
}
