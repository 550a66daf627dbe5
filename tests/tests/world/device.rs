//! A host that copies assets to a GPU: the second budget, discarding, and losing the device.

use cellstream::pack::write::{Contents, PackWriter, SegmentWriter};
use cellstream::pack::{GroupId, Kind, Object, RootInfo, Settings};
use cellstream::{AssetId, Cause, Event, Source, State, UploadError, World};
use cellstream_tests::{Host, Site, disk, inline_jobs, noise};

use crate::{failures, site};

const PICTURE: usize = 100_000;

/// Each sign has a picture of its own, and is one cell further from the origin than the last.
fn signs(count: u32) -> Site {
    let site = site();
    site.write("world.toml", "grid = [{ name = 'main', cell_size = 16, loading_range = 500 }]");
    for nth in 0..count {
        site.asset(&format!("picture{nth}"), noise(nth.into(), PICTURE), "class = 'render'\nroot = true");
        site.actor(&format!("sign{nth}"), f64::from(nth) * 16.0 + 1.0, &format!("assets = ['picture{nth}']"));
    }
    site.cook();
    site
}

fn watching(site: &Site, memory: usize, device: usize) -> Host {
    let mut host = Host::simulated(site, disk(5), |world| world.memory_budget(memory).device_budget(device));
    host.add(Source::at([0.0; 3]));
    host
}

fn discard(host: &mut Host, id: AssetId) {
    assert!(host.discard(id));
}

#[test]
fn discarding_frees_the_budget_and_keeps_the_asset_resident() {
    let site = signs(8);
    let mut host = watching(&site, 5 * PICTURE / 2, usize::MAX);
    host.settle();
    assert_eq!(host.actors(State::Activated).len(), 2);

    let picture = host.world.asset(AssetId::named("picture0")).unwrap();
    let (pin, ready) = (
        picture.pin(),
        Vec::from_iter(host.world.assets().filter(|it| it.kind() == Kind::File).map(|it| it.id())),
    );
    ready.into_iter().for_each(|id| discard(&mut host, id));
    host.settle_uploading(discard);
    assert_eq!(host.actors(State::Activated).len(), 8);
    assert!(host.world.stats().resident_bytes < PICTURE * 5 / 4 && pin[..] == noise(0, PICTURE));
    drop(pin);
    host.frame();
    assert!(host.world.stats().resident_bytes < PICTURE / 10);
    let picture = host.world.asset(AssetId::named("picture0")).unwrap();
    assert!(
        picture.is_discarded() && picture.bytes().is_empty() && picture.content().name() == "files/picture0"
    );
    assert!(host.world.shared_assets().pin(picture.id()).unwrap().is_empty());
    host.unload();
}

#[test]
fn a_discarded_asset_that_is_wanted_again_at_any_moment_comes_back_whole() {
    let site = signs(1);
    for events in 0..8 {
        let mut host = Host::plain(&site);
        let root = host.request("picture0");
        host.settle_uploading(discard);
        host.world.release(root);
        host.update();
        (0..events).for_each(|_| _ = host.next_event());
        host.world.request(root).unwrap();
        // The ledger compares the bytes of an asset that is announced again.
        host.settle();
        assert_eq!(host.world.asset(root).unwrap().is_discarded(), events < 2, "after {events} events");
        host.unload();
    }
}

#[test]
fn the_nearest_cells_get_the_device_budget_and_what_did_not_fit_is_not_tried_again() {
    let site = signs(8);
    let mut host = watching(&site, 64 << 20, 13 * PICTURE / 2);
    host.settle();
    assert_eq!(host.actors(State::Activated).len(), 6, "each is expected to take what it does here");

    let mut host = watching(&site, 64 << 20, 13 * PICTURE / 2);
    host.settle_uploading(|host, id| host.charge(id, 2 * PICTURE));
    assert_eq!(host.actors(State::Activated), ["sign0", "sign1", "sign2"]);
    let before = host.world.stats();
    assert!(before.device_bytes == 6 * PICTURE && before.shortfall_bytes > 0);
    assert!((0..50).all(|_| host.frame().is_empty()) && host.world.stats().reads == before.reads);

    let nearest = host.world.asset(AssetId::named("picture0")).unwrap().content().id();
    host.charge(nearest, 7 * PICTURE);
    let failed = failures(host.settle_uploading(|host, id| host.charge(id, 2 * PICTURE)));
    assert!(
        matches!(failed[..], [ref only] if matches!(only.cause(), Cause::TooLargeForDevice { .. })),
        "{failed:?}"
    );
    assert_eq!(host.actors(State::Activated), ["sign1", "sign2", "sign3"]);
    host.unload();
}

#[test]
fn after_losing_the_device_everything_is_read_again() {
    let site = signs(3);
    let mut host = watching(&site, 64 << 20, usize::MAX);
    let upload = |host: &mut Host, id| {
        host.charge(id, PICTURE);
        discard(host, id);
    };
    host.settle_uploading(upload);
    host.world.read_again();
    let events = host.settle();
    assert_eq!(events.iter().filter(|event| matches!(event, Event::AssetReady(_))).count(), 3);
    assert_eq!((host.actors(State::Activated).len(), host.world.stats().device_bytes), (3, 0));
    assert!(host.world.asset(AssetId::named("picture2")).unwrap().bytes() == noise(2, PICTURE));
    host.unload();
}

#[test]
fn what_is_not_resident_or_is_read_in_place_is_refused() {
    let site = site();
    site.write("sign.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    site.actor("sign", 0.0, "mesh = 'sign.obj'");
    site.cook();
    let (mut host, model) = (watching(&site, 1 << 20, 1 << 20), AssetId::of(Kind::Model, "sign.obj"));
    assert_eq!(host.world.charge(model, 1), Err(UploadError::NotResident));
    host.settle();
    assert_eq!(host.world.discard(model), Err(UploadError::NotBulk(Kind::Model)));
    assert_eq!(host.world.charge(model, usize::MAX), Err(UploadError::TooLarge));
}

#[test]
fn a_damaged_pack_with_one_id_in_two_groups_can_still_be_charged_for() {
    let (site, settings, mut segment) = (site(), Settings::default(), SegmentWriter::default());
    let file =
        Object { id: AssetId::of(Kind::File, "f"), kind: Kind::File, name: "f", links: &[], bytes: b"f" };
    let roots = [("a", 0), ("b", 1)].map(|(name, nth)| RootInfo {
        id: AssetId::named(name),
        name,
        group: GroupId(nth),
    });
    for RootInfo { id, name, .. } in roots {
        segment
            .push(&[file, Object { id, kind: Kind::Entry, name, links: &[file.id], bytes: &[] }], &[])
            .unwrap();
    }
    let writer = PackWriter::new(&site.pack()).unwrap();
    let segments = [writer.write(segment).unwrap()];
    writer.commit(&segments, &Contents { roots: roots.into(), ..Contents::empty(&settings) }).unwrap();

    let mut world = World::builder(&inline_jobs()).memory_budget(1 << 20).mount(site.pack()).unwrap();
    for (root, bytes) in roots.into_iter().zip([1000, 1]) {
        world.request(root.id).unwrap();
        world.settle(|_, _| {});
        world.charge(file.id, bytes).unwrap();
        world.settle(|_, _| {});
        assert!(world.is_ready(root.id) && world.stats().device_bytes == bytes);
        world.release(root.id);
        world.settle(|_, _| {});
    }
}
