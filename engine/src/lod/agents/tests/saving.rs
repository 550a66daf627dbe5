use glam::DVec3;

use super::diary::*;
use super::jobs;
use super::pace::villages;
use crate::lod::farming::Farming;
use crate::lod::*;

#[test]
fn a_population_that_is_saved_and_restored_at_any_frame_lives_the_same_life() {
    // The small budget leaves saves in the middle of a minute's plans, and of one moment's arrivals.
    for budget in [Budget::UNLIMITED, Budget::Tasks(3)] {
        let run = |is_interrupted: bool| {
            let (mut agents, jobs) = (wanderers(50, AgentRules { budget, ..RULES }, 1), jobs(0));
            agents.exempt(id(0), Exempt { events: true, meetings: true, travel: false }).unwrap();
            agents.retire(id(1)).unwrap();
            for frame in 0..120 {
                agents.update(&jobs, &[DVec3::ZERO], GameTime::MINUTE * 5 * frame).unwrap();
                if is_interrupted {
                    let bytes = agents.census().encode();
                    agents = wanderers(50, AgentRules { budget, ..RULES }, 99).restore(&bytes).unwrap();
                    assert!(agents.census().encode() == bytes);
                }
            }
            diaries(&mut agents)
        };
        assert!(run(true) == run(false), "{budget:?}");
    }
}

#[test]
fn a_census_copies_nothing_until_a_page_changes_and_does_not_change_with_it() {
    let mut agents = wanderers(600, RULES, 2);
    let (census, before) = (agents.census(), agents.census().encode());
    agents.edit(id(300)).unwrap().travelled = 1;
    let owners = Vec::from_iter(agents.pages.iter().map(|page| std::sync::Arc::strong_count(&page.rows)));
    assert_eq!(owners, [2, 1, 2]);
    agents.update(&jobs(2), &[DVec3::ZERO], GameTime::HOUR).unwrap();
    assert!(std::thread::spawn(move || census.encode()).join().unwrap() == before);
}

fn farmers() -> Agents<Farming> {
    let mut farmers = Agents::new(Farming, RULES, 3).unwrap();
    villages(&mut farmers).unwrap();
    farmers.update(&jobs(0), &[], GameTime::DAY * 30 + GameTime::HOUR * 11).unwrap();
    farmers
}

fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(body).to_le_bytes();
    bytes
}

#[test]
fn farmers_survive_a_save_and_every_cut_or_flipped_byte_is_refused() {
    let farmers = farmers();
    let bytes = farmers.census().encode();
    let restored = farmers.restore(&bytes).unwrap();
    assert!(restored.len() == 20 && restored.iter().eq(farmers.iter()));
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&flipped, &bytes[..at]] {
            assert!(matches!(farmers.restore(damaged), Err(AgentError::Damaged(_))), "at {at}");
        }
    }
    for (at, what) in [(8, "version 2 of the format"), (12, "version 2 of the game's state")] {
        let mut newer = bytes.clone();
        newer[at] = 2;
        let error = farmers.restore(&resealed(newer)).unwrap_err().to_string();
        assert!(error.contains(what), "{error}");
    }
}

#[test]
fn bytes_with_a_good_checksum_are_refused_or_live_on() {
    let (farmers, jobs, mut rng) = (farmers(), jobs(0), fastrand::Rng::with_seed(4));
    let (bytes, mut outcomes) = (farmers.census().encode(), [0; 2]);
    for _ in 0..2000 {
        let mut changed = bytes.clone();
        let (to, from) = (rng.usize(..bytes.len() / 8) * 8, rng.usize(..bytes.len() / 8) * 8);
        match rng.u8(..4) {
            0 => changed[to..to + 8].fill([0, 255][from / 8 % 2]),
            1 => changed.copy_within(from..from + 8, to),
            _ => changed[to + rng.usize(..8)] ^= 1 << rng.u8(..8),
        }
        let restored = farmers.restore(&resealed(changed));
        outcomes[usize::from(restored.is_ok())] += 1;
        if let Ok(mut restored) = restored {
            restored.update(&jobs, &[DVec3::ZERO], restored.now() + GameTime::DAY).unwrap();
            assert_eq!(restored.lag(), GameTime::ZERO);
        }
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}

#[test]
fn no_plan_that_is_accepted_stalls_a_population_or_spoils_its_save() {
    let mut agents = wanderers(3, RULES, 1);
    agents.send(id(0), Plan::END.then_stay(GameTime::HOUR)).unwrap();
    let nowhere = Place::public(bytemuck::cast(0_u64), DVec3::ZERO);
    assert!(agents.send(id(1), Plan::go(nowhere, SPEED).then_stay(GameTime::HOUR)).is_err());
    agents.update(&jobs(0), &[], GameTime::DAY).unwrap();
    let restored = agents.restore(&agents.census().encode()).unwrap();
    assert_eq!((restored.lag(), restored.get(id(0)).unwrap().stride), (GameTime::ZERO, None));
}
