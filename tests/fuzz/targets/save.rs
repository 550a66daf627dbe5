//! Fuzzes the readers of both forms of a save.
#![no_main]

use cellstream_harness::SaveHarness;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    SaveHarness::run(input);
});
