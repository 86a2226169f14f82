//! Each index, at sizes where pages and nodes split and merge.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::geometry::{Aabb, Point};
use crate::index::{Entry, Found, Index, Item, Layout, Place, Role, Scratch, Search, Structure};

const SLOTS: u32 = 600;

fn point() -> impl Strategy<Value = Point<2>> {
    prop_oneof![20 => prop::array::uniform2(-100.0..100.0), 6 => Just([3.0, 3.0]), 1 => Just([1e12, -1e12])]
}

proptest! {
    #![proptest_config(super::seeded(12))]

    #[test]
    fn an_index_stays_sound_and_finds_each_point_once(
        changes in prop::collection::vec((0..SLOTS, point(), 0..10), 3000),
    ) {
        for structure in Structure::ALL {
            let bounds = Some(Aabb { min: [-50.0; 2], max: [50.0; 2] });
            let mut index = structure.build(&Layout { cell: [10.0; 2], bounds, bounds_budget: usize::MAX });
            let (mut places, mut held) = ([Place::default(); SLOTS as usize], BTreeMap::new());
            for (turn, &(slot, position, roll)) in changes.iter().enumerate() {
                let area = Aabb::at(position).widened([12.0; 2]).clamped();
                let item = Item { entry: Entry { slot, position, role: Role::BOTH }, view: Some(area) };
                // The first half mostly fills it, and the second mostly empties it.
                if roll < if turn < changes.len() / 2 { 1 } else { 9 } {
                    held.remove(&slot).into_iter().for_each(|_| index.remove(slot, &mut places));
                } else if held.insert(slot, item.entry).is_some() {
                    index.update(&item, &mut places);
                } else {
                    index.insert(&item, &mut places);
                }
                if turn % 50 == 0 {
                    let (mut all, mut found) = (index.validate(&places), Vec::new());
                    let mut scratch = Scratch::default();
                    let Found { blocks, picks } = index.search(&Search::area(area), &mut scratch);
                    found.extend(picks.iter().flat_map(|&pick| blocks[pick as usize].entries()));
                    found.retain(|entry: &Entry<2>| area.contains(&entry.position));
                    [&mut all, &mut found].into_iter().for_each(|entries| entries.sort_by_key(|entry| entry.slot));
                    prop_assert_eq!(&all, &held.values().copied().collect::<Vec<_>>());
                    all.retain(|entry| area.contains(&entry.position));
                    prop_assert_eq!(found, all);
                }
            }
        }
    }
}

/// The slots in an area, and how many points the index returned to find them.
fn found_in(index: &dyn Index<2>, area: Aabb<2>) -> (Vec<u32>, usize) {
    let mut scratch = Scratch::default();
    let Found { blocks, picks } = index.search(&Search::area(area), &mut scratch);
    let returned: Vec<_> = picks.iter().flat_map(|&pick| blocks[pick as usize].entries()).collect();
    let mut slots: Vec<_> = returned.iter().filter(|it| area.contains(&it.position)).map(|it| it.slot).collect();
    slots.sort_unstable();
    (slots, returned.len())
}

fn marker(slot: u32, position: Point<2>) -> Item<2> {
    Item { entry: Entry { slot, position, role: Role::MARKER }, view: None }
}

proptest! {
    #![proptest_config(super::seeded(6))]

    #[test]
    fn wide_searches_of_a_sparse_grid_return_little_and_miss_nothing(
        start in prop::collection::vec(prop::array::uniform2(-1e6..1e6), SLOTS as usize),
        turns in prop::collection::vec((0..SLOTS, prop::array::uniform2(-1e6..1e6), 1.7..5.0f64), 400),
    ) {
        let mut index = Structure::Grid.build(&Layout { cell: [10.0; 2], bounds: None, bounds_budget: 0 });
        let (mut places, mut at) = ([Place::default(); SLOTS as usize], start);
        (0..SLOTS).for_each(|slot| index.insert(&marker(slot, at[slot as usize]), &mut places));
        for (turn, &(slot, position, magnitude)) in turns.iter().enumerate() {
            // Every other move is a step, which may keep its cell. The area ends exactly on the point.
            let to = if turn % 2 == 0 { position } else { at[slot as usize].map(|x| x + 6.0) };
            at[slot as usize] = to;
            index.update(&marker(slot, to), &mut places);
            let area = Aabb { min: to, max: to.map(|x| x + 10f64.powf(magnitude)) };
            let (found, returned) = found_in(&*index, area);
            prop_assert_eq!(found, (0..SLOTS).filter(|&slot| area.contains(&at[slot as usize])).collect::<Vec<_>>());
            prop_assert!(turn < 100 || returned < SLOTS as usize / 10);
        }
        index.validate(&places);

        let with_overview = index.bytes();
        for slot in (0..SLOTS).cycle().take(20 * SLOTS as usize) {
            at[slot as usize][0] += 10.0;
            index.update(&marker(slot, at[slot as usize]), &mut places);
        }
        prop_assert!(index.bytes() < with_overview, "an overview that nobody uses is dropped");
    }
}

#[test]
fn bounds_cost_memory_as_points_arrive_and_follow_them() {
    let bounds = Some(Aabb { min: [0.0; 2], max: [10_000.0; 2] });
    let mut index = Structure::Grid.build(&Layout { cell: [10.0; 2], bounds, bounds_budget: usize::MAX });
    let mut places = [Place::default(); SLOTS as usize];
    let spot = |slot: u32, shift: f64| [f64::from(slot % 25) * 9.0 + shift, f64::from(slot / 25) * 9.0 + shift];
    for slot in 0..SLOTS {
        index.insert(&marker(slot, spot(slot, -50.0)), &mut places);
        assert!(index.bytes() < 1000 * (slot as usize + 2));
    }
    // The party crosses the bounds, and leaves them.
    for shift in (0..110).map(|step| f64::from(step) * 97.0) {
        (0..SLOTS).for_each(|slot| _ = index.update(&marker(slot, spot(slot, shift)), &mut places));
        assert_eq!(index.validate(&places).len(), SLOTS as usize);
        assert_eq!(found_in(&*index, Aabb { min: spot(0, shift), max: spot(26, shift) }).0, [0, 1, 25, 26]);
        assert!(index.bytes() < 1000 * SLOTS as usize);
    }
}
