//! A damaged pack gives an error or the right answer, and never a panic or a hang.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use cellstream::io::Backend;
use cellstream::pack::{Kind, Pack};
use cellstream::{Event, Source, World};
use cellstream_tests::{Host, Site, Town, disk, inline_jobs, threaded_jobs};
use fastrand::Rng;

use crate::{failures, site};

const TOWN: Town = Town { seed: 9, side: 4 };
/// The index's header ends with the CRC-32 of all that follows.
const HEADER: usize = 16;

fn everywhere() -> Source {
    Source::at([64.0; 3]).range(1000.0)
}

fn index(site: &Site) -> (std::path::PathBuf, Vec<u8>) {
    let path = site.pack().join("pack.index");
    (path.clone(), fs::read(path).unwrap())
}

/// Overwrites in place. Truncating a file first makes some file systems flush it, which is slow.
fn overwrite(path: &Path, bytes: &[u8]) {
    let mut file = fs::File::options().write(true).open(path).unwrap();
    std::io::Write::write_all(&mut file, bytes).unwrap();
    file.set_len(bytes.len() as u64).unwrap();
}

#[test]
fn an_index_with_any_byte_flipped_or_cut_anywhere_is_refused() {
    let site = site();
    TOWN.cook(&site);
    let (path, whole) = index(&site);
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped[..], &whole[..at]] {
            overwrite(&path, damaged);
            let message = Pack::open(site.pack()).unwrap_err().to_string();
            assert!(message.contains("pack.index"), "at {at}: {message}");
        }
    }
}

#[test]
fn a_damaged_segment_fails_only_the_cells_that_need_its_bad_bytes() {
    let (site, jobs, mut rng) = (site(), threaded_jobs(), Rng::with_seed(1));
    let pack = TOWN.cook(&site);
    let mut healthy = Host::plain(&site);
    healthy.add(everywhere());
    healthy.settle();
    let (whole, mut felt) = (healthy.snapshot(), 0);
    for round in 0..60 {
        let file = rng.usize(..pack.segments().len());
        let (path, _) = pack.segments().nth(file).unwrap();
        let bytes = fs::read(&path).unwrap();
        let (mut damaged, at) = (bytes.clone(), rng.usize(..bytes.len()));
        let bad = if rng.bool() { at..at + 1 } else { at..bytes.len() };
        match bad.len() {
            1 => damaged[at] ^= 1 << rng.u8(..8),
            _ => damaged.truncate(at),
        }
        let mut spoiled = Vec::<bool>::new();
        for info in pack.groups().map(|group| pack.group(group)) {
            let overlaps = info.offset < bad.end as u64 && (at as u64) < info.offset + info.stored_len();
            spoiled.push(
                info.file.0 as usize == file && overlaps
                    || info.needs.iter().any(|need| spoiled[need.index()]),
            );
        }
        overwrite(&path, &damaged);
        assert_eq!(pack.verify(&jobs, |_| {}).unwrap_err().len(), 1);

        let backend = [Backend::Auto, Backend::Threads, Backend::Simulated(disk(1))][round % 3].clone();
        let mut host = Host::mount(&site, &jobs, |world| world.io(backend));
        host.add(everywhere());
        let failed = failures(host.settle());
        let (lost, kept): (Vec<_>, Vec<_>) =
            healthy.world.cells().partition(|&(cell, _)| spoiled[pack.cell(cell).group.index()]);
        assert_eq!((failed.len(), host.world.cells().count()), (lost.len(), kept.len()), "round {round}");
        assert!(kept.iter().all(|&(cell, state)| host.world.cell_state(cell) == state));
        assert!(failed.iter().all(|failure| failure.to_string().contains(&*path.to_string_lossy())));
        let snapshot = host.snapshot();
        assert!(snapshot.assets.iter().all(|(name, crc)| whole.assets[name] == *crc));
        assert!(snapshot.actors.iter().all(|(name, state)| whole.actors[name] == *state));
        felt += usize::from(!lost.is_empty() && !kept.is_empty());
        host.unload();
        overwrite(&path, &bytes);
    }
    assert!(felt > 30, "only {felt} rounds had both failures and survivors");
}

/// Reads all that an event offers, and returns how many actors that was.
fn read_all(world: &World, event: &Event, truth: &HashMap<cellstream::AssetId, Vec<u8>>) -> usize {
    match *event {
        Event::AssetReady(id) => assert!(world.asset(id).unwrap().bytes() == truth[&id], "wrong bytes"),
        Event::RootReady(id) => assert_eq!(world.asset(id).map(|root| root.kind()), Some(Kind::Entry)),
        Event::Arrived(batch) | Event::Left(batch) => {
            for actor in world.actors(batch).iter() {
                assert_eq!(cellstream::ActorId::named(actor.name()), actor.id());
                for component in &world.settings().components {
                    component.fields.iter().for_each(|field| drop(actor.field(&component.name, &field.name)));
                }
                assert!(actor.model().iter().chain(actor.assets()).all(|&id| world.asset(id).is_some()));
            }
            return batch.rows().len();
        }
        _ => {}
    }
    0
}

/// Such an index can describe another world, say with a cell moved, but never other bytes.
#[test]
fn a_flipped_index_with_a_matching_checksum_is_refused_or_plays_safely() {
    let (site, jobs, mut rng) = (site(), inline_jobs(), Rng::with_seed(2));
    let objects = TOWN.cook(&site).scan(&jobs, |_, objects| {
        Vec::from_iter(objects.iter().map(|object| (object.id, object.bytes.to_vec())))
    });
    let (truth, (path, whole)) = (HashMap::from_iter(objects.unwrap().concat()), index(&site));
    let (mut refused, mut failed, mut actors) = (0, 0, 0);
    for at in (HEADER..whole.len()).step_by(4) {
        // Half go to the low bits of a word, where the result is most often still in range.
        let (at, bit) = if rng.bool() { (at, rng.u8(..3)) } else { (at + rng.usize(..4), rng.u8(..8)) };
        let mut bytes = whole.clone();
        bytes[at.min(whole.len() - 1)] ^= 1 << bit;
        let crc = crc32fast::hash(&bytes[HEADER..]);
        bytes[HEADER - 4..HEADER].copy_from_slice(&crc.to_le_bytes());
        overwrite(&path, &bytes);
        let Ok(pack) = Pack::open(site.pack()) else {
            refused += 1;
            continue;
        };
        println!("byte {at}, bit {bit}");
        let roots = Vec::from_iter(pack.roots().map(|root| pack.root(root).id));
        let builder = World::builder(&jobs).io(Backend::Simulated(disk(0))).memory_budget(2 << 20);
        let mut world = builder.build(pack).unwrap();
        let camera = world.add_source(everywhere()).unwrap();
        roots.iter().for_each(|&root| world.request(root).unwrap());
        world.settle(|world, event| actors += read_all(world, &event, &truth));
        failed += usize::from(world.failures().count() > 0);

        world.remove_source(camera);
        assert!(roots.iter().all(|&root| world.release(root)));
        world.settle(|world, event| actors += read_all(world, &event, &truth));
    }
    assert!(refused > 50 && failed > 50 && actors > 1000, "{refused} {failed} {actors}");
}
