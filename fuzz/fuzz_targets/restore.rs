//! Restores forged snapshots, each with its checksum repaired, and plays on those that are accepted.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| aoi::oracle::play_forged(bytes));
