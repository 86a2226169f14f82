//! Snapshots of spaces.

use proptest::prelude::*;

use crate::oracle::snapshots::play_twins;

proptest! {
    #![proptest_config(super::seeded(150))]

    #[test]
    fn a_restored_space_goes_on_like_its_original(script in prop::collection::vec(any::<u8>(), 0..4000)) {
        play_twins::<2>(&script);
        play_twins::<3>(&script);
    }
}
