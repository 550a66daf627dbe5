//! Actors that are read and written while they are not loaded.

use cellstream::persist::StateError;
use cellstream::{Event, World};
use cellstream_cook::Cooker;
use cellstream_tests::inline_jobs;

use super::*;

#[test]
fn a_batch_is_recalled_without_its_cells_or_assets() {
    let site = village();
    site.cook();
    let jobs = inline_jobs();
    let unpacked = Cooker::new(&jobs).live(site.world()).unwrap().current();
    for mut host in [Host::plain(&site), Host::start(&jobs, |world| world.build(unpacked).unwrap())] {
        assert!(matches!(host.world.field("vault", "door", "hp"), Err(StateError::NotRecalled { .. })));
        set_hp(&mut host, "gate", 7.0);
        assert_eq!(hp(&host, "gate"), 7.0, "what has been written needs no read");

        let recall = host.world.recall(["vault", "gate", "nobody"]);
        assert!(matches!(host.settle()[..], [Event::Recalled(id)] if id == recall));
        assert_eq!((hp(&host, "vault"), host.world.placement("vault").unwrap()), (100.0, at(FAR)));
        assert!(matches!(host.world.destroy("nobody"), Err(StateError::Unknown { .. })));
        assert!(matches!(host.world.spawn("vault", None, at(0.0)), Err(StateError::Taken { .. })));
        assert!(host.world.end_recall(recall) && !host.world.end_recall(recall));
        assert_eq!(host.world.stats().resident_bytes, 0);
    }
}

#[test]
fn a_write_to_an_actor_that_does_not_exist_is_reported_and_dropped() {
    let site = village();
    let (mut host, _) = play(&site);
    set_hp(&mut host, "valut", 1.0);
    assert!(matches!(host.settle()[..], [Event::Ownerless(id)] if id == ActorId::named("valut")));
    assert_eq!(saved(&mut host).actors().count(), 0);
}

#[test]
fn an_actor_whose_cell_is_damaged_cannot_be_read_and_keeps_its_state() {
    let site = village();
    let pack = site.cook();
    let cell = pack.find_actor(ActorId::named("vault")).unwrap().unwrap();
    let group = pack.group(pack.cell(cell).group);
    let path = pack.segments().nth(group.file.0 as usize).unwrap().0;
    let intact = std::fs::read(&path).unwrap();
    let mut damaged = intact.clone();
    damaged[group.offset as usize] ^= 1;
    std::fs::write(&path, damaged).unwrap();

    let mut host = Host::plain(&site).changing();
    host.add(Source::at([0.0; 3]));
    host.world.place("vault", at(3.0)).unwrap();
    assert_eq!(crate::failures(host.settle()).len(), 1);
    let read = |world: &mut World| {
        let recall = world.recall(["vault"]);
        world.wait_for_recalls();
        (world.field("vault", "door", "hp"), world.end_recall(recall)).0
    };
    assert!(matches!(read(&mut host.world), Err(StateError::Unreadable { .. })));
    std::fs::write(&path, intact).unwrap();
    host.world.retry_failures();
    host.settle();
    assert_eq!(host.actors(State::Activated), ["cart", "gate", "vault"]);
}
