//! Finds the entities with which one entity may have, gain or lose a pair.

use super::crowd::Crowd;
use super::paths::{Ends, beyond_the_world, paths_near, watchers_along};
use super::plan::{ALL_WATCHERS, PRIVATE_TARGETS, Route, STORED_WATCHERS, TARGETS, Wanted};
use super::plans::Plans;
use crate::Slot;
use crate::geometry::{Aabb, Point};
use crate::index::{self, Search};
use crate::kernel::{Kernel, Near, Probe, Report};
use crate::metric::Shape;
use crate::sight::rule;
use crate::sight::scene::{ClassKey, LayerIndex, ProfileKey, Scene, Side, Tie};
use crate::sight::state::Sight;
use crate::store::{Marks, Pair};

/// Up to this many entities of a phase are judged one by one. Beyond it, searching the place is quicker.
const MOST_LISTED: usize = 96;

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
}

impl<'a, const D: usize> Subject<'a, D> {
    /// Asks for all that may be in range of something that is not in the scene.
    #[inline]
    pub fn around(side: Side<'a, D>, wanted: Wanted) -> Self {
        Self { side, key: None, wanted, from: side.position, report: Report::End }
    }

    /// Asks for all that may be in range of an entity.
    #[inline]
    pub fn of(scene: &'a Scene<D>, slot: Slot, wanted: Wanted) -> Self {
        Self { key: Some(scene.profile_key(slot)), ..Self::around(scene.side(slot), wanted) }
    }
}

/// The kernel, and the plans of recent profiles.
#[derive(Default)]
pub struct Finder<const D: usize> {
    pub(super) kernel: Kernel,
    pub(super) answer: index::Scratch<D>,
    pub(super) plans: Plans<D>,
    /// For searches that may meet an entity twice.
    pub(super) listed: Marks,
    pub(super) crowd: Option<Box<Crowd<D>>>,
    /// Whether the last answer came from one plan that decides.
    has_decided: bool,
}

impl<const D: usize> Finder<D> {
    /// In each layer, an entity comes at most once as a target and once as a watcher.
    #[inline(never)]
    pub fn gather(&mut self, scene: &Scene<D>, subject: &Subject<D>) -> &[Near] {
        self.kernel.clear();
        let wanted = if scene.census().private > 0 { self.list_phases(scene, subject) } else { subject.wanted };
        for layer in 0..scene.layers().len() {
            self.gather_in(scene, layer, wanted, subject);
        }
        self.has_decided &= !scene.config().layered && scene.census().private == 0;
        &self.kernel.near
    }

    /// [`Finder::gather`], compiled into the caller, whose constants then drop most of the cases.
    #[inline(always)]
    pub fn gather_inline(&mut self, scene: &Scene<D>, subject: Subject<D>) {
        if scene.census().private > 0 || scene.config().layered {
            self.gather(scene, &{ subject });
        } else {
            self.kernel.clear();
            self.gather_in(scene, 0, subject.wanted, &subject);
        }
    }

    /// What was last gathered.
    #[inline]
    pub fn gathered(&self) -> &[Near] {
        &self.kernel.near
    }

    /// Swaps that into an empty list, if it is all implicit pairs that need no judging. Returns whether it did.
    #[inline]
    pub fn give_if_decided(&mut self, list: &mut Vec<Near>) -> bool {
        let gives = self.has_decided && list.is_empty();
        if gives {
            std::mem::swap(&mut self.kernel.near, list);
        }
        gives
    }

    /// The markers of a layer whose position may be in an area or, `by_bodies`, whose body may meet it.
    pub fn markers_in(&mut self, scene: &Scene<D>, layer: &LayerIndex<D>, area: &Aabb<D>, by_bodies: bool) -> &[Near] {
        self.kernel.clear();
        for class in &layer.classes.classes {
            let Some(markers) = &class.summary.bounds.markers else { continue };
            if let Some(paths) = class.summary.paths.as_ref().filter(|_| by_bodies) {
                reset(&mut self.listed, scene, Slot::MAX);
                let area = beyond_the_world(area.widened([0.0; D]).clamped().on_floor());
                paths.search(&area, |slot, _| {
                    self.kernel.near.extend(self.listed.claim(slot).map(|_| Near::new(slot, Near::TARGET)))
                });
                continue;
            }
            let has_girth = by_bodies && class.key.has(ClassKey::BODIES);
            let area = if has_girth { area.widened([markers.half_size.max; D]) } else { *area };
            let whole_cells =
                (layer.metric.shape == Shape::Cell).then(|| layer.metric.outer(&area.clamped(), 0.0, 0.0, false));
            let search = Search::area(whole_cells.unwrap_or(area));
            self.kernel.run_around(&search.area, class.index.search(&search, &mut self.answer));
        }
        &self.kernel.near
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let crowd = self.crowd.as_ref().map_or(0, |crowd| crowd.packed.bytes());
        crowd + self.kernel.bytes() + self.answer.bytes() + self.plans.bytes() + self.listed.bytes()
    }

    /// Lists the pairs of a small phase by its groups, however many others stand there. Returns what is left to search for.
    #[inline(never)]
    pub(super) fn list_phases(
        &mut self,
        scene: &Scene<D>,
        &Subject { side: Side { slot, profile, .. }, mut wanted, .. }: &Subject<D>,
    ) -> Wanted {
        let (details, status, near) = (scene.details(), profile.status, &mut self.kernel.near);
        let sets =
            |own: Tie, theirs: Tie| details.groups(slot, own).iter().map(move |&group| details.naming(group, theirs));
        let is_small = |own, theirs| sets(own, theirs).map(|set| set.len()).sum::<usize>() <= MOST_LISTED;
        let mut list = |listed: &mut Marks, other, direction| {
            near.extend(listed.claim(other).map(|_| Near::new(other, direction | Near::STORED)))
        };
        if wanted & (TARGETS | PRIVATE_TARGETS) == TARGETS
            && (status.has_overrides || status.names(Tie::Member))
            && profile.role.watcher
        {
            if status.has_overrides || !is_small(Tie::Member, Tie::OnlyFor) {
                wanted |= PRIVATE_TARGETS;
            } else {
                reset(&mut self.listed, scene, slot);
                for set in sets(Tie::Member, Tie::OnlyFor) {
                    let targets = set.iter().filter(|&target| !scene.profile(target).status.is_rider);
                    targets.for_each(|target| list(&mut self.listed, target, Near::TARGET));
                }
            }
        }
        if wanted & ALL_WATCHERS != 0 && status.names(Tie::OnlyFor) {
            // Only a member, or a watcher with an override, can see it. The views of both are stored.
            let is_listed = wanted & STORED_WATCHERS != 0 && is_small(Tie::OnlyFor, Tie::Member);
            wanted &= if is_listed { !ALL_WATCHERS } else { !ALL_WATCHERS | STORED_WATCHERS };
            if is_listed {
                reset(&mut self.listed, scene, slot);
                let watchers = sets(Tie::OnlyFor, Tie::Member)
                    .flat_map(|set| set.iter())
                    .chain(scene.overrides().watchers_of(slot));
                watchers.for_each(|watcher| list(&mut self.listed, watcher, Near::WATCHER));
            }
        }
        wanted
    }

    #[inline(always)]
    fn gather_in(&mut self, scene: &Scene<D>, number: usize, wanted: Wanted, subject: &Subject<D>) {
        let (layer, at) =
            (&scene.layers()[number], self.plans.place_of(scene, number, subject.side.profile, subject.key, wanted));
        let (slot, from, to, classes) =
            (subject.side.slot, subject.from, subject.side.position, &layer.classes.classes);
        let is_step = matches!(subject.report, Report::Crossed | Report::Either);
        self.has_decided = self.plans[at].decides;
        for pass in &self.plans[at].passes {
            let class = &classes[pass.class];
            let report = match subject.report {
                _ if is_step && pass.finds_capped => Report::Either,
                Report::Either if pass.test.flags & Near::STORED != 0 => Report::Crossed,
                report => report,
            };
            if pass.route != Route::Points {
                let (ends, near) = (Ends { from, to, report }, &mut self.kernel.near);
                reset(&mut self.listed, scene, slot);
                match class.summary.paths.as_ref().filter(|_| pass.route == Route::TheirPaths) {
                    Some(paths) => paths_near(paths, pass, ends, &mut self.listed, near),
                    None => watchers_along(
                        scene.details().path(slot),
                        (&*class.index, &mut self.answer),
                        pass,
                        ends,
                        &mut self.listed,
                        near,
                    ),
                }
                continue;
            }
            if report == Report::Crossed && pass.is_unmoved_by(from, to, layer.span) {
                continue;
            }
            // A jump is searched at its start, and then at its end.
            let mut report = if is_step && pass.is_jump(from, to) { Report::Start } else { report };
            loop {
                let search = pass.search(from, to, report);
                if classes.len() == 1 || search.area.meets(&class.summary.area) {
                    let found = class.index.search(&search, &mut self.answer);
                    self.kernel.run(&Probe { test: &pass.test, from, to, report, except: slot }, found);
                }
                if !is_step || report != Report::Start {
                    break;
                }
                report = Report::End;
            }
        }
    }
}

/// Clears the marks, and marks the subject, if it is in the scene, so that it is not listed.
pub(super) fn reset<const D: usize>(listed: &mut Marks, scene: &Scene<D>, subject: Slot) {
    listed.cover(scene.slot_count() as Slot);
    listed.reset();
    if subject != Slot::MAX {
        listed.set_judged(subject);
    }
}

/// [`rule::holds`] for a gathered pair, taken from the kernel where it knows.
#[inline(always)]
pub fn verdict<const D: usize>(sight: Sight<D>, near: Near, pair: Pair, seen: bool) -> bool {
    // One layer knows nothing of the others.
    if near.has(Near::EXACT) && !sight.config().layered {
        near.has(if seen { Near::STAYS } else { Near::IS_IN })
    } else {
        (seen && near.has(Near::BY_RANGE) && near.has(Near::STAYS)) || rule::holds(sight, pair, seen)
    }
}
