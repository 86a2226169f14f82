//! What a format that builds on earlier packets must remember of a client, and be told of an entity.

use super::entities::Handle;
use super::terms::KnownTerms;
use crate::memory::Footprint;

/// Parts of an entity's place that have changed, or that a client has an old value of.
pub mod stale {
    pub const HEADING: u8 = 1;
    pub const SPEED: u8 = 2;
    pub const RIDE: u8 = 4;
    pub const ALL: u8 = HEADING | SPEED | RIDE;
}

/// What one flush has done to an entity's place. Distances are along any axis, in the last decimal place.
#[derive(Clone, Copy, Default)]
pub struct Change {
    /// It is at most this far from any position that it was published at since its move before. The greatest is unknown.
    pub travel: u16,
    /// The same for its true position, which its own client gets. It is 0 only if that has not moved.
    pub true_travel: u16,
    pub stale: u8,
    pub has_moved: bool,
}

impl Change {
    /// As it is for a client that gets the true position.
    pub fn exact(self) -> Self {
        Self { travel: self.true_travel, has_moved: self.true_travel > 0, ..self }
    }
}

/// How a rider sits on its mount.
#[derive(Clone, Copy, PartialEq)]
pub struct Ride {
    pub mount: Handle,
    pub offset: [f64; 3],
    /// It is predicted with its mount's heading and speed.
    pub shares_motion: bool,
}

/// The baseline of one pair: the client's alias for the target, and how far its copy of the place is behind.
///
/// From the lowest bit: what is [`stale`], two flags, the travel in coarse units, and one more than the alias.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Baseline(u32);

impl Baseline {
    /// Every alias is below this.
    pub const ALIASES: u32 = (1 << 20) - 1;

    const RIDES: u32 = 8;
    const MOVING: u32 = 16;
    const TRAVEL_SHIFT: u32 = 5;
    const TRAVEL_UNIT: u32 = 16;
    const FAR: u32 = 127;
    const ALIAS_SHIFT: u32 = 12;

    /// That of a client which is up to date. `rides` if it has the target on its mount, and `is_moving` if it guesses so.
    #[inline]
    pub fn new(alias: u32, rides: bool, is_moving: bool) -> Self {
        let flags = u32::from(rides) * Self::RIDES + u32::from(is_moving) * Self::MOVING;
        Self((alias + 1) << Self::ALIAS_SHIFT | flags)
    }

    /// `None` until the target has appeared.
    #[inline]
    pub fn alias(self) -> Option<u32> {
        (self.0 >> Self::ALIAS_SHIFT).checked_sub(1)
    }

    #[inline]
    pub fn stale(self) -> u8 {
        self.0 as u8 & stale::ALL
    }

    #[inline]
    pub fn rides(self) -> bool {
        self.0 & Self::RIDES != 0
    }

    #[inline]
    pub fn is_moving(self) -> bool {
        self.0 & Self::MOVING != 0
    }

    /// A bound on the distance from the client's position to the one before this flush.
    #[inline]
    pub fn travel(self) -> u32 {
        match self.0 >> Self::TRAVEL_SHIFT & Self::FAR {
            Self::FAR => u16::MAX.into(),
            units => units * Self::TRAVEL_UNIT,
        }
    }

    pub fn moving(self) -> Self {
        Self(self.0 | Self::MOVING)
    }

    pub fn at_rest(self) -> Self {
        Self(self.0 & !Self::MOVING)
    }

    /// After a change that the client was not sent.
    #[inline]
    pub fn behind(self, change: Change) -> Self {
        let units = (self.travel() + u32::from(change.travel)).div_ceil(Self::TRAVEL_UNIT).min(Self::FAR);
        Self(self.0 & !(Self::FAR << Self::TRAVEL_SHIFT) | units << Self::TRAVEL_SHIFT | u32::from(change.stale))
    }

    /// The next move says everything afresh.
    pub fn unknown(self) -> Self {
        self.behind(Change { travel: u16::MAX, stale: stale::ALL, ..Change::default() })
    }
}

/// What a client knows beside its entities. The default assumes nothing.
#[derive(Clone, Default)]
pub struct Context {
    pub terms: KnownTerms,
    /// What it adds to a whole position, in coarse units.
    pub origin: Option<[i32; 3]>,
    /// Whether its last packet held moves back.
    pub is_partial: Option<bool>,
    /// The next flush must send it a packet, even an empty one.
    pub is_promised: bool,
}

#[derive(Default)]
pub struct Stream {
    /// One for each pair of the view.
    pub baselines: Vec<Baseline>,
    pub context: Context,
}

impl Stream {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.baselines.bytes() + self.context.terms.bytes()
    }
}
