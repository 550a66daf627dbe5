//! The bounds that need no clock: no allocation in a steady frame, a hard budget, and a cheap open.

use std::f64::consts::TAU;
use std::fs;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{Flag, Placement, Pool, Text};
use cellstream::glam::{DAffine3, DVec2, DVec3};
use cellstream::io::Backend;
use cellstream::pack::write::{ActorDescription, Contents, PackWriter, SegmentWriter, encode_cell};
use cellstream::pack::{Bounds, CellInfo, CellPlace, GridId, GroupId, Kind, Object, Pack, Settings};
use cellstream::{AssetId, Event, Source, SourceId, World};
use cellstream_tests::{Host, Site, Town, in_own_process, threaded_jobs};

use crate::counting::measure;
use crate::site;

const TOWN: Town = Town { seed: 1, side: 10 };

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Door {
    open: Flag,
    hp: f32,
    label: Text,
}
cellstream::component!(Door = "door" { open, hp, label });

/// Circles the town three times in over 1,000 frames, and returns how many doors and meshes it read, and how
/// many events came while memory was short.
fn lap(host: &mut Host, camera: SourceId) -> [usize; 3] {
    let (door, jingle) = (host.world.bind::<Door>().unwrap(), AssetId::named("prop55"));
    let [mut doors, mut meshes, mut short] = [0; 3];
    let mut read = |world: &mut World, event| match event {
        Event::Arrived(batch) => {
            let entities = world.entities();
            let rows = world.entities_of(batch).filter_map(|entity| entities.get(entity, door));
            doors += rows.filter(|door| !entities.pool().text(door.label).is_empty()).count();
        }
        Event::AssetReady(id) => {
            let asset = world.asset(id).unwrap();
            assert_eq!(*asset.pin(), *asset.bytes());
            meshes += asset.mesh().map_or(0, |mesh| mesh.primitives().len());
        }
        _ => short += usize::from(world.stats().shortfall_bytes > 0),
    };
    for step in 0..1000 {
        let at = (DVec2::from_angle(f64::from(step) * 0.003 * TAU) * 0.4 + 0.5) * TOWN.width();
        // The far end of a teleport has nothing, so the models leave too.
        host.world.move_source(camera, [at.x, 0.0, if step % 200 == 99 { 1e4 } else { at.y }]).unwrap();
        match step % 50 {
            0 => host.world.request(jingle).unwrap(),
            25 => assert!(host.world.release(jingle)),
            _ => {}
        }
        host.update();
        while let Some(event) = host.next_event() {
            read(&mut host.world, event);
        }
        // Frames here take no time, so without a wait the disk would never catch up.
        if step % 5 == 4 {
            host.settle_with(&mut read);
        }
    }
    [doors, meshes, short]
}

/// They write every frame, but only what is there already, so that no actor gains a record.
fn add_systems(world: &mut World) {
    let (door, mut copy) = (world.bind::<Door>().unwrap(), String::with_capacity(1024));
    let relabel = world.add_system("relabel", (door.write(), Pool::WRITE), move |_, (mut doors, pool)| {
        for door in doors.rows_mut() {
            copy.replace_range(.., pool.text(door.label));
            door.label = pool.new_text(&copy).unwrap();
        }
    });
    let look = world.add_system("look", (door.write(), Placement::READ), |tick, (mut doors, placements)| {
        doors.for_each(tick.jobs, |entity, _| {
            assert!(placements.within(placements.get(entity).unwrap().position, 5.0).any(|it| it == entity));
        });
    });
    relabel.and(look).unwrap();
}

fn assert_a_second_lap_allocates_nothing(backend: Backend) {
    let site = site();
    TOWN.cook(&site);
    for (budget, is_tight) in [(32 << 20, false), (900 << 10, true)] {
        let mut host =
            Host::mount(&site, &threaded_jobs(), |world| world.io(backend.clone()).memory_budget(budget));
        add_systems(&mut host.world);
        let camera = host.add(Source::at(DVec3::ZERO));
        lap(&mut host, camera);
        // How many entities are there at once depends on timing, so the first lap may fall short of their peak.
        let mut laps = (0..3).filter_map(|_| {
            let (before, reserved) = (host.world.stats(), host.world.state_usage().entity_bytes);
            let measured = measure(|| lap(&mut host, camera));
            (host.world.state_usage().entity_bytes == reserved).then_some((before, measured))
        });
        let (before, ([doors, meshes, short], usage)) = laps.next().expect("the entities grow in every lap");
        let after = host.world.stats();
        assert_eq!(usage.calls, 0, "with a budget of {budget} on {}", host.world.backend());
        assert!(doors > 100 && meshes > 10 && after.reads > before.reads + 100, "{doors} {meshes} {after:?}");
        if is_tight {
            assert!(short > 100 && after.bytes_moved > before.bytes_moved, "{after:?}");
        }
        host.unload();
    }
}

#[test]
fn steady_streaming_allocates_nothing_on_the_default_back_end() {
    in_own_process("bounds::steady_streaming_allocates_nothing_on_the_default_back_end", || {
        assert_a_second_lap_allocates_nothing(Backend::Auto);
    });
}

#[test]
fn steady_streaming_allocates_nothing_on_threads() {
    in_own_process("bounds::steady_streaming_allocates_nothing_on_threads", || {
        assert_a_second_lap_allocates_nothing(Backend::Threads);
    });
}

#[test]
fn resident_bytes_never_exceed_the_budget() {
    let (site, jobs) = (site(), threaded_jobs());
    TOWN.cook(&site);
    for budget in [0, 1, 4095, 70_001, 400_000, 1 << 20] {
        let mut host = Host::mount(&site, &jobs, |world| world.memory_budget(budget));
        let camera = host.add(Source::at(DVec3::ZERO).range(100.0));
        for step in 0..40 {
            host.world.move_source(camera, [f64::from(step * 37 % 320), 0.0, f64::from(step * 8)]).unwrap();
            let _ = if step % 4 == 3 { host.settle() } else { host.frame() };
            // Counted apart from the world's own figure, which must cover it.
            let payloads = host.world.assets().filter(|asset| asset.kind() != Kind::Entry);
            let (held, stats) =
                (payloads.map(|asset| asset.bytes().len()).sum::<usize>(), host.world.stats());
            assert!(held <= stats.resident_bytes && stats.peak_bytes <= budget, "{held} {stats:?}");
        }
        let stats = host.world.stats();
        assert!(stats.shortfall_bytes > 0 && (budget < 4096 || stats.peak_bytes > budget / 2), "{stats:?}");
        host.unload();
    }
}

/// Writes a square of `side` by `side` cells with 25 actors in each, and a segment for every 50 rows.
fn write_plain(site: &Site, side: i64) {
    let (settings, writer) = (&Settings::default(), PackWriter::new(&site.pack()).unwrap());
    let (mut cells, mut segments, mut segment) = (Vec::new(), Vec::new(), SegmentWriter::default());
    for (z, x) in (0..side).flat_map(|z| (0..side).map(move |x| (z, x))) {
        let place = CellPlace { grid: GridId(0), level: 0, y: 0, z, x };
        let (centre, names) =
            (place.centre(settings), Vec::from_iter((0..25).map(|nth| format!("{x},{z}/{nth}"))));
        let actors = Vec::from_iter(names.iter().map(|name| ActorDescription {
            collider: None,
            footing: None,
            name,
            transform: DAffine3::from_translation(centre),
            model: None,
            instances: &[],
            assets: Vec::new(),
            references: Vec::new(),
            soft_references: Vec::new(),
            tags: &[],
            components: Vec::new(),
        }));
        let (name, bytes) = (&names[0], &encode_cell(settings, centre, &actors));
        let cell = Object { id: AssetId::of(Kind::Cell, name), kind: Kind::Cell, name, links: &[], bytes };
        segment.push(&[cell], &[]).unwrap();
        let group = GroupId(cells.len() as u32);
        let bounds = Bounds::point(centre);
        cells.push(CellInfo { place: Some(place), layers: &[], bounds, group, client_only: false });
        if x + 1 == side && (z % 50 == 49 || z + 1 == side) {
            segments.push(writer.write(std::mem::take(&mut segment)).unwrap());
        }
    }
    let actors = cells.len() as u64 * 25;
    writer.commit(&segments, &Contents { cells, actors, ..Contents::empty(settings) }).unwrap();
}

#[test]
fn mounting_a_million_actors_reads_and_keeps_under_32_bytes_each() {
    in_own_process("bounds::mounting_a_million_actors_reads_and_keeps_under_32_bytes_each", || {
        const LIMIT: usize = 32 * 1_000_000;
        const BUDGET: usize = 1 << 20;
        let (site, jobs) = (site(), threaded_jobs());
        write_plain(&site, 200);
        let pack = Pack::open(site.pack()).unwrap();
        assert_eq!(pack.totals().actors, 1_000_000);

        // With the segments out of reach, what is left is the most that mounting can read.
        let segments = Vec::from_iter(
            pack.segments().map(|(path, _)| (site.world().join(path.file_name().unwrap()), path)),
        );
        segments.iter().for_each(|(away, home)| fs::rename(home, away).unwrap());
        assert!(site.pack_files().values().map(Vec::len).sum::<usize>() < LIMIT);
        let (mut host, usage) = measure(|| {
            let mut host = Host::mount(&site, &jobs, |world| world.memory_budget(BUDGET));
            assert!(host.settle().is_empty());
            host
        });
        assert!(usage.calls > 0 && usage.peak_bytes + BUDGET < LIMIT, "{usage:?}");

        segments.iter().for_each(|(away, home)| fs::rename(away, home).unwrap());
        host.add(Source::at([6432.0, 0.0, 6432.0]).range(64.0));
        host.settle();
        assert_eq!(host.snapshot().actors.len(), 5 * 25);
        host.unload();
    });
}
