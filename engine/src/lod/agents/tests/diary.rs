//! A model that writes down all that happens to it, and checks that it happens in order.

use glam::DVec3;

use crate::ActorId;
use crate::lod::*;

pub(super) const SPEED: f64 = 2.0;
pub(super) const RULES: AgentRules =
    AgentRules { near: 300.0, hourly: 1500.0, daily: 4000.0, budget: Budget::UNLIMITED };

/// Agents wander among this many places, 500 m apart, of which every third is private.
pub(super) struct Wandering(pub u64);

/// All is in milliseconds or is an id, so that it is easy to save.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Diary {
    pub lived: u64,
    pub travelled: u64,
    /// A kind, a time, and two more words.
    pub entries: Vec<[u64; 4]>,
    pub steps: Steps,
}

/// How often it has been advanced: the one thing that a tier may change.
#[derive(Clone, Debug, Default)]
pub(super) struct Steps(pub u64);

impl PartialEq for Steps {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// With the place and the length of the stay.
pub(super) const PLANNED: u64 = 0;
/// With the other's id and the number of its entries.
pub(super) const MET: u64 = 1;
/// With a throw of the dice.
pub(super) const DREW: u64 = 2;

impl Diary {
    pub(super) fn all(&self, kind: u64) -> impl Iterator<Item = [u64; 3]> {
        self.entries.iter().filter(move |entry| entry[0] == kind).map(|&[_, rest @ ..]| rest)
    }

    fn note(&mut self, kind: u64, moment: &Moment, words: [u64; 2]) {
        assert_eq!(self.lived, moment.time.millis(), "it was not advanced to the moment");
        self.entries.push([kind, self.lived, words[0], words[1]]);
    }
}

pub(super) fn id(nth: usize) -> ActorId {
    ActorId::named(&nth.to_string())
}

pub(super) fn place(nth: u64) -> Place {
    let position = DVec3::X * (nth * 500) as f64;
    if nth % 3 == 2 { Place::private(position) } else { Place::public(bytemuck::cast(nth + 1), position) }
}

pub(super) fn wanderers(count: usize, rules: AgentRules, seed: u64) -> Agents<Wandering> {
    let mut agents = Agents::new(Wandering(count as u64 / 4 + 3), rules, seed).unwrap();
    (0..count).for_each(|nth| assert!(agents.add(id(nth), DVec3::ZERO, Diary::default()).unwrap()));
    agents
}

pub(super) fn diaries(agents: &mut Agents<Wandering>) -> Vec<Diary> {
    agents.catch_up(&super::jobs(0));
    agents.iter().map(|agent| agent.state.clone()).collect()
}

impl Life for Wandering {
    type State = Diary;

    const EVENT_INTERVAL: GameTime = GameTime::from_millis(5 * GameTime::HOUR.millis());
    const COMPANY: usize = 64;

    fn advance(&self, diary: &mut Diary, span: Span) {
        assert!(span.from.millis() == diary.lived && span.from < span.to, "{span:?} after {}", diary.lived);
        diary.lived = span.to.millis();
        diary.travelled += if span.is_travelling { (span.to - span.from).millis() } else { 0 };
        diary.steps.0 += 1;
    }

    fn plan(&self, diary: &mut Diary, moment: &mut Moment) -> Plan {
        // Where it goes depends on all that has happened to it, so that any slip grows. Round lengths make ties.
        let to = (moment.dice.below(self.0) + diary.entries.len() as u64) % self.0;
        let stay = GameTime::SECOND * 250 * [0, 1, 7, 60][moment.dice.below(4) as usize];
        diary.note(PLANNED, moment, [to, stay.millis()]);
        Plan::go(place(to), SPEED).then_stay(stay)
    }

    fn meet(&self, newcomer: Party<'_, Diary>, other: Party<'_, Diary>, moment: &mut Moment) {
        newcomer.state.note(MET, moment, [other.id.into(), other.state.entries.len() as u64]);
        other.state.note(MET, moment, [newcomer.id.into(), newcomer.state.entries.len() as u64]);
    }

    fn happen(&self, diary: &mut Diary, moment: &mut Moment) {
        let throw = moment.dice.bits();
        diary.note(DREW, moment, [throw, 0]);
    }

    fn encode(&self, diary: &Diary, bytes: &mut Vec<u8>) {
        let words = [diary.lived, diary.travelled, 0, 0].into_iter().chain(diary.entries.concat());
        bytes.extend(words.flat_map(u64::to_le_bytes));
    }

    fn decode(&self, bytes: &[u8], _: u32) -> Result<Diary, String> {
        let rows: Vec<[u64; 4]> = bytemuck::pod_collect_to_vec(bytes);
        let ([lived, travelled, ..], entries) = rows.split_first().ok_or("it is empty")?;
        Ok(Diary { lived: *lived, travelled: *travelled, entries: entries.to_vec(), steps: Steps(0) })
    }
}
