//! Tests of the core, without Lua.

mod cap;
mod indexes;
mod kernel;
mod memory;
mod slot_set;
mod snapshots;
mod sync_cap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Seeded, so that a failure repeats. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more or other cases.
fn seeded(cases: u32) -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, max_shrink_time: 10_000, ..ProptestConfig::default() };
    let is_set = |name| std::env::var_os(name).is_some();
    ProptestConfig {
        cases: if is_set("PROPTEST_CASES") { config.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { config.rng_seed } else { RngSeed::Fixed(1) },
        ..config
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn spaces_and_colliders_agree_with_a_linear_scan(script in prop::collection::vec(any::<u8>(), 0..4000)) {
        crate::oracle::play(&script);
    }
}
