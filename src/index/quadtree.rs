//! A quadtree, or an octree in three dimensions. Its root grows to hold any point.

use std::array;

use slab::Slab;

use super::buckets::{Bucket, Buckets, NONE, Picker};
use super::{Beam, Entry, Found, Index, Item, Layout, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::{Aabb, Point, lesser};
use crate::memory::{self, Footprint};

/// A leaf splits above this many points.
const SPLIT_ABOVE: u32 = 32;
/// A branch merges at this many. The gap keeps one point from doing both over and over.
const MERGE_AT: u32 = 16;

const NO_NODE: u32 = u32::MAX;

/// Holds the points from `area.min` up to, but not including, `area.max`. No node is empty.
#[derive(Clone, Copy)]
struct Node<const D: usize> {
    area: Aabb<D>,
    middle: Point<D>,
    /// Bit `axis` of a child's number is set for the upper half of that axis.
    children: [u32; 8],
    parent: u32,
    count: u32,
    /// [`NONE`] in a branch.
    bucket: Bucket,
}

impl<const D: usize> Node<D> {
    fn new(area: Aabb<D>, parent: u32) -> Self {
        let middle = array::from_fn(|axis| (area.min[axis] + area.max[axis]) / 2.0);
        Self { area, middle, children: [NO_NODE; 8], parent, count: 0, bucket: NONE }
    }

    #[inline(always)]
    fn holds(&self, point: &Point<D>) -> bool {
        (0..D).all(|axis| self.area.min[axis] <= point[axis] && point[axis] < self.area.max[axis])
    }

    #[inline]
    fn side_of(&self, point: &Point<D>) -> usize {
        (0..D).map(|axis| usize::from(point[axis] >= self.middle[axis]) << axis).sum()
    }

    fn area_of(&self, side: usize) -> Aabb<D> {
        Aabb::from_axes(|axis| match side >> axis & 1 {
            0 => (self.area.min[axis], self.middle[axis]),
            _ => (self.middle[axis], self.area.max[axis]),
        })
    }

    fn width(&self) -> f64 {
        self.area.max[0] - self.area.min[0]
    }

    fn children(&self) -> impl Iterator<Item = u32> + use<D> {
        self.children.into_iter().filter(|&child| child != NO_NODE)
    }
}

pub struct Quadtree<const D: usize> {
    nodes: Slab<Node<D>>,
    root: u32,
    /// Leaves this narrow never split, which bounds the depth where points coincide.
    min_width: f64,
    buckets: Buckets<D>,
}

impl<const D: usize> Quadtree<D> {
    pub fn new(layout: &Layout<D>) -> Self {
        let min_width = layout.cell.into_iter().fold(f64::INFINITY, lesser) / 2.0;
        Self { nodes: Slab::new(), root: NO_NODE, min_width, buckets: Buckets::new() }
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.buckets.shrink_to_fit();
    }

    fn node(&mut self, key: u32) -> &mut Node<D> {
        &mut self.nodes[key as usize]
    }

    fn add_leaf(&mut self, area: Aabb<D>, parent: u32) -> u32 {
        let key = memory::insert(&mut self.nodes, Node::new(area, parent));
        self.node(key).bucket = self.buckets.open(key);
        key
    }

    /// Doubles the root towards a point until it holds it.
    fn grow_to(&mut self, point: &Point<D>) {
        if self.root == NO_NODE {
            self.root = self.add_leaf(Aabb::at(*point).widened([self.min_width / 2.0; D]), NO_NODE);
        }
        while !self.node(self.root).holds(point) {
            let old = *self.node(self.root);
            let downwards = |axis: usize| point[axis] < old.area.min[axis];
            let doubled = Aabb::from_axes(|axis| match downwards(axis) {
                true => (old.area.min[axis] - old.width(), old.area.max[axis]),
                false => (old.area.min[axis], old.area.max[axis] + old.width()),
            });
            let mut root = Node { count: old.count, bucket: old.bucket, ..Node::new(doubled, NO_NODE) };
            if old.bucket != NONE {
                *self.node(self.root) = root;
                continue;
            }
            root.middle = array::from_fn(|axis| if downwards(axis) { old.area.min[axis] } else { old.area.max[axis] });
            root.children[root.side_of(&old.area.min)] = self.root;
            let key = memory::insert(&mut self.nodes, root);
            self.node(self.root).parent = key;
            self.root = key;
        }
    }

    /// Files an entry at or below a node.
    fn sink(&mut self, mut key: u32, entry: &Entry<D>, places: &mut [Place]) {
        loop {
            let node = self.node(key);
            node.count += 1;
            if node.bucket != NONE {
                break;
            }
            let side = node.side_of(&entry.position);
            if node.children[side] == NO_NODE {
                let area = node.area_of(side);
                self.node(key).children[side] = self.add_leaf(area, key);
            }
            key = self.node(key).children[side];
        }
        let leaf = &self.nodes[key as usize];
        self.buckets.push(leaf.bucket, entry, places);
        if leaf.count > SPLIT_ABOVE && leaf.width() > 1.5 * self.min_width {
            self.split(key, places);
        }
    }

    fn split(&mut self, key: u32, places: &mut [Place]) {
        let node = self.node(key);
        let bucket = std::mem::replace(&mut node.bucket, NONE);
        node.count = 0;
        while let Some(entry) = self.buckets.pop(bucket) {
            self.sink(key, &entry, places);
        }
        self.buckets.close(bucket);
    }

    /// Frees a node and all below it, moving their points into `bucket`.
    fn drain(&mut self, key: u32, bucket: Bucket, places: &mut [Place]) {
        let node = self.nodes.remove(key as usize);
        node.children().for_each(|child| self.drain(child, bucket, places));
        if node.bucket != NONE {
            while let Some(entry) = self.buckets.pop(node.bucket) {
                self.buckets.push(bucket, &entry, places);
            }
            self.buckets.close(node.bucket);
        }
    }

    fn merge(&mut self, key: u32, places: &mut [Place]) {
        let bucket = self.buckets.open(key);
        self.node(key).children().for_each(|child| self.drain(child, bucket, places));
        let node = self.node(key);
        (node.children, node.bucket) = ([NO_NODE; 8], bucket);
    }

    fn drop_empty_leaf(&mut self, key: u32) {
        let leaf = self.nodes.remove(key as usize);
        self.buckets.close(leaf.bucket);
        match self.nodes.get_mut(leaf.parent as usize) {
            Some(parent) => parent.children[parent.side_of(&leaf.area.min)] = NO_NODE,
            None => self.root = NO_NODE,
        }
    }

    /// Undoes the growth that a far point caused, once it is gone.
    fn shrink_root(&mut self) {
        while let Some(root) = self.nodes.get(self.root as usize) {
            let mut children = root.children();
            let (Some(only), None) = (children.next(), children.next()) else { return };
            self.nodes.remove(self.root as usize);
            self.root = only;
            self.node(only).parent = NO_NODE;
        }
    }

    fn validate_node(&self, key: u32, places: &[Place]) -> Vec<Entry<D>> {
        let node = &self.nodes[key as usize];
        let mut entries = Vec::new();
        if node.bucket == NONE {
            assert!(node.count > MERGE_AT);
        } else {
            assert_eq!((self.buckets.owner(node.bucket), node.children().count()), (key, 0));
            entries = self.buckets.validate(node.bucket, places);
        }
        for (side, &child) in node.children.iter().enumerate().filter(|(_, child)| **child != NO_NODE) {
            assert_eq!((self.nodes[child as usize].parent, self.nodes[child as usize].area), (key, node.area_of(side)));
            entries.extend(self.validate_node(child, places));
        }
        assert!(node.count > 0 && node.count as usize == entries.len() && node.width() > self.min_width / 2.0);
        assert!(entries.iter().all(|entry| node.holds(&entry.position)));
        entries
    }
}

fn pick_below<const D: usize>(nodes: &Slab<Node<D>>, node: &Node<D>, search: &Search<D>, picker: &mut Picker<D>) {
    let (low, high) = (node.side_of(&search.area.min), node.side_of(&search.area.max));
    // Counts through the subsets of the axes on which the area straddles the middle.
    let (straddled, mut upper) = (low ^ high, 0);
    loop {
        if let Some(child) = nodes.get(node.children[(low | upper) % 8] as usize)
            && search.core.is_none_or(|core| !core.encloses(&child.area))
        {
            if child.bucket == NONE {
                pick_below(nodes, child, search, picker);
            } else {
                picker.pick(child.bucket);
            }
        }
        upper = upper.wrapping_sub(straddled) & straddled;
        if upper == 0 {
            return;
        }
    }
}

fn pick_along<const D: usize>(nodes: &Slab<Node<D>>, key: u32, beam: &Beam<D>, picker: &mut Picker<D>) {
    let Some(node) = nodes.get(key as usize).filter(|node| beam.touches(&node.area)) else { return };
    if node.bucket != NONE {
        return picker.pick(node.bucket);
    }
    let (low, high) = (node.side_of(&beam.area.min), node.side_of(&beam.area.max));
    for side in (low..=high).filter(|side| side & low == low && side | high == high) {
        pick_along(nodes, node.children[side], beam, picker);
    }
}

impl<const D: usize> Index<D> for Quadtree<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        self.grow_to(&item.entry.position);
        self.sink(self.root, &item.entry, places);
    }

    fn remove(&mut self, slot: Slot, places: &mut [Place]) {
        let bucket = self.buckets.remove(slot, places);
        let leaf = self.buckets.owner(bucket);
        let (mut key, mut highest_thin) = (leaf, leaf);
        while let Some(node) = self.nodes.get_mut(key as usize) {
            node.count -= 1;
            if node.count <= MERGE_AT {
                highest_thin = key;
            }
            key = node.parent;
        }
        if highest_thin != leaf {
            self.merge(highest_thin, places);
        } else if self.buckets.is_empty(bucket) {
            self.drop_empty_leaf(leaf);
            self.shrink_root();
        }
    }

    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool {
        let place = places[item.entry.slot as usize];
        let leaf = self.buckets.owner(self.buckets.bucket_at(place));
        if self.node(leaf).holds(&item.entry.position) {
            self.buckets.set_position(place, &item.entry.position);
            return false;
        }
        self.remove(item.entry.slot, places);
        self.insert(item, places);
        true
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.buckets.picker(scratch);
        match self.nodes.get(self.root as usize) {
            Some(root) if root.bucket == NONE => pick_below(&self.nodes, root, search, &mut picker),
            Some(root) => picker.pick(root.bucket),
            None => {}
        }
        picker.finish()
    }

    fn search_beam<'a>(&'a self, beam: &Beam<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let mut picker = self.buckets.picker(scratch);
        pick_along(&self.nodes, self.root, beam, &mut picker);
        picker.finish()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        boxes.extend(self.nodes.iter().map(|(_, node)| node.area));
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.nodes.bytes() + self.buckets.bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        if self.root == NO_NODE { Vec::new() } else { self.validate_node(self.root, places) }
    }
}
