//! Plays call sequences against the linear scan.

#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| aoi::oracle::play(script));
