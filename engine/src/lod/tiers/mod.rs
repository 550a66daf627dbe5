//! Detail tiers: how much each channel does for each member, by its distance from the nearest viewer.

mod ladder;
mod rota;
mod rules;
mod sweep;
#[cfg(test)]
mod tests;

use std::time::Duration;

use cellstream_jobs::Scheduler;
use glam::DVec3;
use ladder::{Claim, Ladder};
pub use rules::{Channel, Rung, Tier, TierError, TierRules};
use sweep::{Band, Lens, ROWS, Ruler, Sheet, sweep};

use crate::bits::ones;

/// Fewer sheets than this are swept before a worker could wake.
const SHEETS_WORTH_SPREADING: usize = 32;

/// Names a member of one [`Tiers`]. Once the member is removed, the id misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId {
    row: u32,
    generation: u32,
}

/// A member's move to another tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change<K> {
    /// What the member was enrolled with.
    pub key: K,
    /// The channel on which it has moved.
    pub channel: Channel,
    /// [`Tier::OFF`] for a new member.
    pub from: Tier,
    /// Its tier now.
    pub to: Tier,
}

/// A member whose turn it is on a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Due<K> {
    /// What the member was enrolled with.
    pub key: K,
    /// Its tier on the channel.
    pub tier: Tier,
    /// The time since it was last due there, in any tier, or else since it was enrolled.
    pub elapsed: Duration,
}

#[derive(Debug)]
struct Member<K> {
    position: DVec3,
    key: K,
    /// What its distance has earned it on each channel, caps aside.
    earned: [Tier; 4],
    /// Odd while the row is vacant.
    generation: u32,
}

/// The tiers of any number of members, each known to the host by a key of type `K`.
///
/// ```
/// use std::time::Duration;
/// use cellstream::{glam::DVec3, jobs::Scheduler};
/// use cellstream::lod::{Channel, Rung, Tier, TierRules, Tiers};
///
/// let ai = [Rung::within(30.0).cap(40), Rung::within(150.0).every(8)];
/// let mut tiers = Tiers::new(TierRules::default().ladder(Channel::Ai, ai))?;
/// let wolf = tiers.insert("wolf", [100.0, 0.0, 0.0])?;
///
/// // Once a frame:
/// # let jobs = Scheduler::builder().workers(0).build()?;
/// tiers.place(wolf, [20.0, 0.0, 0.0])?;
/// tiers.update(&jobs, &[DVec3::ZERO], Duration::from_millis(16))?;
/// assert_eq!(tiers.changes()[0].to, Tier(0));
/// assert_eq!(tiers.due(Channel::Ai)[0].key, "wolf");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Tiers<K> {
    members: Vec<Member<K>>,
    vacant: Vec<u32>,
    sheets: Vec<Sheet>,
    ruler: Ruler,
    lens: Lens,
    ladders: [Ladder<K>; 4],
    changes: Vec<Change<K>>,
    frame: u64,
    now: Duration,
}

/// Members.
impl<K: Copy> Tiers<K> {
    /// Starts with no members.
    pub fn new(mut rules: TierRules) -> Result<Self, TierError> {
        rules.check()?;
        let ruler = Ruler::spanning(rules.outermost());
        Ok(Self {
            members: Vec::new(),
            vacant: Vec::new(),
            sheets: Vec::new(),
            ruler,
            lens: Lens::new(ruler),
            ladders: Channel::ALL.map(|it| Ladder::new(it, std::mem::take(&mut rules.ladders[it as usize]))),
            changes: Vec::new(),
            frame: 0,
            now: Duration::ZERO,
        })
    }

    /// How many members there are.
    pub fn len(&self) -> usize {
        self.members.len() - self.vacant.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Enrols a member. It is [`Tier::OFF`] until the next update.
    pub fn insert(&mut self, key: K, position: impl Into<DVec3>) -> Result<MemberId, TierError> {
        let mut member =
            Member { position: finite(position.into())?, key, earned: [Tier::OFF; 4], generation: 0 };
        let row = self.vacant.pop().unwrap_or(self.members.len() as u32);
        if row as usize == self.sheets.len() * ROWS {
            self.sheets.push(Sheet::VACANT);
        }
        let (sheet, line) = self.line(row);
        sheet.place(line, member.position);
        sheet.confine(line, Band::NONE);
        match self.members.get_mut(row as usize) {
            Some(old) => {
                member.generation = old.generation.wrapping_add(1);
                *old = member;
            }
            None => self.members.push(member),
        }
        self.ladders.iter_mut().for_each(|ladder| ladder.enrol(row, self.now));
        Ok(MemberId { row, generation: self.members[row as usize].generation })
    }

    /// Moves a member.
    #[inline]
    pub fn place(&mut self, id: MemberId, position: impl Into<DVec3>) -> Result<(), TierError> {
        let position = finite(position.into())?;
        self.member(id).ok_or(TierError::Unknown)?;
        self.members[id.row as usize].position = position;
        let (sheet, line) = self.line(id.row);
        sheet.place(line, position);
        Ok(())
    }

    /// Takes a member out, and returns its key. That is no [`Change`], and the lists of the last update stay as
    /// they are.
    pub fn remove(&mut self, id: MemberId) -> Option<K> {
        let key = self.member(id)?.key;
        let member = &mut self.members[id.row as usize];
        (member.earned, member.generation) = ([Tier::OFF; 4], id.generation + 1);
        self.ladders.iter_mut().for_each(|ladder| ladder.unseat(id.row));
        let (sheet, line) = self.line(id.row);
        sheet.vacate(line);
        self.vacant.push(id.row);
        Some(key)
    }

    /// A member's tier on a channel.
    pub fn tier(&self, id: MemberId, channel: Channel) -> Option<Tier> {
        self.member(id).map(|_| self.ladders[channel as usize].tier(id.row))
    }

    /// How many members are in a tier of a channel.
    pub fn population(&self, channel: Channel, tier: Tier) -> usize {
        let ladder = &self.ladders[channel as usize];
        let seated = || (0..).map_while(|tier| ladder.population(Tier(tier))).sum::<usize>();
        if tier == Tier::OFF { self.len() - seated() } else { ladder.population(tier).unwrap_or(0) }
    }

    #[inline]
    fn member(&self, id: MemberId) -> Option<&Member<K>> {
        self.members.get(id.row as usize).filter(|member| member.generation == id.generation)
    }

    #[inline]
    fn line(&mut self, row: u32) -> (&mut Sheet, usize) {
        (&mut self.sheets[row as usize / ROWS], row as usize % ROWS)
    }
}

/// The frame.
impl<K: Copy> Tiers<K> {
    /// Works out every member's tiers, and who is due. With no viewers, all are infinitely far.
    ///
    /// The result does not depend on the number of workers. It allocates only when a list passes its peak.
    pub fn update(
        &mut self,
        jobs: &Scheduler,
        viewers: &[DVec3],
        elapsed: Duration,
    ) -> Result<(), TierError> {
        viewers.iter().try_for_each(|&viewer| finite(viewer).map(drop))?;
        let _update = jobs.profiler().scope("Tiers::update");
        (self.frame, self.now) = (self.frame + 1, self.now.saturating_add(elapsed));
        self.changes.clear();
        self.lens.focus(viewers);
        let lens = &self.lens;
        if self.sheets.len() < SHEETS_WORTH_SPREADING {
            self.sheets.iter_mut().for_each(|sheet| sweep(sheet, lens));
        } else {
            jobs.for_each_mut(&mut self.sheets, |sheet| sweep(sheet, lens));
        }
        self.judge_suspects(viewers);
        for (channel, ladder) in self.ladders.iter_mut().enumerate() {
            let member = |row| &self.members[row as usize];
            let claim = |row| Claim {
                tier: member(row).earned[channel],
                distance: nearest(viewers, member(row).position),
            };
            ladder.contest(claim, |row| member(row).key, &mut self.changes);
            ladder.serve(self.frame, self.now);
        }
        Ok(())
    }

    /// What the last update changed: at most once for each member and channel.
    pub fn changes(&self) -> &[Change<K>] {
        &self.changes
    }

    /// Whose turn the last update found it to be on a channel, nearest tier first.
    pub fn due(&self, channel: Channel) -> &[Due<K>] {
        &self.ladders[channel as usize].due
    }

    /// Decides exactly what the sweep could not clear, and gives each such row its new band.
    fn judge_suspects(&mut self, viewers: &[DVec3]) {
        for (first, sheet) in (0..).step_by(ROWS).zip(&mut self.sheets) {
            for line in ones(&sheet.suspects()) {
                let row = first + line;
                let Some(member) = self.members.get_mut(row).filter(|it| it.generation % 2 == 0) else {
                    continue;
                };
                let (distance, mut band) = (nearest(viewers, member.position), 0.0_f64..f64::INFINITY);
                for (ladder, earned) in self.ladders.iter_mut().zip(&mut member.earned) {
                    let (tier, keeps) = ladder.judge(*earned, distance);
                    band = band.start.max(keeps.start)..band.end.min(keeps.end);
                    if std::mem::replace(earned, tier) != tier {
                        ladder.apply(row as u32, member.key, tier, &mut self.changes);
                    }
                }
                sheet.confine(line, self.ruler.band(band));
            }
        }
    }
}

#[inline]
fn nearest(viewers: &[DVec3], position: DVec3) -> f64 {
    viewers.iter().map(|viewer| viewer.distance_squared(position)).fold(f64::INFINITY, f64::min).sqrt()
}

#[inline]
fn finite(position: DVec3) -> Result<DVec3, TierError> {
    if position.is_finite() { Ok(position) } else { Err(TierError::NotFinite(position)) }
}
