//! Spatial indexes. They find candidates, and know no ids, no rules and nothing of each other.

mod beam;
mod block;
mod buckets;
mod cell_hash;
mod cells;
mod classes;
mod crosslist;
mod grid;
mod overview;
mod packed;
mod paths;
mod quadtree;
mod rtree;
mod scratch;
mod sorted_list;
mod tower;

pub(crate) use beam::Beam;
pub(crate) use block::{Block, Blocks, Found, LANES};
pub(crate) use classes::Classes;
pub(crate) use packed::Packed;
pub(crate) use paths::Paths;
pub(crate) use scratch::Scratch;

use crate::Slot;
use crate::geometry::{Aabb, Point};

/// The structures to choose from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Structure {
    /// Cells list their points.
    #[default]
    Grid,
    /// Cells also list the watchers subscribed to them.
    Tower,
    /// A sorted list per axis.
    Crosslist,
    /// A quadtree, or an octree in three dimensions.
    Quadtree,
    /// An R-tree of padded boxes.
    Rtree,
}

impl Structure {
    /// Every structure.
    pub const ALL: [Self; 5] = [Self::Grid, Self::Tower, Self::Crosslist, Self::Quadtree, Self::Rtree];

    pub(crate) fn build<const D: usize>(self, layout: &Layout<D>) -> Box<dyn Index<D>> {
        match self {
            Self::Grid => Box::new(grid::Grid::new(layout)),
            Self::Tower => Box::new(tower::Tower::new(layout)),
            Self::Crosslist => Box::new(crosslist::Crosslist::new()),
            Self::Quadtree => Box::new(quadtree::Quadtree::new(layout)),
            Self::Rtree => Box::new(rtree::Rtree::new(layout)),
        }
    }

    /// Whether a search returns whole cells of [`Layout::cell`].
    pub(crate) fn has_cells(self) -> bool {
        matches!(self, Self::Grid | Self::Tower)
    }

    /// Whether it reads [`Item::view`].
    pub(crate) fn keeps_views(self) -> bool {
        matches!(self, Self::Tower | Self::Crosslist)
    }
}

/// Hints from which an index takes its proportions.
#[derive(Clone, Copy)]
pub(crate) struct Layout<const D: usize> {
    /// About half the width of a usual search, on each axis: from `MIN_CELL` to `MAX_CELL`.
    pub cell: [f64; D],
    /// Where most points will be.
    pub bounds: Option<Aabb<D>>,
    /// The most memory that `bounds` may cost.
    pub bounds_budget: usize,
}

/// What an entity takes part as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// It sees.
    pub watcher: bool,
    /// It can be seen.
    pub marker: bool,
}

impl Role {
    /// Sees and can be seen.
    pub const BOTH: Self = Self { watcher: true, marker: true };
    /// Only sees.
    pub const WATCHER: Self = Self { watcher: true, marker: false };
    /// Is only seen.
    pub const MARKER: Self = Self { watcher: false, marker: true };

    pub(crate) fn takes_part(self) -> bool {
        self.watcher | self.marker
    }
}

/// A point as an index returns it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry<const D: usize> {
    pub slot: Slot,
    pub position: Point<D>,
    pub role: Role,
}

/// A point as an index takes it.
#[derive(Clone, Copy)]
pub(crate) struct Item<const D: usize> {
    pub entry: Entry<D>,
    /// A box around all that a watcher can see.
    pub view: Option<Aabb<D>>,
}

/// An index's note of where it keeps one slot. The indexes of a [`Classes`] share one table of these.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    lane: u32,
    record: u32,
}

/// A question to an index. The answer is any superset in which no point comes twice.
#[derive(Clone, Copy)]
pub(crate) struct Search<const D: usize> {
    /// The points in here are wanted. It is not empty, and lies within the world.
    pub area: Aabb<D>,
    /// The points in here are not: a move has changed nothing for them.
    pub core: Option<Aabb<D>>,
    /// If given, only watchers whose view holds one of these two points are wanted.
    pub viewing: Option<[Point<D>; 2]>,
    /// The watchers see all the cells of their views, so one whose view holds both points is not wanted.
    pub views_are_exact: bool,
}

impl<const D: usize> Search<D> {
    /// Asks for all points in an area.
    pub fn area(area: Aabb<D>) -> Self {
        Self { area: area.clamped(), core: None, viewing: None, views_are_exact: false }
    }
}

/// A spatial index over slots.
pub(crate) trait Index<const D: usize> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]);

    fn remove(&mut self, slot: Slot, places: &mut [Place]);

    /// Gives a slot a new position and view, in the same role. Returns whether memory may have grown.
    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool;

    /// Starts what an update will touch on its way into the cache.
    fn prefetch(&self, _place: Place) {}

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D>;

    /// As `search`, for the points in a beam.
    fn search_beam<'a>(&'a self, beam: &Beam<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        self.search(&Search::area(beam.area), scratch)
    }

    /// Lists the structure's own cells or nodes, for pictures.
    fn outline(&self, boxes: &mut Vec<Aabb<D>>);

    fn bytes(&self) -> usize;

    /// Panics unless the structure's invariants hold. Returns what it holds.
    #[cfg_attr(not(any(test, feature = "oracle")), allow(dead_code))]
    fn validate(&self, places: &[Place]) -> Vec<Entry<D>>;
}
