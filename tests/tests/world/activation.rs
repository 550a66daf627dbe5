//! How actors reach the host: in bounded batches, and shown only when the host allows it.

use std::time::Duration;

use cellstream::{CellId, Event, Pace, Source, State};
use cellstream_tests::{Host, Site, disk};

use crate::site;

fn crowd(actors: usize) -> Site {
    let site = site();
    let actor = |nth| format!("[[actor]]\nid = '{nth}'\nposition = [{}, 0, 1]\n", nth % 60);
    site.write("actors/crowd.toml", String::from_iter((0..actors).map(actor)));
    assert_eq!(site.cook().cells().len(), 1);
    site
}

#[test]
fn twenty_thousand_actors_in_one_cell_come_and_go_in_bounded_frames() {
    let site = crowd(20_000);
    let mut host = Host::simulated(&site, disk(0), |world| world.pace(Pace::Events(3)));
    let camera = host.add(Source::at([0.0; 3]));
    for (x, state) in [(0.0, State::Activated), (1e4, State::Unloaded)] {
        host.world.move_source(camera, [x, 0.0, 0.0]).unwrap();
        let mut total = 0;
        while !host.world.is_settled() {
            let events = host.frame();
            let sizes = events.iter().map(|event| match event {
                Event::Arrived(batch) | Event::Left(batch) => batch.rows().len(),
                _ => 0,
            });
            assert!(events.len() <= 3 && sizes.clone().all(|size| size <= 256), "{events:?}");
            total += sizes.sum::<usize>();
        }
        assert_eq!((total, host.world.cell_state(CellId(0))), (20_000, state));
    }
    host.unload();
}

#[test]
fn a_frame_with_no_time_or_events_to_spend_still_gives_one() {
    let site = crowd(1000);
    for pace in [Pace::Time(Duration::ZERO), Pace::Events(0)] {
        let mut host = Host::simulated(&site, disk(0), |world| world.pace(pace));
        host.add(Source::at([0.0; 3]));
        let counts = (0..20).map(|_| host.frame().len()).filter(|&count| count > 0);
        // Four batches that arrive, a swap, and four that begin to play, between falling behind and catching up.
        assert_eq!(Vec::from_iter(counts), [1; 11], "{pace:?}");
        host.unload();
    }
}

#[test]
fn a_held_cell_stays_hidden_until_it_is_allowed() {
    let site = crowd(600);
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    host.settle_with(|world, event| match event {
        Event::Arrived(batch) if batch.rows().start == 0 => world.hold_activation(batch.cell()),
        _ => {}
    });
    assert!((0..10).all(|_| host.frame().is_empty()));
    assert_eq!(host.actors(State::Loaded).len(), 600);
    host.world.allow_activation(CellId(0));
    assert!(matches!(host.settle()[..], [Event::Swap(_), Event::BeginPlay(_), ..]));
    assert_eq!(host.actors(State::Activated).len(), 600);
    host.unload();
}

#[test]
fn a_hold_ends_with_the_last_actor_to_leave_however_soon_the_cell_returns() {
    let site = crowd(300);
    for frames_away in 0..6 {
        let mut host = Host::simulated(&site, disk(0), |world| world.pace(Pace::Events(1)));
        let camera = host.add(Source::at([0.0; 3]));
        host.settle_with(|world, _| world.hold_activation(CellId(0)));
        host.world.move_source(camera, [1e4; 3]).unwrap();
        let batches_gone = (0..frames_away).map(|_| host.frame().len()).sum::<usize>();
        host.world.move_source(camera, [0.0; 3]).unwrap();
        host.settle();
        let expected = if batches_gone == 2 { State::Activated } else { State::Loaded };
        assert_eq!(host.world.cell_state(CellId(0)), expected, "after {frames_away} frames away");
        host.unload();
    }
}
