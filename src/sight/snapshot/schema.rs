//! The records of a space's snapshot, version 1. A field may be added, but none may change its number or meaning.
//!
//! An entity's *number* is its place among all [`Entities`], from 0. An *entity list* is a record of such numbers, each
//! in four bytes, lowest first: the owner of the list, and then its members.

pub const KIND: &[u8] = b"space";

/// One [`Header`].
pub const HEADER: u32 = 1;
/// For each layer of a layered space: its name. The names rise.
pub const LAYER_NAME: u32 = 2;
/// A [`Square`] for each that has a wall or cover.
pub const SQUARE: u32 = 3;
/// Each [`Profile`] in use. They are numbered from 0.
pub const PROFILE: u32 = 4;
/// [`Entities`], a batch at a time.
pub const ENTITIES: u32 = 5;
/// A [`Rider`] for each entity that is attached, or was.
pub const RIDER: u32 = 6;
/// Each [`Override`].
pub const OVERRIDE: u32 = 7;
/// A [`Waiting`] for each entity with an unsettled change, longest waiting first.
pub const WAITING: u32 = 8;
/// An entity list for each listed view that is not empty: the watcher, and whom it sees. The watchers rise.
pub const VIEW: u32 = 9;
/// Entity lists with no owner: those whose last `watched` event says the opposite of what the views now say.
pub const UNTOLD: u32 = 10;
/// For each source of light a [`Source`], and then an entity list with this tag: the source, and what it lights.
pub const SOURCE: u32 = 11;
/// Under `lod`, an entity list for each target whose move is held back: the target, and the watchers that are owed it.
pub const OWED: u32 = 12;

/// The options of the space, under their names in the manual, and what it has only one of.
#[derive(prost::Message)]
pub struct Header {
    #[prost(uint32, tag = "1")]
    pub dims: u32,
    #[prost(message, repeated, tag = "2")]
    pub layers: Vec<Layer>,
    #[prost(bool, tag = "3")]
    pub layered: bool,
    #[prost(uint32, optional, tag = "4")]
    pub limit: Option<u32>,
    #[prost(message, optional, tag = "5")]
    pub view: Option<View>,
    #[prost(double, repeated, tag = "6")]
    pub polygon: Vec<f64>,
    #[prost(double, optional, tag = "7")]
    pub tile_size: Option<f64>,
    #[prost(double, optional, tag = "8")]
    pub height: Option<f64>,
    /// The lowest x, y and z, and then the highest.
    #[prost(double, repeated, tag = "9")]
    pub bounds: Vec<f64>,
    #[prost(bool, tag = "10")]
    pub deferred: bool,
    #[prost(bool, tag = "11")]
    pub moves: bool,
    #[prost(message, repeated, tag = "12")]
    pub lod: Vec<LodBand>,
    /// Absent for no cap.
    #[prost(uint64, optional, tag = "13")]
    pub max_bytes: Option<u64>,
    /// Whether every view is listed. If not, a view that is not listed follows from the positions.
    #[prost(bool, tag = "14")]
    pub lists_all_views: bool,
    /// How many flushes there have been under `lod`.
    #[prost(uint64, tag = "15")]
    pub lod_flushes: u64,
    /// The lowest column and row of the tiles that were ever written, and then the highest.
    #[prost(sint64, repeated, tag = "16")]
    pub written_tiles: Vec<i64>,
    /// How many entities follow. It is only a hint.
    #[prost(uint32, tag = "17")]
    pub entity_count: u32,
}

#[derive(prost::Message)]
pub struct Layer {
    /// From 0: grid, tower, crosslist, quadtree, rtree.
    #[prost(uint32, tag = "1")]
    pub index: u32,
    /// From 0: circle, box, cell.
    #[prost(uint32, tag = "2")]
    pub shape: u32,
    #[prost(double, tag = "3")]
    pub radius: f64,
    #[prost(double, tag = "4")]
    pub margin: f64,
    #[prost(double, tag = "5")]
    pub cell_size: f64,
}

#[derive(prost::Message)]
pub struct LodBand {
    #[prost(double, tag = "1")]
    pub distance: f64,
    #[prost(uint32, tag = "2")]
    pub every: u32,
}

/// One of the three. A polygon's corners are kept beside it.
#[derive(prost::Message)]
pub struct View {
    #[prost(double, repeated, tag = "1")]
    pub size: Vec<f64>,
    #[prost(double, repeated, tag = "2")]
    pub angle_and_near: Vec<f64>,
    #[prost(bool, tag = "3")]
    pub is_polygon: bool,
}

/// The options that entities share, under their names in the manual.
#[derive(prost::Message)]
pub struct Profile {
    /// Bit 0 in a plain space, and a bit for each layer in a layered one.
    #[prost(uint32, tag = "1")]
    pub watches: u32,
    #[prost(uint32, tag = "2")]
    pub is_seen: u32,
    #[prost(double, tag = "3")]
    pub radius: f64,
    #[prost(double, tag = "4")]
    pub margin: f64,
    #[prost(double, tag = "5")]
    pub beacon: f64,
    #[prost(double, optional, tag = "6")]
    pub seen_within: Option<f64>,
    #[prost(uint32, tag = "7")]
    pub category: u32,
    #[prost(uint32, tag = "8")]
    pub mask: u32,
    #[prost(uint32, optional, tag = "9")]
    pub limit: Option<u32>,
    #[prost(sint64, tag = "10")]
    pub priority: i64,
    #[prost(message, optional, tag = "11")]
    pub view: Option<View>,
    /// Nothing for a point or a path, the radius of a disc, or the sides of a rectangle.
    #[prost(double, repeated, tag = "12")]
    pub body: Vec<f64>,
    #[prost(bool, tag = "13")]
    pub is_path: bool,
    #[prost(bool, tag = "14")]
    pub through_walls: bool,
    #[prost(uint32, tag = "15")]
    pub fog: u32,
    /// Whether its view is listed, in a space that does not list all.
    #[prost(bool, tag = "16")]
    pub lists_view: bool,
}

/// Some entities, by column. A column that would be all zero may be empty.
#[derive(prost::Message)]
pub struct Entities {
    #[prost(sint64, repeated, tag = "1")]
    pub ids: Vec<i64>,
    /// `dims` for each.
    #[prost(double, repeated, tag = "2")]
    pub coordinates: Vec<f64>,
    /// [`REMOVED`], [`REMOVED_BUT_NAMED`], or [`FIRST_PROFILE`] plus the number of a profile.
    #[prost(uint32, repeated, tag = "3")]
    pub profiles: Vec<u32>,
    #[prost(double, repeated, tag = "4")]
    pub headings: Vec<f64>,
    /// How many see it whose views are not listed.
    #[prost(uint32, repeated, tag = "5")]
    pub unlisted_watchers: Vec<u32>,
    /// For those that have any, in order.
    #[prost(message, repeated, tag = "6")]
    pub lists: Vec<Lists>,
}

/// An entity whose removal waits.
pub const REMOVED: u32 = 0;
/// Likewise, and its id in an adopted view still means it.
pub const REMOVED_BUT_NAMED: u32 = 1;
pub const FIRST_PROFILE: u32 = 2;

/// The options of one entity that are lists.
#[derive(prost::Message)]
pub struct Lists {
    /// Its place in the batch.
    #[prost(uint32, tag = "1")]
    pub place: u32,
    #[prost(double, repeated, tag = "2")]
    pub polygon: Vec<f64>,
    #[prost(double, repeated, tag = "3")]
    pub path: Vec<f64>,
    #[prost(sint64, repeated, tag = "4")]
    pub groups: Vec<i64>,
    #[prost(sint64, repeated, tag = "5")]
    pub only_for: Vec<i64>,
    #[prost(sint64, repeated, tag = "6")]
    pub always_for: Vec<i64>,
    #[prost(sint64, repeated, tag = "7")]
    pub shares_with: Vec<i64>,
}

/// 64 by 64 tiles.
#[derive(prost::Message)]
pub struct Square {
    /// Those of its first tile, divided by 64.
    #[prost(sint64, tag = "1")]
    pub column: i64,
    #[prost(sint64, tag = "2")]
    pub row: i64,
    /// Row by row as digits of base 3, five to a byte and lowest first: open, wall, cover.
    #[prost(bytes = "vec", tag = "3")]
    pub digits: Vec<u8>,
}

#[derive(prost::Message)]
pub struct Rider {
    #[prost(uint32, tag = "1")]
    pub entity: u32,
    #[prost(uint32, optional, tag = "2")]
    pub parent: Option<u32>,
    #[prost(double, repeated, tag = "3")]
    pub offset: Vec<f64>,
    /// In one change, a higher generation leaves a view earlier and enters it later.
    #[prost(uint64, tag = "4")]
    pub generation: u64,
}

#[derive(prost::Message)]
pub struct Override {
    #[prost(uint32, tag = "1")]
    pub watcher: u32,
    #[prost(uint32, tag = "2")]
    pub target: u32,
    /// From 0: always, never, in_range.
    #[prost(uint32, tag = "3")]
    pub state: u32,
}

#[derive(prost::Message)]
pub struct Waiting {
    #[prost(uint32, tag = "1")]
    pub entity: u32,
    /// Where it was last settled.
    #[prost(double, repeated, tag = "2")]
    pub origin: Vec<f64>,
    /// Whether a watcher has seen it elsewhere since.
    #[prost(bool, tag = "3")]
    pub was_glimpsed: bool,
}

#[derive(prost::Message)]
pub struct Source {
    /// The groups that its lights counted for when they were last settled.
    #[prost(sint64, repeated, tag = "1")]
    pub groups: Vec<i64>,
}
