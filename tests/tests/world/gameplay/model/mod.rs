//! Seeded worlds and runs of schedules and spawners, across saves, against a plain model.

mod plot;
mod story;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::Duration;

use cellstream::Pace;
use cellstream_tests::{chosen_seeds, disk, with_seed};
use fastrand::Rng;
use plot::{CHARACTERS, LAYERS, PLACES, Plot, SCHEDULES};
use story::Story;

use super::*;

struct Run<'a> {
    rng: Rng,
    site: &'a Site,
    plot: &'a Plot,
    host: Host,
    player: SourceId,
    /// These two are in no save.
    place: usize,
    is_wanted: bool,
    story: Story,
    saves: Vec<(Vec<u8>, Story)>,
}

fn start(site: &Site, rng: &mut Rng) -> (Host, SourceId) {
    let (batch, pace) = (NonZero::new(rng.u32(1..4)).unwrap(), Pace::Events(rng.usize(1..9)));
    let mut host =
        Host::simulated(site, disk(rng.u64(..40)), |it| it.batch_size(batch).pace(pace)).changing();
    let player = host.add(Source::at([0.0; 3]));
    (host, player)
}

impl Run<'_> {
    fn step(&mut self) {
        let Self { rng, host, story, plot, .. } = self;
        let (schedule, character) = (rng.usize(..SCHEDULES), rng.usize(..CHARACTERS));
        let (name, is_alive, world) =
            (format!("c{character}"), story.people[character].killed_at.is_none(), &mut host.world);
        match rng.u8(..26) {
            0..6 => {
                let policy =
                    [Policy::Standard, Policy::Additive, Policy::Solo, Policy::Temporary][rng.usize(..4)];
                world.schedule(&format!("s{schedule}"), policy).unwrap();
                story.play(schedule, policy);
            }
            6..8 => {
                world.end_schedule(&format!("s{schedule}")).unwrap();
                story.end(schedule);
            }
            8..10 => {
                let hours = if rng.u8(..4) == 0 { rng.u64(1..400) } else { rng.u64(1..8) };
                world.advance_clock(Duration::from_hours(hours));
                story.pass(hours, plot);
                // Kills are forgotten in an update.
                host.update();
            }
            10 => {
                story.stage = rng.u32(..3);
                world.facts_mut().set("stage", Value::U32(story.stage)).unwrap();
            }
            11 => {
                let is_wanted = rng.bool();
                self.is_wanted = is_wanted;
                world.supply_condition("wanted", move |_| is_wanted).unwrap();
            }
            12 => {
                let (layer, state) =
                    (rng.usize(..LAYERS), [State::Unloaded, State::Loaded, State::Activated][rng.usize(..3)]);
                story.own[layer] = state;
                host.set_layer(&format!("l{layer}"), state);
            }
            13..16 => {
                self.place = rng.usize(..PLACES);
                world.move_source(self.player, [plot::x_of(self.place, 0), 0.0, 0.0]).unwrap();
            }
            16..18 => {
                let hp = rng.u32(100..);
                assert_eq!(world.set_field(&name, "person", "hp", &Value::U32(hp)).is_ok(), is_alive);
                story.people[character].hp = is_alive.then_some(hp);
            }
            18 if is_alive => {
                world.destroy(&name).unwrap();
                story.kill(character);
            }
            18 | 19 => {
                assert_eq!(world.respawn(&name), Ok(story.people[character].killed_at.take().is_some()));
            }
            20 => {
                assert_eq!(world.detach(&name).is_ok(), is_alive);
                story.people[character].is_detached = is_alive;
            }
            21 | 22 => {
                world.attach(&name).unwrap();
                story.people[character].is_detached = false;
            }
            23 if rng.u8(..4) == 0 => {
                let spawner = rng.usize(..plot.spawners.len());
                assert_eq!(world.destroy(&format!("p{spawner}")).is_ok(), !story.wrecked.contains(&spawner));
                story.wrecked.push(spawner);
            }
            23 | 24 => {
                let save = world.snapshot();
                self.saves
                    .push((if rng.bool() { save.to_bytes() } else { save.to_json().into() }, story.clone()));
            }
            _ => self.load(),
        }
    }

    /// Half the time, into a new world.
    fn load(&mut self) {
        let Some((bytes, story)) = self.rng.choice(&self.saves) else { return };
        if self.rng.bool() {
            ((self.host, self.player), self.place, self.is_wanted) =
                (start(self.site, &mut self.rng), 0, false);
        }
        assert_eq!(self.host.world.load(Save::from_bytes(bytes).unwrap()).unwrap(), []);
        self.story = story.clone();
    }

    /// Returns how many characters are there.
    fn compare(&mut self) -> usize {
        self.host.settle();
        let (Self { story, plot, place, .. }, world) = (&*self, &self.host.world);
        let in_force = story.in_force(plot);
        assert_eq!(
            Vec::from_iter(world.schedules()),
            Vec::from_iter(in_force.iter().map(|nth| format!("s{nth}")))
        );
        let weather = in_force
            .iter()
            .rfind(|&&nth| plot.schedules[nth].sets_weather)
            .map(|&nth| Value::I64(nth as i64));
        assert_eq!(world.environment().get("weather"), weather.as_ref());

        let mut expected = BTreeMap::from_iter(
            (0..LAYERS).map(|it| (format!("l{it}_{place}"), story.state(Some(it), plot))),
        );
        let posts = plot
            .spawners
            .iter()
            .enumerate()
            .filter(|(nth, it)| it.place == *place && !story.wrecked.contains(nth));
        expected.extend(posts.map(|(nth, it)| (format!("p{nth}"), story.state(it.layer, plot))));
        for (character, person) in story.people.iter().enumerate() {
            let (name, spawner) =
                (format!("c{character}"), story.spawner_of(character, self.is_wanted, plot));
            let shown = spawner
                .filter(|it| it.1 == State::Activated)
                .map(|(nth, _)| (nth, plot::x_of(plot.spawners[nth].place, nth)));
            let told = world.character(&name).unwrap();
            assert_eq!(
                told.spawner.map(|it| it.name.to_owned()),
                shown.map(|(nth, _)| format!("p{nth}")),
                "{name}"
            );
            assert_eq!(
                (told.is_detached, told.is_killed),
                (person.is_detached, person.killed_at.is_some()),
                "{name}"
            );
            assert_eq!(world.markers().get(&name).map(|it| it.position().x), shown.map(|(_, x)| x), "{name}");

            let here = spawner.filter(|&(nth, _)| plot.spawners[nth].place == *place);
            let Some(state) = here.map(|it| it.1).or(person.is_detached.then_some(State::Activated)) else {
                continue;
            };
            expected.extend([(format!("{name}/hat"), state), (name.clone(), state)]);
            if let Some(hp) = person.hp.or(here.map(|(nth, _)| nth as u32)) {
                assert_eq!(world.field(&name, "person", "hp").unwrap(), Value::U32(hp), "{name}");
            }
            assert!(here.is_none_or(|(nth, _)| x_of(&self.host, &name) == plot::x_of(*place, nth)), "{name}");
        }
        expected.retain(|_, state| *state > State::Unloaded);
        assert_eq!(self.host.snapshot().actors, expected);
        expected.keys().filter(|name| name.ends_with("hat")).count()
    }
}

#[test]
fn schedules_and_spawners_agree_with_a_plain_model_across_saves() {
    let mut present = 0;
    for seed in chosen_seeds().unwrap_or(0..40) {
        with_seed(seed, || {
            let (mut rng, site) = (Rng::with_seed(seed), site());
            let plot = Plot::new(&mut rng);
            plot.write(&site).unwrap();
            site.cook();
            let ((host, player), story) = (start(&site, &mut rng), Story::new(&plot));
            let mut run = Run {
                rng,
                site: &site,
                plot: &plot,
                host,
                player,
                place: 0,
                is_wanted: false,
                story,
                saves: Vec::new(),
            };
            for _ in 0..300 {
                run.step();
                match run.rng.u8(..3) {
                    0 => present += run.compare(),
                    1 => (0..run.rng.u8(..5)).for_each(|_| _ = run.host.frame()),
                    _ => {}
                }
            }
        });
    }
    assert!(chosen_seeds().is_some() || present > 2000, "only {present} characters were met");
}
