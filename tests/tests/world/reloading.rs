//! Replacing the base pack of a running world.

use std::fs;
use std::sync::Arc;

use cellstream::glam::{DAffine3, DVec3};
use cellstream::io::Backend;
use cellstream::{AssetId, Event, MountError, Pace, Provider, Source, State};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, Site, disk, inline_jobs, noise, with_seed};
use fastrand::Rng;

use crate::random::Stage;
use crate::site;

fn edit(site: &Site, rng: &mut Rng, width: f64) {
    let (id, prop) = (format!("extra{}", rng.u8(..6)), rng.u32(..25));
    match rng.u8(..5) {
        0 => site.write(&format!("files/prop{prop}"), noise(rng.u64(..), rng.usize(..40_000))),
        1 => site.actor(
            &id,
            rng.f64() * width * 2.0,
            &format!("mesh = 'models/2.obj'\nassets = ['prop{prop}']"),
        ),
        2 => site.actor(&id, 0.0, "spatial = false"),
        3 => site.asset(&id, [rng.u8(..)], &format!("root = true\nlinks = ['prop{prop}']")),
        _ => _ = fs::remove_file(site.world().join(format!("actors/{id}.toml"))),
    }
}

/// It has an add-on, another town, and the base pack a second time.
fn furnish(stage: &Stage, host: &mut Host, base: Arc<dyn Provider>, at: DVec3) {
    let aside = DAffine3::from_translation(DVec3::Z * 40.0);
    host.world.mount(stage.open(1), aside).unwrap();
    host.world.mount(stage.open(2), DAffine3::IDENTITY).unwrap();
    host.world.mount(base, aside.inverse()).unwrap();
    host.add(Source::at(at));
    host.request("prop6");
}

#[test]
fn reloads_at_any_moment_settle_on_what_a_new_world_would() {
    for seed in 0..8 {
        with_seed(seed, || {
            let (stage, jobs, mut rng) = (Stage::cook(seed), inline_jobs(), Rng::with_seed(seed));
            let (site, at) = (&stage.sites[0], DVec3::new(rng.f64() * 100.0, 0.0, rng.f64() * 60.0));
            let budget = if seed % 4 < 2 { 64 << 20 } else { 900_000 };
            let mut live = Cooker::new(&jobs).live(site.world()).unwrap();
            let mut version = || -> Arc<dyn Provider> {
                let pack = Arc::new(site.cook());
                if seed % 2 == 0 { pack } else { live.refresh().unwrap().unwrap_or_else(|| live.current()) }
            };
            let start = |base: Arc<dyn Provider>, pace| {
                let mut host = Host::start(&jobs, |world| {
                    let world =
                        world.memory_budget(budget).pace(Pace::Events(pace)).io(Backend::Simulated(disk(20)));
                    world.build(base.clone()).unwrap()
                });
                furnish(&stage, &mut host, base, at);
                host
            };
            let mut host = start(version(), rng.usize(5..60));
            for round in 0..9 {
                for _ in 0..rng.usize(..40) {
                    host.frame();
                    host.audit();
                }
                (0..rng.u8(1..4)).for_each(|_| edit(site, &mut rng, stage.town.width()));
                host.world.reload(version()).unwrap();
                if round % 3 == 2 {
                    host.settle();
                    let mut fresh = start(Arc::new(stage.open(0)), usize::MAX);
                    fresh.settle();
                    let [ours, theirs] = [&host, &fresh].map(|host| {
                        let mut cells = Vec::from_iter(
                            host.world.cells().map(|(it, state)| (host.world.cell_name(it), state)),
                        );
                        let mut assets = Vec::from_iter(
                            host.world.assets().map(|it| (it.id(), crc32fast::hash(it.bytes()))),
                        );
                        cells.sort_unstable();
                        assets.sort_unstable();
                        (cells, assets, host.world.stats().resident_bytes)
                    });
                    assert!(!ours.0.is_empty() && ours == theirs, "round {round}");
                }
            }
        });
    }
}

#[test]
fn unchanged_cells_keep_their_ids_and_a_root_that_is_gone_is_released() {
    let site = site();
    site.actor("well", 70.0, "");
    site.asset("song", "la", "root = true");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    let song = host.request("song");
    host.settle();
    let (well, _) = host.world.cells().next().unwrap();

    site.actor("gate", -70.0, "");
    site.asset("song", "la", "");
    let pack = site.cook();
    let own = pack.find_actor(cellstream::ActorId::named("well")).unwrap().unwrap();
    host.world.reload(pack).unwrap();
    assert!(matches!(host.world.mount(site.cook(), DAffine3::IDENTITY), Err(MountError::Reloading)));
    let events = host.settle();
    assert!(!events.iter().any(|event| matches!(event, Event::Left(_))));
    assert!(own != well && host.world.cell_in(None, own) == Some(well));
    assert_eq!(host.actors(State::Activated), ["gate", "well"]);
    assert!(!host.world.is_ready(song) && host.world.request(AssetId::named("song")).is_err());
    host.unload();
}

#[test]
fn a_version_with_other_declarations_is_refused_and_changes_nothing() {
    let site = site();
    site.actor("well", 0.0, "");
    site.cook();
    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    host.settle();
    site.write("world.toml", "layer = [{ name = 'night' }]");
    assert!(matches!(host.world.reload(site.cook()), Err(MountError::Redeclared { what: "layers" })));
    assert!(host.settle().is_empty() && host.actors(State::Activated) == ["well"]);
}
