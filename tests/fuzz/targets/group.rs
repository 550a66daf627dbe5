//! Fuzzes the validator of groups.
#![no_main]

use std::cell::RefCell;

use cellstream_harness::GroupHarness;

thread_local!(static HARNESS: RefCell<GroupHarness> = RefCell::default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    HARNESS.with_borrow_mut(|harness| harness.run(input));
});
