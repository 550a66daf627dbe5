//! Playing a world folder with no pack.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cellstream::io::Backend;
use cellstream::pack::LayerLogic;
use cellstream::{Event, Provider, Source, State, Supply, Watch};
use cellstream_cook::{BuildError, Builder, CellView, Cooker};
use cellstream_tests::{Host, Town, inline_jobs, threaded_jobs};

use crate::{failures, site};

#[test]
fn it_has_the_groups_of_its_pack() {
    let (site, jobs) = (site(), inline_jobs());
    let pack = Town { seed: 3, side: 5 }.cook_in_full(&site, "town", LayerLogic::Or);
    let unpacked = Cooker::new(&jobs).live(site.world()).unwrap().current();
    assert_eq!((unpacked.counts().groups, unpacked.stand_ins()), (pack.groups().len(), pack.stand_ins()));
    assert!(pack.cells().all(|cell| pack.cell(cell) == unpacked.cell(cell)));
    for group in pack.groups() {
        while matches!(unpacked.supply(group), Supply::Pending) {
            assert!(unpacked.prepare(group) && jobs.pump());
        }
        let [ours, packed] =
            [unpacked.group(group), pack.group(group)].map(|it| (it.len, it.needs, it.blocks));
        assert_eq!(ours, packed, "{group:?}");
    }
}

#[test]
fn it_settles_as_its_pack_does_on_any_budget_and_backend() {
    let (site, jobs, town) = (site(), threaded_jobs(), Town { seed: 4, side: 6 });
    town.cook_in_full(&site, "town", LayerLogic::And);
    for (budget, backend) in
        [(64 << 20, Backend::Auto), (450_000, Backend::Threads), (700_000, Backend::Auto)]
    {
        let unpacked = Cooker::new(&jobs).live(site.world()).unwrap().current();
        let mut hosts = [
            Host::mount(&site, &jobs, |world| world.memory_budget(budget)),
            Host::start(&jobs, |world| world.memory_budget(budget).io(backend).build(unpacked).unwrap()),
        ];
        let sources = hosts.each_mut().map(|host| host.add(Source::at([0.0; 3])));
        hosts.iter_mut().for_each(|host| _ = host.request("prop9"));
        for along in [0.0, 0.3, 1.0, 0.5] {
            let [packed, unpacked] = [0, 1].map(|nth| {
                let host = &mut hosts[nth];
                host.world.move_source(sources[nth], [along * town.width(), 0.0, 60.0]).unwrap();
                host.settle();
                let stats = host.world.stats();
                (host.snapshot(), stats.resident_bytes, stats.shortfall_bytes)
            });
            assert!(!packed.0.actors.is_empty() && packed == unpacked, "{budget} bytes, at {along}");
        }
        hosts.into_iter().for_each(Host::unload);
    }
}

/// Counts the cells that it builds. It fails on a cell with an actor `bad`, and panics on one with `worse`.
struct Probe(Arc<AtomicUsize>);

impl Builder for Probe {
    fn name(&self) -> &str {
        "probe"
    }

    fn version(&self) -> u32 {
        1
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        self.0.fetch_add(1, Relaxed);
        assert!(cell.actors().all(|actor| actor.id() != "worse"));
        if cell.actors().any(|actor| actor.id() == "bad") { Err("no good".into()) } else { Ok(Vec::new()) }
    }
}

#[test]
fn only_wanted_cells_are_built_and_one_that_cannot_be_fails_alone() {
    let (site, jobs, built) = (site(), inline_jobs(), Arc::<AtomicUsize>::default());
    [("good", 1.0), ("bad", 70.0), ("worse", 140.0), ("far", 5000.0)]
        .iter()
        .for_each(|(id, x)| site.actor(id, *x, ""));
    let unpacked = Cooker::new(&jobs).builder(Probe(built.clone())).live(site.world()).unwrap().current();
    let mut host = Host::start(&jobs, |world| world.build(unpacked).unwrap());
    let source = host.add(Source::at([0.0; 3]));
    host.world.update(cellstream_tests::FRAME);
    assert_eq!((host.world.progress(Watch::Source(source)).unwrap().pending, built.load(Relaxed)), (3, 0));

    let said = Vec::from_iter(failures(host.settle()).iter().map(ToString::to_string)).concat();
    assert!(
        said.contains("`probe` failed on the cell `main/L0/1,0`: no good") && said.contains("panicked"),
        "{said}"
    );
    assert_eq!((host.actors(State::Activated), built.load(Relaxed)), (vec!["good".into()], 3));
    host.unload();
}

#[test]
fn an_edit_reloads_what_it_changed_and_a_bad_one_nothing() {
    let (site, jobs) = (site(), inline_jobs());
    site.asset("water", "cold", "");
    site.write("../outside/bell", "ding");
    site.write("assets/bell.toml", "[[asset]]\nid = 'bell'\nfile = '../outside/bell'");
    site.actor("well", 1.0, "assets = ['water']");
    site.actor("tower", 70.0, "assets = ['bell']");
    let mut live = Cooker::new(&jobs).cache(site.world().join("cache")).live(site.world()).unwrap();
    let mut host = Host::start(&jobs, |world| world.build(live.current()).unwrap());
    host.add(Source::at([0.0; 3]));
    host.settle();
    assert!(live.refresh().unwrap().is_none());
    site.write("log.txt", "no part of the world");
    assert!(live.refresh().unwrap().is_none());

    let mut reload = |edited| {
        host.world.reload(edited).unwrap();
        let mut seen = Vec::new();
        host.settle_with(|world, event| match event {
            Event::Arrived(batch) => {
                seen.extend(world.actors(batch).iter().map(|it| format!("+{}", it.name())));
            }
            Event::Left(batch) => seen.extend(world.actors(batch).iter().map(|it| format!("-{}", it.name()))),
            Event::AssetReady(id) => {
                seen.push(String::from_utf8_lossy(world.asset(id).unwrap().bytes()).into());
            }
            _ => {}
        });
        seen
    };
    site.actor("well", 2.0, "assets = ['water']");
    assert_eq!(reload(live.refresh().unwrap().unwrap()), ["-well", "cold", "+well"]);
    site.write("../outside/bell", "dong");
    assert_eq!(reload(live.refresh().unwrap().unwrap()), ["-tower", "dong", "+tower"]);

    let good = live.current();
    fs::remove_file(site.world().join("files/water")).unwrap();
    assert!(live.refresh().unwrap_err().to_string().contains("`files/water` does not exist"));
    assert!(live.refresh().unwrap().is_none() && Arc::ptr_eq(&good, &live.current()));
    site.write("files/water", "cold");
    assert_eq!(reload(live.refresh().unwrap().unwrap()), [""; 0]);
    host.unload();
}
