//! Worlds and hosts shared by the tests that cross crates.
