//! Reads any bytes as a packet, which must give messages or a refusal.

#![no_main]

use aoi::sync::protobuf::Packet;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(packet) = Packet::open(bytes) {
        (0..packet.message_count()).for_each(|at| _ = packet.message(at));
    }
});
