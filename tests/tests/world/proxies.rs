//! A place that has been shown shows exactly one of its cell and its proxies, after every event.

use std::collections::HashSet;
use std::f64::consts::TAU;

use cellstream::glam::{DVec2, Vec3Swizzles};
use cellstream::io::SimulatedDisk;
use cellstream::pack::{LayerLogic, Pack};
use cellstream::{CellId, Event, Pace, Shape, Source, State, Watch, World};
use cellstream_tests::{FRAME, Host, Site, Town, chosen_seeds, disk, with_seed};
use fastrand::Rng;

use crate::site;

const TOWN: Town = Town { seed: 2, side: 8 };

fn town() -> (Site, Pack) {
    let site = site();
    let pack = TOWN.cook_in_full(&site, "town", LayerLogic::Or);
    (site, pack)
}

/// Each cell of actors with each line of proxies above it, finest first.
fn lines(pack: &Pack, world: &World) -> Vec<Vec<CellId>> {
    let firsts = pack.stand_ins().iter().filter(|pair| !world.is_proxy(pair.cell));
    let up = |proxy| std::iter::successors(Some(proxy), |&below| world.proxies_of(below).next());
    firsts.map(|pair| [pair.cell].into_iter().chain(up(pair.proxy)).collect()).collect()
}

#[test]
fn neither_distance_nor_eviction_leaves_a_hole_on_any_disk() {
    let (site, pack) = town();
    let mut evicting = 0;
    for seed in chosen_seeds().unwrap_or(0..24) {
        with_seed(seed, || {
            let mut rng = Rng::with_seed(seed);
            // The least of these budgets holds the cells underfoot and the coarsest proxies.
            let (budget, pace) = (rng.usize(560_000..1_500_000), Pace::Events(rng.usize(1..60)));
            let mut host =
                Host::simulated(&site, disk(rng.u64(..200)), |world| world.memory_budget(budget).pace(pace));
            host.set_layer("market", State::Activated);
            let (lines, mut at) = (lines(&pack, &host.world), DVec2::splat(TOWN.width() / 2.0));
            let (player, mut shown) = (host.add(Source::at(at.extend(0.0).xzy())), HashSet::new());
            let mut heading = DVec2::X;
            for _ in 0..600 {
                match rng.u8(..60) {
                    0 => at = DVec2::new(rng.f64(), rng.f64()) * TOWN.width(),
                    1..4 => heading = DVec2::from_angle(rng.f64() * TAU) * rng.f64() * 6.0,
                    _ => at = (at + heading).clamp(DVec2::ZERO, DVec2::splat(TOWN.width())),
                }
                host.world.move_source(player, at.extend(0.0).xzy()).unwrap();
                host.update();
                evicting += usize::from(host.world.stats().shortfall_bytes > 0);
                // Past the range of its coarsest proxy, a place is rightly bare.
                shown.retain(|&nth: &usize| {
                    let top = pack.cell(*lines[nth].last().unwrap());
                    let range = pack.settings().grids[top.place.unwrap().grid.index()].loading_range;
                    at.clamp(top.bounds.min.xz(), top.bounds.max.xz()).distance(at) <= range
                });
                let kept = shown.clone();
                while let Some(event) = host.next_event() {
                    for (nth, line) in lines.iter().enumerate().filter(|_| matches!(event, Event::Swap(_))) {
                        let count = line
                            .iter()
                            .filter(|&&cell| host.world.cell_state(cell) == State::Activated)
                            .count();
                        assert!(
                            count == 1 || count == 0 && !kept.contains(&nth),
                            "{count} of {line:?} are shown with {budget} bytes; the coarsest: {:?}",
                            host.world.explain(line[line.len() - 1])
                        );
                        _ = if count == 1 { shown.insert(nth) } else { shown.remove(&nth) };
                    }
                }
            }
            assert!(!shown.is_empty());
            host.unload();
        });
    }
    assert!(evicting > 1000 || chosen_seeds().is_some(), "only {evicting} frames were short of memory");
}

#[test]
fn a_proxy_stays_while_its_cell_is_held_and_a_cell_waits_for_a_held_proxy() {
    let (site, pack) = town();
    for held_level in [0, 1] {
        let mut host = Host::plain(&site);
        let lines = lines(&pack, &host.world);
        let line = lines.iter().find(|line| line.len() == 4 && pack.cell(line[0]).layers.is_empty()).unwrap();
        host.add(Source::at(pack.cell(line[0]).bounds.centre()).range(0.0));
        host.settle_with(|world, _| world.hold_activation(line[held_level]));
        let shown =
            |host: &Host| line.iter().position(|&cell| host.world.cell_state(cell) == State::Activated);
        assert!(shown(&host).is_some_and(|level| level > held_level), "{:?}", shown(&host));
        host.world.allow_activation(line[held_level]);
        host.settle();
        assert_eq!(shown(&host), Some(0));
        host.unload();
    }
}

#[test]
fn proxies_follow_layers_and_neither_a_server_nor_a_source_that_declines_loads_any() {
    let (site, pack) = town();
    let ruins = pack.settings().find_layer("ruins").unwrap();
    let proxies = |is_server, source: Source, state| {
        let mut host = Host::simulated(&site, disk(0), |world| world.server(is_server)).server(is_server);
        host.add(source);
        host.world.set_layer(ruins, state);
        host.settle();
        let proxies = Vec::from_iter(host.world.cells().filter(|&(cell, _)| host.world.is_proxy(cell)));
        let of_ruins = proxies.iter().filter(|(cell, _)| pack.cell(*cell).layers == [ruins]);
        (!proxies.is_empty(), of_ruins.map(|&(_, state)| state).max().unwrap_or_default())
    };
    let player = || Source::at([0.0; 3]);
    for state in [State::Unloaded, State::Loaded, State::Activated] {
        assert_eq!(proxies(false, player(), state), (true, state));
    }
    let elsewhere = player().grids(pack.settings().find_grid("far"));
    for (is_server, source) in [(true, player()), (false, player().proxies([])), (false, elsewhere)] {
        assert_eq!(proxies(is_server, source, State::Activated), (false, State::Unloaded));
    }
}

#[test]
fn a_destination_is_not_ready_until_the_proxies_that_it_pulls_in_are() {
    let (site, _) = town();
    for step in 0..8 {
        let mut host = Host::simulated(&site, SimulatedDisk::new(FRAME, 1), |world| world);
        let player = host.add(Source::at([1e4; 3]));
        let there =
            Source::at([f64::from(step) * 30.0, 0.0, 100.0]).shapes([Shape::sector(20.0)]).range_scale(0.3);
        host.world.prepare_source(player, there).unwrap();
        assert!(host.wait_for(Watch::Destination(player)).is_complete());
        host.world.commit_source(player).unwrap();
        host.frame();
        assert!(host.world.progress(Watch::Source(player)).unwrap().is_complete(), "step {step}");
    }
}
