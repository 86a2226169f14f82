//! Snapshots of spaces.

use allocation_counter::measure;
use proptest::prelude::*;

use crate::index::Structure;
use crate::oracle::play_forged;
use crate::oracle::snapshots::play_twins;
use crate::sight::{Config, Layer, SavedSpace, Space};
use crate::snapshot::Flaw;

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

/// Whether the entities, their index or their pairs pass the cap, restoring stops there.
#[test]
fn restoring_takes_no_more_than_max_bytes() {
    for (structure, (count, spacing)) in
        Structure::ALL.into_iter().flat_map(|one| [(one, (8000, 99.0)), (one, (600, 0.0))])
    {
        let mut space = Space::<2>::new(Config { deferred: true, ..Config::new(Layer::new(structure, 30.0)) });
        (0..count).for_each(|id| space.add_default(id, [id as f64 * spacing; 2]).unwrap());
        space.flush(usize::MAX).unwrap();
        let snapshot = space.snapshot(&[]);
        for (max_bytes, fits) in [(600_000, false), (30_000_000, true)] {
            let mut outcome = Ok(0);
            let restore = || SavedSpace::open(&snapshot, Some(max_bytes))?.restore::<2>();
            let peak = measure(|| outcome = restore().map(|space| space.pair_count())).bytes_max as usize;
            assert_eq!(outcome, if fits { Ok(space.pair_count()) } else { Err(Flaw::TooLarge(max_bytes)) });
            // A table that grows is counted twice for a moment, and one batch is being read.
            assert!(peak <= max_bytes + max_bytes / 2, "{structure:?}: {peak} bytes under a cap of {max_bytes}");
        }
    }
}
