//! Finds the entities with which one entity may have, gain or lose a pair.
//!
//! Which classes to search, and how far, is the same for all entities of one profile. That is
//! worked out once, as a *plan* of passes.

use super::config::Config;
use super::field::Field;
use super::profile::{Profile, ProfileKey};
use super::spread::Reaches;
use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::{Index, Role, Scratch, Search, Structure};
use crate::kernel::{Gauge, Kernel, Near, Probe, Report};
use crate::memory::{self, Footprint};
use crate::metric::{Metric, Shape};

/// How many profiles keep their plans at once.
const CACHED_PROFILES: u32 = 16;

/// A distance beyond which markers of at most `priority` are of no interest.
#[derive(Clone, Copy)]
pub struct Horizon {
    pub distance: f64,
    pub priority: i64,
}

/// What to gather around.
#[derive(Clone, Copy)]
pub struct Subject<'a, const D: usize> {
    pub slot: Slot,
    pub profile: &'a Profile,
    /// The key of `profile`, if it is one in use.
    pub key: Option<ProfileKey>,
    /// As a watcher it gathers targets, as a marker watchers.
    pub wanted: Role,
    pub from: &'a Point<D>,
    pub to: &'a Point<D>,
    pub report: Report,
    pub horizon: Option<Horizon>,
}

impl<'a, const D: usize> Subject<'a, D> {
    /// Asks for all that may be in range at one position.
    #[inline(always)]
    pub fn at(slot: Slot, profile: &'a Profile, position: &'a Point<D>) -> Self {
        let (key, horizon) = (None, None);
        Self { slot, profile, key, wanted: Role::BOTH, from: position, to: position, report: Report::End, horizon }
    }
}

/// One search of one size class.
#[derive(Clone, Copy)]
struct Pass<const D: usize> {
    class: usize,
    reaches: Reaches,
    gauge: Gauge,
    jump: [f64; D],
    aligned: bool,
    /// The watchers' own views tell who is wanted.
    by_views: bool,
    views_are_exact: bool,
    /// The index would skip enough of the unchanged middle to pay for finding it.
    has_core: bool,
}

#[derive(Default)]
struct Plan<const D: usize> {
    key: Option<ProfileKey>,
    passes: Vec<Pass<D>>,
}

/// The plans of recent profiles, one for each set of wanted roles.
#[derive(Default)]
pub struct Plans<const D: usize> {
    plans: Vec<Plan<D>>,
    pass_bytes: usize,
}

impl<const D: usize> Plans<D> {
    /// Call when a profile comes or goes, which may change the classes, their spreads and what a key means.
    pub fn forget(&mut self) {
        self.plans.iter_mut().for_each(|plan| plan.key = None);
    }

    pub fn bytes(&self) -> usize {
        self.plans.bytes() + self.pass_bytes
    }
}

/// Fills `kernel.near`. In each layer, an entity comes at most once as a target and once as a watcher.
#[inline(always)]
pub fn gather<const D: usize>(fields: &mut [Field<D>], config: &Config, subject: &Subject<D>, kernel: &mut Kernel) {
    kernel.clear();
    if !config.layered {
        return fields[0].gather(subject, kernel);
    }
    for (layer, field) in fields.iter_mut().enumerate() {
        field.gather(&Subject { profile: &config.in_layer(subject.profile, layer), ..*subject }, kernel);
    }
}

impl<const D: usize> Field<D> {
    fn gather(&mut self, subject: &Subject<D>, kernel: &mut Kernel) {
        let roles = u32::from(subject.wanted.watcher) + 2 * u32::from(subject.wanted.marker) - 1;
        let at = (subject.key.unwrap_or(0) % CACHED_PROFILES * 3 + roles) as usize;
        if subject.key.is_none() || self.plans.plans.get(at).is_none_or(|plan| plan.key != subject.key) {
            self.make_plan(at, subject);
        }
        for pass in &self.plans.plans[at].passes {
            if subject.report == Report::Crossed && pass.changes_nothing(subject, self.span) {
                continue;
            }
            let class = &mut self.classes.classes[pass.class];
            let pass = match subject.horizon {
                Some(horizon) if class.summary.top_priority <= horizon.priority => &pass.within(horizon.distance),
                _ => pass,
            };
            pass.run(subject, &mut *class.index, &mut self.classes.scratch, kernel);
        }
    }

    #[inline(never)]
    fn make_plan(&mut self, at: usize, subject: &Subject<D>) {
        memory::cover(&mut self.plans.plans, at as u32);
        let mut passes = std::mem::take(&mut self.plans.plans[at].passes);
        self.plans.pass_bytes -= passes.bytes();
        passes.clear();
        let (profile, wanted) = (subject.profile, subject.wanted);
        for (number, class) in self.classes.classes.iter().enumerate() {
            let spread = &class.summary;
            let sees = wanted.watcher && profile.role.watcher && spread.has_markers;
            let is_seen = wanted.marker && profile.role.marker && spread.has_watchers;
            let (outward, inward) = (spread.seen_by(profile, self.height), spread.seeing(profile, self.height));
            let mut plan = |reaches: Reaches, directions: u8| {
                passes.reserve_exact(1);
                let (gauge, aligned) = (gauge_for(self.metric, &reaches, directions), self.aligned && class.level == 0);
                let is_plain = self.metric.axes == D && profile.seen_within == f64::INFINITY;
                passes.push(Pass {
                    class: number,
                    reaches,
                    gauge,
                    jump: self.metric.jump(reaches.stay.maybe, reaches.height.maybe),
                    aligned,
                    views_are_exact: aligned && is_plain && gauge.enter.sure == gauge.stay.maybe,
                    by_views: directions == Near::WATCHER && spread.views_cover(profile),
                    has_core: self.classes.structure == Structure::Crosslist
                        || self.metric.shape == Shape::Cell
                        || reaches.enter.sure > 2.0 * self.cell_at(class.level),
                });
            };
            if sees && is_seen && outward == inward {
                plan(inward, Near::WATCHER | Near::TARGET);
                continue;
            }
            if is_seen {
                plan(inward, Near::WATCHER);
            }
            if sees {
                plan(outward, Near::TARGET);
            }
        }
        self.plans.pass_bytes += passes.bytes();
        self.plans.plans[at] = Plan { key: subject.key, passes };
    }
}

#[inline]
fn gauge_for(metric: Metric, reaches: &Reaches, directions: u8) -> Gauge {
    let gauge = Gauge::new(metric, reaches.enter, reaches.stay, reaches.height, directions);
    if gauge.is_sharp() && reaches.masks_pass { Gauge { flags: directions | Near::EXACT, ..gauge } } else { gauge }
}

impl<const D: usize> Pass<D> {
    fn within(&self, horizon: f64) -> Self {
        let reaches = self.reaches.within(horizon);
        Self { reaches, gauge: gauge_for(self.gauge.metric, &reaches, self.gauge.flags & !Near::EXACT), ..*self }
    }

    /// Whether a move cannot matter to this class: the reach covers everyone, or the cells stay the same.
    #[inline(always)]
    fn changes_nothing(&self, &Subject { from, to, .. }: &Subject<D>, span: f64) -> bool {
        let metric = &self.gauge.metric;
        let keeps_cells = || metric.shape == Shape::Cell && metric.same_cell(from, to) && self.gauge.is_sharp();
        (D == 2 || self.reaches.height.sure == f64::INFINITY || from[D - 1] == to[D - 1])
            && (self.reaches.enter.sure >= span || keeps_cells())
    }

    #[inline(always)]
    fn run(&self, subject: &Subject<D>, index: &mut dyn Index<D>, scratch: &mut Scratch<D>, kernel: &mut Kernel) {
        let Subject { from, to, .. } = *subject;
        // Nothing is in range at both ends of a jump, and the ground between them is of no interest.
        let is_jump = (0..D).any(|axis| (to[axis] - from[axis]).abs() > self.jump[axis]);
        let reports: &[Report] = if is_jump { &[Report::Start, Report::End] } else { &[subject.report] };
        for &report in reports {
            let ends =
                [if report == Report::End { *to } else { *from }, if report == Report::Start { *from } else { *to }];
            let (path, metric) = (Aabb::at(ends[0]).hull(&Aabb::at(ends[1])), &self.gauge.metric);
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
            let found = index.search(&search, scratch);
            if !found.picks.is_empty() {
                kernel.run(&Probe { gauge: &self.gauge, from, to, report, except: subject.slot }, found);
            }
        }
    }
}
