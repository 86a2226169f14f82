//! Crowds that are far too large for their `max_bytes`.

use proptest::prelude::*;

use crate::Id;
use crate::collision::{Collider, Fixture, Shape};
use crate::error::Error;
use crate::events::{Kind, Queue};
use crate::geometry::Point;
use crate::index::{Role, Structure};
use crate::oracle::assert_near_cap;
use crate::sight::{
    Body, Config, Layer, Lists, LodBand, NO_LIMIT, Options, Override, Profile, Space, Tie, Tile, Transfer,
};

const MAX_BYTES: usize = 256 << 10;

/// One kind of call, made for many ids.
#[derive(Clone, Copy, Debug)]
struct Wave {
    call: u8,
    count: Id,
    /// The side of the square that they go to.
    spread: f64,
    /// Which options they get.
    kind: u8,
}

impl Wave {
    fn options(self, plain: &Profile) -> Options {
        let (mut profile, mut lists) = (*plain, Lists::default());
        let mut name = |tie: Tie, count: i64| {
            lists.groups[Tie::Member as usize] = (0..count).collect();
            lists.groups[tie as usize] = (0..count).collect();
        };
        match self.kind {
            0 => profile.beacon = f64::INFINITY,
            1 => name(Tie::OnlyFor, 1),
            2 => name(Tie::AlwaysFor, 1),
            3 => name(Tie::SharesWith, 1),
            4 => name(Tie::SharesWith, 64),
            5 => {
                (profile.body, lists.path) =
                    (Body::Path, (0..16).map(|at| [at % 2 * 900, at * 50].map(f64::from)).collect())
            }
            _ => {}
        }
        Options { profile, heading: 0.0, lists: lists.boxed() }
    }

    fn places(self) -> impl Iterator<Item = (Id, Point<2>)> {
        (0..self.count)
            .map(move |id| (id, [0.754_877, 0.569_840].map(|ratio| (id as f64 * ratio).fract() * self.spread)))
    }
}

fn waves() -> impl Strategy<Value = Vec<Wave>> {
    let (counts, spreads) = (prop::sample::select(&[1, 150, 400, 2000]), prop::sample::select(&[5.0, 5.1, 200.0, 1e5]));
    let wave =
        (0..13u8, counts, spreads, 0..12u8).prop_map(|(call, count, spread, kind)| Wave { call, count, spread, kind });
    prop::collection::vec(wave, 12)
}

fn configs() -> impl Strategy<Value = Config> {
    (prop::sample::select(&Structure::ALL), any::<[bool; 6]>()).prop_map(|(structure, flags)| {
        let [deferred, moves, has_lod, has_margin, has_limit, has_tiles] = flags;
        let lod = (deferred && moves && has_lod).then_some(LodBand { distance: 1.0, every: 3 }).into_iter().collect();
        let layer = Layer { margin: if has_margin { 2.0 } else { 0.0 }, ..Layer::new(structure, 30.0) };
        let limit = if has_limit && has_lod { 100 } else { NO_LIMIT };
        let tile_size = (has_tiles && has_limit).then_some(1.0);
        Config { deferred, moves, lod, limit, tile_size, max_bytes: MAX_BYTES, ..Config::new(layer) }
    })
}

fn drain(queue: &mut Queue) {
    while let Some(call) = queue.next_call() {
        queue.advance(call);
    }
}

/// Refusals and stops are expected, so only the memory is looked at.
fn call<T>(space: &mut Space<2>, call: impl FnOnce(&mut Space<2>) -> T) {
    call(space);
    assert_near_cap(space.bytes(), MAX_BYTES);
    drain(space.queue());
}

fn play_on_space(space: &mut Space<2>, wave: Wave) {
    let (options, visible) = (wave.options(space.default_profile()), Vec::from_iter(0..wave.count));
    if wave.call < 2 {
        call(space, |space| {
            space.begin_staging();
            wave.places().for_each(|(id, to)| _ = space.stage(id, to));
            space.move_staged()
        });
    }
    for (id, position) in wave.places() {
        let transfer =
            Transfer { id, position, options: options.clone(), parent: None, visible: &visible, overrides: &[] };
        match wave.call {
            2..5 => call(space, |space| space.add(id, position, options.clone())),
            5 => call(space, |space| space.move_to(id, position)),
            6 => call(space, |space| space.remove(id)),
            7 if id < 150 => call(space, |space| space.adopt(&transfer)),
            8 => call(space, |space| space.set(id, options.clone())),
            9 if id % 2 == 0 => call(space, |space| space.release_view(id)),
            9 => call(space, |space| space.set_override(id, 0, Some(Override::Always))),
            10 => call(space, |space| space.attach(id, 0, position)),
            11 => call(space, |space| space.detach(id)),
            12 if id < 2 => {
                let tile = if id == 0 { Tile::Wall } else { Tile::Open };
                call(space, |space| space.set_tiles([0.0; 2], &[9; 9], |_, tiles| tiles.extend([tile; 9])))
            }
            _ => {}
        }
    }
    call(space, |space| space.flush(if wave.spread == 5.1 { 100 } else { usize::MAX }));
}

#[test]
fn releasing_views_at_the_cap_brings_in_no_pairs_that_wait() {
    let mut space = Space::new(Config { max_bytes: MAX_BYTES, ..Config::new(Layer::new(Structure::Quadtree, 30.0)) });
    [Kind::Leave, Kind::Enter, Kind::Batch].into_iter().for_each(|kind| space.queue().attach(kind));
    // They arrive far apart, crowd together, and release their views.
    for (call, spread) in [(2, 1e5), (0, 5.0), (9, 5.0)] {
        play_on_space(&mut space, Wave { call, count: 1000, spread, kind: 6 });
    }
    assert!(space.waiting_count() > 0);
}

proptest! {
    #![proptest_config(super::seeded(40))]

    #[test]
    fn a_space_stays_near_its_cap(config in configs(), waves in waves()) {
        let mut space = Space::new(config);
        for kind in [Kind::Leave, Kind::Enter, Kind::Move, Kind::Batch, Kind::Watched] {
            space.queue().attach(kind);
        }
        waves.into_iter().for_each(|wave| play_on_space(&mut space, wave));
    }

    #[test]
    fn a_collider_stays_near_its_cap(waves in waves()) {
        let mut world = Collider::new(Structure::Quadtree, MAX_BYTES);
        world.queue().attach(Kind::Leave);
        world.queue().attach(Kind::Enter);
        let fixture = Fixture { shape: Shape::Ball(9.0), callback: 1, ..Fixture::POINT };
        for wave in waves {
            for (id, position) in wave.places() {
                match wave.call {
                    0..4 => _ = world.add(id, position, &fixture),
                    4..8 => _ = world.move_to(id, position),
                    _ => _ = world.remove(id),
                }
                assert_near_cap(world.bytes(), MAX_BYTES);
            }
            _ = world.step();
            assert_near_cap(world.bytes(), MAX_BYTES);
            drain(world.queue());
        }
    }
}

#[test]
fn a_move_that_waits_through_a_compaction_is_settled() {
    let layer = Layer { cell_size: 1.0, ..Layer::new(Structure::Grid, 30.0) };
    let mut space = Space::new(Config { deferred: true, max_bytes: MAX_BYTES, ..Config::new(layer) });
    let (watcher, marker) = (*space.default_profile(), Profile::MARKER);
    let idle = Profile { role: Default::default(), ..marker };
    space.add(1, [0.0, 0.0], &watcher).unwrap();
    space.add(2, [5000.0, 0.0], &marker).unwrap();
    (3..200).for_each(|id| space.add(id, [0.0, 0.0], &idle).unwrap());
    (3..50).for_each(|id| assert!(space.remove(id)));
    space.flush(usize::MAX).unwrap();

    space.move_to(2, [1.0, 0.0]).unwrap();
    let refusal = (200..).find_map(|id| space.add(id, [0.0, 0.0], &idle).err());
    assert_eq!(refusal, Some(Error::OverLimit(MAX_BYTES)));
    (50..2 * space.count() as Id).for_each(|id| _ = space.remove(id));
    space.flush(usize::MAX).unwrap();
    assert!(space.reads().sees(1, 2));
}

fn sharing(groups: std::ops::Range<i64>) -> Options {
    let mut lists = Lists::default();
    lists.groups[Tie::SharesWith as usize] = groups.collect();
    Options { profile: Profile { radius: 30.0, ..Profile::MARKER }, heading: 0.0, lists: lists.boxed() }
}

fn space_with_markers(deferred: bool, count: Id) -> Space<2> {
    let mut space =
        Space::new(Config { deferred, max_bytes: MAX_BYTES, ..Config::new(Layer::new(Structure::Grid, 30.0)) });
    (0..count).for_each(|id| space.add(id, [5.0, 0.0], &Profile::MARKER).unwrap());
    space
}

type Change = fn(&mut Space<2>) -> Result<(), Error>;

fn assert_stops(space: &mut Space<2>, change: Change) {
    assert_eq!(change(space), Err(Error::Stopped(MAX_BYTES)));
    assert_near_cap(space.bytes(), MAX_BYTES);
}

fn count_lit(space: &mut Space<2>, group: i64) -> usize {
    let mut lit = Vec::new();
    space.reads().lit(group, &mut lit);
    lit.len()
}

#[test]
fn a_source_that_lights_a_crowd_for_many_groups_waits() {
    let mut space = space_with_markers(false, 700);
    space.add(-1, [900.0, 0.0], sharing(0..64)).unwrap();
    assert_stops(&mut space, |space| space.move_to(-1, [0.0; 2]));
    space.set(-1, sharing(0..1)).unwrap();
    space.flush(usize::MAX).unwrap();
    assert_eq!(count_lit(&mut space, 0), 701);
}

#[test]
fn a_source_that_lights_a_few_in_every_page_of_slots_waits() {
    let mut space = space_with_markers(false, 0);
    let idle = Profile { role: Role::default(), ..Profile::MARKER };
    (0..3200).for_each(|id| space.add(id, [0.0; 2], if id % 16 == 0 { &Profile::MARKER } else { &idle }).unwrap());
    space.add(-1, [900.0, 0.0], sharing(0..1)).unwrap();
    assert_stops(&mut space, |space| space.move_to(-1, [0.0; 2]));
}

#[test]
fn sources_that_take_on_many_groups_wait() {
    let mut space = space_with_markers(true, 100);
    (1..11).for_each(|id| space.add(-id, [0.0; 2], sharing(0..1)).unwrap());
    space.flush(usize::MAX).unwrap();
    (1..11).for_each(|id| space.set(-id, sharing(64 * id..64 * id + 64)).unwrap());
    assert_stops(&mut space, |space| space.flush(usize::MAX));
    (1..11).for_each(|id| space.set(-id, sharing(7..8)).unwrap());
    space.flush(usize::MAX).unwrap();
    assert_eq!([0, 7, 64].map(|group| count_lit(&mut space, group)), [0, 110, 0]);
}

#[test]
fn riders_wait_when_their_parent_gains_a_place_in_many_limited_views() {
    let uncover: [Change; 2] =
        [|space| space.move_to(-1, [9.0, 0.0]), |space| space.set(-1, &Profile { category: 0, ..Profile::MARKER })];
    for uncover in uncover {
        let mut space = space_with_markers(false, 200);
        let watcher = Profile { role: Role::WATCHER, limit: 1, ..*space.default_profile() };
        (1..200).for_each(|id| space.attach(id, 0, [0.0; 2]).unwrap());
        space.add(-1, [1.0, 0.0], &Profile::MARKER).unwrap();
        (200..400).for_each(|id| space.add(id, [0.0; 2], &watcher).unwrap());
        assert_stops(&mut space, uncover);
        (201..400).for_each(|id| assert!(space.remove(id)));
        space.flush(usize::MAX).unwrap();
        assert_eq!(space.pair_count(), 200);
    }
}

#[test]
fn a_crowd_that_a_tower_has_no_room_to_spread_stays_where_it_is() {
    for deferred in [false, true] {
        let layer = Layer { cell_size: 10.0, ..Layer::new(Structure::Tower, 30.0) };
        let mut space = Space::new(Config { deferred, max_bytes: MAX_BYTES, ..Config::new(layer) });
        let watcher = Profile { role: Role::WATCHER, ..*space.default_profile() };
        (0..300).for_each(|id| space.add(id, [0.0; 2], &watcher).unwrap());
        space.add(-1, [0.0; 2], &Profile::MARKER).unwrap();
        space.flush(usize::MAX).unwrap();
        space.begin_staging();
        (0..300).for_each(|id| space.stage(id, [1000.0 * id as f64, 0.0]).unwrap());
        assert_eq!(space.move_staged(), Err(Error::OverLimit(MAX_BYTES)));
        assert!((0..300).all(|id| space.position(id) == Some([0.0; 2])));
        space.move_to(0, [1000.0, 0.0]).unwrap();
        space.flush(usize::MAX).unwrap();
        assert_eq!(space.pair_count(), 299);
    }
}
