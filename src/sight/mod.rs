//! Spaces: entities go in, and events about who sees whom come out.
//!
//! A change edits the `scene`. Then `decide` applies the `rule` and writes a delta, the store commits it, and `output`
//! turns it into events. A watcher's pairs are *implicit* while they follow from the positions alone, and *stored* once
//! they can depend on the past.

mod decide;
mod engine;
mod explain;
mod origins;
mod output;
mod reader;
mod reads;
mod rule;
mod scene;
mod snapshot;
mod space;
mod state;
mod witnesses;

pub use explain::{Explanation, Reason};
pub use reader::{Reader, ReaderKey};
pub use reads::Reads;
pub use rule::Verdict;
pub use scene::{
    Body, Config, Layer, LayerRoles, Lists, LodBand, MAX_GROUPS, MAX_LAYERS, MAX_LOD_BANDS, MAX_POINTS,
    MAX_TILES_A_SIDE, NO_LIMIT, Options, Override, Profile, Status, Tie, Tile, TileBox, TileNumber, Tiles, View,
};
pub use snapshot::SavedSpace;
pub use space::{Space, Transfer};
pub use state::Sight;
pub use witnesses::Witnesses;
