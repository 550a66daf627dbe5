//! A population at one moment, and its bytes.
//!
//! ```text
//! Header, (Record, the stops of its trip, the game's state) for each agent, CRC-32 of all before it
//! ```
//! All is little-endian and unaligned. What can be worked out again, such as tiers and guest lists, is left out.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, pod_read_unaligned};
use glam::DVec3;

use super::course::{self, Course, News, Pulse, Stage};
use super::page::Rows;
use super::plan::{Leg, is_in_world};
use super::trail::Trail;
use super::venues::Visit;
use super::{AgentError, Agents, Exempt, GameTime, Life, Place};
use crate::ActorId;

const MAGIC: [u8; 8] = *b"csagents";
const FORMAT: u32 = 1;
const STAGES: [Stage; 4] = [Stage::Alone, Stage::Expected, Stage::Present, Stage::Retired];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    format: u32,
    /// [`Life::VERSION`].
    model: u32,
    seed: u64,
    now: GameTime,
    settled: GameTime,
    agents: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    id: ActorId,
    time: GameTime,
    from: DVec3,
    to: DVec3,
    /// Zero for a private place.
    venue: ActorId,
    depart: GameTime,
    arrive: GameTime,
    until: GameTime,
    stage: u8,
    /// From events, meetings and travel.
    exempt: [u8; 3],
    /// Of the state.
    len: u32,
    stops: u64,
}

impl Record {
    fn new<S>(pulse: &Pulse<S>, course: &Course, len: u32) -> Self {
        let (&Leg { from, to, depart, arrive, until, ref trail }, Exempt { events, meetings, travel }) =
            (&course.leg, course.exempt);
        let (venue, exempt) =
            (to.venue.unwrap_or(ActorId::zeroed()), [events, meetings, travel].map(u8::from));
        let (id, time, stage) = (course.id, pulse.time, pulse.stage as u8);
        let stops = trail.as_ref().map_or(0, |trail| trail.stops().len() as u64);
        Self { id, time, from, to: to.position, venue, depart, arrive, until, stage, exempt, len, stops }
    }

    /// Its parts, if they are those of an agent that could exist when the header was written.
    fn open<S>(self, stops: &[u8], state: S, header: &Header) -> Option<(Pulse<S>, Course)> {
        let Self { id, time, from, depart, arrive, until, .. } = self;
        let to = Place { position: self.to, venue: Some(self.venue).filter(|&it| it != ActorId::zeroed()) };
        let stops = || stops.chunks_exact(size_of::<DVec3>()).map(pod_read_unaligned::<DVec3>);
        let trail = (self.stops > 0).then(|| Arc::new(Trail::new(from, stops(), to.position)));
        let (leg, stage) =
            (Leg { from, to, depart, arrive, until, trail }, *STAGES.get(usize::from(self.stage))?);
        let fits_stage = match stage {
            Stage::Alone => leg.venue().is_none(),
            Stage::Expected => leg.venue().is_some() && time <= arrive && header.settled < arrive,
            Stage::Present => leg.venue().is_some() && arrive <= time,
            Stage::Retired => until == GameTime::FOREVER,
        };
        let is_in_order = [depart, time, header.now].is_sorted() && [depart, arrive, until].is_sorted();
        let is_prompt = time < until && header.settled < until + super::plan::NOTICE;
        let is_plain =
            stops().chain([from, to.position]).all(is_in_world) && self.exempt.iter().all(|&it| it <= 1);
        let (pulse, mut course) = course::parts(id, state, time, leg, stage);
        let [events, meetings, travel] = self.exempt.map(|it| it == 1);
        course.exempt = Exempt { events, meetings, travel };
        (fits_stage && is_in_order && is_prompt && is_plain).then_some((pulse, course))
    }
}

/// A population as it was when [`Agents::census`] was called. It can be encoded on any thread.
pub struct Census<L: Life> {
    life: Arc<L>,
    header: Header,
    pages: Vec<Arc<Rows<L::State>>>,
}

impl<L: Life> Census<L> {
    /// The bytes that [`Agents::restore`] reads.
    ///
    /// # Panics
    /// If one agent's state takes 4 GiB.
    pub fn encode(&self) -> Vec<u8> {
        let (mut bytes, mut state) = (bytes_of(&self.header).to_vec(), Vec::new());
        for (pulse, course) in self.pages.iter().flat_map(|rows| rows.pulses.iter().zip(&rows.courses)) {
            state.clear();
            self.life.encode(&pulse.state, &mut state);
            let len = state.len().try_into().expect("an agent's state is under 4 GiB");
            bytes.extend_from_slice(bytes_of(&Record::new(pulse, course, len)));
            course
                .leg
                .trail
                .iter()
                .flat_map(|trail| trail.stops())
                .for_each(|stop| bytes.extend_from_slice(bytes_of(&stop)));
            bytes.extend_from_slice(&state);
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

impl<L: Life> std::fmt::Debug for Census<L> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Census").field("agents", &self.header.agents).finish_non_exhaustive()
    }
}

/// Saving.
impl<L: Life> Agents<L> {
    /// Takes a snapshot that shares the agents, 256 at a time, until they next change.
    pub fn census(&self) -> Census<L> {
        let Self { seed, now, settled, .. } = *self;
        let agents = self.slots.len() as u64;
        let header = Header { magic: MAGIC, format: FORMAT, model: L::VERSION, seed, now, settled, agents };
        Census {
            life: self.life.clone(),
            header,
            pages: self.pages.iter().map(|it| it.rows.clone()).collect(),
        }
    }

    /// A population with this one's life and rules, and the agents, seed and clock of an encoded [`Census`].
    /// It goes on exactly as the saved one would have. No one is near until its first update.
    pub fn restore(&self, bytes: &[u8]) -> Result<Self, AgentError> {
        let (header, mut rest) = open::<L>(bytes)?;
        let mut agents = self.emptied(header.seed, header.now);
        agents.settled = header.settled;
        let mut present = Vec::new();
        for _ in 0..header.agents {
            let record: Record = pod_read_unaligned(take(&mut rest, size_of::<Record>())?);
            let stops = take(&mut rest, (record.stops as usize).saturating_mul(size_of::<DVec3>()))?;
            let state = self.life.decode(take(&mut rest, record.len as usize)?, header.model);
            let state = state.map_err(|reason| AgentError::State { id: record.id, reason })?;
            let parts = record
                .open(stops, state, &header)
                .ok_or(AgentError::Damaged("an agent's plan is impossible"))?;
            if agents.slots.contains_key(&record.id) {
                return Err(AgentError::Damaged("an agent is listed twice"));
            }
            let is_present = parts.0.stage == Stage::Present;
            let slot = agents.enlist(parts, |_, _| News::Planned);
            present.extend(Visit::of(&agents.pages[slot.page()], slot.row()).filter(|_| is_present));
        }
        agents.post.venues.resume(present);
        if rest.is_empty() { Ok(agents) } else { Err(AgentError::Damaged("bytes follow the last agent")) }
    }
}

/// Checks what covers the whole, and returns the header and the agents' bytes.
fn open<L: Life>(bytes: &[u8]) -> Result<(Header, &[u8]), AgentError> {
    let (body, checksum) = bytes.split_last_chunk().ok_or(AgentError::Damaged("they are cut short"))?;
    let mut rest = body;
    let header: Header = pod_read_unaligned(take(&mut rest, size_of::<Header>())?);
    if header.magic != MAGIC || crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(AgentError::Damaged("their checksum does not match"));
    }
    for (what, found, known) in
        [("the format", header.format, FORMAT), ("the game's state", header.model, L::VERSION)]
    {
        if found > known {
            return Err(AgentError::Newer { what, found, known });
        }
    }
    let is_possible = header.format == FORMAT && [header.settled, header.now, GameTime::LATEST].is_sorted();
    if is_possible { Ok((header, rest)) } else { Err(AgentError::Damaged("their header is impossible")) }
}

fn take<'a>(bytes: &mut &'a [u8], len: usize) -> Result<&'a [u8], AgentError> {
    bytes.split_off(..len).ok_or(AgentError::Damaged("they are cut short"))
}
