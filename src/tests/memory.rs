//! Memory, as a counting allocator sees it.

use allocation_counter::measure;

use crate::collision::{Collider, Fixture, Shape as BodyShape};
use crate::events::{Kind, Queue};
use crate::geometry::Point;
use crate::index::Structure;
use crate::metric::Shape;
use crate::sight::{Config, Layer, LodBand, Profile, Space};

const COUNT: i64 = 2000;

/// An even scatter over 500 by 500, in which each entity walks a loop of eight steps.
fn position(id: i64, tick: i64) -> Point<2> {
    let turn = (id + tick) as f64 % 8.0 * std::f64::consts::FRAC_PI_4;
    let scatter = |ratio: f64| (id as f64 * ratio).fract() * 500.0;
    [scatter(0.754_877_666) + 3.0 * turn.cos(), scatter(0.569_840_291) + 3.0 * turn.sin()]
}

fn drain(queue: &mut Queue) -> usize {
    std::iter::from_fn(|| queue.next_call().map(|call| queue.advance(call))).count()
}

fn configs(structure: Structure) -> [Config; 6] {
    let layer = Layer::new(structure, 30.0);
    let (with_margin, lod) = (Config::new(Layer { margin: 2.0, ..layer }), vec![LodBand { distance: 9.0, every: 4 }]);
    [
        Config::new(layer),
        Config::new(Layer { shape: Shape::Cell, ..layer }),
        with_margin.clone(),
        Config { deferred: true, moves: true, ..Config::new(layer) },
        Config { deferred: true, moves: true, lod, ..Config::new(layer) },
        Config { deferred: true, limit: 10, ..with_margin },
    ]
}

fn populate(config: Config) -> Box<Space<2>> {
    let mut space = Box::new(Space::new(config));
    for kind in [Kind::Leave, Kind::Enter, Kind::Batch] {
        space.queue().attach(kind);
    }
    for id in 0..COUNT {
        space.add(id, position(id, 0), &space.default_profile().clone()).unwrap();
        drain(space.queue());
    }
    space
}

/// Returns the number of events.
fn walk_one_loop(space: &mut Space<2>) -> usize {
    let mut events = 0;
    for tick in 1..=8 {
        for id in 0..COUNT {
            space.move_to(id, position(id, tick)).unwrap();
            events += drain(space.queue());
        }
        space.flush(usize::MAX).unwrap();
        events += drain(space.queue());
    }
    events
}

/// Builds something, and returns it with the bytes that it holds.
fn weigh<T>(build: impl FnOnce() -> T) -> (T, usize) {
    let mut built = None;
    let bytes = measure(|| built = Some(build())).bytes_current as usize;
    (built.unwrap(), bytes)
}

fn assert_close(reported: usize, counted: usize, what: &dyn std::fmt::Debug) {
    assert!(reported.abs_diff(counted) <= counted / 10, "{reported} bytes reported, {counted} counted: {what:?}");
}

#[test]
fn a_steady_walk_allocates_nothing() {
    for config in Structure::ALL.into_iter().flat_map(configs) {
        let mut space = populate(config.clone());
        (0..4).for_each(|_| _ = walk_one_loop(&mut space));
        let allocations = measure(|| assert!(walk_one_loop(&mut space) > 1000)).count_total;
        assert_eq!(allocations, 0, "{config:?}");
    }
}

#[test]
fn a_space_reports_its_memory_within_a_tenth() {
    for config in Structure::ALL.into_iter().flat_map(configs) {
        let (space, counted) = weigh(|| {
            let mut space = populate(config.clone());
            walk_one_loop(&mut space);
            space
        });
        assert_close(space.bytes(), counted, &config);
    }
}

#[test]
fn thinly_spread_entities_are_reported_within_a_tenth() {
    for structure in Structure::ALL {
        let (space, counted) = weigh(|| populate(Config::new(Layer::new(structure, 0.5))));
        assert_close(space.bytes(), counted, &structure);
    }
}

#[test]
fn a_collider_reports_its_memory_within_a_tenth() {
    for structure in [Structure::Quadtree, Structure::Rtree] {
        let (world, counted) = weigh(|| {
            let mut world = Box::new(Collider::new(structure, usize::MAX));
            let fixture = Fixture { shape: BodyShape::Ball(7.0), ..Fixture::POINT };
            (0..COUNT).for_each(|id| world.add(id, position(id, 0), &fixture).unwrap());
            world.step().unwrap();
            world
        });
        assert_close(world.bytes(), counted, &structure);
    }
}

#[test]
fn an_empty_space_takes_under_4_kib() {
    for structure in Structure::ALL {
        assert!(weigh(|| Box::new(Space::<3>::new(Config::new(Layer::new(structure, 30.0))))).1 < 4096);
    }
}

#[test]
fn a_plain_grid_takes_at_most_200_bytes_per_entity() {
    let (_, bytes) = weigh(|| populate(Config::new(Layer::new(Structure::Grid, 30.0))));
    assert!(bytes <= 200 * COUNT as usize, "{bytes}");
}

#[test]
fn a_large_crowd_that_leaves_slowly_is_compacted_late_and_freed_over_some_ticks() {
    const CROWD: i64 = 80_000;
    let mut space = Space::new(Config { deferred: true, ..Config::new(Layer::new(Structure::Grid, 30.0)) });
    (0..CROWD).for_each(|id| space.add(id, position(id, 0), &Profile::MARKER).unwrap());
    space.flush(usize::MAX).unwrap();
    let (slots, peak, mut bytes_since) = (space.sight().capacity(), space.bytes(), Vec::new());
    for id in 0..CROWD {
        space.remove(id);
        if id % 100 == 99 {
            space.flush(usize::MAX).unwrap();
            let is_compacted = space.sight().capacity() < slots;
            assert_eq!(is_compacted, space.count() <= 1400, "{} left", space.count());
            bytes_since.extend(is_compacted.then(|| space.bytes()));
        }
    }
    assert!(bytes_since[..4].is_sorted_by(|more, less| *more > less + (1 << 19)), "{bytes_since:?}");
    assert!(bytes_since[3] < peak / 20, "{bytes_since:?} of {peak}");
}

#[test]
fn memory_comes_back_when_a_crowd_leaves() {
    for config in Structure::ALL.into_iter().flat_map(configs) {
        let (_, bytes) = weigh(|| {
            let mut space = populate(config.clone());
            walk_one_loop(&mut space);
            (5..COUNT).for_each(|id| assert!(space.remove(id)));
            space.flush(usize::MAX).unwrap();
            drain(space.queue());
            space
        });
        assert!(bytes < 64 << 10, "{bytes} bytes: {config:?}");
    }
}
