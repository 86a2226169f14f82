//! A cross list: on each axis, the points in order, and a sentinel at both edges of every view.
//!
//! A short step reads only what it passes: the points that its view's edges sweep over, or, for a
//! plain marker, the sentinels that it sweeps over itself.

use std::array;

use slab::Slab;

use super::scratch::Collected;
use super::sorted_list::SortedList;
use super::{Entry, Found, Index, Item, Place, Scratch, Search};
use crate::Slot;
use crate::geometry::{Aabb, Point, greater, lesser, rounding_slack};
use crate::memory::{self, Footprint};

/// The three kinds of node are kept apart, so that a sweep passes only the kind that it asks for.
#[derive(Default)]
struct Axis {
    points: SortedList,
    low_edges: SortedList,
    high_edges: SortedList,
    /// No sentinel has been farther than this from its watcher.
    widest: f64,
}

impl Axis {
    fn widen(&mut self, centre: f64, low: f64, high: f64) {
        let half = greater(centre - low, high - centre);
        self.widest = greater(self.widest, half + rounding_slack(centre, half));
    }
}

pub struct Crosslist<const D: usize> {
    axes: [Axis; D],
    records: Slab<Item<D>>,
}

impl<const D: usize> Crosslist<D> {
    pub fn new() -> Self {
        Self { axes: array::from_fn(|_| Axis::default()), records: Slab::new() }
    }

    /// Collects an area from the axis on which it holds the fewest points.
    fn collect_area(&self, area: &Aabb<D>, collected: &mut Collected<D>) {
        let pages = |&axis: &usize| self.axes[axis].points.pages_between(area.min[axis], area.max[axis]);
        let axis = (0..D).min_by_key(pages).unwrap_or(0);
        self.axes[axis].points.sweep(area.min[axis], area.max[axis], |record| {
            let entry = &self.records[record as usize].entry;
            if area.contains(&entry.position) {
                collected.push(entry);
            }
        });
    }

    /// Collects the strips on both sides of `core`. A point belongs to the first axis on which it is outside.
    fn collect_strips(
        &self,
        area: &Aabb<D>,
        core: &Aabb<D>,
        viewing: Option<&[Point<D>; 2]>,
        collected: &mut Collected<D>,
    ) {
        let mut rest = *area;
        for (axis, lists) in self.axes.iter().enumerate() {
            let (mut below, mut above) = (rest, rest);
            below.max[axis] = core.min[axis].next_down();
            above.min[axis] = core.max[axis].next_up();
            let mut collect = |list: &SortedList, min: f64, max: f64, strip: &Aabb<D>| {
                list.sweep(min, max, |record| {
                    let entry = &self.records[record as usize].entry;
                    if strip.contains(&entry.position) {
                        collected.push(entry);
                    }
                });
            };
            if let Some([from, to]) = viewing {
                let reach = lists.widest + rounding_slack(from[axis], 2.0 * lists.widest);
                collect(&lists.high_edges, lesser(from[axis], to[axis]), core.min[axis] + reach, &below);
                collect(&lists.low_edges, core.max[axis] - reach, greater(from[axis], to[axis]), &above);
            } else {
                collect(&lists.points, below.min[axis], below.max[axis], &below);
                collect(&lists.points, above.min[axis], above.max[axis], &above);
            }
            (rest.min[axis], rest.max[axis]) = (core.min[axis], core.max[axis]);
        }
    }
}

impl<const D: usize> Index<D> for Crosslist<D> {
    fn insert(&mut self, item: &Item<D>, places: &mut [Place]) {
        let record = memory::insert(&mut self.records, *item);
        places[item.entry.slot as usize].record = record;
        for (axis, lists) in self.axes.iter_mut().enumerate() {
            lists.points.insert(item.entry.position[axis], record);
            if let Some(view) = &item.view {
                lists.low_edges.insert(view.min[axis], record);
                lists.high_edges.insert(view.max[axis], record);
                lists.widen(item.entry.position[axis], view.min[axis], view.max[axis]);
            }
        }
    }

    fn remove(&mut self, slot: Slot, places: &mut [Place]) {
        let record = places[slot as usize].record;
        let item = self.records.remove(record as usize);
        for (axis, lists) in self.axes.iter_mut().enumerate() {
            lists.points.remove(item.entry.position[axis], record);
            if let Some(view) = &item.view {
                lists.low_edges.remove(view.min[axis], record);
                lists.high_edges.remove(view.max[axis], record);
            }
        }
    }

    fn update(&mut self, item: &Item<D>, places: &mut [Place]) -> bool {
        let record = places[item.entry.slot as usize].record;
        let old = std::mem::replace(&mut self.records[record as usize], *item);
        let mut jumped = false;
        for (axis, lists) in self.axes.iter_mut().enumerate() {
            jumped |= lists.points.slide(old.entry.position[axis], item.entry.position[axis], record);
            if let (Some(old_view), Some(view)) = (&old.view, &item.view) {
                jumped |= lists.low_edges.slide(old_view.min[axis], view.min[axis], record);
                jumped |= lists.high_edges.slide(old_view.max[axis], view.max[axis], record);
                lists.widen(item.entry.position[axis], view.min[axis], view.max[axis]);
            }
        }
        jumped
    }

    fn search<'a>(&'a self, search: &Search<D>, scratch: &'a mut Scratch<D>) -> Found<'a, D> {
        let collected = scratch.collected.cleared();
        match &search.core {
            Some(core) => self.collect_strips(&search.area, core, search.viewing.as_ref(), collected),
            None => self.collect_area(&search.area, collected),
        }
        collected.found()
    }

    fn outline(&self, boxes: &mut Vec<Aabb<D>>) {
        let positions = || self.records.iter().map(|(_, item)| item.entry.position);
        let populated = positions().fold(Aabb::EMPTY, |hull, position| hull.hull(&Aabb::at(position)));
        for position in positions() {
            boxes.extend((0..2).map(|axis| {
                let mut line = populated;
                (line.min[axis], line.max[axis]) = (position[axis], position[axis]);
                line
            }));
        }
    }

    fn bytes(&self) -> usize {
        let lists = self.axes.iter().map(|axis| axis.points.bytes() + axis.low_edges.bytes() + axis.high_edges.bytes());
        size_of::<Self>() + lists.sum::<usize>() + self.records.bytes()
    }

    fn validate(&self, places: &[Place]) -> Vec<Entry<D>> {
        let items = || self.records.iter().map(|(record, item)| (item, record as u32));
        let views = || items().filter_map(|(item, record)| Some((item.view?, record)));
        for (axis, lists) in self.axes.iter().enumerate() {
            lists.points.validate(items().map(|(item, record)| (item.entry.position[axis], record)));
            lists.low_edges.validate(views().map(|(view, record)| (view.min[axis], record)));
            lists.high_edges.validate(views().map(|(view, record)| (view.max[axis], record)));
        }
        assert!(items().all(|(item, record)| places[item.entry.slot as usize].record == record));
        items().map(|(item, _)| item.entry).collect()
    }
}
