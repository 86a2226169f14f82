//! The options of a sync.

use std::collections::BTreeMap;

/// The budget that limits nothing.
pub const NO_BUDGET: usize = usize::MAX;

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

/// The options of a sync, already checked.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How many versions of an entity can be sent as deltas.
    pub log: usize,
    /// The fields that have a band or an audience.
    pub access: BTreeMap<Box<[u8]>, Access>,
    /// What `flush` returns.
    pub format: Format,
    /// The bytes of a packet, for a client with no budget of its own.
    pub budget: usize,
    /// Whether a client holds its own entity.
    pub includes_self: bool,
    /// Without it, every change of position is sent.
    pub prediction: Option<Prediction>,
}
