//! An R-tree of padded boxes. A small step stays in its box and leaves the tree alone.
//!
//! Neighbours share a box, so the tree stays small however many points coincide.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeNode, SelectionFunction};
use slab::Slab;

use super::buckets::{Bucket, Buckets};
use super::{Beam, Entry, Found, Index, Item, Layout, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::memory::{self, Footprint};

/// A box's half-width, in cells. Wider boxes make a smaller tree, and more points to measure.
const BOX_REACH: f64 = 1.5;

/// The share of a box's half-width that a point has ahead of it when it joins.
const PADDING: f64 = 0.25;

/// rstar does not tell its memory. This is what it takes per box, in nodes, with spare room and branches.
const NODES_PER_BOX: f64 = 2.0;

type Leaf<const D: usize> = GeomWithData<Rectangle<Point<D>>, Bucket>;

pub struct Rtree<const D: usize> {
    tree: RTree<Leaf<D>>,
    /// The box of each bucket, under the key that is the bucket's owner. No box is empty.
    boxes: Slab<Aabb<D>>,
    half_width: [f64; D],
    buckets: Buckets<D>,
}

fn leaf<const D: usize>(area: &Aabb<D>, bucket: Bucket) -> Leaf<D> {
    GeomWithData::new(Rectangle::from_corners(area.min, area.max), bucket)
}

fn from_envelope<const D: usize>(envelope: &AABB<Point<D>>) -> Aabb<D> {
    Aabb { min: envelope.lower(), max: envelope.upper() }
}

struct InBeam<'a, const D: usize>(&'a Beam<D>);

impl<const D: usize> SelectionFunction<Leaf<D>> for InBeam<'_, D> {
    fn should_unpack_parent(&self, envelope: &AABB<Point<D>>) -> bool {
        self.0.touches(&from_envelope(envelope))
    }

    fn should_unpack_leaf(&self, leaf: &Leaf<D>) -> bool {
        self.0.touches(&Aabb { min: leaf.geom().lower(), max: leaf.geom().upper() })
    }
}

impl<const D: usize> Rtree<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        Self {
            tree: RTree::new(),
            boxes: Slab::new(),
            half_width: layout.cell.map(|cell| BOX_REACH * cell),
            buckets: Buckets::new(),
        }
    }

    /// A bucket whose box holds the point with padding to spare, made if there is none.
    fn bucket_for(&mut self, point: &Point<D>) -> Bucket {
        let padded = Aabb::at(*point).widened(self.half_width.map(|half| half * PADDING));
        let found = self.tree.locate_in_envelope_intersecting_int(AABB::from_point(*point), |leaf| {
            let area = Aabb { min: leaf.geom().lower(), max: leaf.geom().upper() };
            if area.encloses(&padded) { ControlFlow::Break(leaf.data) } else { ControlFlow::Continue(()) }
        });
        found.break_value().unwrap_or_else(|| {
            let area = Aabb::at(*point).widened(self.half_width);
            let bucket = self.buckets.open(memory::insert(&mut self.boxes, area));
            self.tree.insert(leaf(&area, bucket));
            bucket
        })
    }
}

impl<const D: usize> Index<D> for Rtree<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        let bucket = self.bucket_for(&item.entry.position);
        self.buckets.push(bucket, &item.entry, places);
    }

    fn remove(&mut self, slot: Slot, places: &mut [Place]) {
        let bucket = self.buckets.remove(slot, places);
        if self.buckets.is_empty(bucket) {
            let area = self.boxes.remove(self.buckets.owner(bucket) as usize);
            self.tree.remove(&leaf(&area, bucket));
            self.buckets.close(bucket);
        }
    }

    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool {
        let place = places[item.entry.slot as usize];
        if self.boxes[self.buckets.owner(self.buckets.bucket_at(place)) as usize].contains(&item.entry.position) {
            self.buckets.set_position(place, &item.entry.position);
            return false;
        }
        self.remove(item.entry.slot, places);
        self.insert(item, places);
        true
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.buckets.picker(scratch);
        let envelope = AABB::from_corners(search.area.min, search.area.max);
        let _: ControlFlow<()> = self.tree.locate_in_envelope_intersecting_int(envelope, |leaf| {
            picker.pick(leaf.data);
            ControlFlow::Continue(())
        });
        picker.finish()
    }

    fn search_beam<'a>(&'a self, beam: &Beam<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.buckets.picker(scratch);
        self.tree.locate_with_selection_function(InBeam(beam)).for_each(|leaf| picker.pick(leaf.data));
        picker.finish()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        let mut nodes: Vec<_> = self.tree.root().children().iter().collect();
        while let Some(node) = nodes.pop() {
            boxes.push(from_envelope(&rstar::RTreeObject::envelope(node)));
            if let RTreeNode::Parent(parent) = node {
                nodes.extend(parent.children());
            }
        }
    }

    fn bytes(&self) -> usize {
        let nodes = (self.tree.size() as f64 * NODES_PER_BOX) as usize * size_of::<RTreeNode<Leaf<D>>>();
        size_of::<Self>() + nodes + self.boxes.bytes() + self.buckets.bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        assert_eq!(self.tree.size(), self.boxes.len());
        let mut all = Vec::new();
        for stored in self.tree.iter() {
            let area = &self.boxes[self.buckets.owner(stored.data) as usize];
            let entries = self.buckets.validate(stored.data, places);
            assert!(*stored == leaf(area, stored.data) && !entries.is_empty());
            assert!(entries.iter().all(|entry| area.contains(&entry.position)));
            all.extend(entries);
        }
        all
    }
}
