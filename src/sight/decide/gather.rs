//! Finds the entities with which one entity may have, gain or lose a pair.

use super::plan::{Pass, Wanted, plan};
use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::{self, Search};
use crate::kernel::{Kernel, Near, Probe, Report};
use crate::memory::{self, Footprint};
use crate::metric::Shape;
use crate::sight::rule;
use crate::sight::scene::{LayerIndex, Profile, ProfileKey, Scene, Side};
use crate::store::Pair;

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
    /// Where it is now.
    pub side: Side<'a, D>,
    /// The key of its profile, if that is one in use.
    pub key: Option<ProfileKey>,
    pub wanted: Wanted,
    pub from: &'a Point<D>,
    /// [`Report::Either`] applies to implicit pairs only: the store knows who hears of the other moves.
    pub report: Report,
    pub horizon: Option<Horizon>,
}

impl<'a, const D: usize> Subject<'a, D> {
    /// Asks for all that may be in range of something that is not, or no longer, in the scene.
    #[inline(always)]
    pub fn around(side: Side<'a, D>, wanted: Wanted) -> Self {
        Self { side, key: None, wanted, from: side.position, report: Report::End, horizon: None }
    }

    /// Asks for all that may be in range of an entity.
    #[inline(always)]
    pub fn of(scene: &'a Scene<D>, slot: Slot, wanted: Wanted) -> Self {
        Self { key: Some(scene.profile_key(slot)), ..Self::around(scene.side(slot), wanted) }
    }
}

#[derive(Default)]
struct Plan<const D: usize> {
    /// The profile and the edition of the scene that it was made for.
    made_for: Option<(ProfileKey, u64)>,
    passes: Vec<Pass<D>>,
}

/// The kernel, and the plans of recent profiles.
#[derive(Default)]
pub struct Finder<const D: usize> {
    kernel: Kernel,
    answer: index::Scratch<D>,
    /// By layer, then profile, then what is wanted.
    plans: Vec<Plan<D>>,
    pass_bytes: usize,
}

impl<const D: usize> Finder<D> {
    /// In each layer, an entity comes at most once as a target and once as a watcher.
    #[inline(always)]
    pub fn gather(&mut self, scene: &Scene<D>, subject: &Subject<D>) -> &[Near] {
        self.kernel.clear();
        if scene.config().layered {
            self.gather_in_layers(scene, subject);
        } else {
            self.gather_in(scene, 0, subject.side.profile, subject);
        }
        &self.kernel.near
    }

    /// The markers of a layer that may be in an area.
    pub fn markers_in(&mut self, layer: &LayerIndex<D>, area: &Aabb<D>) -> &[Near] {
        let whole_cells =
            (layer.metric.shape == Shape::Cell).then(|| layer.metric.outer(&area.clamped(), 0.0, 0.0, false));
        let search = Search::area(whole_cells.unwrap_or(*area));
        self.kernel.clear();
        for class in layer.classes.classes.iter().filter(|class| class.summary.bounds.markers.is_some()) {
            self.kernel.run_around(&search.area, class.index.search(&search, &mut self.answer));
        }
        &self.kernel.near
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.kernel.bytes() + self.answer.bytes() + self.plans.bytes() + self.pass_bytes
    }

    #[inline(never)]
    fn gather_in_layers(&mut self, scene: &Scene<D>, subject: &Subject<D>) {
        for layer in 0..scene.layers().len() {
            self.gather_in(scene, layer, &scene.config().in_layer(subject.side.profile, layer), subject);
        }
    }

    fn gather_in(&mut self, scene: &Scene<D>, number: usize, profile: &Profile, subject: &Subject<D>) {
        let (layer, made_for) = (&scene.layers()[number], subject.key.map(|key| (key, scene.edition())));
        let row = subject.key.map_or(0, |key| 1 + key % CACHED_PROFILES) as usize * 7 + usize::from(subject.wanted) - 1;
        let at = row * scene.layers().len() + number;
        if made_for.is_none() || self.plans.get(at).is_none_or(|plan| plan.made_for != made_for) {
            memory::cover(&mut self.plans, at as u32);
            let Plan { made_for: old, passes } = &mut self.plans[at];
            self.pass_bytes -= passes.bytes();
            passes.clear();
            plan(scene, layer, profile, subject.wanted, passes);
            (*old, self.pass_bytes) = (made_for, self.pass_bytes + passes.bytes());
        }
        let (from, to, classes) = (subject.from, subject.side.position, &layer.classes.classes);
        for pass in &self.plans[at].passes {
            let is_step = matches!(subject.report, Report::Crossed | Report::Either);
            let report = match subject.report {
                _ if is_step && pass.finds_capped => Report::Either,
                Report::Either if pass.test.flags & Near::STORED != 0 => Report::Crossed,
                report => report,
            };
            if report == Report::Crossed && pass.is_unmoved_by(from, to, layer.span) {
                continue;
            }
            let class = &classes[pass.class];
            let is_outranked = |horizon: &Horizon| {
                class.summary.bounds.markers.is_some_and(|markers| markers.top_priority <= horizon.priority)
            };
            let pass = match subject.horizon.filter(is_outranked) {
                Some(horizon) => &pass.within(horizon.distance),
                None => pass,
            };
            let reports: &[Report] =
                if is_step && pass.is_jump(from, to) { &[Report::Start, Report::End] } else { &[report] };
            for &report in reports {
                let search = pass.search(from, to, report);
                if classes.len() > 1 && !search.area.meets(&class.summary.area) {
                    continue;
                }
                let found = class.index.search(&search, &mut self.answer);
                if !found.picks.is_empty() {
                    self.kernel.run(&Probe { test: &pass.test, from, to, report, except: subject.side.slot }, found);
                }
            }
        }
    }
}

/// [`rule::holds`] for a gathered pair, taken from the kernel where it knows.
#[inline(always)]
pub fn verdict<const D: usize>(scene: &Scene<D>, near: Near, pair: Pair, seen: bool) -> bool {
    // One layer knows nothing of the others.
    if near.has(Near::EXACT) && !scene.config().layered {
        near.has(if seen { Near::STAYS } else { Near::IS_IN })
    } else {
        rule::holds(scene, pair, seen)
    }
}
