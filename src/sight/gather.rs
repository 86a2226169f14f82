//! Finds the entities with which one entity may have, gain or lose a pair.

use super::field::Field;
use super::profile::Profile;
use super::spread::{Reaches, Spread};
use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::{Class, Place, Role, Search};
use crate::kernel::{Band, Kernel, Near, Probe, Report};
use crate::metric::{Metric, Shape};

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
    /// As a watcher it gathers targets, as a marker watchers.
    pub role: Role,
    pub from: Point<D>,
    pub to: Point<D>,
    pub report: Report,
    pub horizon: Option<Horizon>,
}

impl<'a, const D: usize> Subject<'a, D> {
    /// Asks for all that may be in range at one position, in those of its roles that are `wanted`.
    #[inline(always)]
    pub fn at(slot: Slot, profile: &'a Profile, position: Point<D>, wanted: Role) -> Self {
        let role = Role { watcher: wanted.watcher & profile.role.watcher, marker: wanted.marker & profile.role.marker };
        Self { slot, profile, role, from: position, to: position, report: Report::Start, horizon: None }
    }
}

/// One search of one size class.
struct Pass<'a, const D: usize> {
    class: &'a mut Class<D, Spread>,
    places: &'a [Place],
    metric: &'a Metric,
    aligned: bool,
    span: f64,
}

impl<const D: usize> Field<D> {
    /// Adds to `kernel.near`. An entity comes at most once as a target and once as a watcher.
    #[inline(always)]
    pub fn gather(&mut self, subject: &Subject<D>, kernel: &mut Kernel) {
        for class in &mut self.classes.classes {
            let spread = &class.summary;
            let mut outward = (subject.role.watcher && spread.has_markers).then(|| {
                let reaches = spread.seen_by(subject.profile, self.height);
                let horizon = subject.horizon.filter(|horizon| spread.top_priority <= horizon.priority);
                horizon.map_or(reaches, |horizon| reaches.within(horizon.distance))
            });
            let inward =
                (subject.role.marker && spread.has_watchers).then(|| spread.seeing(subject.profile, self.height));
            let (aligned, places) = (self.aligned && class.level == 0, &self.classes.places);
            let mut pass = Pass { class, places, metric: &self.metric, aligned, span: self.span };
            if let Some(reaches) = &inward {
                // Where both directions have the same ranges, one pass serves both.
                let both = outward.take_if(|outward| outward == reaches).is_some();
                pass.run(subject, reaches, if both { Near::WATCHER | Near::TARGET } else { Near::WATCHER }, kernel);
            }
            if let Some(reaches) = &outward {
                pass.run(subject, reaches, Near::TARGET, kernel);
            }
        }
    }
}

impl<const D: usize> Pass<'_, D> {
    #[inline(always)]
    fn run(&mut self, subject: &Subject<D>, reaches: &Reaches, directions: u8, kernel: &mut Kernel) {
        let spans_all = reaches.enter.sure >= self.span && self.is_level(subject, reaches);
        if !(spans_all && subject.report == Report::Crossed) {
            self.search(subject, reaches, directions, kernel);
        }
    }

    #[inline(always)]
    fn is_level(&self, subject: &Subject<D>, reaches: &Reaches) -> bool {
        D == 2 || reaches.height.sure == f64::INFINITY || subject.from[D - 1] == subject.to[D - 1]
    }

    fn search(&mut self, subject: &Subject<D>, reaches: &Reaches, directions: u8, kernel: &mut Kernel) {
        let (metric, Subject { from, to, report, .. }) = (self.metric, *subject);
        let (enter, stay) = (Probe::<D>::band(metric, reaches.enter), Probe::<D>::band(metric, reaches.stay));
        let is_sharp = |band: Band| band.sure == band.maybe;
        let sharp = is_sharp(enter) && is_sharp(stay) && is_sharp(reaches.height);
        if metric.shape == Shape::Cell
            && report == Report::Crossed
            && sharp
            && metric.same_cell(&from, &to)
            && self.is_level(subject, reaches)
        {
            return;
        }
        let flags = directions | if sharp && reaches.masks_pass { Near::EXACT } else { 0 };
        let mut probe = Probe {
            metric: *metric,
            from,
            to,
            enter,
            stay,
            height: reaches.height,
            report,
            flags,
            except: subject.slot,
        };
        let by_views = directions == Near::WATCHER && self.class.summary.views_cover(subject.profile);
        let mut ask = |probe: &Probe<D>, area: Aabb<D>, core: Option<Aabb<D>>, ends: [Point<D>; 2]| {
            let search = Search { area, core, viewing: by_views.then_some(ends) };
            kernel.run(probe, self.class.index.search(&search, self.places));
        };

        let outer = |centre| metric.outer(centre, reaches.stay.maybe, reaches.height.maybe, self.aligned);
        let start = outer(&from);
        if report == Report::Start {
            return ask(&probe, start, None, [from, from]);
        }
        let end = outer(&to);
        if start.intersection(&end).is_empty() {
            // A jump: nothing is in range at both ends, and the ground between them is of no interest.
            probe.report = Report::Start;
            ask(&probe, start, None, [from, from]);
            probe.report = Report::End;
            return ask(&probe, end, None, [to, to]);
        }
        let inner = |centre| metric.inner(centre, reaches.enter.sure, reaches.height.sure, self.aligned);
        let core = (report == Report::Crossed).then(|| inner(&from).intersection(&inner(&to)));
        ask(&probe, start.hull(&end), core.filter(|core| !core.is_empty()).map(|core| core.clamped()), [from, to]);
    }
}
