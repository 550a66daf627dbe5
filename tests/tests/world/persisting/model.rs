//! Seeded runs of every change, across unloads, saves and loads, against a plain map of actors.

use std::collections::BTreeMap;
use std::num::NonZero;

use cellstream::Pace;
use cellstream::persist::{Reset, StateError};
use cellstream_tests::{chosen_seeds, disk, with_seed};
use fastrand::Rng;

use super::*;

const PLACES: usize = 4;
const COOKED: usize = 24;

/// Each is out of range of every other.
fn place(nth: usize) -> f64 {
    nth as f64 * 2000.0
}

#[derive(Clone, Debug, PartialEq)]
struct Thing {
    /// `None` while it is with the wagon that it was spawned with.
    x: Option<f64>,
    /// `None` if it has no door.
    hp: Option<f32>,
    is_destroyed: bool,
}

type Model = BTreeMap<String, Thing>;

fn cooked(nth: usize) -> (String, Thing) {
    let x = place(nth % PLACES) + nth as f64 * 3.0;
    (format!("a{nth}"), Thing { x: Some(x), hp: Some(100.0), is_destroyed: false })
}

fn cook() -> Site {
    let site = village();
    std::fs::remove_dir_all(site.world().join("actors")).unwrap();
    for (nth, (name, thing)) in (0..COOKED).map(cooked).enumerate() {
        site.asset(&name, cellstream_tests::noise(nth as u64, 3000), "");
        site.actor(&name, thing.x.unwrap(), &format!("assets = ['{name}']\ntags = ['t{}']\n{HP}", nth % 3));
    }
    site.cook();
    site
}

struct Run {
    rng: Rng,
    host: Host,
    player: SourceId,
    place: usize,
    model: Model,
    saves: Vec<(Save, Model)>,
}

impl Run {
    fn new(site: &Site, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (batch, pace) = (NonZero::new(rng.u32(1..6)).unwrap(), Pace::Events(rng.usize(1..9)));
        let mut host =
            Host::simulated(site, disk(rng.u64(..40)), |it| it.batch_size(batch).pace(pace)).changing();
        let player = host.add(Source::at([0.0; 3]));
        Self { rng, host, player, place: 0, model: (0..COOKED).map(cooked).collect(), saves: Vec::new() }
    }

    fn x_of(&self, name: &str) -> f64 {
        let (parent, child) = name.split_once('/').unwrap_or_default();
        self.model[name].x.unwrap_or_else(|| self.x_of(parent) + if child == "wheel" { 1.0 } else { 0.0 })
    }

    fn anywhere(&mut self) -> f64 {
        place(if self.rng.bool() { self.place } else { self.rng.usize(..PLACES) })
            + f64::from(self.rng.i32(-90..90))
    }

    fn step(&mut self) {
        let living = self.model.iter().filter(|(_, thing)| !thing.is_destroyed).map(|(name, _)| name.clone());
        let (name, x) = (self.rng.choice(Vec::from_iter(living)).unwrap_or_default(), self.anywhere());
        match self.rng.u32(..if name.is_empty() { 16 } else { 30 }) {
            0..5 => _ = self.host.frame(),
            5 => self.host.update(),
            6 => (0..self.rng.u8(..12)).for_each(|_| _ = self.host.next_event()),
            7 | 8 => {
                self.place = self.rng.usize(..PLACES);
                self.host.world.move_source(self.player, [place(self.place), 0.0, 0.0]).unwrap();
            }
            9 => self.saves.push((saved(&mut self.host), self.model.clone())),
            10 => {
                let Some((save, model)) = self.rng.choice(&self.saves).cloned() else { return };
                assert_eq!(self.host.world.load(save).unwrap(), []);
                self.model = model;
            }
            11 => self.reset(),
            12 | 13 => self.spawn(x),
            14 if self.rng.u8(..4) == 0 => self.host.world.read_again(),
            14 | 15 => self.compare(),
            16..21 => {
                let Some(hp) = &mut self.model.get_mut(&name).unwrap().hp else { return };
                *hp = *self.rng.choice(&[1.0, 2.0, 100.0]).unwrap();
                set_hp(&mut self.host, &name, *hp);
            }
            21 => self.wound_all_in_play(),
            22 if name.contains('/') && self.model.contains_key(&name[..2]) && x != self.x_of(&name) => {
                self.host.world.place(&name, at(x)).unwrap();
                self.model.get_mut(&name).unwrap().x = Some(x);
                self.destroy(&name[..2]);
            }
            22..28 if x != self.x_of(&name) => {
                self.host.world.place(&name, at(x)).unwrap();
                self.model.get_mut(&name).unwrap().x = Some(x);
            }
            22..28 => {}
            _ => self.destroy(&name),
        }
    }

    fn wound_all_in_play(&mut self) {
        let world = &mut self.host.world;
        let door = world.bind::<Door>().unwrap();
        world.entities_mut().column_mut(door).rows_mut().iter_mut().for_each(|door| door.hp -= 1.0);
        for &entity in world.entities().column(door).owners() {
            let name = world.actor(entity).unwrap().name();
            // One that has been destroyed, or replaced by a save, plays until its event is taken.
            if world.entities().find(ActorId::named(name)) == Some(entity) {
                *self.model.get_mut(name).unwrap().hp.as_mut().unwrap() -= 1.0;
            }
        }
    }

    fn spawn(&mut self, x: f64) {
        let (name, is_wagon) = (format!("s{}", self.rng.u8(..6)), self.rng.bool());
        let spawned = self.host.world.spawn(&name, is_wagon.then_some("wagon"), at(x));
        assert_eq!(spawned.is_ok(), !self.model.contains_key(&name), "{name}: {spawned:?}");
        for child in ["wheel", "seat"].into_iter().filter(|_| is_wagon && spawned.is_ok()) {
            let thing = Thing { x: None, hp: Some(100.0), is_destroyed: false };
            self.model.entry(format!("{name}/{child}")).or_insert(thing);
        }
        self.model.entry(name).or_insert(Thing { x: Some(x), hp: None, is_destroyed: false });
    }

    fn destroy(&mut self, name: &str) {
        self.host.world.destroy(name).unwrap();
        self.model.get_mut(name).unwrap().is_destroyed = true;
        let is_spawned = |name: &str| name.starts_with('s') && !name.contains('/');
        let is_child = |it: &str| it.split_once('/').is_some_and(|(parent, _)| parent == name);
        if is_spawned(name) {
            self.model.retain(|it, thing| {
                it != name && !(is_child(it) && (thing.x.is_none() || thing.is_destroyed))
            });
        }
    }

    fn reset(&mut self) {
        let (tag, what) = (
            self.rng.usize(..3),
            *self.rng.choice(&[Reset::All, Reset::Place, Reset::Component("door")]).unwrap(),
        );
        self.host.world.reset(&format!("t{tag}"), what);
        for (name, original) in (tag..COOKED).step_by(3).map(cooked) {
            let thing = self.model.get_mut(&name).unwrap();
            if what != Reset::Place || thing.is_destroyed {
                thing.hp = original.hp;
            }
            if matches!(what, Reset::All | Reset::Place) {
                (thing.x, thing.is_destroyed) = (original.x, false);
            }
        }
    }

    fn compare(&mut self) {
        let recall = self.host.world.recall(self.model.keys());
        self.host.settle();
        let is_near = |name: &&String| (self.x_of(name) - place(self.place)).abs() < 500.0;
        let living = self.model.iter().filter(|(_, thing)| !thing.is_destroyed).map(|(name, _)| name);
        let near = Vec::from_iter(living.filter(is_near).cloned());
        assert_eq!(self.host.actors(State::Activated), near);
        let assets = near.iter().filter_map(|it| {
            if it.starts_with('a') { Some(&**it) } else { it.ends_with("wheel").then_some("wheel") }
        });
        let resident = entries(&self.host);
        assert!(assets.into_iter().all(|asset| resident.contains(&asset)), "{resident:?} for {near:?}");
        for (name, thing) in &self.model {
            match self.host.world.placement(name) {
                Err(StateError::Destroyed { .. }) if thing.is_destroyed => continue,
                found => {
                    assert_eq!((found.unwrap(), thing.is_destroyed), (at(self.x_of(name)), false), "{name}");
                }
            }
            assert_eq!(self.host.world.field(name, "door", "hp").ok(), thing.hp.map(Value::F32), "{name}");
        }
        self.host.world.end_recall(recall);
    }
}

#[test]
fn any_run_of_changes_unloads_saves_and_loads_agrees_with_a_plain_model() {
    let site = cook();
    // The last two reach rare orders of events.
    for seed in chosen_seeds().map_or_else(|| Vec::from_iter((0..100).chain([191, 678])), Vec::from_iter) {
        with_seed(seed, || {
            let mut run = Run::new(&site, seed);
            (0..250).for_each(|_| run.step());
            run.compare();
            run.host.unload();
        });
    }
}
