//! A set of slots, through the sizes at which it changes its form.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::store::SlotSet;

proptest! {
    #![proptest_config(super::seeded(4))]

    #[test]
    fn a_slot_set_holds_what_was_put_in(changes in prop::collection::vec((0..2000u32, 0..40), 40_000)) {
        let (mut set, mut held, mut most) = (SlotSet::default(), BTreeSet::new(), 0);
        for (turn, &(number, roll)) in changes.iter().enumerate() {
            // It fills, churns and then empties.
            let (slot, adds) = (number * 64, roll < [39, 20, 0, 0][turn * 4 / changes.len()]);
            prop_assert_eq!(set.contains(slot), held.contains(&slot));
            if adds && held.insert(slot) {
                set.insert(slot);
            } else if !adds && held.remove(&slot) {
                set.remove(slot);
            }
            if turn % 3000 == 0 {
                set.shrink_to_fit();
                prop_assert_eq!(set.len(), held.len());
                prop_assert_eq!(&set.iter().collect::<BTreeSet<_>>(), &held);
                prop_assert_eq!(&set.renumbered(|slot| slot).iter().collect::<BTreeSet<_>>(), &held);
            }
            most = most.max(set.len());
        }
        prop_assert!(most > 1500 && set.bytes() < 2048);
    }
}
