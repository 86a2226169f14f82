//! Surveys the markers around one entity, class by class, and judges them with what the kernel has found out.

use super::crowd::Crowd;
use super::gather::{Finder, Subject, reset};
use super::paths::{Ends, paths_near};
use super::plan::{FOR_SURVEY, PRIVATE_TARGETS, Route, TARGETS, Wanted};
use crate::geometry::Aabb;
use crate::index::Search;
use crate::kernel::{Report, Surveyed};
use crate::metric::Shape;
use crate::sight::rule::{self, RangeSays};
use crate::sight::scene::{Eye, Scene, Side};
use crate::store::Marks;
use crate::{Slot, kernel};

/// A distance beyond which markers of at most `priority` are of no interest.
#[derive(Clone, Copy)]
pub struct Horizon {
    pub distance: f64,
    /// That, and what rounding may add.
    pub searched: f64,
    pub priority: i64,
}

/// What a survey is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// A watcher's view, but for the targets of its overrides.
    View(Option<Horizon>),
    /// What a source lights.
    Lights,
}

/// The markers that may be in range of an entity. It may be among them, and with layers one may come twice.
pub struct Surroundings<'a> {
    /// As if there were no tiles.
    pub lists: &'a Surveyed,
    /// Where it looks from, if tiles may hide some of them.
    pub eye: Option<Eye<'a>>,
}

impl Surroundings<'_> {
    /// Starts the markers that must be looked at on their way into the cache.
    #[inline]
    pub fn prefetch<const D: usize>(&self, scene: &Scene<D>) {
        let Surveyed { inside, unsure, .. } = self.lists;
        for list in [unsure].into_iter().chain(self.eye.map(|_| inside)) {
            list.iter().for_each(|&marker| kernel::prefetch(scene.position(marker)));
        }
    }

    /// Judges each marker that is not judged in `marks`, and tells `note` whether it was seen and is now.
    ///
    /// It asks `holds` about those that it is not sure of.
    #[inline(always)]
    pub fn judge_each<const D: usize>(
        &self,
        marks: &mut Marks,
        (scene, own): (&Scene<D>, Side<D>),
        holds: impl Fn(Slot, bool) -> bool,
        mut note: impl FnMut(Slot, bool, bool),
    ) {
        let Surveyed { inside, fringe, unsure } = self.lists;
        for &other in unsure.iter() {
            if let Some(seen) = marks.claim(other) {
                note(other, seen, holds(other, seen));
            }
        }
        // The fringe comes last, since what is on it in one layer may be inside in another.
        for (list, may_begin) in [(inside, true), (fringe, false)] {
            for &other in list.iter() {
                let Some(seen) = marks.claim(other).filter(|&seen| seen | may_begin) else { continue };
                let is_hidden = match &self.eye {
                    Some(eye) => rule::obstacle_from(eye, own, scene.side(other)).is_some(),
                    None => false,
                };
                note(other, seen, !is_hidden);
            }
        }
    }
}

impl<const D: usize> Finder<D> {
    /// Prepares for so many surveys of these categories. The scene must not change until [`Finder::end_surveys`].
    pub fn expect_surveys(&mut self, scene: &Scene<D>, count: usize, categories: u32) {
        if Crowd::may_pay(scene, count) && self.crowded_classes() == 0 {
            self.crowd.get_or_insert_default().pack(scene, categories);
        }
        scene.tiles().inspect(|tiles| tiles.warm_for(count));
    }

    /// See [`Crowd::classes`].
    #[inline]
    pub fn crowded_classes(&self) -> u64 {
        self.crowd.as_ref().map_or(0, |crowd| crowd.classes)
    }

    #[inline]
    pub fn end_surveys(&mut self) {
        if let Some(crowd) = &mut self.crowd {
            crowd.classes = 0;
        }
    }

    #[inline(always)]
    pub fn survey<'a>(&'a mut self, scene: &'a Scene<D>, own: Side<D>, purpose: Purpose) -> Surroundings<'a> {
        self.kernel.surveyed.clear();
        let (wanted, enough, horizon) = match purpose {
            Purpose::Lights => (TARGETS | PRIVATE_TARGETS, RangeSays::ItIsLit, None),
            Purpose::View(horizon) => {
                let wanted = if scene.census().private > 0 { self.survey_phases(scene, own.slot) } else { TARGETS };
                (wanted, RangeSays::ItHoldsUnlessOverridden, horizon)
            }
        };
        let tiles = scene.tiles().filter(|_| own.profile.minds_walls());
        let (crowded, mut searched) = (self.crowded_classes(), Aabb::EMPTY);
        for (number, layer) in scene.layers().iter().enumerate() {
            let key = Some(scene.profile_key(own.slot));
            let (mut done, at) = (0, self.plans.place_of(scene, number, own.profile, key, wanted | FOR_SURVEY));
            let Self { kernel, answer, plans, crowd, listed, .. } = self;
            for pass in &plans[at].passes {
                if pass.class_bit & done != 0 {
                    continue;
                }
                let class = &layer.classes.classes[pass.class];
                if let Some(paths) = class.summary.paths.as_ref().filter(|_| pass.route == Route::TheirPaths) {
                    kernel.clear();
                    reset(listed, scene, own.slot);
                    let ends = Ends { from: own.position, to: own.position, report: Report::End };
                    paths_near(paths, pass, ends, listed, &mut kernel.near);
                    kernel.survey_gathered(pass.range_says(enough) && tiles.is_none());
                    continue;
                }
                let is_outranked = |horizon: &Horizon| {
                    class.summary.bounds.markers.is_some_and(|markers| markers.top_priority <= horizon.priority)
                };
                let pass = match horizon.filter(is_outranked) {
                    Some(horizon) => &pass.within(horizon.searched),
                    None => pass,
                };
                let area = pass.outer(&Aabb::at(*own.position));
                let (test, range_suffices) = (&pass.test, pass.range_says(enough));
                if let Some(crowd) = crowd.as_deref().filter(|_| pass.class_bit & crowded != 0) {
                    kernel.survey(test, range_suffices, own.position, crowd.packed.search(&area));
                    done = crowded;
                } else if area.meets(&class.summary.area) {
                    kernel.survey(test, range_suffices, own.position, class.index.search(&Search::area(area), answer));
                } else {
                    continue;
                }
                searched = searched.hull(&area.on_floor());
            }
        }
        let eye = tiles.filter(|_| !searched.is_empty()).map(|tiles| Eye::at(tiles, own.position));
        // Under the cell shape, an area may end short of the positions that it finds.
        let has_cells = || scene.layers().iter().any(|layer| layer.metric.shape == Shape::Cell);
        Surroundings { lists: &self.kernel.surveyed, eye: eye.filter(|eye| !eye.is_clear_in(&searched) || has_cells()) }
    }

    /// Takes the members of small phases as unsure. Returns what is left to search for.
    #[inline(never)]
    fn survey_phases(&mut self, scene: &Scene<D>, slot: Slot) -> Wanted {
        self.kernel.clear();
        let wanted = self.list_phases(scene, &Subject::of(scene, slot, TARGETS));
        self.kernel.survey_gathered(false);
        wanted
    }
}
