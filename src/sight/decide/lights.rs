//! Decides which lights begin and end. They are settled before the views, which go by them.

use std::collections::BTreeSet;

use super::agenda::PREFETCHED;
use super::bulk_lights::review_in_bulk;
use super::gather::Subject;
use super::plan::SOURCES;
use super::scratch::Scratch;
use super::surroundings::Purpose;
use super::taken::{Lookers, Taken};
use crate::sight::rule;
use crate::sight::scene::{Body, Profile, Tie};
use crate::sight::state::Sight;
use crate::store::{Edit, LightDelta, Lights, Pair, VIEW, WATCHERS};
use crate::{Group, Slot, memory};

/// What a light takes while it is decided and stored, and for each group that it counts for.
const BYTES_PER_LIGHT: usize = 24;
const BYTES_PER_COUNT: usize = 48;

/// What the lights of one change will take.
#[derive(Clone, Default)]
struct Bill {
    bytes: usize,
    /// See [`Lights::missing_page`].
    pages: BTreeSet<Slot>,
}

impl Bill {
    /// Adds the lights that begin while so many end.
    fn add<'a>(&mut self, lights: &Lights, begun: &[Pair], ended: usize, groups_of: impl Fn(Slot) -> &'a [Group]) {
        for (at, &[source, target]) in begun.iter().enumerate() {
            // One that begins takes the room of one that ends.
            if at >= ended {
                self.bytes += BYTES_PER_LIGHT + BYTES_PER_COUNT * groups_of(source).len();
            }
            for page in [source, target].into_iter().filter_map(|end| lights.missing_page(end)) {
                self.bytes += usize::from(self.pages.insert(page)) * Lights::PAGE_BYTES;
            }
        }
    }
}

/// Decides the lights of the `taken`.
///
/// Returns whether all that begin or gain groups fit in `room` bytes. Those that end are always decided.
pub fn relight<const D: usize>(
    sight: Sight<D>,
    scratch: &mut Scratch<D>,
    taken: &[Taken],
    room: usize,
    delta: &mut LightDelta,
) -> bool {
    let (scene, lights, mut bill) = (sight.scene, sight.store.lights(), Bill::default());
    let groups_of = |source| scene.details().groups(source, Tie::SharesWith);
    let changed = || taken.iter().filter(|taken| taken.edit == Edit::Changed).map(|taken| taken.slot);
    scratch.begin(sight.capacity(), false);
    for source in changed() {
        scratch.agenda.call_for_review(source);
        bill.bytes += BYTES_PER_COUNT * lights.counts_added_by(source, groups_of(source));
    }
    let changed_count = scratch.agenda.called.len();
    let reviews_all = call_the_rest(sight, scratch, taken);
    if reviews_all {
        review_in_bulk(sight, scratch, changed_count, room / BYTES_PER_LIGHT, delta, |delta| {
            let mut with_bulk = bill.clone();
            with_bulk.add(lights, &delta.begun, delta.ended.len(), |source| lights.shared_with(source));
            let fits = with_bulk.bytes <= room;
            if fits {
                bill = with_bulk;
            }
            fits
        });
    }

    for at in 0..scratch.agenda.called.len() {
        let (slot, begun, ended) = (scratch.agenda.called[at], delta.begun.len(), delta.ended.len());
        if let Some(coming) = scratch.agenda.called.get(at..at + PREFETCHED) {
            lights.prefetch(coming[PREFETCHED - 1]);
            lights.pairs().set(coming[PREFETCHED / 2], VIEW).prefetch();
        }
        review_lights(sight, scratch, slot, delta);
        if !reviews_all {
            review_sources(sight, scratch, slot, delta);
        }
        // The settled groups are in the cache, and only the changed can have others.
        let groups_of = |source| if at < changed_count { groups_of(source) } else { lights.shared_with(source) };
        bill.add(lights, &delta.begun[begun..], delta.ended.len() - ended, groups_of);
        if bill.bytes > room {
            delta.begun.truncate(begun);
        }
    }
    for source in changed().filter(|&source| groups_of(source) != lights.shared_with(source)) {
        if bill.bytes <= room || lights.counts_added_by(source, groups_of(source)) == 0 {
            memory::push(&mut delta.regrouped, (source, groups_of(source).into()));
        }
    }
    bill.bytes <= room
}

/// Calls for review either all sources, or just the taken that have moved. Returns whether it is all.
fn call_the_rest<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, taken: &[Taken]) -> bool {
    let (scene, is_complete) = (sight.scene, taken.len() >= sight.store.line().len() && !sight.store.has_leftovers());
    let sources = Lookers {
        test: |profile: &Profile| profile.status.names(Tie::SharesWith),
        count: scene.census().sources,
        all_count: scene.census().sources,
        pair_count: sight.store.lights().pairs().count(),
        have_limits: false,
    };
    let reviews_all = is_complete && sources.call_all_if_cheaper(sight, taken, &mut scratch.agenda);
    if reviews_all {
        scratch.finder.expect_surveys(scene, sources.count, scene.layers()[0].lit_categories());
    } else {
        let moved = taken.iter().filter(|taken| taken.edit == Edit::Moved);
        moved.for_each(|taken| scratch.agenda.call_for_review(taken.slot));
    }
    reviews_all
}

/// Decides what an entity lights.
#[inline(never)]
fn review_lights<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, source: Slot, delta: &mut LightDelta) {
    let (scene, Scratch { finder, marks, .. }) = (sight.scene, scratch);
    let (own, lit) = (scene.side(source), sight.store.lights().pairs().set(source, VIEW));
    if !own.profile.status.names(Tie::SharesWith) {
        return lit.for_each(|target| delta.decide([source, target], true, false));
    }
    let lights = |target, was_lit| rule::has_in_range(scene, own, scene.side(target), was_lit);
    let mut judged = 0;
    let mut note = |target, was_lit, is_lit| {
        judged += usize::from(was_lit);
        delta.decide([source, target], was_lit, is_lit);
    };
    marks.reset_to_seen(lit);
    // A search for paths leaves out its own.
    if matches!(own.profile.body, Body::Path)
        && let Some(was_lit) = marks.claim(source)
    {
        note(source, was_lit, lights(source, was_lit));
    }
    finder.survey(scene, own, Purpose::Lights).judge_each(marks, (scene, own), lights, note);
    if judged < lit.len() {
        marks.for_each_seen(lit, |target| delta.decide([source, target], true, false));
    }
}

/// Decides by which sources an entity is lit, but for those that are under review.
fn review_sources<const D: usize>(sight: Sight<D>, scratch: &mut Scratch<D>, target: Slot, delta: &mut LightDelta) {
    let (scene, Scratch { finder, marks, agenda, .. }) = (sight.scene, scratch);
    let sources = sight.store.lights().pairs().set(target, WATCHERS);
    let near = finder.gather(scene, &Subject::of(scene, target, SOURCES)).iter().map(|near| near.slot);
    marks.reset_to_seen(sources);
    for source in sources.iter().chain(near).filter(|&source| !agenda.under_review.is_marked(source)) {
        if let Some(was_lit) = marks.claim(source) {
            delta.decide([source, target], was_lit, rule::lights(scene, [source, target], was_lit));
        }
    }
}
