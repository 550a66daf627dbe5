use std::collections::BTreeSet;
use std::time::Duration;

use glam::DVec3;

use super::diary::*;
use super::jobs;
use crate::ActorId;
use crate::lod::*;

const HOUR: GameTime = GameTime::HOUR;
const MINUTE: GameTime = GameTime::MINUTE;

/// Updates until `end`, in frames of any length up to `longest`, with two viewers who walk and jump.
fn roam(
    agents: &mut Agents<Wandering>,
    workers: usize,
    end: GameTime,
    longest: GameTime,
    mut check: impl FnMut(&Agents<Wandering>, &[DVec3]),
) {
    let (jobs, mut rng) = (jobs(workers), fastrand::Rng::with_seed(longest.millis()));
    let mut viewers = [DVec3::ZERO; 2];
    while agents.now() < end {
        viewers[0].x += rng.f64() * 20.0 - 8.0;
        if rng.u8(..20) == 0 {
            viewers[1].x = rng.f64() * 9000.0;
        }
        let now = end.min(agents.now() + GameTime::from_millis(rng.u64(..=longest.millis())));
        agents.update(&jobs, &viewers, now).unwrap();
        check(agents, &viewers);
    }
}

#[test]
fn no_tier_budget_frame_length_or_worker_count_changes_a_life() {
    let run = |near: f64, budget, workers, longest| {
        let rules = AgentRules { near, hourly: near * 5.0, daily: near * 15.0, budget };
        let mut agents = wanderers(600, rules, 1);
        roam(&mut agents, workers, HOUR * 30, longest, |_, _| {});
        diaries(&mut agents)
    };
    let expected = run(f64::INFINITY, Budget::UNLIMITED, 0, MINUTE * 20);
    assert!(expected.iter().all(|diary| diary.lived == (HOUR * 30).millis() && diary.travelled > 0));
    assert!(expected.iter().map(|diary| diary.all(MET).count()).sum::<usize>() > 1000);
    let cases = [
        (0.0, Budget::UNLIMITED, 0, GameTime::WEEK),
        (300.0, Budget::UNLIMITED, 3, MINUTE * 7),
        (3000.0, Budget::Tasks(1), 0, MINUTE),
        (3000.0, Budget::Tasks(9), 2, MINUTE * 5),
        (300.0, Budget::Time(Duration::ZERO), 2, MINUTE * 3),
    ];
    for (near, budget, workers, longest) in cases {
        assert!(run(near, budget, workers, longest) == expected, "{near} m, {budget:?}, {workers} workers");
    }
}

#[test]
fn a_budget_of_tasks_replays_to_the_byte_on_any_worker_count() {
    let run = |workers| {
        let (mut agents, mut told) =
            (wanderers(800, AgentRules { budget: Budget::Tasks(6), ..RULES }, 2), Vec::new());
        roam(&mut agents, workers, HOUR * 6, MINUTE * 4, |it, _| {
            told.push((it.approaches().to_vec(), it.lag()));
        });
        assert!(told.iter().any(|(_, lag)| *lag > GameTime::ZERO));
        (told, agents.census().encode())
    };
    assert!(run(0) == run(3));
}

#[test]
fn exactly_those_who_are_at_one_public_place_at_one_time_meet() {
    let (mut agents, end) = (wanderers(40, RULES, 3), GameTime::DAY * 3);
    roam(&mut agents, 0, end, HOUR, |_, _| {});
    let (mut visits, mut met) = (Vec::new(), Vec::new());
    for (nth, diary) in diaries(&mut agents).iter().enumerate() {
        let (me, mut at) = (u64::from(id(nth)), 0);
        for [depart, to, stay] in diary.all(PLANNED) {
            let arrive = depart + (to.abs_diff(std::mem::replace(&mut at, to)) * 250_000).max(60_000);
            visits.extend(place(to).venue.map(|_| (me, to, arrive, arrive + stay)));
        }
        met.extend(diary.all(MET).map(|[time, other, _]| (me, other, time)));
    }
    let mut expected = Vec::new();
    for (a, b) in visits.iter().flat_map(|a| visits.iter().map(move |b| (a, b))) {
        let (from, until) = (a.2.max(b.2), a.3.min(b.3));
        expected.extend(
            (a.0 != b.0 && a.1 == b.1 && from < until && from <= end.millis()).then_some((a.0, b.0, from)),
        );
    }
    met.sort_unstable();
    expected.sort_unstable();
    assert!(met == expected && met.len() > 1000, "{} of {}", met.len(), expected.len());
}

#[test]
fn who_is_near_follows_the_viewers_and_is_advanced_in_every_update() {
    let (mut agents, mut near, mut changes) = (wanderers(60, RULES, 4), BTreeSet::new(), 0);
    roam(&mut agents, 0, HOUR * 8, MINUTE, |agents, viewers| {
        for approach in agents.approaches() {
            assert!(if approach.is_near { near.insert(approach.id) } else { near.remove(&approach.id) });
            changes += 1;
        }
        assert_eq!(near, agents.near().map(|agent| agent.id).collect());
        for agent in agents.iter() {
            let distance = viewers.iter().map(|it| it.distance(agent.position)).fold(f64::MAX, f64::min);
            if near.contains(&agent.id) {
                assert!(
                    distance <= 375.0 && agent.time == agents.now() && agent.stride == Some(Stride::Frame)
                );
            } else {
                assert!(distance > 300.0, "{distance}");
            }
        }
    });
    assert!(changes > 300, "{changes}");
}

/// Agents at rest for good, `each` at each of these distances from the origin.
fn hermits(distances: &[f64], each: usize, budget: Budget) -> Agents<Wandering> {
    let mut agents = wanderers(0, AgentRules { budget, ..RULES }, 0);
    for (nth, &x) in distances.iter().flat_map(|x| std::iter::repeat_n(x, each)).enumerate() {
        agents.add(id(nth), DVec3::X * x, Diary::default()).unwrap();
        agents.send(id(nth), Plan::stay(GameTime::FOREVER)).unwrap();
        agents.exempt(id(nth), Exempt::ALL).unwrap();
    }
    agents
}

#[test]
fn far_agents_advance_by_the_hour_the_day_or_the_week() {
    let (mut agents, jobs) = (hermits(&[100.0, 1000.0, 3000.0, 9000.0], 1, Budget::UNLIMITED), jobs(0));
    (1..=14 * 24 * 4).for_each(|frame| agents.update(&jobs, &[DVec3::ZERO], MINUTE * 15 * frame).unwrap());
    let found = Vec::from_iter(agents.iter().map(|agent| (agent.stride.unwrap(), agent.state.steps.0)));
    assert_eq!(found, [(Stride::Frame, 1344), (Stride::Hour, 336), (Stride::Day, 14), (Stride::Week, 2)]);
}

#[test]
fn steps_are_staggered_and_a_budget_spreads_a_backlog_without_holding_up_those_who_are_near() {
    let (mut agents, jobs) = (hermits(&[0.0, 900.0, 1000.0, 1100.0, 1200.0], 256, Budget::Tasks(2)), jobs(0));
    let mut advanced = |now| {
        agents.update(&jobs, &[DVec3::ZERO], now).unwrap();
        assert!(agents.near().filter(|agent| agent.time == now).count() == 256);
        agents.iter().filter(|agent| agent.time == now).count() / 256 - 1
    };
    let pages = Vec::from_iter((1..=20).map(|frame| advanced(MINUTE * 3 * frame)));
    assert_eq!((pages.iter().sum(), pages.iter().max()), (4, Some(&1)));
    assert_eq!([(); 4].map(|()| advanced(GameTime::DAY)), [1, 3, 4, 4]);
}

#[test]
fn an_agent_is_where_its_trip_has_taken_it_without_being_advanced() {
    let (mut agents, jobs) = (hermits(&[1e7], 1, Budget::UNLIMITED), jobs(0));
    let end = Place::private([1e7 + 7200.0, 0.0, 0.0]);
    agents.send(id(0), Plan::go(end, SPEED)).unwrap();
    agents.update(&jobs, &[DVec3::ZERO], MINUTE * 15).unwrap();
    let agent = agents.get(id(0)).unwrap();
    assert_eq!((agent.position.x, agent.destination, agent.time), (1e7 + 1800.0, end, GameTime::ZERO));

    // It walks into the range of a viewer who stands still, and out again.
    let nearness = Vec::from_iter((16..60).map(|minute| {
        agents.update(&jobs, &[DVec3::new(1e7 + 3600.0, 0.0, 0.0)], MINUTE * minute).unwrap();
        agents.approaches().first().map(|approach| (minute, approach.is_near))
    }));
    assert_eq!(Vec::from_iter(nearness.into_iter().flatten()), [(28, true), (33, false)]);
}

#[test]
fn events_come_from_the_seed_and_the_story_can_spare_an_agent_each_thing() {
    let run = |seed, exempt| {
        let mut agents = wanderers(12, RULES, seed);
        agents.exempt(id(0), exempt).unwrap();
        roam(&mut agents, 0, HOUR * 50, HOUR, |_, _| {});
        let spared = agents.edit(id(0)).unwrap().clone();
        agents.exempt(id(0), Exempt::default()).unwrap();
        roam(&mut agents, 0, HOUR * 100, HOUR, |_, _| {});
        (spared, diaries(&mut agents).swap_remove(0))
    };
    let draws = |diary: &Diary| Vec::from_iter(diary.all(DREW));
    let counts =
        |diary: &Diary| [diary.all(DREW).count(), diary.all(MET).count(), diary.all(PLANNED).count() - 1];
    let (none, (_, plain)) = (Exempt::default(), run(5, Exempt::default()));
    assert!(draws(&plain).len() == 20 && draws(&plain) != draws(&run(6, none).1));

    let each =
        [Exempt { events: true, ..none }, Exempt { meetings: true, ..none }, Exempt { travel: true, ..none }];
    for (nth, exempt) in each.into_iter().enumerate() {
        let (spared, after) = run(5, exempt);
        assert!(counts(&spared)[nth] == 0 && counts(&after)[nth] > 0, "{exempt:?}");
        assert_eq!(spared.lived, (HOUR * 50).millis());
        assert!(
            draws(&plain).ends_with(&draws(&after)) && draws(&after).len() == if nth == 0 { 10 } else { 20 }
        );
    }
}

#[test]
fn a_visit_that_is_called_off_meets_no_one_and_a_crowd_meets_in_linear_numbers() {
    let (mut agents, jobs) = (hermits(&[0.0], 200, Budget::UNLIMITED), jobs(0));
    let visit = Plan::go(place(0), SPEED).then_stay(GameTime::DAY);
    for nth in (0..200).chain(0..200) {
        agents.exempt(id(nth), Exempt { meetings: false, ..Exempt::ALL }).unwrap();
        agents.send(id(nth), if nth == 0 { Plan::stay(GameTime::DAY) } else { visit }).unwrap();
    }
    agents.send(id(1), Plan::go(place(2), SPEED)).unwrap();
    agents.retire(id(2)).unwrap();
    agents.update(&jobs, &[], HOUR).unwrap();
    let met = |agents: &Agents<Wandering>| Vec::from_iter(agents.iter().map(|it| it.state.all(MET).count()));
    assert_eq!(met(&agents)[..3], [0; 3]);
    assert_eq!(
        met(&agents).iter().sum::<usize>(),
        2 * (0..197).map(|before: usize| before.min(64)).sum::<usize>()
    );

    // All leave early but one, who is all that a latecomer finds.
    (4..200).for_each(|nth| agents.send(id(nth), Plan::go(place(2), SPEED)).unwrap());
    agents.send(id(0), visit).unwrap();
    agents.update(&jobs, &[], HOUR * 2).unwrap();
    assert_eq!(Vec::from_iter(agents.get(id(0)).unwrap().state.all(MET).map(|it| it[1])), [u64::from(id(3))]);
}

#[test]
fn adding_again_changes_nothing_and_the_retired_stay_gone() {
    let (mut agents, jobs) = (hermits(&[0.0], 2, Budget::UNLIMITED), jobs(0));
    agents.update(&jobs, &[DVec3::ZERO], HOUR).unwrap();
    agents.retire(id(1)).unwrap();
    (0..2).for_each(|nth| assert_eq!(agents.add(id(nth), DVec3::X, Diary::default()), Ok(false)));
    agents.update(&jobs, &[DVec3::ZERO], HOUR * 2).unwrap();
    assert_eq!(agents.approaches(), [Approach { id: id(1), is_near: false }]);
    assert_eq!(Vec::from_iter(diaries(&mut agents).iter().map(|it| it.lived)), [7_200_000, 3_600_000]);
    assert_eq!(agents.get(id(1)).unwrap().stride, None);
    assert_eq!(agents.edit(id(1)), Err(AgentError::Unknown(id(1))));
}

#[test]
fn bad_rules_positions_clocks_and_plans_are_refused() {
    for near in [f64::NAN, -1.0, 1e6] {
        let error = Agents::new(Wandering(1), AgentRules { near, ..RULES }, 0).unwrap_err();
        assert!(error.to_string().contains("must rise from zero"), "{error}");
    }
    let (mut agents, jobs) = (wanderers(1, RULES, 0), jobs(0));
    agents.update(&jobs, &[], HOUR).unwrap();
    assert!(matches!(agents.add(id(1), DVec3::NAN, Diary::default()), Err(AgentError::Position(_))));
    assert!(matches!(agents.update(&jobs, &[DVec3::INFINITY], HOUR), Err(AgentError::Position(_))));
    for to in [MINUTE, GameTime::FOREVER] {
        assert_eq!(agents.update(&jobs, &[], to), Err(AgentError::Clock { from: HOUR, to }));
    }
    for plan in
        [Plan::go(place(0), 0.0), Plan::go(place(0), f64::NAN), Plan::go(Place::private(DVec3::MAX), 1.0)]
    {
        assert_eq!(agents.send(id(0), plan), Err(AgentError::Plan(id(0))));
    }
    assert_eq!(agents.retire(id(1)), Err(AgentError::Unknown(id(1))));

    // A model's own bad plan is reported, and its agent waits.
    let (mut farmers, lost) = (Agents::new(farming::Farming, RULES, 0).unwrap(), ActorId::named("lost"));
    farmers.add(lost, DVec3::X, farming::Farmer::new(DVec3::NAN, Place::private(DVec3::NAN))).unwrap();
    farmers.update(&jobs, &[], GameTime::DAY).unwrap();
    assert_eq!([(); 2].map(|()| farmers.take_fault()), [Some(AgentError::Plan(lost)), None]);
    assert_eq!(farmers.get(lost).unwrap().position, DVec3::X);
}

#[test]
fn after_a_long_skip_only_those_who_are_still_there_are_near() {
    for seed in 0..20 {
        let rules = AgentRules { budget: Budget::Tasks(1), ..RULES };
        let mut agents = wanderers(12, rules, seed);
        let home = place(2).position;
        (0..12).for_each(|nth| agents.send(id(nth), Plan::go(place(2), f64::INFINITY)).unwrap());
        agents.update(&jobs(0), &[home], GameTime::WEEK).unwrap();
        assert!(agents.near().all(|it| it.position.distance(home) <= 1.25 * RULES.near), "seed {seed}");
    }
}

#[test]
fn guests_who_are_exempt_from_meetings_take_up_no_company() {
    let mut agents = wanderers(70, RULES, 1);
    for nth in 0..70 {
        let meetings = (1..69).contains(&nth);
        agents.exempt(id(nth), Exempt { meetings, ..Exempt::default() }).unwrap();
        let inn = Place::public(id(99), DVec3::X * (100 + nth) as f64);
        agents.send(id(nth), Plan::go(inn, 1.0).then_stay(GameTime::DAY)).unwrap();
    }
    agents.update(&jobs(0), &[], GameTime::HOUR).unwrap();
    assert_eq!(Vec::from_iter(diaries(&mut agents)[69].all(MET).map(|it| it[1])), [u64::from(id(0))]);
}
