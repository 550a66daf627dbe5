//! Slots are claimed from any job, and every claim ends properly.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cellstream::entity::Entities;
use cellstream::gameplay::{Behaviour, ClaimEnd, ClaimError, Query, Slot, SlotId, SlotStatus, Usage, User};
use cellstream::glam::{DVec3, Vec3};
use cellstream::nav::{Gait, SizeId};
use cellstream::persist::EndReason;
use cellstream_tests::{FRAME, threaded_jobs};

use super::*;

const BENCH: &str = "
[[smart_object]]
name = 'bench'
tags = ['seat']
requires = ['person']
behaviour = 'sit'
when.not.fact = 'curfew'
slot = [
    { name = 'left', offset = [-1, 0, 0], rotation = [0, 90, 0], data.frames = 5 },
    { name = 'right', offset = [1, 0, 0], tags = ['shade'], forbids = ['guard'], when.schedule = 'day' },
]
";

/// Ann and the bench are on layers of their own, in cells of their own.
fn park() -> Site {
    let site = town(BENCH);
    site.actor("bench", 100.0, "smart_object = 'bench'\nlayers = ['open']");
    site.actor("far_bench", FAR, "smart_object = 'bench'\ntags = ['old']");
    site.actor("ann", -100.0, "tags = ['person']\nscale = 2\nlayers = ['day']");
    site.actor("bob", 0.0, "tags = ['person', 'guard']");
    site
}

/// Notes its calls, and finishes after its slot's `frames`.
#[derive(Clone, Default)]
struct Sit(Arc<Mutex<Vec<String>>>);

impl Sit {
    fn added_to(host: &mut Host) -> Self {
        let sit = Self::default();
        host.world.add_behaviour("sit", sit.clone());
        sit
    }

    fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Behaviour for Sit {
    fn begin(&mut self, usage: Usage<'_>, _: &mut Entities) {
        self.0.lock().unwrap().push(format!("begin {} at {:?}", usage.slot.name, usage.time));
    }

    fn update(&mut self, usage: Usage<'_>, _: Duration, _: &mut Entities) -> ControlFlow<()> {
        let Some(&Value::I64(frames)) = usage.slot.data.get("frames") else {
            return ControlFlow::Continue(());
        };
        if usage.time < FRAME * frames as u32 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn end(&mut self, usage: Usage<'_>, reason: ClaimEnd, entities: &mut Entities) {
        assert!(entities.contains(usage.agent));
        self.0.lock().unwrap().push(format!("end {reason:?}"));
    }
}

fn slot<'a>(host: &'a Host, object: &str, nth: u8) -> Slot<'a> {
    host.world.smart_objects().slot(SlotId { object: ActorId::named(object), nth }).unwrap()
}

fn user<'a>(host: &'a Host, name: &str) -> User<'a> {
    host.world.user(entity(host, name)).unwrap()
}

fn sit_down(host: &Host, name: &str, nth: u8) {
    slot(host, "bench", nth).claim(user(host, name)).unwrap();
    slot(host, "bench", nth).start_using(ActorId::named(name)).unwrap();
}

fn endings(events: Vec<Event>) -> Vec<ClaimEnd> {
    events
        .into_iter()
        .filter_map(|it| if let Event::ClaimEnded(_, reason) = it { Some(reason) } else { None })
        .collect()
}

#[test]
fn a_search_filters_slots_and_summarises_those_that_are_not_loaded() {
    let site = park();
    let (mut host, _) = play(&site);
    let summaries = |host: &Host, query| {
        let found = host
            .world
            .smart_objects()
            .find(query)
            .map(|it| (it.actor().name.to_owned(), it.is_in_play(), it.summary()));
        let mut found = Vec::from_iter(
            found.map(|(name, plays, it)| format!("{name} {plays} {} {} {}", it.free, it.closed, it.claimed)),
        );
        found.sort_unstable();
        found
    };
    assert_eq!(summaries(&host, Query::all().tags(&["seat"])), ["bench true 1 1 0", "far_bench false 1 1 0"]);
    assert_eq!(slot(&host, "bench", 1).claim(user(&host, "bob")), Err(ClaimError::Closed));
    standard(&mut host, "day");
    let (ann, bob, far) = (user(&host, "ann"), user(&host, "bob"), slot(&host, "far_bench", 1));
    assert_eq!([far.claim(bob), far.claim(User::new(ann.id()))], [Err(ClaimError::Unsuited); 2]);
    let shade = Query::all().tags(&["seat", "old", "shade"]);
    assert_eq!(
        host.world.smart_objects().claim_nearest(DVec3::ZERO, shade, ann).map(Slot::id),
        Some(far.id())
    );
    assert_eq!(
        [far.claim(ann), far.start_using(ann.id())],
        [Err(ClaimError::Taken), Err(ClaimError::NotInPlay)]
    );
    assert_eq!(
        (slot(&host, "bench", 0).start_using(bob.id()), far.release(bob.id())),
        (Err(ClaimError::NotClaimed), false)
    );
    assert_eq!(host.world.smart_objects().free_slots(Query::all(), bob).count(), 2);
    assert_eq!(endings(host.settle()), []);
    assert_eq!(summaries(&host, Query::within([FAR, 0.0, 0.0], 1.0)), ["far_bench false 1 0 1"]);

    host.world.destroy("far_bench").unwrap();
    assert_eq!(endings(host.settle()), [ClaimEnd::Object(EndReason::Destroyed)]);
    host.set_layer("open", State::Loaded);
    assert_eq!(summaries(&host, Query::all()), [""; 0]);
}

#[test]
fn every_claim_ends_once_with_its_reason_and_frees_its_slot() {
    use ClaimEnd::{Agent, Closed, Object, Released};
    use EndReason::{Deactivated, Destroyed, SaveLoaded, Unloaded};
    type Mishap = fn(&mut Host, SourceId);
    let mishaps: [(ClaimEnd, Mishap); _] = [
        (Released, |host, _| assert!(slot(host, "bench", 1).release(ActorId::named("ann")))),
        (Closed, |host, _| _ = host.world.facts_mut().set("curfew", Value::Bool(true))),
        (Agent(Destroyed), |host, _| host.world.destroy("ann").unwrap()),
        (Agent(Deactivated), |host, _| host.set_layer("day", State::Loaded)),
        (Agent(Unloaded), |host, player| host.world.move_source(player, [250.0, 0.0, 0.0]).unwrap()),
        (Agent(SaveLoaded), |host, _| _ = host.world.load(Save::default())),
        (Object(Destroyed), |host, _| host.world.destroy("bench").unwrap()),
        (Object(Deactivated), |host, _| host.set_layer("open", State::Unloaded)),
        (Object(Unloaded), |host, player| host.world.move_source(player, [-250.0, 0.0, 0.0]).unwrap()),
    ];
    let site = park();
    site.write("world.toml", format!("{SETTINGS}{}", BENCH.replace(", when.schedule = 'day'", "")));
    // One that sits is where its bench is, so only a claim can lose one of them alone.
    for (is_sitting, (reason, mishap)) in
        [false, true].into_iter().flat_map(|it| mishaps.map(|mishap| (it, mishap)))
    {
        if is_sitting && matches!(reason, Agent(Unloaded) | Object(Unloaded)) {
            continue;
        }
        let (mut host, player) = play(&site);
        let sit = Sit::added_to(&mut host);
        host.set_layer("day", State::Activated);
        host.settle();
        if is_sitting {
            sit_down(&host, "ann", 1);
        } else {
            slot(&host, "bench", 1).claim(user(&host, "ann")).unwrap();
        }
        assert_eq!(endings([host.frame(), host.settle()].concat()), []);

        mishap(&mut host, player);
        assert_eq!(endings([host.frame(), host.settle()].concat()), [reason]);
        let calls = ["begin right at 0ns".into(), format!("end {reason:?}")];
        assert_eq!(sit.calls(), calls[..2 * usize::from(is_sitting)]);
        assert!(host.world.smart_objects().used_by(ActorId::named("ann")).is_none());
        host.world.load(Save::default()).unwrap();
        assert_eq!(slot(&host, "bench", 1).status(), SlotStatus::Free, "after {reason:?}");
    }
}

#[test]
fn a_behaviour_takes_its_agent_over_until_it_finishes_even_across_a_save() {
    let site = park();
    site.write("world.toml", format!("{SETTINGS}{BENCH}[nav]"));
    site.write("floor.obj", "v -20 0 -20\nv -20 0 20\nv 20 0 20\nv 20 0 -20\nf 1 2 3 4");
    site.actor("floor", 100.0, "mesh = 'floor.obj'");
    let (mut host, _) = play(&site);
    standard(&mut host, "day");
    let (sit, ann) = (Sit::added_to(&mut host), entity(&host, "ann"));
    sit_down(&host, "ann", 1);
    host.frame();
    sit_down(&host, "ann", 0);
    for x in [100.0, 105.0, 110.0] {
        host.world.place("bench", at(x)).unwrap();
        host.world.walk(ann, (SizeId(0), Gait::new(9.0)), Some(DVec3::X * 90.0)).unwrap();
        host.frame();
        let seat = host.world.placement("ann").unwrap();
        assert!(seat.position.x == x - 1.0 && seat.basis.z_axis.abs_diff_eq(Vec3::X * 2.0, 1e-5), "{seat:?}");
        assert!(host.world.walker(ann).is_none());
    }
    assert_eq!(host.world.smart_objects().used_by(ActorId::named("ann")).map(|it| it.id().nth), Some(0));
    assert_eq!(sit.calls(), ["begin right at 0ns", "end Released", "begin left at 0ns"]);

    let (mut again, _) = resumed(&mut host, &site, 0.0);
    let sit = Sit::added_to(&mut again);
    assert_eq!(slot(&again, "bench", 0).status(), SlotStatus::InUse(ActorId::named("ann")));
    assert!(again.settle().iter().any(|event| matches!(event, Event::UseBegan(_))));
    assert_eq!([(); 2].map(|()| endings(again.frame())), [vec![], vec![ClaimEnd::Finished]]);
    assert_eq!(sit.calls(), ["begin left at 48ms", "end Finished"]);
}

#[test]
fn a_saved_claim_whose_agent_does_not_come_back_ends() {
    let site = park();
    let (mut host, _) = play(&site);
    standard(&mut host, "day");
    slot(&host, "bench", 0).claim(user(&host, "ann")).unwrap();
    let (mut again, player) = resumed(&mut host, &site, -FAR);
    assert_eq!(endings(again.settle()), []);
    again.world.move_source(player, [250.0, 0.0, 0.0]).unwrap();
    assert_eq!(endings(again.settle()), [ClaimEnd::Agent(EndReason::Unloaded)]);
}

#[test]
fn agents_in_parallel_systems_get_a_slot_each() {
    let site = town(BENCH);
    let benches = (0..150)
        .map(|nth| format!("{{ id = 'bench{nth}', position = [{nth}, 0, 0], smart_object = 'bench' }}"));
    let people = (0..400).map(|nth| format!("{{ id = 'person{nth}', components.person = {{}} }}"));
    site.write("actors/all.toml", format!("actor = [{}]", Vec::from_iter(benches.chain(people)).join(",")));
    site.cook();
    let mut host = Host::mount(&site, &threaded_jobs(), |it| it);
    host.add(Source::at([0.0; 3]));
    standard(&mut host, "day");
    let (people, won) = (
        Vec::from_iter((0..400).map(|nth| ActorId::named(&format!("person{nth}")))),
        Arc::new(Mutex::new(Vec::new())),
    );
    for (name, half) in ["one", "other"].into_iter().zip(people.chunks(200).map(Vec::from)) {
        let won = won.clone();
        let seek = host.world.add_system(name, Placement::READ, move |tick, _| {
            let claim = |&id: &ActorId| {
                let slot = tick.smart_objects().claim_nearest(
                    DVec3::ZERO,
                    Query::all(),
                    User::new(id).tags(&["person"]),
                );
                slot.map(|slot| (slot.id(), id))
            };
            let claimed = tick.jobs.map(&half, claim);
            won.lock().unwrap().extend(claimed.into_iter().flatten());
        });
        seek.unwrap();
    }
    assert_eq!(endings(host.frame()), []);
    let won = won.lock().unwrap();
    assert_eq!(won.len(), 300);
    for &(id, agent) in &*won {
        assert_eq!(host.world.smart_objects().slot(id).unwrap().status(), SlotStatus::Claimed(agent));
    }
}
