//! Fuzzes the decoder of the messages and packets of servers and clients.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    cellstream_harness::messages::run(input);
});
