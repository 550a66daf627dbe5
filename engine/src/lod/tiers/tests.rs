use std::collections::BTreeMap;

use super::*;

const FRAME: Duration = Duration::from_millis(16);

fn jobs(workers: usize) -> Scheduler {
    Scheduler::builder().workers(workers).background_workers(0).build().unwrap()
}

fn on_ai(rungs: impl IntoIterator<Item = Rung>) -> Result<Tiers<usize>, TierError> {
    Tiers::new(TierRules::default().ladder(Channel::Ai, rungs))
}

fn rules() -> TierRules {
    let within = Rung::within;
    TierRules::default()
        .ladder(Channel::Ai, [within(20.0).cap(5), within(50.0).every(3).cap(30), within(90.0).every(7)])
        .ladder(Channel::Physics, [within(35.0).margin(0.0)])
        .ladder(Channel::Animation, [within(15.0), within(60.0).cap(20).every(2)])
        .ladder(Channel::Rendering, [within(40.0), within(100.0), within(f64::INFINITY).every(5)])
}

/// A member as the plain model keeps it.
#[derive(Clone, Copy)]
struct Plain {
    id: MemberId,
    position: DVec3,
    earned: [Tier; 4],
    held: [Tier; 4],
    served: [Duration; 4],
}

/// The scalar form of an update, with a sort for each cap.
fn update_plainly(
    members: &mut BTreeMap<usize, Plain>,
    viewers: &[DVec3],
) -> Vec<(usize, Channel, Tier, Tier)> {
    let mut changes = Vec::new();
    for (c, (channel, rungs)) in Channel::ALL.into_iter().zip(rules().ladders).enumerate() {
        let tiers = || (0..).map(Tier).zip(&rungs);
        let distance = |it: &Plain| nearest(viewers, it.position);
        for it in members.values_mut() {
            let reach = |tier, rung: &Rung| if it.earned[c] <= tier { rung.exit() } else { rung.reach };
            let first = tiers().find(|&(tier, rung)| distance(it) <= reach(tier, rung));
            it.earned[c] = first.map_or(Tier::OFF, |(tier, _)| tier);
        }
        let mut granted = BTreeMap::new();
        for (tier, rung) in tiers() {
            let score = |it: &Plain| distance(it) - if it.held[c] <= tier { rung.margin } else { 0.0 };
            let open = members.iter().filter(|(key, it)| it.earned[c] <= tier && !granted.contains_key(*key));
            let mut ranked = Vec::from_iter(open.map(|(&key, it)| (score(it), key)));
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            granted.extend(ranked.iter().take(rung.cap.unwrap_or(u32::MAX) as usize).map(|it| (it.1, tier)));
        }
        for (&key, it) in members.iter_mut() {
            let to = granted.get(&key).copied().unwrap_or(Tier::OFF);
            let from = std::mem::replace(&mut it.held[c], to);
            changes.extend((from != to).then_some((key, channel, from, to)));
        }
    }
    changes.sort();
    changes
}

#[test]
fn tiers_changes_and_elapsed_times_match_the_scalar_form_anywhere_in_the_world() {
    // Two crowds each: side by side, both 10,000 km out, on opposite sides, and at the world's edge.
    let places = [[0.0, 150.0], [1e7, 1e7 + 150.0], [-1e7, 1e7], [1e9, 0.0]];
    for (seed, places) in (0..).zip(places) {
        let (jobs, mut rng) = (jobs(0), fastrand::Rng::with_seed(seed));
        let jolt =
            |rng: &mut fastrand::Rng, size: f64| DVec3::from([(); 3].map(|()| (rng.f64() - 0.5) * size));
        let mut viewers = places.map(|place| DVec3::new(place, 0.0, -place));
        let (mut tiers, mut members) = (Tiers::new(rules()).unwrap(), BTreeMap::<usize, Plain>::new());
        let (mut now, mut keys, mut seen) = (Duration::ZERO, 0.., 0);
        for frame in 0..120 {
            for (&key, it) in members.clone().iter().filter(|_| rng.u8(..100) == 0) {
                assert_eq!(tiers.remove(it.id), Some(key));
                members.remove(&key);
            }
            for key in keys.by_ref().take(300 - members.len()) {
                let position = viewers[key % 2] + jolt(&mut rng, 150.0);
                let (id, off) = (tiers.insert(key, position).unwrap(), [Tier::OFF; 4]);
                members.insert(key, Plain { id, position, earned: off, held: off, served: [now; 4] });
            }
            for it in members.values_mut().step_by(2) {
                it.position += jolt(&mut rng, 3.0);
                tiers.place(it.id, it.position).unwrap();
            }
            viewers = viewers.map(|viewer| viewer + jolt(&mut rng, if frame % 30 == 0 { 90.0 } else { 2.0 }));
            let (viewers, elapsed) = (&viewers[..[2, 2, 1, 2, 0, 2][frame / 20]], FRAME * rng.u32(..3));
            tiers.update(&jobs, viewers, elapsed).unwrap();
            now += elapsed;

            let mut changes =
                Vec::from_iter(tiers.changes().iter().map(|it| (it.key, it.channel, it.from, it.to)));
            changes.sort();
            assert_eq!(changes, update_plainly(&mut members, viewers), "seed {seed}, frame {frame}");
            seen += changes.len();
            for (c, channel) in Channel::ALL.into_iter().enumerate() {
                assert!(members.values().all(|it| tiers.tier(it.id, channel) == Some(it.held[c])));
                for tier in [Tier(0), Tier(1), Tier(9), Tier::OFF] {
                    let count = members.values().filter(|it| it.held[c] == tier).count();
                    assert_eq!(tiers.population(channel, tier), count);
                }
                for due in tiers.due(channel) {
                    let it = members.get_mut(&due.key).unwrap();
                    assert_eq!((due.tier, due.elapsed), (it.held[c], now - it.served[c]));
                    it.served[c] = now;
                }
            }
        }
        assert!(seen > 2000, "{seen}");
    }
}

#[test]
fn a_millimetre_decides_a_tier_ten_thousand_kilometres_out() {
    let (mut tiers, viewer) = (on_ai([Rung::within(50.0).margin(5.0)]).unwrap(), DVec3::new(1e7, 0.0, -1e7));
    let id = tiers.insert(0, viewer).unwrap();
    let walk =
        [(70.0, Tier::OFF), (50.001, Tier::OFF), (49.999, Tier(0)), (54.999, Tier(0)), (55.001, Tier::OFF)];
    for (distance, tier) in walk {
        tiers.place(id, viewer + DVec3::X * distance).unwrap();
        tiers.update(&jobs(0), &[viewer], FRAME).unwrap();
        assert_eq!(tiers.tier(id, Channel::Ai), Some(tier), "at {distance} m");
    }
}

#[test]
fn a_pacing_viewer_changes_no_tier_at_an_edge_or_under_a_cap() {
    let mut tiers = on_ai([Rung::within(30.0).cap(10), Rung::within(60.0)]).unwrap();
    for key in 0..200 {
        let (sine, cosine) = (key as f64).sin_cos();
        tiers.insert(key, DVec3::new(sine, 0.0, cosine) * [20.0, 60.0][key % 2]).unwrap();
    }
    let jobs = jobs(0);
    for frame in 0..50 {
        tiers.update(&jobs, &[DVec3::X * [0.7, -0.7][frame % 2]], FRAME).unwrap();
        assert_eq!(tiers.population(Channel::Ai, Tier(0)), 10);
        assert_eq!(tiers.changes().is_empty(), frame >= 2, "frame {frame}");
    }
}

#[test]
fn each_member_is_due_once_a_period_and_each_frame_has_an_even_share() {
    let (mut tiers, jobs) = (on_ai([Rung::within(100.0).every(8)]).unwrap(), jobs(0));
    // Only every eighth row is in reach, which would put all in one frame if rows chose the frames.
    for key in 0..800 {
        tiers.insert(key, DVec3::X * if key % 8 == 0 { 1.0 } else { 500.0 }).unwrap();
    }
    let mut frames = BTreeMap::<_, Vec<_>>::new();
    for frame in 0..24 {
        tiers.update(&jobs, &[DVec3::ZERO], FRAME).unwrap();
        assert!((12..=13).contains(&tiers.due(Channel::Ai).len()));
        tiers.due(Channel::Ai).iter().for_each(|due| frames.entry(due.key).or_default().push(frame));
    }
    assert_eq!(frames.len(), 100);
    assert!(frames.values().all(|it| *it == [it[0], it[0] + 8, it[0] + 16]));
}

#[test]
fn any_number_of_workers_gives_the_same_lists() {
    let run = |workers| {
        let (mut tiers, jobs) = (Tiers::new(rules()).unwrap(), jobs(workers));
        for key in 0..ROWS * (SHEETS_WORTH_SPREADING + 1) {
            tiers.insert(key, [(key % 200) as f64 * 5.0, 0.0, (key / 200) as f64 * 5.0]).unwrap();
        }
        Vec::from_iter((0..4).map(|frame| {
            tiers.update(&jobs, &[DVec3::new(3.0, 0.0, 2.0) * f64::from(frame * 80)], FRAME).unwrap();
            (tiers.changes().to_vec(), tiers.due(Channel::Ai).to_vec())
        }))
    };
    let alone = run(0);
    assert!(alone.iter().all(|(changes, due)| !changes.is_empty() && !due.is_empty()));
    assert!(alone == run(3));
}

#[test]
fn bad_rules_positions_and_ids_are_refused() {
    let within = Rung::within;
    let cases = [
        (vec![within(f64::NAN)], "tier 0 of the channel Ai is refused: its reach"),
        (vec![within(-1.0)], "its reach"),
        (vec![within(5.0).margin(-1.0)], "its margin"),
        (vec![within(5.0).every(0)], "due every"),
        (vec![within(5.0), within(5.0)], "tier 1 of the channel Ai is refused: it must reach farther"),
        (vec![within(5.0).margin(9.0), within(6.0)], "must reach farther"),
        ((1..99).map(|nth| within(nth.into())).collect(), "at most 16"),
    ];
    for (rungs, expected) in cases {
        let error = on_ai(rungs).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }

    let mut tiers = on_ai([within(5.0)]).unwrap();
    let gone = tiers.insert(1, DVec3::ZERO).unwrap();
    assert_eq!(tiers.insert(2, DVec3::INFINITY), Err(TierError::NotFinite(DVec3::INFINITY)));
    assert!(tiers.place(gone, DVec3::NAN).is_err() && tiers.update(&jobs(0), &[DVec3::NAN], FRAME).is_err());
    tiers.remove(gone);
    let heir = tiers.insert(3, DVec3::MAX).unwrap();
    assert_eq!(tiers.place(gone, DVec3::ZERO), Err(TierError::Unknown));
    assert_eq!((tiers.remove(gone), tiers.tier(gone, Channel::Ai), tiers.len()), (None, None, 1));
    tiers.update(&jobs(0), &[DVec3::MAX], FRAME).unwrap();
    assert_eq!(tiers.tier(heir, Channel::Ai), Some(Tier(0)));
}
