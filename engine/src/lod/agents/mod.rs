//! Life beyond the bubble: a population that advances in short steps near the viewers and in long ones elsewhere.
//!
//! An agent's whereabouts and its state are kept apart. Its plan gives its position at any moment, and is renewed
//! exactly when it runs out. Its state is brought up to date when its tier has its turn, or when something happens
//! to it. What happens to it once it is added therefore depends on the seed alone: not on the viewers, the budget or the workers.

mod alarms;
mod budget;
mod census;
mod course;
mod dice;
mod error;
pub mod farming;
mod life;
mod pace;
mod page;
mod plan;
mod rules;
mod sight;
#[cfg(test)]
mod tests;
mod time;
mod trail;
mod update;
mod venues;

use std::fmt;
use std::sync::Arc;

pub use budget::Budget;
pub use census::Census;
use course::{Course, Fate, News, Pulse, Stage, Walker};
pub use dice::Dice;
pub use error::AgentError;
use foldhash::HashMap;
use glam::DVec3;
pub use life::{Exempt, Life, Moment, Party, Span};
pub use pace::{Drift, PaceCheck};
use page::{Agenda, Page, Slot};
use plan::Leg;
pub use plan::{Place, Plan};
pub use rules::{AgentRules, Stride};
use sight::Sight;
pub use time::GameTime;
use update::Post;

use crate::ActorId;
use crate::nav::Roads;

/// An agent has come near, or has gone far or retired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Approach {
    /// Which one.
    pub id: ActorId,
    /// Whether it is near now.
    pub is_near: bool,
}

/// A view of one agent.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent<'a, S> {
    /// What it was added as.
    pub id: ActorId,
    /// Its state at `time`.
    pub state: &'a S,
    /// How far it has been advanced. A far agent is behind the clock by up to its stride.
    pub time: GameTime,
    /// Where it is at the present, in any tier.
    pub position: DVec3,
    /// Where its plan takes it.
    pub destination: Place,
    /// How fast it is going there, in metres a game second; zero once it has arrived.
    pub speed: f64,
    /// How it advances, or `None` if it has retired.
    pub stride: Option<Stride>,
    /// What it is spared.
    pub exempt: Exempt,
}

/// A population of agents that live as `L` says.
///
/// ```
/// use cellstream::lod::farming::{Farmer, Farming};
/// use cellstream::lod::{AgentRules, Agents, GameTime, Place};
/// use cellstream::{ActorId, glam::DVec3, jobs::Scheduler};
///
/// let jobs = Scheduler::builder().build()?;
/// let mut farmers = Agents::new(Farming, AgentRules::default(), 7)?;
/// let (ada, farm) = (ActorId::named("ada"), DVec3::new(9000.0, 0.0, 0.0));
/// let market = Place::public(ActorId::named("market"), [8000.0, 0.0, 500.0]);
/// farmers.add(ada, farm, Farmer::new(farm, market))?;
///
/// for hour in 0..24 * 30 {
///     farmers.update(&jobs, &[DVec3::ZERO], GameTime::HOUR * hour)?;
/// }
/// assert!(farmers.get(ada).unwrap().state.harvests > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Agents<L: Life> {
    life: Arc<L>,
    rules: AgentRules,
    seed: u64,
    now: GameTime,
    /// As [`Fate::settled`].
    settled: GameTime,
    /// Every plan that is due by then has been made.
    planned: GameTime,
    slots: HashMap<ActorId, Slot>,
    pages: Vec<Page<L::State>>,
    /// That of each page.
    agendas: Vec<Agenda>,
    /// The page whose turn is looked at first.
    cursor: usize,
    sight: Sight,
    roads: Option<Roads>,
    post: Post,
}

/// Reading.
impl<L: Life> Agents<L> {
    /// Starts with no agents, at time zero.
    pub fn new(life: L, rules: AgentRules, seed: u64) -> Result<Self, AgentError> {
        Self::sharing(Arc::new(life), rules, seed)
    }

    fn sharing(life: Arc<L>, rules: AgentRules, seed: u64) -> Result<Self, AgentError> {
        if rules.is_ordered() {
            Ok(Self::empty(life, rules, seed, GameTime::ZERO))
        } else {
            Err(AgentError::Rules(rules))
        }
    }

    /// A population with this one's life and rules, and no agents.
    pub(crate) fn emptied(&self, seed: u64, now: GameTime) -> Self {
        Self { roads: self.roads.clone(), ..Self::empty(self.life.clone(), self.rules, seed, now) }
    }

    fn empty(life: Arc<L>, rules: AgentRules, seed: u64, now: GameTime) -> Self {
        Self {
            life,
            rules,
            seed,
            now,
            settled: now,
            planned: GameTime::ZERO,
            slots: HashMap::default(),
            pages: Vec::new(),
            agendas: Vec::new(),
            cursor: 0,
            sight: Sight::new(&rules),
            roads: None,
            post: Post::default(),
        }
    }

    /// What its agents live by.
    pub fn life(&self) -> &L {
        &self.life
    }

    /// The present: the time of the last update.
    pub fn now(&self) -> GameTime {
        self.now
    }

    /// How many agents have been added, retired ones included.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether none has.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// An agent as it was last advanced. [`edit`](Self::edit) brings it up to the present first.
    pub fn get(&self, id: ActorId) -> Option<Agent<'_, L::State>> {
        self.slots.get(&id).map(|slot| self.view(&self.pages[slot.page()], slot.row()))
    }

    /// Every agent, in the order of adding.
    pub fn iter(&self) -> impl Iterator<Item = Agent<'_, L::State>> {
        self.pages
            .iter()
            .flat_map(move |page| (0..page.rows.pulses.len()).map(move |row| self.view(page, row)))
    }

    /// The agents that the last update found near.
    pub fn near(&self) -> impl Iterator<Item = Agent<'_, L::State>> {
        let watched = self.pages.iter().zip(&self.agendas).filter(|(_, agenda)| agenda.is_watched);
        watched.flat_map(move |(page, _)| page.notes.near.iter().map(move |row| self.view(page, row)))
    }

    #[inline]
    fn view<'a>(&self, page: &'a Page<L::State>, row: usize) -> Agent<'a, L::State> {
        let (Pulse { time, stage, state, .. }, Course { id, leg, exempt, .. }) =
            (&page.rows.pulses[row], &page.rows.courses[row]);
        let stride = || {
            if page.notes.near.has(row) { Stride::Frame } else { self.sight.stride(page.notes.areas[row]) }
        };
        let (position, stride) = (leg.position(self.now), (*stage != Stage::Retired).then(stride));
        Agent {
            id: *id,
            state,
            time: *time,
            position,
            destination: leg.to,
            speed: leg.speed(self.now),
            stride,
            exempt: *exempt,
        }
    }
}

/// Changing. Each call first advances its agent to the present, or as far as a [lag](Self::lag) allows.
impl<L: Life> Agents<L> {
    /// Starts a life now, and asks for its first plan. Returns `false`, and does nothing, if the id has ever been
    /// added: a generator may register its agents each time that it passes.
    ///
    /// Adding neighbours one after another makes it cheaper to find who is near.
    pub fn add(
        &mut self,
        id: ActorId,
        position: impl Into<DVec3>,
        state: L::State,
    ) -> Result<bool, AgentError> {
        let position = position.into();
        if !plan::is_in_world(position) {
            return Err(AgentError::Position(position));
        }
        let is_new = !self.slots.contains_key(&id);
        if is_new {
            let parts = course::parts(id, state, self.now, Leg::at_rest(position, self.now), Stage::Alone);
            self.enlist(parts, |agent, fate| agent.plan(fate));
        }
        Ok(is_new)
    }

    /// Has the trips that are planned from now on follow roads, where those know of a way. A [`World`](crate::World) gives
    /// its own once they are loaded. Each long trip then costs a search, and a few allocations.
    pub fn set_roads(&mut self, roads: Option<Roads>) {
        self.roads = roads;
    }

    /// Lets the game change an agent's state.
    pub fn edit(&mut self, id: ActorId) -> Result<&mut L::State, AgentError> {
        let slot = self.summon(id)?;
        Ok(&mut Arc::make_mut(&mut self.pages[slot.page()].rows).pulses[slot.row()].state)
    }

    /// Replaces an agent's plan, from wherever it is.
    pub fn send(&mut self, id: ActorId, plan: Plan) -> Result<(), AgentError> {
        let slot = if plan.is_possible() { self.summon(id)? } else { return Err(AgentError::Plan(id)) };
        self.change(slot, |agent, fate| {
            agent.follow(plan, fate.roads);
            News::Planned
        });
        self.post.venues.call_off(&self.pages);
        Ok(())
    }

    /// Sets what an agent is spared from now on. If it may travel again and has no end to its stay, it makes a plan.
    pub fn exempt(&mut self, id: ActorId, exempt: Exempt) -> Result<(), AgentError> {
        let slot = self.summon(id)?;
        self.change(slot, |agent, fate| {
            let before = std::mem::replace(&mut agent.course.exempt, exempt);
            agent.rewind::<L>(fate.seed);
            let is_freed = before.travel && !exempt.travel && agent.course.leg.until == GameTime::FOREVER;
            if is_freed { agent.plan(fate) } else { News::None }
        });
        Ok(())
    }

    /// Ends a life. The agent is kept as it was then, so that it can be read, and is not added again.
    pub fn retire(&mut self, id: ActorId) -> Result<(), AgentError> {
        self.send(id, Plan::END)
    }

    /// Has an agent start out near, as it was in a save, so that it goes far only past the margin.
    pub(crate) fn assume_near(&mut self, id: ActorId) {
        if let Some(&slot) = self.slots.get(&id) {
            let page = &mut self.pages[slot.page()];
            page.notes.assume_near(slot.row());
            self.agendas[slot.page()] = page.agenda(&self.sight);
        }
    }

    /// Advances a living agent to the present.
    fn summon(&mut self, id: ActorId) -> Result<Slot, AgentError> {
        let (&slot, now) = (self.slots.get(&id).ok_or(AgentError::Unknown(id))?, self.now);
        self.change(slot, |agent, fate| agent.live(fate, now));
        let is_alive = self.pages[slot.page()].rows.pulses[slot.row()].stage != Stage::Retired;
        if is_alive { Ok(slot) } else { Err(AgentError::Unknown(id)) }
    }

    fn enlist(&mut self, parts: (Pulse<L::State>, Course), start: impl Change<L>) -> Slot {
        let slot = Slot(self.slots.len().try_into().expect("memory runs out before 2³² agents"));
        if slot.row() == 0 {
            let page = Page::new(slot.page(), self.now);
            self.agendas.push(page.agenda(&self.sight));
            self.pages.push(page);
        }
        self.slots.insert(parts.1.id, slot);
        self.pages[slot.page()].push(parts);
        self.change(slot, |agent, fate| {
            agent.rewind::<L>(fate.seed);
            start(agent, fate)
        });
        slot
    }

    fn change(&mut self, slot: Slot, change: impl Change<L>) {
        let page = &mut self.pages[slot.page()];
        let mut agent = Arc::make_mut(&mut page.rows).walker(slot.row());
        let news = change(
            &mut agent,
            &Fate { life: &*self.life, seed: self.seed, settled: self.settled, roads: self.roads.as_ref() },
        );
        page.notes.take(news, slot.row(), &agent, &self.sight);
        self.agendas[slot.page()] = page.agenda(&self.sight);
        self.post.collect(page);
    }
}

/// Something done to one agent between updates.
trait Change<L: Life>: FnOnce(&mut Walker<'_, L::State>, &Fate<'_, L>) -> News {}

impl<L: Life, F: FnOnce(&mut Walker<'_, L::State>, &Fate<'_, L>) -> News> Change<L> for F {}

impl<L: Life> fmt::Debug for Agents<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agents").field("len", &self.len()).field("now", &self.now).finish_non_exhaustive()
    }
}
