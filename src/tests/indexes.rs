//! Each index, at sizes where pages and nodes split and merge.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::geometry::{Aabb, Point};
use crate::index::{Entry, Found, Item, Layout, Place, Role, Scratch, Search, Structure};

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
