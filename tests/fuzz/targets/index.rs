//! Fuzzes the validator of a pack's index.
#![no_main]

use std::cell::RefCell;

use cellstream_harness::IndexHarness;

thread_local!(static HARNESS: RefCell<IndexHarness> = RefCell::default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    HARNESS.with_borrow_mut(|harness| harness.run(input));
});
