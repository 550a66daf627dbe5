//! From one world to the next.

use std::collections::BTreeSet;
use std::time::Duration;

use glam::DVec3;

use super::{Crew, Error, Event, GameMode, House, NetMode, PlayerId};
use crate::entity::Placement;
use crate::persist::{ActorName, Changes, Fate, Origin};
use crate::{ActorId, Source, SourceId, World};

/// A way to another world, for [`Play::travel`](super::Play::travel).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Travel {
    world: String,
    /// `None` unless it is seamless.
    kept: Option<BTreeSet<ActorId>>,
}

impl Travel {
    /// All players leave, and join the next world anew. Clients reconnect by themselves, and get their parked states.
    pub fn hard(world: impl Into<String>) -> Self {
        Self { world: world.into(), kept: None }
    }

    /// Play goes on while the next world loads around the players' starts, on every machine. Connections, controllers and
    /// player states stay.
    ///
    /// So do the spawned actors in `keeping`, with their children, owners and persistent fields, if the next world has their
    /// prefabs. A player's pawn is put at the player's start.
    pub fn seamless(world: impl Into<String>, keeping: impl IntoIterator<Item = ActorId>) -> Self {
        Self { world: world.into(), kept: Some(keeping.into_iter().collect()) }
    }
}

/// A world that is being read, and whose events wait until it is the current one.
#[derive(Debug)]
pub(crate) struct Preload {
    pub name: String,
    pub world: World,
    sources: Vec<SourceId>,
}

impl Preload {
    pub(crate) fn new(name: String, mut world: World, around: impl Iterator<Item = DVec3>) -> Self {
        let sources = around.filter_map(|at| world.add_source(Source::at(at)).ok()).collect();
        Self { name, world, sources }
    }

    /// Controllers' sources have to take over before its next update.
    pub(crate) fn finish(mut self) -> World {
        self.sources.iter().for_each(|&source| _ = self.world.remove_source(source));
        self.world
    }
}

/// A seamless travel that is under way.
pub(crate) struct Voyage {
    pub next: Preload,
    pub starts: Vec<(PlayerId, Placement)>,
    /// Clients are still loading the next world.
    pub is_held: bool,
    /// Tells it from the one before.
    pub number: u32,
    /// The next world has nothing to draw.
    is_dedicated: bool,
    mode: Box<dyn GameMode>,
    kept: BTreeSet<ActorId>,
}

impl House {
    /// Starts the travel that has been asked for, and ends the one that is due. If that fails, the current world stays.
    pub(super) fn travel(&mut self, elapsed: Duration) -> Result<(), Error> {
        match self.play.as_mut().and_then(|play| play.travel.take()) {
            Some(Travel { world, kept: None }) => self.start(&world),
            Some(Travel { world, kept: Some(kept) }) => self.embark(world, kept),
            None => {
                match self.voyage.take_if(|voyage| voyage.next.world.read_ahead(elapsed) && !voyage.is_held) {
                    Some(voyage) => self.disembark(voyage),
                    None => Ok(()),
                }
            }
        }
    }

    fn embark(&mut self, name: String, kept: BTreeSet<ActorId>) -> Result<(), Error> {
        let (world, mut mode) = (self.build(&name, None)?, self.game.mode(&name));
        let players = self.play.iter().flat_map(|play| play.players());
        let starts = Vec::from_iter(players.map(|player| (player.id, mode.start(&world, player))));
        let next = Preload::new(name, world, starts.iter().map(|(_, start)| start.position));
        let is_dedicated = self.net_mode == NetMode::DedicatedServer;
        let number = self.voyage.as_ref().map_or(0, |last| last.number + 1);
        self.voyage = Some(Voyage { next, starts, is_held: false, number, is_dedicated, mode, kept });
        Ok(())
    }

    fn disembark(
        &mut self,
        Voyage { next, starts, is_dedicated, mode, kept, .. }: Voyage,
    ) -> Result<(), Error> {
        let (name, mut world) = (next.name.clone(), next.finish());
        let Some(mut crew) = self.crew() else { return Ok(()) };
        let save = crew.play.world.snapshot();
        let (kept, lost): (BTreeSet<_>, BTreeSet<_>) = kept.into_iter().partition(|&id| {
            let family = [id].into_iter().chain(crew.play.world.children_of(id));
            carry(family.filter_map(|member| save.actor(member)).collect(), &mut world)
        });
        crew.drop_pawns(|pawn| !kept.contains(&pawn));
        let children = BTreeSet::from_iter(kept.iter().flat_map(|&id| crew.play.world.children_of(id)));
        crew.play.owners.retain(|actor| kept.contains(&actor) || children.contains(&actor));

        let mut crew = self.replace_world(&name, world);
        crew.play.is_dedicated = is_dedicated;
        crew.tell(Event::WorldOpened);
        let mut placed = Ok(());
        lost.into_iter().for_each(|actor| crew.tell(Event::LeftBehind(actor)));
        for controller in crew.play.controllers.values_mut() {
            let Some(&(_, start)) = starts.iter().find(|it| Some(it.0) == controller.player) else {
                continue;
            };
            (controller.viewpoint, controller.start) =
                (start.position, controller.pawn.is_none().then_some(start));
            if let Some(pawn) = controller.pawn.and_then(|pawn| save.actor(pawn)) {
                placed = placed.and(crew.play.world.place(ActorName::owned(&pawn.owner, &pawn.name), start));
            }
        }
        let late = crew.play.players.keys().filter(|&&player| !starts.iter().any(|it| it.0 == player));
        crew.play.restarts = late.copied().collect();
        crew.begin(mode);
        crew.run_match().and(placed.map_err(Error::from))
    }
}

impl Crew<'_> {
    /// Has controllers let go of some pawns.
    pub(crate) fn drop_pawns(&mut self, is_dropped: impl Fn(ActorId) -> bool) {
        let holders = self.play.controllers().filter(|(_, it)| it.pawn.is_some_and(&is_dropped));
        Vec::from_iter(holders.map(|(id, _)| id)).into_iter().for_each(|id| self.play.set_pawn(id, None));
        self.flush();
    }
}

/// Spawns an actor in another world, from its changes and then those of its children. Returns whether it could.
fn carry(family: Vec<Changes>, world: &mut World) -> bool {
    let Some(Changes { owner, name, origin: Origin::Spawned { prefab }, fate: Fate::Moved(at), .. }) =
        family.first()
    else {
        return false;
    };
    if world.spawn(ActorName::owned(owner, name), prefab.as_deref(), *at).is_err() {
        return false;
    }
    for Changes { owner, name, fate, fields, .. } in family {
        let member = ActorName::owned(&owner, &name);
        // What the next world's components cannot hold is left behind.
        fields.iter().for_each(|it| _ = world.set_field(member, &it.component, &it.field, &it.value));
        match fate {
            Fate::Destroyed => _ = world.destroy(member),
            Fate::Moved(to) => _ = world.place(member, to),
            Fate::InPlace => {}
        }
    }
    true
}
