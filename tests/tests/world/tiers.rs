//! Detail tiers for the actors of a world.

use cellstream::entity::{Entity, Placement};
use cellstream::glam::DVec3;
use cellstream::lod::{Change, Channel, Rung, Tier, TierRules, Tiers};
use cellstream::{ActorId, Enrolment, Source, SourceId, State};
use cellstream_tests::{FRAME, Host, Site, in_own_process, threaded_jobs};

use crate::counting::measure;
use crate::site;

const OFF: Option<Tier> = Some(Tier::OFF);

fn rules() -> TierRules {
    TierRules::default()
        .ladder(Channel::Ai, [Rung::within(20.0).cap(2), Rung::within(60.0).every(4)])
        .ladder(Channel::Physics, [Rung::within(40.0)])
}

/// A wolf at 10 m, a deer at 50 m and a rock at 30 m, and a bear far away. The animals have brains.
fn wood(site: &Site, enrolment: Enrolment) -> (Host, SourceId) {
    site.write("world.toml", "[component.brain]\nfields = { fear = 'f32' }");
    for (name, x) in [("wolf", 10.0), ("deer", 50.0), ("bear", 3000.0)] {
        site.actor(name, x, "components.brain = {}");
    }
    site.actor("rock", 30.0, "tags = ['heavy']");
    site.cook();
    let mut host = Host::plain(site).changing();
    host.world.use_tiers(rules(), enrolment).unwrap();
    let player = host.add(Source::at([0.0; 3]));
    host.settle();
    host.frame();
    (host, player)
}

fn entity(host: &Host, name: &str) -> Entity {
    host.world.entities().find(ActorId::named(name)).unwrap()
}

fn ai<const N: usize>(host: &Host, names: [&str; N]) -> [Option<Tier>; N] {
    names.map(|name| host.world.tier(entity(host, name), Channel::Ai))
}

#[test]
fn actors_are_enrolled_by_a_rule_or_one_by_one() {
    let (site, all) = (site(), ["wolf", "deer", "rock"]);
    let (mut host, _) = wood(&site, Enrolment::Component("brain".into()));
    assert_eq!(ai(&host, all), [Some(Tier(0)), Some(Tier(1)), None]);
    let cases = [
        (Enrolment::All, [true; 3]),
        (Enrolment::Tag("heavy".into()), [false, false, true]),
        (Enrolment::ByHand, [false; 3]),
    ];
    for (enrolment, expected) in cases {
        host.world.use_tiers(rules(), enrolment).unwrap();
        assert_eq!(ai(&host, all).map(|tier| tier.is_some()), expected);
    }
    let rock = entity(&host, "rock");
    assert!(host.world.enrol(rock) && host.world.enrol(rock));
    host.frame();
    assert_eq!((ai(&host, all), host.world.tiers().unwrap().len()), ([None, None, Some(Tier(1))], 1));
    assert_eq!([(); 2].map(|()| host.world.withdraw(rock)), [true, false]);

    let mut plain = Host::plain(&site);
    assert!(plain.world.tiers().is_none() && !plain.world.enrol(rock));
}

#[test]
fn tiers_follow_moves_and_end_with_play() {
    let site = site();
    let (mut host, player) = wood(&site, Enrolment::Component("brain".into()));
    let (deer, members) = (entity(&host, "deer"), |host: &Host| host.world.tiers().unwrap().len());
    host.world.place("deer", Placement::at([5.0, 0.0, 0.0])).unwrap();
    host.frame();
    let change = |channel, from| Change { key: deer, channel, from, to: Tier(0) };
    let mut changes = host.world.tiers().unwrap().changes().to_vec();
    changes.sort_by_key(|change| change.channel);
    assert_eq!(changes, [change(Channel::Ai, Tier(1)), change(Channel::Physics, Tier::OFF)]);
    host.frame();
    let due = host.world.tiers().unwrap().due(Channel::Ai);
    assert!(due.len() == 2 && due.iter().all(|due| due.elapsed == FRAME));

    // A move that only `settle` has seen counts too.
    host.world.place("deer", Placement::at([100.0, 0.0, 0.0])).unwrap();
    host.settle();
    host.frame();
    assert_eq!(ai(&host, ["deer"]), [OFF]);

    let save = host.world.snapshot();
    host.world.destroy("wolf").unwrap();
    host.frame();
    assert_eq!(members(&host), 1);
    host.world.load(save).unwrap();
    host.settle();
    host.frame();
    assert_eq!((ai(&host, ["wolf", "deer"]), members(&host)), ([Some(Tier(0)), OFF], 2));

    host.world.move_source(player, [3000.0, 0.0, 0.0]).unwrap();
    host.settle();
    host.frame();
    assert_eq!((ai(&host, ["bear"]), members(&host)), ([Some(Tier(0))], 1));
    host.world.set_source(player, Source::at([3000.0, 0.0, 0.0]).state(State::Loaded)).unwrap();
    host.settle();
    assert_eq!(members(&host), 0);
}

#[test]
fn viewers_are_the_sources_that_activate_unless_the_host_has_its_own() {
    let site = site();
    let (mut host, _) = wood(&site, Enrolment::All);
    let (beside_deer, both) = (Source::at([55.0, 0.0, 0.0]), ["wolf", "deer"]);
    host.add(beside_deer.clone().enabled(false));
    host.add(beside_deer.clone().state(State::Loaded));
    host.frame();
    assert_eq!(ai(&host, both), [Some(Tier(0)), Some(Tier(1))]);
    host.add(beside_deer);
    host.frame();
    assert_eq!(ai(&host, both), [Some(Tier(0)); 2]);

    assert!(host.world.set_viewers(Some(&[DVec3::NAN])).is_err());
    host.world.set_viewers(Some(&[DVec3::X * 100.0])).unwrap();
    host.frame();
    assert_eq!(ai(&host, both), [OFF, Some(Tier(1))]);
    host.world.set_viewers(None).unwrap();
    host.frame();
    assert_eq!(ai(&host, both), [Some(Tier(0)); 2]);
}

#[test]
fn a_second_lap_through_a_crowd_allocates_nothing() {
    in_own_process("tiers::a_second_lap_through_a_crowd_allocates_nothing", || {
        // Enough to be swept as jobs.
        let (jobs, mut tiers) = (threaded_jobs(), Tiers::new(rules()).unwrap());
        let spot = |nth: u32| DVec3::new((nth % 200).into(), 0.0, (nth / 200).into()) * 4.0;
        let ids = Vec::from_iter((0..40_000).map(|nth| tiers.insert(nth, spot(nth)).unwrap()));
        tiers.update(&jobs, &[spot(39 * 804 + 1)], FRAME).unwrap();
        let mut lap = || {
            (0..40).fold(0, |changes, step| {
                tiers.place(ids[step as usize], spot(step * 900)).unwrap();
                tiers.update(&jobs, &[spot(step * 804 + 1)], FRAME).unwrap();
                changes + tiers.changes().len()
            })
        };
        lap();
        let (changes, usage) = measure(lap);
        assert!(changes > 5000 && usage.calls == 0, "{changes} changes, {usage:?}");
    });
}
