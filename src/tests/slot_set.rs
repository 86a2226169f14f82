//! A set of slots, through the sizes at which it changes its form.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::store::SlotSet;

/// Fills a set, churns it and then empties it. Returns the most that it held, and its bytes at the end.
fn play(changes: &[(u32, i32)], odds_of_adding: [i32; 4]) -> (usize, usize) {
    let (mut set, mut held, mut most, mut bytes) = (SlotSet::default(), BTreeSet::new(), 0, 0);
    for (turn, &(number, roll)) in changes.iter().enumerate() {
        let (slot, adds) = (number * 64, roll < odds_of_adding[turn * 4 / changes.len()]);
        assert_eq!(set.contains(slot), held.contains(&slot));
        if adds && held.insert(slot) {
            bytes += set.insert(slot);
        } else if !adds && held.remove(&slot) {
            bytes += set.remove(slot);
        }
        assert_eq!((set.len(), set.bytes() as isize), (held.len(), bytes));
        if turn % 3000 == 0 {
            set.shrink_to_fit();
            bytes = set.bytes() as isize;
            assert_eq!(set.iter().collect::<BTreeSet<_>>(), held);
            assert_eq!(set.renumbered(|slot| slot).iter().collect::<BTreeSet<_>>(), held);
        }
        most = most.max(set.len());
    }
    (most, set.bytes())
}

proptest! {
    #![proptest_config(super::seeded(4))]

    #[test]
    fn a_large_set_holds_what_was_put_in(changes in prop::collection::vec((0..2000u32, 0..40), 40_000)) {
        let (most, bytes) = play(&changes, [39, 20, 0, 0]);
        prop_assert!(most > 1500 && bytes < 2048);
    }

    #[test]
    fn a_small_set_gives_its_allocation_back(changes in prop::collection::vec((0..9u32, 0..40), 2000)) {
        let (most, bytes) = play(&changes, [30, 20, 15, 0]);
        prop_assert!(most > 5 && bytes == 0);
    }
}
