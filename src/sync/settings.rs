//! The options of a sync.

use std::collections::BTreeMap;

/// The most decimal places of a coordinate in a packet. With more, the edge of the world would not fit in 64 bits.
pub const MAX_DECIMALS: u32 = 6;

/// What a client's messages leave as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A list of tables.
    Tables,
    /// The strings that the game's function makes of them, joined.
    Function,
    /// A `Packet` of aoi.proto.
    Protobuf {
        /// The decimal places that coordinates keep.
        decimals: u32,
    },
    /// A packet of docs/compact.md. It needs an interval.
    Compact {
        /// The decimal places that coordinates keep.
        decimals: u32,
    },
}

/// All that a client of a stream is told at its start, and relies on from then on.
#[derive(Clone, Copy, PartialEq)]
pub struct StreamSettings {
    pub interval: f64,
    pub dimensions: usize,
    pub decimals: u32,
    pub predicts: bool,
}

impl Format {
    /// Whether messages have a length, which a budget can count.
    pub fn makes_bytes(self) -> bool {
        self != Self::Tables
    }

    /// Whether the names of fields must be UTF-8.
    pub fn needs_utf8(self) -> bool {
        matches!(self, Self::Protobuf { .. })
    }
}

/// How long a packet may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Budget {
    Unlimited,
    Bytes(usize),
}

/// Which clients get a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// All that hold the entity.
    Everyone,
    /// The entity's own client, and members of its `always_for` groups.
    Friends,
    /// The entity's own client.
    Owner,
}

impl Audience {
    pub(super) fn includes(self, is_owner: bool, is_friend: bool) -> bool {
        match self {
            Self::Everyone => true,
            Self::Friends => is_friend,
            Self::Owner => is_owner,
        }
    }
}

/// Who gets a field, and from how far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    /// The square of its band.
    pub band2: f64,
    /// Its audience.
    pub audience: Audience,
}

impl Default for Access {
    fn default() -> Self {
        Self { band2: f64::INFINITY, audience: Audience::Everyone }
    }
}

/// How clients extrapolate.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// How far a published position may be from the true one.
    pub tolerance: f64,
    /// The seconds from one flush to the next.
    pub interval: f64,
}

/// The fields that have a band or an audience.
#[derive(Clone, Debug)]
pub struct Restrictions {
    pub(super) by_name: BTreeMap<Box<[u8]>, Access>,
    /// The squares of the distances at which some band ends, from near to far.
    pub(super) band_edges: Vec<f64>,
    pub(super) has_friends_fields: bool,
}

impl From<BTreeMap<Box<[u8]>, Access>> for Restrictions {
    fn from(by_name: BTreeMap<Box<[u8]>, Access>) -> Self {
        let mut band_edges: Vec<_> = by_name.values().map(|access| access.band2).filter(|b| b.is_finite()).collect();
        band_edges.sort_by(f64::total_cmp);
        band_edges.dedup();
        let has_friends_fields = by_name.values().any(|access| access.audience == Audience::Friends);
        Self { by_name, band_edges, has_friends_fields }
    }
}

/// The options of a sync, already checked.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How many versions of an entity can be sent as deltas.
    pub log: usize,
    /// Who gets which field.
    pub access: Restrictions,
    /// What `flush` returns.
    pub format: Format,
    /// For a client with no budget of its own.
    pub budget: Budget,
    /// Whether a client holds its own entity.
    pub includes_self: bool,
    /// Without it, every change of position is sent.
    pub prediction: Option<Prediction>,
    /// The seconds from one flush to the next. With it, lists have ticks.
    pub interval: Option<f64>,
}

impl Settings {
    /// `None` unless each packet builds on those before it.
    pub(super) fn stream(&self, dimensions: usize) -> Option<StreamSettings> {
        let Format::Compact { decimals } = self.format else { return None };
        Some(StreamSettings { interval: self.interval?, dimensions, decimals, predicts: self.prediction.is_some() })
    }

    /// The most flushes from one of a client's lists to the next.
    pub(super) fn heartbeat(&self) -> i64 {
        self.interval.map_or(i64::MAX, |interval| (1.0 / interval) as i64).max(1)
    }

    /// Whether a client gets its own entity's true position, where others get the predicted one.
    pub(super) fn has_exact_self(&self) -> bool {
        self.includes_self && self.prediction.is_some() && self.interval.is_some()
    }
}
