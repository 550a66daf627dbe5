//! A small quest, played on the world folder beside this file: a marker leads through two doors, a companion joins, a raid
//! changes the village, she sits on a bench, and a second run resumes from a save that was made while she sat.
//!
//! ```text
//! cargo run --example quest
//! ```

use std::error::Error;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use cellstream::entity::{Entities, Placement};
use cellstream::gameplay::{Behaviour, ClaimEnd, Policy, Query, Usage};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::pack::{GridId, Value};
use cellstream::{ActorId, Event, Source, SourceId, World};
use cellstream_cook::Cooker;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const FRAME: Duration = Duration::from_millis(20);

/// Rests for ten seconds, and then trusts the player more.
struct Sit;

impl Behaviour for Sit {
    fn update(&mut self, usage: Usage<'_>, _: Duration, _: &mut Entities) -> ControlFlow<()> {
        if usage.time < Duration::from_secs(10) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn end(&mut self, usage: Usage<'_>, reason: ClaimEnd, entities: &mut Entities) {
        if reason == ClaimEnd::Finished {
            entities.set_field(usage.agent, "person", "trust", &Value::U32(1)).expect("only people sit");
        }
    }
}

/// The host. It has no picture, so it keeps a diary instead.
struct Game {
    world: World,
    player: SourceId,
    grid: GridId,
    position: DVec3,
    diary: Vec<String>,
}

impl Game {
    fn start(jobs: &Scheduler, pack: &Path) -> Outcome<Self> {
        let mut world = World::builder(jobs).memory_budget(16 << 20).mount(pack)?;
        world.add_behaviour("sit", Sit);
        let player = world.add_source(Source::at(DVec3::ZERO))?;
        Ok(Self { world, player, grid: GridId(0), position: DVec3::ZERO, diary: Vec::new() })
    }

    /// Puts the player somewhere, and waits for that place.
    fn go(&mut self, grid: &str, position: impl Into<DVec3>) -> Outcome {
        (self.grid, self.position) =
            (self.world.settings().find_grid(grid).ok_or("no such grid")?, position.into());
        self.world.set_source(self.player, Source::at(self.position).grids([self.grid]))?;
        self.world.settle(|_, _| {});
        Ok(())
    }

    /// Notes what the compass shows, and who and what is there.
    fn look(&mut self) {
        let world = &self.world;
        let guide = world.markers().guide(world.settings().space_of(self.grid), self.position);
        let signs = guide.find(Query::all().tags(&["quest"])).map(|sighting| {
            let way = sighting.door.map_or("here".into(), |door| format!("through {}", door.name));
            format!("; {}: {way}", sighting.marker.definition().label)
        });
        let playing = world.entities().placements().owners().iter().filter_map(|&entity| world.actor(entity));
        let mut names = Vec::from_iter(playing.map(|actor| actor.name()).filter(|name| !name.contains('/')));
        names.sort_unstable();
        let weather =
            world.environment().get("weather").map(|weather| format!(" in a {weather}")).unwrap_or_default();
        self.diary.push(format!(
            "{:.1} h{weather}: {}{}",
            world.time_of_day(),
            names.join(", "),
            String::from_iter(signs)
        ));
    }

    fn play(&mut self, seconds: u32) {
        for _ in 0..seconds * 50 {
            self.world.update(FRAME);
            while let Some(event) = self.world.next_event() {
                match event {
                    Event::UseBegan(_) => self.diary.push("Mira sits down".into()),
                    Event::ClaimEnded(_, reason) => self.diary.push(format!("Mira gets up: {reason:?}")),
                    _ => {}
                }
            }
        }
    }
}

fn begin(game: &mut Game, save: &Path) -> Outcome {
    game.world.schedule("rumour", Policy::Additive)?;
    for grid in ["outdoors", "inn", "cellar"] {
        game.go(grid, DVec3::ZERO)?;
        game.look();
    }

    game.world.detach("mira")?;
    game.world.schedule("raid", Policy::Solo)?;
    game.world.place("mira", Placement::at([1.0, 0.0, 0.0]))?;
    game.go("outdoors", DVec3::ZERO)?;
    game.look();

    // The bench is far from any loaded cell, and she can claim it all the same.
    let mira = game
        .world
        .entities()
        .find(ActorId::named("mira"))
        .and_then(|it| game.world.user(it))
        .ok_or("she is lost")?;
    let seats = Query::within(game.position, 1000.0).tags(&["seat"]);
    let slot = game.world.smart_objects().claim_nearest(game.position, seats, mira).ok_or("no seat")?;
    let (mira, slot, seat) = (mira.id(), slot.id(), slot.placement());
    game.go("outdoors", seat.position)?;
    game.world.smart_objects().slot(slot).ok_or("the bench is gone")?.start_using(mira)?;
    game.play(6);
    Ok(game.world.save_now(save)?)
}

fn resume(game: &mut Game, save: &Path) -> Outcome {
    game.world.load_file(save)?;
    game.go("outdoors", [600.0, 30.0, 0.0])?;
    game.look();
    game.play(5);

    game.world.end_schedule("raid")?;
    game.world.end_schedule("rumour")?;
    game.world.attach("mira")?;
    for grid in ["outdoors", "cellar"] {
        game.go(grid, DVec3::ZERO)?;
        game.look();
    }
    game.diary.push(format!("Mira's trust is {}", game.world.field("mira", "person", "trust")?));
    Ok(())
}

fn quest() -> Outcome<Vec<String>> {
    let (jobs, folder) = (Scheduler::builder().build()?, tempfile::tempdir()?);
    let [pack, save] = ["quest.pack", "quest.sav"].map(|name| folder.path().join(name));
    Cooker::new(&jobs).cook(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/quest/world"), &pack)?;

    let mut first = Game::start(&jobs, &pack)?;
    begin(&mut first, &save)?;
    let mut second = Game::start(&jobs, &pack)?;
    resume(&mut second, &save)?;
    Ok([first.diary, vec!["(saved, quit and loaded)".into()], second.diary].concat())
}

fn main() -> Outcome {
    quest().map(|diary| diary.iter().for_each(|line| println!("{line}")))
}

#[test]
fn the_quest_plays_to_its_end() {
    let expected = [
        "17.0 h: ambush, inn_door, stall; Find Mira: through inn_door",
        "17.0 h: inn_hall, trapdoor; Find Mira: through trapdoor",
        "17.0 h: cellar_stairs, hiding_place, mira; Find Mira: here",
        "23.5 h in a \"storm\": ambush, barricade, inn_door, mira, raider",
        "Mira sits down",
        "(saved, quit and loaded)",
        "23.5 h in a \"storm\": lookout, mira",
        "Mira gets up: Finished",
        "17.2 h: ambush, inn_door, stall",
        "17.2 h: cellar_stairs, hiding_place, mira",
        "Mira's trust is 1",
    ];
    assert_eq!(quest().unwrap(), expected);
}
