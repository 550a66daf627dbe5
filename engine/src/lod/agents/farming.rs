//! A worked model: farmers who tend a crop by day, get better at it, and meet one another at market.
//!
//! It shows three ways to keep a pace that no tier changes:
//!
//! - **Count in whole units.** Working hours are a function of the clock, and a span gets the difference.
//! - **Solve for the moment.** A harvest falls when its last hour is worked, and not at the end of a span.
//! - **Use the closed form.** Grain spoils by an exponential, which is the same in one step as in many.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::{GameTime, Life, Moment, Party, Place, Plan, Span};
use crate::ActorId;

const fn hours(hours: u64) -> GameTime {
    GameTime::from_millis(hours * GameTime::HOUR.millis())
}

const DAWN: GameTime = hours(7);
const WORKING_DAY: GameTime = hours(10);
/// The work that one crop takes.
const SEASON: GameTime = hours(120);
/// The practice that gives half of all skill.
const APPRENTICESHIP: GameTime = hours(600);
/// The rate at which grain spoils, for each day.
const SPOILAGE: f64 = 0.02;
/// In metres a second.
const WALK: f64 = 1.3;
/// The most acquaintances that a farmer keeps in mind.
const CIRCLE: usize = 8;

/// The [`Life`] of [`Farmer`]s. In a world they appear as the prefab `farmer`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Farming;

/// What a farmer's plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Errand {
    None,
    Home,
    Market,
}

/// One farmer. What every step touches comes first.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Farmer {
    errand: Errand,
    /// How many crops it has brought in.
    pub harvests: u32,
    /// The work that the crop in the field still needs. It is never zero.
    ripens_in: GameTime,
    /// The time that it has worked, and that others' advice has saved it.
    pub practice: GameTime,
    /// Sacks in the barn.
    pub grain: f64,
    /// What it has earned.
    pub coins: f64,
    /// How often it has set out for market.
    pub trips: u32,
    /// How often it has met someone.
    pub meetings: u32,
    /// How often blight or rats have struck.
    pub mishaps: u32,
    acquaintances: ArrayVec<ActorId, CIRCLE>,
    home: DVec3,
    market: Place,
}

impl Farmer {
    /// A novice with a freshly sown field at `home`.
    pub fn new(home: impl Into<DVec3>, market: Place) -> Self {
        Self { home: home.into(), market, ..Saved::zeroed().farmer(Errand::None, SEASON) }
    }

    /// From 0 towards 1.
    pub fn skill(&self) -> f64 {
        self.practice.days() / (self.practice + APPRENTICESHIP).days()
    }

    /// How ripe the crop is, from 0 up to 1.
    pub fn crop(&self) -> f64 {
        1.0 - self.ripens_in.days() / SEASON.days()
    }

    /// The last eight others that it has met, the latest last.
    pub fn acquaintances(&self) -> &[ActorId] {
        &self.acquaintances
    }

    /// Makes someone its latest acquaintance.
    pub fn befriend(&mut self, other: ActorId) {
        self.acquaintances.retain(|known| *known != other);
        if self.acquaintances.is_full() {
            self.acquaintances.remove(0);
        }
        self.acquaintances.push(other);
    }

    /// All that can be measured of it, for a [`PaceCheck`](super::PaceCheck).
    pub fn quantities(&self) -> [(&'static str, f64); 9] {
        [
            ("crop", self.crop()),
            ("harvests", self.harvests.into()),
            ("skill", self.skill()),
            ("grain", self.grain),
            ("coins", self.coins),
            ("trips", self.trips.into()),
            ("meetings", self.meetings.into()),
            ("mishaps", self.mishaps.into()),
            ("acquaintances", self.acquaintances.len() as f64),
        ]
    }

    #[inline]
    fn store_for(&mut self, time: GameTime) {
        self.grain *= libm::exp(-SPOILAGE * time.days());
    }
}

/// The working time between the start of the game and a moment.
#[inline]
fn worked_by(time: GameTime) -> GameTime {
    WORKING_DAY * (time / GameTime::DAY) + (time % GameTime::DAY - DAWN).min(WORKING_DAY)
}

/// The first moment by which this much has been worked.
fn when_worked(work: GameTime) -> GameTime {
    let days = (work - GameTime::MILLISECOND) / WORKING_DAY;
    GameTime::DAY * days + DAWN + (work - WORKING_DAY * days)
}

impl Life for Farming {
    type State = Farmer;

    #[inline]
    fn advance(&self, farmer: &mut Farmer, Span { mut from, to, is_travelling }: Span) {
        if farmer.errand == Errand::Home && !is_travelling {
            let (mut done, end) = (worked_by(from), worked_by(to));
            while end - done >= farmer.ripens_in {
                (done, farmer.practice) = (done + farmer.ripens_in, farmer.practice + farmer.ripens_in);
                let harvest = when_worked(done);
                farmer.store_for(harvest - from);
                farmer.grain += 20.0 + 30.0 * farmer.skill();
                (farmer.harvests, farmer.ripens_in, from) =
                    (farmer.harvests.saturating_add(1), SEASON, harvest);
            }
            (farmer.ripens_in, farmer.practice) =
                (farmer.ripens_in - (end - done), farmer.practice + (end - done));
        }
        farmer.store_for(to - from);
    }

    /// To market for some hours, about once a week.
    fn plan(&self, farmer: &mut Farmer, Moment { time, dice, .. }: &mut Moment) -> Plan {
        if farmer.errand == Errand::Home {
            (farmer.errand, farmer.trips) = (Errand::Market, farmer.trips.saturating_add(1));
            return Plan::go(farmer.market, WALK).then_stay(hours(1) + dice.time(hours(2)));
        }
        let mut days = dice.below(7);
        if farmer.errand == Errand::Market {
            farmer.grain /= 2.0;
            farmer.coins += farmer.grain * (1.0 + dice.fraction());
            days += 4;
        }
        farmer.errand = Errand::Home;
        let morning = GameTime::DAY * (*time / GameTime::DAY + days) + DAWN + dice.time(hours(6));
        Plan::go(Place::private(farmer.home), WALK).until(morning)
    }

    /// The less practised of the two picks up a hundredth of the difference.
    fn meet(&self, newcomer: Party<'_, Farmer>, other: Party<'_, Farmer>, _: &mut Moment) {
        let best = newcomer.state.practice.max(other.state.practice);
        for (farmer, met) in [(newcomer.state, other.id), (other.state, newcomer.id)] {
            farmer.practice =
                farmer.practice + GameTime::from_millis((best - farmer.practice).millis() / 100);
            farmer.meetings = farmer.meetings.saturating_add(1);
            farmer.befriend(met);
        }
    }

    /// On most days, nothing.
    #[inline]
    fn happen(&self, farmer: &mut Farmer, moment: &mut Moment) {
        match moment.dice.below(50) {
            0 => farmer.ripens_in = SEASON.min(farmer.ripens_in + moment.dice.time(hours(40))),
            1 => farmer.grain *= 0.7,
            _ => return,
        }
        farmer.mishaps = farmer.mishaps.saturating_add(1);
    }

    fn prefab(&self, _: &Farmer) -> Option<&str> {
        Some("farmer")
    }

    fn encode(&self, farmer: &Farmer, bytes: &mut Vec<u8>) {
        let Farmer {
            harvests,
            ripens_in,
            practice,
            grain,
            coins,
            trips,
            meetings,
            mishaps,
            home,
            market,
            ..
        } = *farmer;
        let saved = Saved {
            counts: [harvests, trips, meetings, mishaps],
            errand: farmer.errand as u64,
            ripens_in,
            practice,
            stock: [grain, coins],
            places: [home, market.position],
            venue: market.venue.unwrap_or(ActorId::zeroed()),
        };
        bytes.extend_from_slice(bytemuck::bytes_of(&saved));
        bytes.extend_from_slice(bytemuck::cast_slice(&farmer.acquaintances));
    }

    fn decode(&self, bytes: &[u8], _version: u32) -> Result<Farmer, String> {
        let (saved, known) =
            bytes.split_at_checked(size_of::<Saved>()).ok_or("it is too short for a farmer")?;
        let (saved, (known, rest)) = (bytemuck::pod_read_unaligned::<Saved>(saved), known.as_chunks::<8>());
        let errand =
            [Errand::None, Errand::Home, Errand::Market].into_iter().find(|&it| it as u64 == saved.errand);
        let is_sound = rest.is_empty()
            && known.len() <= CIRCLE
            && (GameTime::MILLISECOND..=SEASON).contains(&saved.ripens_in);
        let mut farmer =
            saved.farmer(errand.filter(|_| is_sound).ok_or("it is not a farmer's")?, saved.ripens_in);
        farmer.acquaintances.extend(known.iter().map(|&id| bytemuck::cast::<_, ActorId>(id)));
        Ok(farmer)
    }
}

/// A farmer in a save. Its acquaintances follow.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Saved {
    counts: [u32; 4],
    errand: u64,
    ripens_in: GameTime,
    practice: GameTime,
    stock: [f64; 2],
    places: [DVec3; 2],
    /// Zero if its market is private.
    venue: ActorId,
}

impl Saved {
    fn farmer(self, errand: Errand, ripens_in: GameTime) -> Farmer {
        let Self {
            counts: [harvests, trips, meetings, mishaps],
            stock: [grain, coins],
            places: [home, stall],
            ..
        } = self;
        let market = Place { position: stall, venue: Some(self.venue).filter(|&it| it != ActorId::zeroed()) };
        let (practice, acquaintances) = (self.practice, ArrayVec::new());
        Farmer {
            errand,
            harvests,
            ripens_in,
            practice,
            grain,
            coins,
            trips,
            meetings,
            mishaps,
            acquaintances,
            home,
            market,
        }
    }
}
