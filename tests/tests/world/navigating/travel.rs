//! Walkers, and trips through land that is not loaded.

use std::time::Duration;

use cellstream::glam::{DAffine3, Vec3Swizzles};
use cellstream::lod::farming::{Farmer, Farming};
use cellstream::lod::{AgentRules, Budget, Place, Plan};
use cellstream::nav::{Gait, Obstacle, Progress};
use cellstream::persist::Save;
use cellstream::{ActorId, ObstacleId, PopulationId};

use super::*;

fn rules() -> AgentRules {
    AgentRules::default().near(60.0).hourly(1e3).daily(1e4).budget(Budget::UNLIMITED)
}

/// The end of the [`horseshoe`] that is not at the origin.
const TIP: DVec3 = DVec3::new(0.0, 0.0, 300.0);

/// A floor 20 m wide that goes 400 m along x from the origin, 300 m along z, and back to the tip.
fn horseshoe() -> Site {
    let site = land("", "");
    block(&site, "out", [200.0, 0.0, 0.0], [420.0, 1.0, 20.0], "");
    block(&site, "across", [400.0, 0.0, 150.0], [20.0, 1.0, 320.0], "");
    block(&site, "back", [200.0, 0.0, 300.0], [420.0, 1.0, 20.0], "");
    site.write(
        "prefabs/farmer.toml",
        "spawnable = true\n[[actor]]\nid = 'coat'\nmesh = 'cube.obj'\nposition = [0, 1, 0]",
    );
    site
}

fn is_over_horseshoe(point: DVec3) -> bool {
    point.z.abs() < 10.0 || (point.x - 400.0).abs() < 10.0 || (point.z - 300.0).abs() < 10.0
}

/// Ada, who goes from one place to another at 2 m/s.
fn traveller(host: &mut Host, from: DVec3, to: DVec3) -> (PopulationId<Farming>, ActorId) {
    let (farmers, ada) =
        (host.world.add_population("farmers", Farming, rules()).unwrap(), ActorId::named("ada"));
    host.settle();
    let agents = host.world.agents_mut(farmers);
    agents.add(ada, from, Farmer::new(to, Place::private(to))).unwrap();
    agents.send(ada, Plan::go(Place::private(to), 2.0)).unwrap();
    (farmers, ada)
}

#[test]
fn a_path_leads_on_by_the_roads_and_is_refined_as_tiles_arrive() {
    let (mut host, player) = play(&horseshoe());
    assert_eq!(find(mesh(&host), DVec3::ZERO, TIP).status(), Status::NotLoaded);
    let roads = host.world.request_roads(SizeId(0)).unwrap();
    let (mut at, mut walked) = (DVec3::ZERO, 0.0);
    for leg in 0.. {
        host.world.move_source(player, at).unwrap();
        host.settle();
        let path = find(mesh(&host), at, TIP);
        assert!(leg < 30 && path.onward().iter().all(|&point| is_over_horseshoe(point)), "{path:?}");
        (at, walked) = (*path.points().last().unwrap(), walked + path.length());
        if path.status() == Status::Complete {
            break;
        }
        assert_eq!((path.status(), path.onward().last()), (Status::NotLoaded, Some(&TIP)));
    }
    assert!((1060.0..1120.0).contains(&walked), "{walked}");

    assert!(host.world.release(roads));
    host.settle();
    assert_eq!(find(mesh(&host), TIP, DVec3::ZERO).status(), Status::NotLoaded);
}

#[test]
fn a_far_agent_keeps_to_the_roads_and_goes_on_the_same_after_a_load() {
    let (mut host, player) = play(&horseshoe());
    host.world.move_source(player, [-5000.0, 0.0, 0.0]).unwrap();
    host.world.request_roads(SizeId(0)).unwrap();
    let (farmers, ada) = traveller(&mut host, DVec3::ZERO, TIP);
    let places = |host: &mut Host, steps: usize| {
        Vec::from_iter((0..steps).map(|_| {
            host.world.advance_clock(Duration::from_secs(10));
            host.settle();
            host.world.agents(farmers).get(ada).unwrap().position
        }))
    };
    let (first, save) = (places(&mut host, 20), host.world.snapshot().to_bytes());
    let rest = places(&mut host, 38);
    assert!(first.iter().chain(&rest).all(|&place| is_over_horseshoe(place)), "{first:?} {rest:?}");
    assert!(first[19].x > 350.0 && rest[37].distance(TIP) < 1.0, "{first:?} {rest:?}");
    host.world.load(Save::from_bytes(&save).unwrap()).unwrap();
    assert_eq!(places(&mut host, 38), rest);
}

#[test]
fn a_body_walks_round_a_wall_and_is_not_in_its_own_way() {
    let site = horseshoe();
    wall(&site, "");
    block(&site, "floor", [0.0; 3], [60.0, 1.0, 40.0], "");
    let (mut host, _) = play(&site);
    let (farmers, ada) = traveller(&mut host, WEST, EAST);
    host.settle();
    let body = host.world.body_of(farmers, ada).unwrap();
    let places = Vec::from_iter((0..1700).map(|_| {
        host.frame();
        host.world.entities().placement(body).unwrap().position
    }));
    assert!(places.iter().all(|place| place.x.abs() > 0.9 || place.z > 10.0));
    assert!(places.windows(2).all(|pair| pair[0].xz().distance(pair[1].xz()) < 0.05));
    assert!(places[1699].distance(EAST) < 0.5 && uncooked(&host) == 0, "{:?}", places[1699]);
}

#[test]
fn walkers_pass_each_other_and_go_round_what_falls_in_their_way() {
    let site = yard("", "");
    let ends = [("ann", WEST, EAST), ("bob", EAST, WEST)];
    ends.iter().for_each(|(name, from, _)| site.actor(name, from.x, ""));
    let (mut host, _) = play(&site);
    let walkers = ends.map(|(name, _, to)| {
        let entity = host.world.entities().find(ActorId::named(name)).unwrap();
        assert!(host.world.walk(entity, (SizeId(0), Gait::new(3.0)), Some(to)).unwrap());
        entity
    });
    let fence = Obstacle::cuboid(DAffine3::from_translation([0.0, 1.5, -5.0].into()), [0.5, 1.5, 15.0]);
    for frame in 0..1300 {
        if frame == 100 {
            host.world.set_obstacle(ObstacleId(1), fence.clone().ok()).unwrap();
        }
        host.frame();
        let [ann, bob] = walkers.map(|it| host.world.entities().placement(it).unwrap().position);
        assert!(
            ann.distance(bob) > 0.7 && [ann, bob].iter().all(|it| it.x.abs() > 0.9 || it.z > 10.0),
            "{ann} {bob}"
        );
    }
    for (entity, (name, _, to)) in walkers.into_iter().zip(ends) {
        assert_eq!(host.world.walker(entity).unwrap().progress(), Progress::Arrived);
        assert!(host.world.placement(name).unwrap().position.distance(to) < 0.5);
    }
    assert!(host.world.stop_walking(walkers[0]) && !host.world.stop_walking(walkers[0]));
    host.world.destroy("bob").unwrap();
    host.settle();
    assert!(host.world.walker(walkers[1]).is_none());
}

#[test]
fn a_goal_that_only_a_layer_brings_within_reach_is_not_called_unreachable() {
    let site = land("layer = [{ name = 'built' }]", "");
    block(&site, "near", [150.0, 0.0, 0.0], [320.0, 1.0, 20.0], "");
    block(&site, "bridge", [320.0, 0.0, 0.0], [24.0, 1.0, 6.0], "layers = ['built']");
    block(&site, "far", [400.0, 0.0, 0.0], [140.0, 1.0, 20.0], "");
    let (mut host, _) = play(&site);
    host.world.request_roads(SizeId(0)).unwrap();
    host.set_layer("built", cellstream::State::Activated);
    host.settle();
    let path = find(mesh(&host), DVec3::ZERO, [450.0, 0.0, 0.0]);
    assert!(path.status() == Status::NotLoaded && path.length() > 80.0, "{path:?}");
}
