//! The options of a space.

use super::options::{Lists, Options};
use super::profile::{NO_LIMIT, Profile, View};
use crate::geometry::{MIN_CELL, WORLD};
use crate::index::{Role, Structure};
use crate::memory::DEFAULT_MAX_BYTES;
use crate::metric::Shape;
use crate::plane::Xy;

/// The most layers of a space: one for each bit of [`super::profile::LayerRoles`].
pub const MAX_LAYERS: usize = 32;

/// The most bands of `lod`.
pub const MAX_LOD_BANDS: usize = 32;

/// A range with a structure of its own. A plain space has one, whose radius and margin are only defaults.
#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// What finds candidates.
    pub structure: Structure,
    /// The shape of a view.
    pub shape: Shape,
    /// How far a watcher sees.
    pub radius: f64,
    /// How much farther a seen target stays seen.
    pub margin: f64,
    /// The side of a cell.
    pub cell_size: f64,
}

impl Layer {
    /// A layer with the defaults for this radius.
    pub fn new(structure: Structure, radius: f64) -> Self {
        let cell_size = if radius.is_finite() { radius.max(MIN_CELL) } else { WORLD };
        Self { structure, shape: Shape::Circle, radius, margin: 0.0, cell_size }
    }
}

/// Moves within `distance` fire once in `every` flushes.
#[derive(Clone, Copy, Debug, Default)]
pub struct LodBand {
    /// The outer edge of the band.
    pub distance: f64,
    /// At least 1.
    pub every: u32,
}

/// Everything that is fixed when a space is made. The caller has checked the ranges of the numbers.
#[derive(Clone, Debug)]
pub struct Config {
    /// From one to [`MAX_LAYERS`].
    pub layers: Vec<Layer>,
    /// Whether entities take their ranges from the layers that they name.
    pub layered: bool,
    /// The default cap on a view.
    pub limit: u32,
    /// The default view, and its corners if it is a polygon.
    pub view: View,
    #[allow(missing_docs)]
    pub polygon: Box<[Xy]>,
    /// The side of a tile, if there are tiles.
    pub tile_size: Option<f64>,
    /// How far up and down a watcher sees, in three dimensions.
    pub height: Option<f64>,
    /// The lowest and highest corner of where most entities will be.
    pub bounds: Option<[[f64; 3]; 2]>,
    /// Whether events wait for a flush.
    pub deferred: bool,
    /// Whether move events fire.
    pub moves: bool,
    /// By rising distance.
    pub lod: Vec<LodBand>,
    /// The memory above which changes are refused.
    pub max_bytes: usize,
}

impl Config {
    /// A plain space with the defaults.
    pub fn new(layer: Layer) -> Self {
        Self {
            layers: vec![layer],
            layered: false,
            limit: NO_LIMIT,
            view: View::Default,
            polygon: Box::default(),
            tile_size: None,
            height: None,
            bounds: None,
            deferred: false,
            moves: false,
            lod: Vec::new(),
            max_bytes: DEFAULT_MAX_BYTES,
        }
    }

    /// What a profile amounts to in one layer.
    pub(in crate::sight) fn in_layer(&self, profile: &Profile, layer: usize) -> Profile {
        let Layer { radius, margin, .. } = self.layers[layer];
        if self.layered { Profile { role: profile.layers.get(layer), radius, margin, ..*profile } } else { *profile }
    }

    /// The options of an entity that names none.
    pub fn default_options(&self) -> Options {
        let lists = Lists { polygon: self.polygon.clone(), ..Lists::default() }.boxed();
        Options { profile: self.default_profile(), heading: 0.0, lists }
    }

    /// Their profile.
    pub fn default_profile(&self) -> Profile {
        let Layer { radius, margin, .. } = self.layers[0];
        let profile = Profile { limit: self.limit, view: self.view, ..Profile::MARKER };
        if self.layered {
            Profile { role: Role::default(), ..profile }
        } else {
            Profile { role: Role::BOTH, radius, margin, ..profile }
        }
    }
}
