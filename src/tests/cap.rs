//! Crowds that are far too large for their `max_bytes`.

use proptest::prelude::*;

use crate::Id;
use crate::collision::{Collider, Fixture, Shape};
use crate::error::Error;
use crate::events::{Kind, Queue};
use crate::geometry::Point;
use crate::index::Structure;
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
