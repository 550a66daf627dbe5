//! The framework, and replication.

mod calls;
mod character;
mod game;
mod joining;
mod model;
mod players;
mod prediction;
mod replication;
mod travel;

use cellstream_tests::Site;

fn site() -> Site {
    Site::within(env!("CARGO_TARGET_TMPDIR"))
}
