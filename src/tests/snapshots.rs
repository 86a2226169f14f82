//! Snapshots of spaces.

use proptest::prelude::*;

use crate::oracle::play_forged;
use crate::oracle::snapshots::play_twins;

proptest! {
    #![proptest_config(super::seeded(150))]

    #[test]
    fn a_restored_space_goes_on_like_its_original(script in prop::collection::vec(any::<u8>(), 0..4000)) {
        play_twins::<2>(&script);
        play_twins::<3>(&script);
    }

    #[test]
    fn a_forged_snapshot_is_refused_or_sound(script in prop::collection::vec(any::<u8>(), 200..1500)) {
        play_forged(&script);
    }
}
