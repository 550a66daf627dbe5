//! Populations of agents in a world.

use std::time::Duration;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::lod::farming::{Farmer, Farming};
use cellstream::lod::{AgentRules, Agents, Budget, GameTime, Life, Moment, Place, Plan, Span};
use cellstream::pack::Value;
use cellstream::persist::{Ownerless, Save};
use cellstream::procgen::{Fault, Generator, Landmark, Landscape, Layout, Survey, Tile};
use cellstream::{ActorId, Event, PopulationId, Source, SourceId, State};
use cellstream_tests::{FRAME, Host, Site, in_own_process, threaded_jobs};

use crate::counting::measure;
use crate::site;

fn rules() -> AgentRules {
    AgentRules::default().near(100.0).hourly(1e3).daily(1e4).budget(Budget::UNLIMITED)
}

const FARM: DVec3 = DVec3::new(5000.0, 0.0, 20.0);

fn ada() -> ActorId {
    ActorId::named("ada")
}

fn cooked() -> Site {
    let site = site();
    site.write("world.toml", "[component.health]\npersist = true\nfields = { hp = 'u32' }");
    site.write(
        "prefabs/farmer.toml",
        "spawnable = true\n[[actor]]\nid = 'hat'\nposition = [0, 2, 0]\ncomponents.health = {}",
    );
    site.actor("well", -9000.0, "");
    site.cook();
    site
}

/// A player on endless hills.
fn hills(site: &Site, at: DVec3) -> (Host, SourceId) {
    let mut host = Host::plain(site).changing();
    host.world.add_generator(Landscape::new(Layout::named("hills"))).unwrap();
    let player = host.add(Source::at(at).range(120.0));
    (host, player)
}

/// Ada, who sets out from her farm along the x axis at 1 m/s.
fn walker(host: &mut Host) -> PopulationId<Farming> {
    let farmers = host.world.add_population("farmers", Farming, rules()).unwrap();
    let agents = host.world.agents_mut(farmers);
    agents.add(ada(), FARM, Farmer::new(FARM, Place::private(FARM))).unwrap();
    agents.send(ada(), Plan::go(Place::private(FARM + DVec3::X * 1e5), 1.0)).unwrap();
    farmers
}

/// Runs one frame after this many seconds, and settles.
fn after(host: &mut Host, seconds: u64) -> Vec<Event> {
    host.world.advance_clock(Duration::from_secs(seconds) - FRAME);
    [host.frame(), host.settle()].concat()
}

/// The names of the bodies that are in play, and of their hats.
fn bodies(host: &Host) -> Vec<String> {
    host.actors(State::Activated).into_iter().filter(|name| name.starts_with("farmers#")).collect()
}

fn saved(host: &mut Host) -> Save {
    Save::from_bytes(&host.world.snapshot().to_bytes()).unwrap()
}

#[track_caller]
fn assert_stands_at(host: &Host, farmers: PopulationId<Farming>, x: f64) {
    let (world, spot) = (&host.world, FARM + DVec3::X * x);
    let body = world.body_of(farmers, ada()).unwrap();
    let (placement, ground) =
        (world.entities().placement(body).unwrap(), world.terrain_height(spot).unwrap());
    assert!(ground != 0.0 && placement.position.abs_diff_eq(spot.with_y(ground), 1e-6), "{placement:?}");
    assert!(placement.basis.z_axis.x > 0.999 && world.entities().is_playing(body));
    assert_eq!((world.agent_of(farmers, body), bodies(host).len()), (Some(ada()), 2));
}

#[test]
fn an_agent_appears_on_the_tile_where_its_life_has_taken_it_and_goes_when_far() {
    let site = cooked();
    let (mut host, player) = hills(&site, DVec3::ZERO);
    let farmers = walker(&mut host);
    after(&mut host, 3000);
    assert_eq!((bodies(&host).len(), host.world.body_of(farmers, ada())), (0, None));

    // It is spawned before the ground has been made.
    host.world.move_source(player, FARM + DVec3::X * 3000.0).unwrap();
    after(&mut host, 1);
    assert_stands_at(&host, farmers, 3001.0);
    let body = host.world.body_of(farmers, ada());
    for step in 1..=9 {
        after(&mut host, 10);
        assert_stands_at(&host, farmers, 3001.0 + f64::from(step * 10));
    }
    assert_eq!(host.world.body_of(farmers, ada()), body);
    after(&mut host, 40);
    assert_eq!((bodies(&host).len(), host.world.snapshot().actor_count()), (0, 0));

    // It comes back before its last body has left.
    for x in [3140.0, 0.0, 3140.0, 0.0, 3140.0] {
        host.world.move_source(player, FARM + DVec3::X * x).unwrap();
        host.world.update(Duration::ZERO);
        host.next_event();
    }
    after(&mut host, 1);
    assert_stands_at(&host, farmers, 3132.0);
}

#[test]
fn settling_brings_every_body_a_load_keeps_one_in_the_margin_and_going_far_is_no_death() {
    let site = cooked();
    let (mut host, player) = hills(&site, FARM);
    let farmers = host.world.add_population("farmers", Farming, rules()).unwrap();
    for nth in 0..150 {
        let farmer = Farmer::new(FARM, Place::private(FARM));
        host.world.agents_mut(farmers).add(ActorId::named(&nth.to_string()), FARM, farmer).unwrap();
    }
    host.settle();
    assert_eq!(bodies(&host).len(), 300);

    host.world.move_source(player, FARM + DVec3::X * 112.0).unwrap();
    let save = saved(&mut host);
    host.world.load(save).unwrap();
    host.settle();
    assert_eq!(bodies(&host).len(), 300);

    host.world.set_viewers(Some(&[DVec3::ZERO])).unwrap();
    let ends = host.settle().into_iter().filter_map(|event| match event {
        Event::EndPlay(_, reason) => Some(reason),
        _ => None,
    });
    assert_eq!(Vec::from_iter(ends), [cellstream::persist::EndReason::Disembodied; 300]);
}

#[test]
fn agents_keep_the_worlds_clock_which_settling_does_not_move() {
    let site = cooked();
    let (mut host, _) = hills(&site, FARM);
    host.world.advance_clock(Duration::from_secs(50));
    let farmers = walker(&mut host);
    host.settle();
    let lived = |host: &Host| host.world.agents(farmers).get(ada()).unwrap().time;
    assert_eq!(lived(&host), GameTime::SECOND * 50);
    (0..300).for_each(|_| host.world.update(Duration::from_nanos(3_333_334)));
    assert_eq!(lived(&host), GameTime::SECOND * 51);
}

#[test]
fn a_save_keeps_agents_and_never_doubles_or_strands_a_body() {
    let site = cooked();
    let (mut host, player) = hills(&site, FARM);
    let farmers = walker(&mut host);
    after(&mut host, 10);
    let hat = bodies(&host).pop().unwrap();
    host.world.set_field(&hat, "health", "hp", &Value::U32(7)).unwrap();
    let near = saved(&mut host);
    after(&mut host, 500);
    let far = saved(&mut host);

    // With no body, with one, and in a world that has yet to run a frame.
    let (mut other, _) = hills(&site, FARM);
    let others = other.world.add_population("farmers", Farming, rules()).unwrap();
    for (host, farmers, times) in [(&mut host, farmers, 2), (&mut other, others, 1)] {
        for _ in 0..times {
            assert_eq!(host.world.load(near.clone()).unwrap(), []);
            after(host, 5);
            assert_stands_at(host, farmers, 15.0);
            assert_eq!(host.world.field(&hat, "health", "hp").unwrap(), Value::U32(7));
        }
    }
    host.world.load(far).unwrap();
    after(&mut host, 1);
    assert!(bodies(&host).is_empty());

    // The player is elsewhere when a save with a body is loaded.
    host.world.move_source(player, DVec3::ZERO).unwrap();
    host.world.load(near).unwrap();
    after(&mut host, 1);
    assert_eq!(host.world.snapshot().actor_count(), 0);
    host.world.load(Save::default()).unwrap();
    assert!(host.world.agents(farmers).is_empty());
}

#[test]
fn a_population_that_is_added_later_finds_its_section_and_makes_up_the_time() {
    let site = cooked();
    let (mut host, _) = hills(&site, FARM);
    walker(&mut host);
    after(&mut host, 10);
    let (mut without, _) = hills(&site, FARM);
    assert_eq!(
        without.world.load(saved(&mut host)).unwrap(),
        [Ownerless::Section { name: "agents/farmers".into() }]
    );
    after(&mut without, 20);

    let (mut later, _) = hills(&site, FARM);
    later.world.load(saved(&mut without)).unwrap();
    let farmers = later.world.add_population("farmers", Farming, rules()).unwrap();
    after(&mut later, 1);
    assert_stands_at(&later, farmers, 31.0);
    assert!(
        later.world.add_population("farmers", Farming, rules()).unwrap_err().to_string().contains("already")
    );
}

#[test]
fn destroying_a_body_retires_its_agent_even_just_before_a_save() {
    let site = cooked();
    let (mut host, _) = hills(&site, FARM);
    let farmers = walker(&mut host);
    after(&mut host, 1);
    let alive = saved(&mut host);
    for is_saved in [false, true] {
        host.world.load(alive.clone()).unwrap();
        after(&mut host, 1);
        host.world.destroy_entity(host.world.body_of(farmers, ada()).unwrap()).unwrap();
        if is_saved {
            let save = saved(&mut host);
            host.world.load(save).unwrap();
        }
        after(&mut host, 1);
        assert_eq!((bodies(&host).len(), host.world.agents(farmers).get(ada()).unwrap().stride), (0, None));
    }
}

/// A later version of the game, whose agents appear as a prefab that was not cooked.
struct Ghosts;

impl Life for Ghosts {
    type State = ();

    const VERSION: u32 = 2;

    fn advance(&self, (): &mut (), _: Span) {}

    fn plan(&self, (): &mut (), _: &mut Moment) -> Plan {
        Plan::stay(GameTime::DAY)
    }

    fn prefab(&self, (): &()) -> Option<&str> {
        Some("ghost")
    }

    fn encode(&self, (): &(), _: &mut Vec<u8>) {}

    fn decode(&self, _: &[u8], _: u32) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn a_missing_prefab_is_told_once_and_newer_agents_are_refused_with_the_world_untouched() {
    let site = cooked();
    let (mut newer, _) = hills(&site, FARM);
    let ghosts = newer.world.add_population("farmers", Ghosts, rules()).unwrap();
    newer.world.agents_mut(ghosts).add(ada(), FARM, ()).unwrap();
    let events = (0..3).flat_map(|_| after(&mut newer, 1));
    let failures = Vec::from_iter(events.filter_map(|it| {
        if let Event::PopulationFailed(error) = it { Some(error.to_string()) } else { None }
    }));
    assert!(
        failures.len() == 1 && failures[0].contains("`farmers`") && failures[0].contains("`ghost`"),
        "{failures:?}"
    );

    let (mut host, _) = hills(&site, FARM);
    let farmers = walker(&mut host);
    after(&mut host, 10);
    let before = host.world.snapshot().to_bytes();
    let error = host.world.load(saved(&mut newer)).unwrap_err().to_string();
    assert!(error.contains("`farmers`") && error.contains("version 2"), "{error}");
    assert!(host.settle().is_empty() && host.world.snapshot().to_bytes() == before);
    assert_stands_at(&host, farmers, 10.0);
}

/// A farm and a stone in each tile. A farm is tied to that of the next.
struct Farmland;

impl Generator for Farmland {
    fn layout(&self) -> Layout {
        Layout::named("farmland").tile_size(256).survey_range(Some(1000.0))
    }

    fn survey(&self, survey: &mut Survey) -> Result<(), Fault> {
        let site = survey.site();
        let middle = site.centre().extend(0.0).xzy();
        survey.register("stone", "stone", middle, [])?;
        Ok(survey.register("farm", "farm", middle, [("sister", site.offset(1, 0).tile, "farm")])?)
    }

    fn build(&self, _: &mut Tile<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

fn tenant(landmark: &Landmark) -> Option<Farmer> {
    let mut farmer = Farmer::new(landmark.position, Place::private(landmark.position));
    landmark.ties.iter().for_each(|tie| farmer.befriend(tie.id));
    (landmark.kind == "farm").then_some(farmer)
}

#[test]
fn a_survey_registers_agents_and_their_ties_once_before_their_tiles_are_built() {
    let site = cooked();
    let mut host = Host::plain(&site).changing();
    host.world.add_generator(Farmland).unwrap();
    let (player, empty) = (host.add(Source::at([0.0; 3]).range(10.0)), saved(&mut host));
    host.settle();
    let farmers = host.world.add_population("farmers", Farming, rules()).unwrap();
    host.world.recruit(farmers, tenant);
    host.settle();
    let (farms, far) = (host.world.landmarks().count() / 2, ActorId::owned("farmland", "2,0/farm"));
    assert!(
        farms > 40 && host.world.agents(farmers).len() == farms && host.world.entities().find(far).is_none()
    );
    let known = host.world.agents(farmers).get(far).unwrap().state.acquaintances();
    assert_eq!(known, [ActorId::owned("farmland", "3,0/farm")]);

    // The tiles are forgotten, and surveyed again, while their farmers live on.
    for x in [256.0 * 100.0, 0.0] {
        host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
        after(&mut host, 20 * 86_400);
    }
    let agents = host.world.agents(farmers);
    assert!(agents.len() == 2 * farms && agents.get(far).unwrap().state.harvests >= 2);

    host.world.load(empty).unwrap();
    host.settle();
    let agents = host.world.agents(farmers);
    assert!(agents.len() == farms && agents.get(far).unwrap().state.harvests == 0);
}

#[test]
fn steady_lives_and_bodies_allocate_nothing() {
    in_own_process("agents::steady_lives_and_bodies_allocate_nothing", || {
        let (jobs, mut farmers) = (threaded_jobs(), Agents::new(Farming, rules(), 1).unwrap());
        for nth in 0..600_u32 {
            let market = Place::public(
                ActorId::named(&(nth / 200).to_string()),
                DVec3::X * f64::from(nth / 200 * 3000),
            );
            let home = market.position + DVec3::Z * f64::from(nth % 200 * 5);
            farmers.add(ActorId::named(&format!("farmer{nth}")), home, Farmer::new(home, market)).unwrap();
        }
        let mut live = |hours| {
            for hour in 0..hours {
                let viewer = DVec3::Z * f64::from(hour % 20 * 50);
                farmers.update(&jobs, &[viewer], farmers.now() + GameTime::HOUR).unwrap();
            }
            farmers.iter().map(|farmer| farmer.state.meetings).sum::<u32>()
        };
        let before = live(24 * 40);
        let (meetings, usage) = measure(|| live(24 * 10));
        assert!(meetings > before + 1000 && usage.calls == 0, "{usage:?}");

        let site = cooked();
        let (mut host, _) = hills(&site, FARM);
        let farmers = walker(&mut host);
        (0..3).for_each(|_| _ = after(&mut host, 1));
        let ((), usage) = measure(|| {
            for _ in 0..200 {
                host.world.update(Duration::from_millis(100));
                assert!(host.world.next_event().is_none());
            }
        });
        assert_eq!(usage.calls, 0);
        assert_stands_at(&host, farmers, 23.0);
    });
}
