//! Figures on the floor, and how far apart they are. It shares no code with the space's geometry.

use std::f64::consts::TAU;

use super::verdict::Verdict;

pub type Xy = [f64; 2];
type Edge = [Xy; 2];

/// Drawn round the origin.
#[derive(Clone, Debug)]
pub enum Figure {
    Disc(f64),
    /// The lowest and the highest corner, which may be infinite.
    Rectangle(Xy, Xy),
    Path(Vec<Xy>),
    Polygon(Vec<Xy>),
    Wedge {
        length: f64,
        heading: f64,
        angle: f64,
    },
}

impl Figure {
    /// Whether `body`, standing `at` a point, comes `within` a distance of this figure when that is round `origin`.
    pub fn meets(&self, origin: &[f64], within: f64, body: &Self, at: &[f64]) -> Verdict {
        let slack = 1e-7 + 1e-14 * (at[0].abs() + at[1].abs() + origin[0].abs() + origin[1].abs());
        let gap_after = |[x, y]: Xy| self.gap(body, [at[0] - origin[0] + x * slack, at[1] - origin[1] + y * slack]);
        let (gap, within) = (gap_after([0.0; 2]), within + self.radius() + body.radius());
        let stays_in =
            || [[3.0, 1.0], [-1.0, 3.0], [-3.0, -1.0], [1.0, -3.0]].into_iter().all(|by| gap_after(by) == 0.0);
        match gap {
            _ if gap > within + slack => Verdict::No,
            _ if gap < within - slack || (gap == 0.0 && stays_in()) => Verdict::Yes,
            _ => Verdict::Either,
        }
    }

    fn radius(&self) -> f64 {
        if let Self::Disc(radius) = self { *radius } else { 0.0 }
    }

    /// A disc counts as its centre.
    fn gap(&self, body: &Self, at: Xy) -> f64 {
        let own = self.edges_near(at);
        let placed: Vec<_> = body.edges_near([0.0; 2]).iter().map(|edge| edge.map(|end| plus(at, 1.0, end))).collect();
        if self.holds(placed[0][0]) || body.holds(plus(own[0][0], -1.0, at)) {
            return 0.0;
        }
        let to_edges = placed.iter().flat_map(|&edge| own.iter().map(move |&side| between(edge, side)));
        let to_arc = placed.iter().flat_map(|&edge| [edge[0], edge[1], closest_on(edge, [0.0; 2])]);
        to_edges.chain(to_arc.map(|point| self.beyond_arc(point))).fold(f64::INFINITY, f64::min)
    }

    /// A rectangle is cut down to the surroundings of a point, so that its far corners cost no precision.
    fn edges_near(&self, point: Xy) -> Vec<Edge> {
        let closed =
            |corners: &[Xy]| (0..corners.len()).map(|i| [corners[i], corners[(i + 1) % corners.len()]]).collect();
        match *self {
            Self::Disc(_) => vec![[[0.0; 2]; 2]],
            Self::Rectangle(min, max) => {
                let [min, max] = [min, max].map(|end| [0, 1].map(|i| end[i].clamp(point[i] - 1e5, point[i] + 1e5)));
                closed(&[min, [max[0], min[1]], max, [min[0], max[1]]])
            }
            Self::Path(ref points) => points.windows(2).map(|ends| [ends[0], ends[1]]).collect(),
            Self::Polygon(ref corners) => closed(corners),
            Self::Wedge { length, heading, angle } => [heading - angle / 2.0, heading + angle / 2.0]
                .map(|side| [[0.0; 2], [side.cos(), side.sin()].map(|share| share * length.min(1e13))])
                .into(),
        }
    }

    fn holds(&self, [x, y]: Xy) -> bool {
        let is_to_the_right =
            |&[a, b]: &Edge| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]);
        match self {
            Self::Rectangle(min, max) => min[0] <= x && x <= max[0] && min[1] <= y && y <= max[1],
            Self::Polygon(_) => self.edges_near([x, y]).into_iter().filter(is_to_the_right).count() % 2 == 1,
            _ => self.beyond_arc([x, y]) == 0.0,
        }
    }

    /// For a point between the sides of a wedge: how far past its arc it is.
    fn beyond_arc(&self, [x, y]: Xy) -> f64 {
        match *self {
            Self::Wedge { length, heading, angle } if (y.atan2(x) - heading + angle / 2.0).rem_euclid(TAU) <= angle => {
                (x.hypot(y) - length).max(0.0)
            }
            _ => f64::INFINITY,
        }
    }
}

fn plus(point: Xy, times: f64, way: Xy) -> Xy {
    [point[0] + times * way[0], point[1] + times * way[1]]
}

fn closest_on([start, end]: Edge, point: Xy) -> Xy {
    let (way, offset) = (plus(end, -1.0, start), plus(point, -1.0, start));
    let share = (offset[0] * way[0] + offset[1] * way[1]) / (way[0] * way[0] + way[1] * way[1]);
    plus(start, if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }, way)
}

fn between(a: Edge, b: Edge) -> f64 {
    let straddles = |edge: Edge, [start, end]: Edge| {
        let side = |[x, y]: Xy| (x - start[0]) * (end[1] - start[1]) - (y - start[1]) * (end[0] - start[0]);
        side(edge[0]) * side(edge[1]) < 0.0
    };
    if straddles(a, b) && straddles(b, a) {
        return 0.0;
    }
    let offsets =
        [(a, b[0]), (a, b[1]), (b, a[0]), (b, a[1])].map(|(edge, end)| plus(closest_on(edge, end), -1.0, end));
    offsets.into_iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(f64::INFINITY, f64::min)
}
