//! Spatial queries for skills and AI. Each asks the index for an area, then tests what it returns.

use std::array;
use std::f64::consts::{PI, TAU};

use crate::Id;
use crate::geometry::{Aabb, MIN_CELL, Point, cross2, distance2, greater, lesser};
use crate::plane::{self, Figure, Opening, Outline, Segment, Wedge};

/// A long segment is searched in at most this many pieces, so that a diagonal does not cover the map.
const MAX_PIECES: f64 = 64.0;

/// `nearest` starts with room for this many, which saves growing the list several times.
const USUAL_CANDIDATES: usize = 64;

/// Which entities a query may return.
#[derive(Clone, Copy, Debug, Default)]
pub struct Filter {
    /// Only those whose category shares a bit with this.
    pub mask: Option<u32>,
    /// Not this one.
    pub except: Option<Id>,
}

impl Filter {
    /// Whether an entity may be returned.
    #[inline]
    pub fn passes(&self, id: Id, category: u32) -> bool {
        self.except != Some(id) && self.mask.is_none_or(|mask| mask & category != 0)
    }
}

/// A marker as a query meets it.
#[derive(Clone, Copy)]
pub struct Marker<'a, const D: usize> {
    /// Its id.
    pub id: Id,
    /// Where it is.
    pub position: Point<D>,
    /// Its body, if it has one and that counts.
    pub body: Option<Outline<'a>>,
}

impl<'a, const D: usize> Marker<'a, D> {
    fn figure_from(&self, origin: &Point<D>) -> Option<Figure<'a>> {
        self.body.map(|outline| Figure { at: plane::offset(origin, &self.position), outline })
    }
}

/// Something that holds markers.
pub trait Markers<const D: usize> {
    /// How far up and down a query reaches, if there are floors.
    fn height(&self) -> Option<f64>;
    /// About the smallest distance that is worth searching.
    fn grain(&self) -> f64;
    /// About where the markers are: a hint for speed.
    fn populated(&self) -> Aabb<D>;
    /// Visits each marker in an area that passes the filter, once. `by_bodies`, one with a body comes if that may be.
    fn scan(&mut self, area: &Aabb<D>, filter: Filter, by_bodies: bool, visit: impl FnMut(Marker<D>));
}

/// What to find.
#[derive(Clone, Copy, Debug)]
pub enum Query<const D: usize> {
    /// Within a radius of a point.
    Circle(Point<D>, f64),
    /// Inside a box.
    Box(Aabb<D>),
    /// Within a radius of a point, and within half of `angle` from `heading`.
    #[allow(missing_docs)]
    Sector { apex: Point<D>, radius: f64, heading: f64, angle: f64 },
    /// Within a radius of a segment, nearest to its start first.
    Segment(Point<D>, Point<D>, f64),
    /// The nearest so many, within a radius.
    Nearest(Point<D>, usize, f64),
}

impl<const D: usize> Query<D> {
    /// Appends the ids found to `out`.
    pub fn run(self, markers: &mut impl Markers<D>, filter: Filter, out: &mut Vec<Id>) {
        match self {
            Self::Box(area) => markers.scan(&area, filter, true, |marker| {
                if marker.figure_from(&[0.0; D]).is_none_or(|figure| figure.meets_box(&area.on_floor())) {
                    out.push(marker.id);
                }
            }),
            Self::Circle(centre, radius) => {
                Around::new(markers, filter, centre).within(radius, |marker, _| out.push(marker.id))
            }
            Self::Sector { apex, radius, heading, angle } => {
                Around::new(markers, filter, apex).within(radius, |marker, _| {
                    let (dx, dy) = (marker.position[0] - apex[0], marker.position[1] - apex[1]);
                    let turn = (dy.atan2(dx) - heading + PI).rem_euclid(TAU) - PI;
                    let wedge =
                        || Wedge { length: radius, facing: plane::direction(heading), opening: Opening::new(angle) };
                    let is_faced = (dx == 0.0 && dy == 0.0) || turn.abs() <= angle / 2.0;
                    if marker.figure_from(&apex).map_or(is_faced, |figure| figure.is_near_wedge(&wedge(), 0.0)) {
                        out.push(marker.id);
                    }
                })
            }
            Self::Segment(start, end, radius) => {
                out.extend(ids_in_order(Around::new(markers, filter, start).along(&end, radius)))
            }
            Self::Nearest(centre, count, radius) => {
                out.extend(ids_in_order(Around::new(markers, filter, centre).nearest(count, radius)))
            }
        }
    }
}

/// Boxes that cover a segment from its start on, each about `stride` long.
pub(crate) fn pieces_of_segment<const D: usize>(
    start: Point<D>,
    end: Point<D>,
    length: f64,
    stride: f64,
) -> impl Iterator<Item = Aabb<D>> {
    let pieces = (length / greater(stride, MIN_CELL)).ceil().clamp(1.0, MAX_PIECES);
    let point_at = move |share: f64| Aabb::at(array::from_fn(|axis| start[axis] + share * (end[axis] - start[axis])));
    // A point on the segment is rounded by the size of the ends, not by its own.
    let slack = start.iter().chain(&end).map(|coordinate| coordinate.abs() * 1e-14).sum::<f64>();
    (1..=pieces as u32).map(move |piece| {
        let (from, to) = (f64::from(piece - 1) / pieces, f64::from(piece) / pieces);
        point_at(from).hull(&point_at(to)).widened([slack; D])
    })
}

/// The bits of a squared distance, which order as it does and compare faster, and an id.
type Ranked = (u64, Id);

fn ids_in_order(mut found: Vec<Ranked>) -> impl Iterator<Item = Id> {
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|(_, id)| id)
}

/// A search that measures from one point, and keeps to that point's floor.
struct Around<'a, M, const D: usize> {
    markers: &'a mut M,
    filter: Filter,
    origin: Point<D>,
    axes: usize,
    height: f64,
}

impl<'a, M: Markers<D>, const D: usize> Around<'a, M, D> {
    fn new(markers: &'a mut M, filter: Filter, origin: Point<D>) -> Self {
        let (axes, height) = markers.height().map_or((D, f64::INFINITY), |height| (2, height));
        Self { markers, filter, origin, axes, height }
    }

    fn area_near(&self, mut core: Aabb<D>, radius: f64) -> Aabb<D> {
        for axis in self.axes..D {
            (core.min[axis], core.max[axis]) = (self.origin[axis], self.origin[axis]);
        }
        core.widened(array::from_fn(|axis| if axis < self.axes { radius } else { self.height }))
    }

    /// Visits the markers on this floor that may be within `radius` of `core`, with their squared distance.
    #[inline]
    fn near(&mut self, core: Aabb<D>, radius: f64, by_bodies: bool, mut visit: impl FnMut(Marker<D>, f64)) {
        let Self { origin, axes, height, .. } = *self;
        self.markers.scan(&self.area_near(core, radius), self.filter, by_bodies, |marker| {
            if (marker.position[D - 1] - origin[D - 1]).abs() <= height {
                visit(marker, distance2(&origin, &marker.position, axes));
            }
        });
    }

    fn within(&mut self, radius: f64, mut visit: impl FnMut(Marker<D>, f64)) {
        let origin = self.origin;
        self.near(Aabb::at(origin), radius, true, |marker, apart| {
            if marker.figure_from(&origin).map_or(apart <= radius * radius, |figure| figure.meets_circle(radius)) {
                visit(marker, apart);
            }
        });
    }

    /// May list a marker more than once.
    fn along(&mut self, end: &Point<D>, radius: f64) -> Vec<Ranked> {
        let (start, axes) = (self.origin, self.axes);
        let length2 = distance2(&start, end, axes);
        let way: Point<D> = array::from_fn(|axis| end[axis] - start[axis]);
        let mut found = Vec::new();
        for piece in pieces_of_segment(start, *end, length2.sqrt(), 4.0 * greater(radius, self.markers.grain())) {
            self.near(piece, radius, true, |marker @ Marker { id, position, .. }, apart| {
                let offset: Point<D> = array::from_fn(|axis| position[axis] - start[axis]);
                let along: f64 = (0..axes).map(|axis| offset[axis] * way[axis]).sum();
                let is_near = match along {
                    ..=0.0 => apart <= radius * radius,
                    _ if along >= length2 => distance2(end, &position, axes) <= radius * radius,
                    _ => cross2(&offset, &way, axes) <= radius * radius * length2,
                };
                let touches = |figure: Figure| figure.is_near_segment(Segment([0.0; 2], [way[0], way[1]]), radius);
                if marker.figure_from(&start).map_or(is_near, touches) {
                    found.push((apart.to_bits(), id));
                }
            });
        }
        found
    }

    /// Widens the search until it holds enough markers, or all of them.
    fn nearest(&mut self, count: usize, within: f64) -> Vec<Ranked> {
        let (mut found, populated) = (Vec::with_capacity(USUAL_CANDIDATES), self.markers.populated());
        if count == 0 || populated.is_empty() {
            return found;
        }
        let distance_to = |corner: &dyn Fn(f64, f64, f64) -> f64| {
            let corner = array::from_fn(|axis| corner(self.origin[axis], populated.min[axis], populated.max[axis]));
            distance2(&self.origin, &corner, self.axes).sqrt()
        };
        let nearest = distance_to(&|x, min, max| x.clamp(min, max));
        let farthest = distance_to(&|x, min, max| if x - min > max - x { min } else { max });
        let mut step = greater(self.markers.grain(), MIN_CELL);
        loop {
            let radius = if nearest + step >= farthest { within } else { lesser(nearest + step, within) };
            found.clear();
            self.near(Aabb::at(self.origin), radius, false, |marker, apart| {
                if apart <= radius * radius {
                    found.push((apart.to_bits(), marker.id));
                }
            });
            if found.len() >= count || radius == within {
                break;
            }
            step *= 3.0;
        }
        if found.len() > count {
            found.select_nth_unstable(count);
            found.truncate(count);
        }
        found
    }
}
