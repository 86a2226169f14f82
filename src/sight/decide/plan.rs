//! Which classes to search around an entity, and how far. That is the same for all entities of one profile.

use crate::geometry::{Aabb, Point, lesser};
use crate::index::{Search, Structure};
use crate::kernel::{Band, Near, RangeTest, Report};
use crate::metric::Shape;
use crate::sight::rule::{RangeSays, Reaches};
use crate::sight::scene::{ClassBounds, ClassKey, LayerIndex, Profile, Scene, ViewKind};

/// Which of an entity's pairs are looked for: a bit for each kind.
pub type Wanted = u8;
/// Those in which it is the watcher. The targets with `only_for` count only if they are wanted too.
pub const TARGETS: Wanted = 1;
pub const PRIVATE_TARGETS: Wanted = 8;
/// Those in which it is the target of a watcher whose view is implicit, or is stored.
pub const IMPLICIT_WATCHERS: Wanted = 2;
pub const STORED_WATCHERS: Wanted = 4;
pub const ALL_WATCHERS: Wanted = IMPLICIT_WATCHERS | STORED_WATCHERS;
/// Those in which a source may light it.
pub const SOURCES: Wanted = 16;
/// The passes are for a survey, whose caller looks at the tiles.
pub const FOR_SURVEY: Wanted = 32;

/// How a pass finds its candidates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// By their positions, through the kernel.
    Points,
    /// They are paths that come near the subject.
    TheirPaths,
    /// They are watchers near the subject's path.
    OwnPath,
}

/// One search of one class.
#[derive(Clone, Copy)]
pub struct Pass<const D: usize> {
    /// Its place among the classes of its layer.
    pub class: usize,
    /// That as a bit, or none if it is too high for one.
    pub class_bit: u64,
    pub route: Route,
    pub test: RangeTest,
    /// It finds limited watchers, to whom every move within range matters.
    pub finds_capped: bool,
    reaches: Reaches,
    jump: [f64; D],
    aligned: bool,
    /// The watchers' own views tell who is wanted.
    by_views: bool,
    views_are_exact: bool,
    /// The index would skip enough of the unchanged middle to pay for finding it.
    has_core: bool,
}

/// Appends the passes for a profile in one layer.
pub fn plan<const D: usize>(
    scene: &Scene<D>,
    layer: &LayerIndex<D>,
    profile: &Profile,
    wanted: Wanted,
    passes: &mut Vec<Pass<D>>,
) {
    let (own, own_key) = (ClassBounds::of(profile), ClassKey::new(profile, 0));
    for (number, class) in layer.classes.classes.iter().enumerate() {
        let (key, bounds) = (class.key, &class.summary.bounds);
        let is_stored = scene.stores_all() || key.has(ClassKey::STORED);
        let wants_targets = wanted & if key.has(ClassKey::PRIVATE) { PRIVATE_TARGETS } else { TARGETS } != 0;
        let wants_watchers = wanted & if is_stored { STORED_WATCHERS } else { IMPLICIT_WATCHERS } != 0
            || (wanted & SOURCES != 0 && key.has(ClassKey::SOURCES));
        let seeing = own.watchers.zip(bounds.markers).filter(|_| wants_targets && !key.has(ClassKey::RIDERS));
        let seen = bounds.watchers.zip(own.markers).filter(|_| wants_watchers && !own_key.has(ClassKey::RIDERS));
        let [seeing, seen] = [seeing, seen].map(|ends| ends.filter(|(own, other)| Reaches::may_match(own, other)));

        let describe = |(watchers, markers), is_stored: bool, path_route: Option<Route>| {
            (
                Reaches::between(&watchers, &markers, layer, layer.has_tiles && wanted & FOR_SURVEY == 0),
                if is_stored { Near::STORED } else { 0 },
                path_route.unwrap_or(Route::Points),
            )
        };
        let outward = seeing.map(|ends| {
            describe(ends, scene.stores_view(profile), key.has(ClassKey::PATHS).then_some(Route::TheirPaths))
        });
        let inward = seen.map(|ends| describe(ends, is_stored, own_key.has(ClassKey::PATHS).then_some(Route::OwnPath)));
        let mut add = |(reaches, stored, route): (Reaches, u8, Route), directions: u8| {
            let (test, aligned) =
                (range_test(&reaches, directions | stored), layer.aligned && key.level == 0 && route == Route::Points);
            let by_views = seen.filter(|(watchers, markers)| {
                directions == Near::WATCHER && Reaches::keep_within_views(watchers, markers)
            });
            let is_plain = layer.metric.axes == D && profile.seen_within == f64::INFINITY;
            let sees_all_of_view = by_views.is_some_and(|(watchers, _)| watchers.view == ViewKind::Default)
                && test.enter.sure == test.stay.maybe;
            let (sure, jumps) = (
                reaches.enter[0].sure,
                reaches.stay.map(|stay| reaches.metric.jump::<D>(stay.maybe, reaches.height.maybe)),
            );
            passes.reserve_exact(1);
            passes.push(Pass {
                class: number,
                class_bit: 1u64.checked_shl(number as u32).unwrap_or(0),
                route,
                test,
                finds_capped: key.has(ClassKey::CAPPED) && directions & Near::WATCHER != 0,
                reaches,
                jump: std::array::from_fn(|axis| jumps[usize::from(axis == 1)][axis]),
                aligned,
                by_views: by_views.is_some(),
                views_are_exact: aligned && is_plain && sees_all_of_view,
                has_core: sure != Band::NEVER
                    && (route == Route::TheirPaths
                        || layer.classes.structure == Structure::Crosslist
                        || layer.metric.shape == Shape::Cell
                        || sure > 2.0 * layer.cell_at(key.level)),
            });
        };
        match (outward, inward) {
            (Some(both), Some(same)) if both == same => add(both, Near::WATCHER | Near::TARGET),
            _ => {
                inward.into_iter().for_each(|inward| add(inward, Near::WATCHER));
                outward.into_iter().for_each(|outward| add(outward, Near::TARGET));
            }
        }
    }
}

#[inline]
fn range_test(reaches: &Reaches, flags: u8) -> RangeTest {
    let test = RangeTest::per_axis(reaches.metric, reaches.enter, reaches.stay, reaches.height, flags);
    let certainty = match reaches.range_says {
        RangeSays::All if test.is_sharp() => Near::EXACT | Near::BY_RANGE,
        RangeSays::All | RangeSays::ItHolds => Near::BY_RANGE,
        _ => 0,
    };
    RangeTest { flags: flags | certainty, ..test }
}

impl<const D: usize> Pass<D> {
    /// Whether it finds only implicit pairs, and leaves nothing to the rule.
    pub fn decides(&self) -> bool {
        self.route == Route::Points && self.test.flags & (Near::EXACT | Near::STORED) == Near::EXACT
    }

    /// Whether being in range says this much about its pairs, and the kernel can be sure of any.
    #[inline]
    pub fn range_says(&self, enough: RangeSays) -> bool {
        self.reaches.range_says >= enough && self.test.stay.sure >= 0.0
    }

    /// Cut off at a distance beyond which no one is of interest.
    pub fn within(&self, horizon: f64) -> Self {
        let reaches = self.reaches.within(horizon);
        let test = RangeTest::per_axis(reaches.metric, reaches.enter, reaches.stay, reaches.height, self.test.flags);
        Self { reaches, test, ..*self }
    }

    /// Whether a move cannot bring a pair into range or out of it: the reach covers everyone, or the cells stay the same.
    #[inline]
    pub fn is_unmoved_by(&self, from: &Point<D>, to: &Point<D>, span: f64) -> bool {
        let (metric, [across, along]) = (&self.test.metric, self.reaches.enter);
        let keeps_cells = || metric.shape == Shape::Cell && metric.same_cell(from, to) && self.test.is_sharp();
        (D == 2 || self.reaches.height.sure == f64::INFINITY || from[D - 1] == to[D - 1])
            && (lesser(across.sure, along.sure) >= span || keeps_cells())
    }

    /// Whether nothing is in range at both ends of a move, so that the ground between them is of no interest.
    #[inline]
    pub fn is_jump(&self, from: &Point<D>, to: &Point<D>) -> bool {
        (0..D).any(|axis| (to[axis] - from[axis]).abs() > self.jump[axis])
    }

    /// What to ask the index.
    #[inline(always)]
    pub fn search(&self, from: &Point<D>, to: &Point<D>, report: Report) -> Search<D> {
        let ends = [if report == Report::End { *to } else { *from }, if report == Report::Start { *from } else { *to }];
        let path = Aabb::at(ends[0]).hull(&Aabb::at(ends[1]));
        Search {
            area: self.outer(&path),
            core: if report == Report::Crossed { self.inner(&path) } else { None },
            viewing: self.by_views.then_some(ends),
            views_are_exact: self.views_are_exact && report == Report::Crossed,
        }
    }

    /// A box that holds all that may be in range of some point of `path`.
    #[inline(always)]
    pub fn outer(&self, path: &Aabb<D>) -> Aabb<D> {
        let Reaches { metric, stay, height, .. } = &self.reaches;
        self.by_axis(|axis| metric.outer(path, stay[axis].maybe, height.maybe, self.aligned))
    }

    /// A box in which all is in range of every point of `path`, if there is one worth having.
    #[inline(always)]
    pub fn inner(&self, path: &Aabb<D>) -> Option<Aabb<D>> {
        let Reaches { metric, enter, height, .. } = &self.reaches;
        let core = self
            .has_core
            .then(|| self.by_axis(|axis| metric.inner(path, enter[axis].sure, height.sure, self.aligned)))?;
        (!core.is_empty()).then(|| core.clamped())
    }

    /// A box that is as `make` gives it for the reach along x, and along y for that along y.
    #[inline(always)]
    fn by_axis(&self, make: impl Fn(usize) -> Aabb<D>) -> Aabb<D> {
        let mut area = make(0);
        if self.test.along_y.is_some() {
            let other = make(1);
            (area.min[1], area.max[1]) = (other.min[1], other.max[1]);
        }
        area
    }
}
