//! A tree over the occupied cells of a grid, for searches that span far more cells than are occupied.
//!
//! Most grids never need one. It is built once wasteful searches have cost about as much as building it, and dropped
//! once keeping it up to date has cost as much with no search.

use super::buckets::Bucket;
use super::quadtree::Quadtree;
use super::{Entry, Found, Index, Item, Layout, Place, Role, Scratch, Search};
use crate::geometry::{Aabb, Point};
use crate::memory::{self, Footprint};

/// Putting a cell in the tree takes about as long as looking at this many cells.
const LOOKUPS_PER_INSERT: usize = 8;

/// The tree is dropped after this many inserts per cell with no search between them.
const IDLE_INSERTS_PER_CELL: usize = 4;

#[derive(Default)]
pub struct Overview<const D: usize> {
    tree: Option<Box<Tree<D>>>,
    /// The cells and blocks that searches have looked at in vain, for want of the tree.
    waste: usize,
}

struct Tree<const D: usize> {
    /// Each bucket as a slot, at some point of its cell.
    buckets: Quadtree<D>,
    places: Vec<Place>,
    scratch: Scratch<D>,
    cell_size: [f64; D],
    inserts_since_search: usize,
}

impl<const D: usize> Tree<D> {
    #[inline(never)]
    fn insert(&mut self, bucket: Bucket, position: Point<D>) {
        memory::cover(&mut self.places, bucket);
        let entry = Entry { slot: bucket, position, role: Role::MARKER };
        self.buckets.insert(&Item { entry, view: None }, &mut self.places);
        self.inserts_since_search += 1;
    }
}

impl<const D: usize> Overview<D> {
    pub fn is_built(&self) -> bool {
        self.tree.is_some()
    }

    pub fn note_waste(&mut self, lookups: usize) {
        self.waste += lookups;
    }

    /// Whether it is time to build it, for a grid of so many blocks.
    pub fn is_due(&self, blocks: usize) -> bool {
        self.waste > LOOKUPS_PER_INSERT * blocks
    }

    /// Takes every bucket of the grid, with a point in it.
    #[cold]
    pub fn build(&mut self, cell_size: [f64; D], buckets: impl Iterator<Item = (Bucket, Point<D>)>) {
        let mut tree = Tree {
            buckets: Quadtree::new(&Layout { cell: cell_size, bounds: None, bounds_budget: 0 }),
            places: Vec::new(),
            scratch: Scratch::default(),
            cell_size,
            inserts_since_search: 0,
        };
        buckets.for_each(|(bucket, position)| tree.insert(bucket, position));
        tree.buckets.shrink_to_fit();
        tree.places.shrink_to_fit();
        *self = Self { tree: Some(Box::new(tree)), waste: 0 };
    }

    /// Notes a cell that has got its first point.
    #[inline]
    pub fn insert(&mut self, bucket: Bucket, position: &Point<D>) {
        if let Some(tree) = &mut self.tree {
            tree.insert(bucket, *position);
            if tree.inserts_since_search > IDLE_INSERTS_PER_CELL * tree.places.len() {
                self.tree = None;
            }
        }
    }

    /// Forgets a cell that has lost its last point.
    #[inline]
    pub fn remove(&mut self, bucket: Bucket) {
        if let Some(tree) = &mut self.tree {
            tree.buckets.remove(bucket, &mut tree.places);
        }
    }

    /// Visits the bucket of each cell that touches an area, and perhaps those of their neighbours.
    pub fn for_each_near(&mut self, area: &Aabb<D>, mut visit: impl FnMut(Bucket)) {
        let Some(tree) = &mut self.tree else { return };
        tree.inserts_since_search = 0;
        let search = Search::area(area.widened(tree.cell_size));
        let Found { blocks, picks } = tree.buckets.search(&search, &mut tree.scratch);
        let entries = picks.iter().flat_map(|&pick| blocks[pick as usize].entries());
        entries.filter(|entry| search.area.contains(&entry.position)).for_each(|entry| visit(entry.slot));
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let bytes = |tree: &Tree<D>| tree.buckets.bytes() + tree.places.bytes() + tree.scratch.bytes();
        self.tree.as_deref().map_or(0, |tree| size_of::<Tree<D>>() - size_of::<Quadtree<D>>() + bytes(tree))
    }

    /// Panics unless the tree is sound. Returns what it holds, if it is built.
    pub fn validate(&self) -> Option<Vec<Entry<D>>> {
        self.tree.as_ref().map(|tree| tree.buckets.validate(&tree.places))
    }
}
