//! Figures on the floor, and the areas that they may touch. Views and queries share them.
//!
//! Coordinates are relative to the watcher or the query, which keeps them precise far from the origin. Edges count.

use std::f64::consts::TAU;

use crate::geometry::{Aabb, WORLD, distance2, greater, lesser};

/// A point or an offset on the floor.
pub type Xy = [f64; 2];

/// Stands in for an infinite length, whose products would be NaN. No two points are this far apart.
const ENDLESS: f64 = 10.0 * WORLD;

const ORIGIN: Xy = [0.0; 2];

/// Where `to` lies on the floor, seen from `from`.
#[inline]
pub fn offset<const D: usize>(from: &[f64; D], to: &[f64; D]) -> Xy {
    [to[0] - from[0], to[1] - from[1]]
}

#[inline]
fn dot(a: Xy, b: Xy) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

#[inline]
fn cross(a: Xy, b: Xy) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

/// The line between two points, which may be the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment(pub Xy, pub Xy);

impl Segment {
    /// The smallest box around it.
    #[inline]
    pub fn hull(self) -> Aabb<2> {
        Aabb::at(self.0).hull(&Aabb::at(self.1))
    }

    /// Whether any of it is in a finite box.
    #[inline]
    pub fn meets_box(self, area: &Aabb<2>) -> bool {
        let (way, low, high) = (offset(&self.0, &self.1), offset(&self.0, &area.min), offset(&self.0, &area.max));
        // The line passes through the box unless all four corners are on one side of it.
        let (up, across) = ([way[0] * low[1], way[0] * high[1]], [way[1] * low[0], way[1] * high[0]]);
        self.hull().meets(area)
            & (lesser(up[0], up[1]) <= greater(across[0], across[1]))
            & (lesser(across[0], across[1]) <= greater(up[0], up[1]))
    }

    fn nearest_to(self, point: Xy) -> Xy {
        let way = offset(&self.0, &self.1);
        match dot(offset(&self.0, &point), way) {
            ..=0.0 => self.0,
            along if along >= dot(way, way) => self.1,
            along => [0, 1].map(|axis| self.0[axis] + along / dot(way, way) * way[axis]),
        }
    }

    fn is_near_point(self, point: Xy, reach: f64) -> bool {
        let (way, from_start) = (offset(&self.0, &self.1), offset(&self.0, &point));
        match dot(from_start, way) {
            ..=0.0 => dot(from_start, from_start) <= reach * reach,
            along if along >= dot(way, way) => distance2(&self.1, &point, 2) <= reach * reach,
            // This divides by nothing, so it is exact on whole numbers.
            _ => cross(way, from_start).powi(2) <= reach * reach * dot(way, way),
        }
    }

    fn separates(self, other: Self) -> bool {
        let side = |point: Xy| cross(offset(&self.0, &self.1), offset(&self.0, &point));
        side(other.0) * side(other.1) < 0.0
    }

    fn is_near(self, other: Self, reach: f64) -> bool {
        (self.separates(other) && other.separates(self))
            || [other.0, other.1].into_iter().any(|end| self.is_near_point(end, reach))
            || [self.0, self.1].into_iter().any(|end| other.is_near_point(end, reach))
    }
}

/// The width of a wedge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    /// The cosine and sine of half of it.
    half: Xy,
}

impl Opening {
    /// From radians, up to a full turn.
    pub fn new(angle: f64) -> Self {
        // Below -1, no rounding can open a crack behind a full circle.
        Self { half: if angle >= TAU { [-2.0, 0.0] } else { direction(angle / 2.0) } }
    }
}

/// The unit vector of a heading in radians.
#[inline]
pub fn direction(heading: f64) -> Xy {
    let (sine, cosine) = heading.sin_cos();
    [cosine, sine]
}

/// A wedge whose tip is the origin.
#[derive(Clone, Copy)]
pub struct Wedge {
    /// How far it reaches.
    pub length: f64,
    /// The unit vector along its middle.
    pub facing: Xy,
    /// How wide it is.
    pub opening: Opening,
}

impl Wedge {
    /// Whether a point lies between its sides, at most `beyond` past its rim.
    #[inline]
    fn faces(&self, point: Xy, beyond: f64) -> bool {
        let (apart, reach) = (dot(point, point), self.length + beyond);
        (apart <= reach * reach) & (dot(point, self.facing) >= apart.sqrt() * self.opening.half[0])
    }

    fn sides(&self) -> [Segment; 2] {
        let ([cosine, sine], [x, y], length) = (self.opening.half, self.facing, lesser(self.length, ENDLESS));
        let cosine = greater(cosine, -1.0);
        [sine, -sine].map(|sine| Segment(ORIGIN, [length * (x * cosine - y * sine), length * (x * sine + y * cosine)]))
    }
}

/// What a figure covers around its position.
#[derive(Clone, Copy)]
pub enum Outline<'a> {
    /// A disc of this radius. With none, a point.
    Disc(f64),
    /// A rectangle of this width and height.
    Rectangle(Xy),
    /// A line through at least two points.
    Path(&'a [Xy]),
}

/// An outline at a position.
#[derive(Clone, Copy)]
pub struct Figure<'a> {
    /// Its position.
    pub at: Xy,
    /// What it covers.
    pub outline: Outline<'a>,
}

impl Figure<'_> {
    /// Whether any of it is within `reach` of the origin.
    #[inline]
    pub fn meets_circle(&self, reach: f64) -> bool {
        match self.outline {
            Outline::Disc(radius) => dot(self.at, self.at) <= (reach + radius) * (reach + radius),
            Outline::Rectangle(size) => self.rectangle(size).distance2_to(&ORIGIN) <= reach * reach,
            Outline::Path(_) => self.any_edge(|edge| edge.is_near_point(ORIGIN, lesser(reach, ENDLESS))),
        }
    }

    /// Whether any of it is in a box, which may be infinite.
    #[inline]
    pub fn meets_box(&self, area: &Aabb<2>) -> bool {
        match self.outline {
            Outline::Disc(radius) if radius > 0.0 => area.distance2_to(&self.at) <= radius * radius,
            Outline::Disc(_) => area.contains(&self.at),
            Outline::Rectangle(size) => self.rectangle(size).meets(area),
            Outline::Path(_) => {
                let area = Aabb::from_axes(|axis| (greater(area.min[axis], -ENDLESS), lesser(area.max[axis], ENDLESS)));
                self.any_edge(|edge| edge.meets_box(&area))
            }
        }
    }

    /// Whether any of it is within `reach` of a segment.
    pub fn is_near_segment(&self, segment: Segment, reach: f64) -> bool {
        let reach = lesser(reach, ENDLESS);
        match self.outline {
            Outline::Disc(radius) => segment.is_near_point(self.at, reach + radius),
            Outline::Rectangle(size) if self.rectangle(size).contains(&segment.0) => true,
            _ => self.any_edge(|edge| edge.is_near(segment, reach)),
        }
    }

    /// Whether any of it is within `reach` of a wedge.
    #[inline]
    pub fn is_near_wedge(&self, wedge: &Wedge, reach: f64) -> bool {
        if let Outline::Disc(radius) = self.outline {
            let is_faced = wedge.faces(self.at, reach + radius);
            if is_faced || reach + radius == 0.0 {
                return is_faced;
            }
        }
        self.is_near_wedge_by_edges(wedge, reach)
    }

    /// Whether any of it is within `reach` of a polygon, which is filled by the even-odd rule.
    pub fn is_near_polygon(&self, corners: &[Xy], reach: f64) -> bool {
        let mut sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| Segment(a, b));
        let point = if let Outline::Path(points) = self.outline { self.placed(points[0]) } else { self.at };
        let is_to_its_right = |&Segment(a, b): &Segment| {
            (a[1] > point[1]) != (b[1] > point[1]) && (cross(offset(&a, &b), offset(&a, &point)) > 0.0) == (b[1] > a[1])
        };
        sides.clone().filter(is_to_its_right).count() % 2 == 1 || sides.any(|side| self.is_near_segment(side, reach))
    }

    #[inline(never)]
    fn is_near_wedge_by_edges(&self, wedge: &Wedge, reach: f64) -> bool {
        // An edge that comes near neither side is nearest to the wedge at one of its ends, or where it is nearest to the tip.
        let is_faced = |edge: Segment| {
            [edge.0, edge.1, edge.nearest_to(ORIGIN)].into_iter().any(|point| wedge.faces(point, reach))
        };
        wedge.sides().into_iter().any(|side| self.is_near_segment(side, reach)) || self.any_edge(is_faced)
    }

    #[inline]
    fn placed(&self, point: Xy) -> Xy {
        [self.at[0] + point[0], self.at[1] + point[1]]
    }

    #[inline]
    fn rectangle(&self, size: Xy) -> Aabb<2> {
        Aabb::from_axes(|axis| (self.at[axis] - size[axis] / 2.0, self.at[axis] + size[axis] / 2.0))
    }

    #[inline]
    fn any_edge(&self, mut holds: impl FnMut(Segment) -> bool) -> bool {
        match self.outline {
            Outline::Disc(_) => false,
            Outline::Rectangle(size) => {
                let Aabb { min, max } = self.rectangle(size);
                let corners = [min, [max[0], min[1]], max, [min[0], max[1]], min];
                corners.windows(2).any(|ends| holds(Segment(ends[0], ends[1])))
            }
            Outline::Path(points) => segments(self.at, points).any(holds),
        }
    }
}

/// The segments of a path whose points are relative to `at`.
#[inline]
pub fn segments(at: Xy, points: &[Xy]) -> impl Iterator<Item = Segment> + Clone {
    let placed = move |point: Xy| [at[0] + point[0], at[1] + point[1]];
    points.windows(2).map(move |ends| Segment(placed(ends[0]), placed(ends[1])))
}
