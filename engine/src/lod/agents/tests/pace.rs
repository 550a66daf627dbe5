use glam::DVec3;

use super::diary::id;
use super::jobs;
use crate::lod::farming::{Farmer, Farming};
use crate::lod::*;

/// Two villages of ten farms, 6 km apart.
pub(super) fn villages(farmers: &mut Agents<Farming>) -> Result<(), AgentError> {
    (0..20).try_for_each(|nth| {
        let market = Place::public(id(100 + nth / 10), DVec3::X * (nth / 10 * 6000) as f64);
        let home = market.position + DVec3::Z * (nth % 10 * 200) as f64;
        farmers.add(id(nth), home, Farmer::new(home, market)).map(drop)
    })
}

#[test]
fn farmers_keep_their_pace_for_a_hundred_days_wherever_the_player_stands() {
    // At a market, on a farm, between the villages, and where one is days away and the other weeks.
    let stands =
        [[0.0, 0.0, 0.0], [6000.0, 0.0, 1000.0], [3000.0, 0.0, 0.0], [14e3, 0.0, 0.0]].map(DVec3::from);
    let check = PaceCheck { stands: stands.into(), frame: GameTime::MINUTE * 5, ..PaceCheck::default() };
    let drifts = check.run(&jobs(0), Farming, villages, Farmer::quantities).unwrap();
    assert_eq!(drifts.len(), 9 * (3 + 4));
    // The promise is 2%. All that is left is rounding.
    assert!(drifts[0].share < 1e-9, "{}", drifts[0]);
}

#[test]
fn farmers_harvest_learn_trade_and_get_to_know_their_own_village() {
    let (mut farmers, jobs) = (Agents::new(Farming, AgentRules::default(), 0).unwrap(), jobs(0));
    villages(&mut farmers).unwrap();
    farmers.update(&jobs, &[], GameTime::DAY * 100).unwrap();
    farmers.catch_up(&jobs);
    for (nth, Agent { state, id: me, .. }) in farmers.iter().enumerate() {
        assert!((6..=8).contains(&state.harvests) && (0.55..0.65).contains(&state.skill()), "{state:?}");
        assert!((10..20).contains(&state.trips) && state.coins > 50.0, "{state:?}");
        let neighbours = Vec::from_iter((0..10).map(|other| id(nth / 10 * 10 + other)));
        assert!(!state.acquaintances().is_empty(), "{state:?}");
        assert!(state.acquaintances().iter().all(|known| *known != me && neighbours.contains(known)));
    }
    assert!((40..120).contains(&farmers.iter().map(|farmer| farmer.state.mishaps).sum::<u32>()));
}

/// Savings that earn interest once a step, beside an age that is counted properly.
struct Banking;

impl Life for Banking {
    type State = [f64; 2];

    const EVENT_INTERVAL: GameTime = GameTime::ZERO;

    fn advance(&self, [savings, age]: &mut [f64; 2], span: Span) {
        *savings *= 1.0 + 0.03 * (span.to - span.from).days();
        *age += (span.to - span.from).days();
    }

    fn plan(&self, _: &mut [f64; 2], _: &mut Moment) -> Plan {
        Plan::stay(GameTime::FOREVER)
    }

    fn encode(&self, state: &[f64; 2], bytes: &mut Vec<u8>) {
        bytes.extend(bytemuck::bytes_of(state));
    }

    fn decode(&self, bytes: &[u8], _: u32) -> Result<[f64; 2], String> {
        bytemuck::try_pod_read_unaligned(bytes).map_err(|error| error.to_string())
    }
}

#[test]
fn the_check_names_the_quantity_whose_pace_depends_on_its_tier() {
    let check = PaceCheck { frame: GameTime::HOUR, stands: vec![DVec3::X * 5000.0], ..PaceCheck::default() };
    let run = |check: PaceCheck| {
        let populate = |agents: &mut Agents<Banking>| agents.add(id(0), DVec3::ZERO, [1.0, 0.0]).map(drop);
        check.run(&jobs(0), Banking, populate, |&[savings, age]| [("savings", savings), ("age", age)])
    };
    let drifts = run(check.clone()).unwrap();
    let failures = Vec::from_iter(drifts.iter().filter(|drift| drift.share > 0.02).map(Drift::to_string));
    let expected = ["23.75% by the week", "4.14% by the day", "4.14% with the player at [5000, 0, 0]"];
    assert_eq!(failures, expected.map(|how| format!("`savings` is out by {how}")));
    assert!(run(PaceCheck { frame: GameTime::ZERO, ..check }).is_err());
}
