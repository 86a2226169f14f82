//! Which classes to search around an entity, and how far. That is the same for all entities of one profile.

use crate::geometry::{Aabb, Point};
use crate::index::{Search, Structure};
use crate::kernel::{Near, RangeTest, Report};
use crate::metric::{Metric, Shape};
use crate::sight::rule::Reaches;
use crate::sight::scene::{ClassBounds, ClassKey, LayerIndex, Profile, Scene};

/// Which of an entity's pairs are looked for: a bit for each kind.
pub type Wanted = u8;
/// Those in which it is the watcher.
pub const TARGETS: Wanted = 1;
/// Those in which it is the target of a watcher whose view is implicit, or is stored.
pub const IMPLICIT_WATCHERS: Wanted = 2;
pub const STORED_WATCHERS: Wanted = 4;
pub const ALL_WATCHERS: Wanted = IMPLICIT_WATCHERS | STORED_WATCHERS;

/// One search of one class.
#[derive(Clone, Copy)]
pub struct Pass<const D: usize> {
    /// Its place among the classes of its layer.
    pub class: usize,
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
#[inline(never)]
pub fn plan<const D: usize>(
    scene: &Scene<D>,
    layer: &LayerIndex<D>,
    profile: &Profile,
    wanted: Wanted,
    passes: &mut Vec<Pass<D>>,
) {
    let own = ClassBounds::of(profile);
    let stored_if = |is_stored: bool| if is_stored { Near::STORED } else { 0 };
    for (number, class) in layer.classes.classes.iter().enumerate() {
        let (bounds, is_capped) = (&class.summary.bounds, class.key.has(ClassKey::CAPPED));
        let is_stored = scene.stores_all() || class.key.has(ClassKey::STORED);
        let seeing = own.watchers.zip(bounds.markers).filter(|_| wanted & TARGETS != 0);
        let seen = bounds.watchers.zip(own.markers);
        let seen = seen.filter(|_| wanted & if is_stored { STORED_WATCHERS } else { IMPLICIT_WATCHERS } != 0);
        let [outward, inward] = [(seeing, scene.stores_view(profile)), (seen, is_stored)].map(|(ends, is_stored)| {
            ends.map(|(watchers, markers)| (Reaches::between(&watchers, &markers, layer.height), stored_if(is_stored)))
        });
        let mut add = |(reaches, stored): (Reaches, u8), directions: u8| {
            let test = range_test(layer.metric, &reaches, directions | stored);
            let aligned = layer.aligned && class.key.level == 0;
            let is_plain = layer.metric.axes == D && profile.seen_within == f64::INFINITY;
            passes.reserve_exact(1);
            passes.push(Pass {
                class: number,
                test,
                finds_capped: is_capped && directions & Near::WATCHER != 0,
                reaches,
                jump: layer.metric.jump(reaches.stay.maybe, reaches.height.maybe),
                aligned,
                by_views: directions == Near::WATCHER
                    && seen.is_some_and(|(watchers, markers)| Reaches::keep_within_views(&watchers, &markers)),
                views_are_exact: aligned && is_plain && test.enter.sure == test.stay.maybe,
                has_core: layer.classes.structure == Structure::Crosslist
                    || layer.metric.shape == Shape::Cell
                    || reaches.enter.sure > 2.0 * layer.cell_at(class.key.level),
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
fn range_test(metric: Metric, reaches: &Reaches, flags: u8) -> RangeTest {
    let test = RangeTest::new(metric, reaches.enter, reaches.stay, reaches.height, flags);
    if test.is_sharp() && reaches.only_range_matters { RangeTest { flags: flags | Near::EXACT, ..test } } else { test }
}

impl<const D: usize> Pass<D> {
    /// Cut off at a distance beyond which no one is of interest.
    pub fn within(&self, horizon: f64) -> Self {
        let reaches = self.reaches.within(horizon);
        Self { reaches, test: range_test(self.test.metric, &reaches, self.test.flags & !Near::EXACT), ..*self }
    }

    /// Whether a move cannot bring a pair into range or out of it: the reach covers everyone, or the cells stay the same.
    #[inline(always)]
    pub fn is_unmoved_by(&self, from: &Point<D>, to: &Point<D>, span: f64) -> bool {
        let metric = &self.test.metric;
        let keeps_cells = || metric.shape == Shape::Cell && metric.same_cell(from, to) && self.test.is_sharp();
        (D == 2 || self.reaches.height.sure == f64::INFINITY || from[D - 1] == to[D - 1])
            && (self.reaches.enter.sure >= span || keeps_cells())
    }

    /// Whether nothing is in range at both ends of a move, so that the ground between them is of no interest.
    #[inline(always)]
    pub fn is_jump(&self, from: &Point<D>, to: &Point<D>) -> bool {
        (0..D).any(|axis| (to[axis] - from[axis]).abs() > self.jump[axis])
    }

    /// What to ask the index.
    #[inline(always)]
    pub fn search(&self, from: &Point<D>, to: &Point<D>, report: Report) -> Search<D> {
        let ends = [if report == Report::End { *to } else { *from }, if report == Report::Start { *from } else { *to }];
        let (path, metric) = (Aabb::at(ends[0]).hull(&Aabb::at(ends[1])), &self.test.metric);
        let Reaches { enter, stay, height, .. } = &self.reaches;
        let mut search = Search {
            area: metric.outer(&path, stay.maybe, height.maybe, self.aligned),
            core: None,
            viewing: self.by_views.then_some(ends),
            views_are_exact: self.views_are_exact && report == Report::Crossed,
        };
        if self.has_core && report == Report::Crossed {
            let core = metric.inner(&path, enter.sure, height.sure, self.aligned);
            search.core = (!core.is_empty()).then(|| core.clamped());
        }
        search
    }
}
