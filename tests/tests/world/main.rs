//! Cooks worlds and streams them through the public API. It is one binary, so that it links once.

mod activation;
mod agents;
mod assets;
mod bounds;
mod budget;
mod classes;
mod components;
mod cooking;
mod counting;
mod damage;
mod detail;
mod device;
mod dropping;
mod encoders;
mod explaining;
mod faults;
mod gameplay;
mod generating;
mod grids;
mod layers;
mod loading;
mod locating;
mod lods;
mod memory;
mod mounting;
mod navigating;
mod oracle;
mod persisting;
mod prefetch;
mod proxies;
mod random;
mod reloading;
#[cfg(target_os = "linux")]
mod restricted;
mod saving;
mod sharing;
mod simulation;
mod sources;
mod streaming;
mod textures;
mod tiers;
mod unpacked;
mod watches;

use cellstream::{Event, Failure, Source, SourceId};
use cellstream_tests::{Host, Site};

/// The build folder is on a real file system, where direct reads need their alignment.
fn site() -> Site {
    Site::within(env!("CARGO_TARGET_TMPDIR"))
}

/// Cooks a world, and settles with a source at the origin.
fn play(site: &Site) -> (Host, SourceId) {
    site.cook();
    let mut host = Host::plain(site).changing();
    let player = host.add(Source::at([0.0; 3]));
    host.settle();
    (host, player)
}

fn failures(events: Vec<Event>) -> Vec<Failure> {
    let failure = |event| if let Event::Failed(failure) = event { Some(failure) } else { None };
    events.into_iter().filter_map(failure).collect()
}
