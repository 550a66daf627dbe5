//! Whose each actor is, and which machine decides for it.

use std::collections::{BTreeMap, BTreeSet};

use super::{ControllerId, Error, Play};
use crate::{ActorId, World};

/// An instance's part in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NetMode {
    /// It is the authority, and takes no clients.
    Standalone,
    /// It is the authority, has local players, and takes clients.
    ListenServer,
    /// The same with no local players.
    DedicatedServer,
    /// It follows a server, or did until the connection ended.
    Client,
}

/// A machine's part in one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It decides. A client does for the actors that it has spawned itself.
    Authority,
    /// It is the pawn of one of this client's players: predicted, and corrected.
    AutonomousProxy,
    /// It follows the server, a little behind.
    SimulatedProxy,
}

/// What an actor belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Owner {
    /// A controller, and so its player.
    Controller(ControllerId),
    /// Another actor, and so whatever owns that.
    Actor(ActorId),
}

/// A forest.
#[derive(Debug, Default)]
pub(crate) struct Owners {
    owners: BTreeMap<ActorId, Owner>,
    owned: BTreeMap<Owner, BTreeSet<ActorId>>,
    /// Each actor that has been named here, and whether it was spawned: one that was leaves no trace when it is destroyed.
    named: BTreeMap<ActorId, bool>,
}

impl Owners {
    pub(crate) fn set(&mut self, actor: ActorId, owner: Option<Owner>) {
        if let Some(old) = self.owners.remove(&actor) {
            self.owned.extract_if(old..=old, |_, actors| actors.remove(&actor) && actors.is_empty()).count();
        }
        if let Some(owner) = owner {
            self.owners.insert(actor, owner);
            self.owned.entry(owner).or_default().insert(actor);
        }
    }

    /// Leaves what `owner` owns directly with no owner.
    pub(crate) fn disown(&mut self, owner: Owner) {
        self.owned.remove(&owner).into_iter().flatten().for_each(|actor| _ = self.owners.remove(&actor));
    }

    /// Forgets the actors that `is_kept` refuses.
    pub(super) fn retain(&mut self, is_kept: impl Fn(ActorId) -> bool) {
        for actor in Vec::from_iter(self.owners.keys().copied().filter(|&actor| !is_kept(actor))) {
            self.forget(actor);
        }
        self.named.retain(|&actor, _| is_kept(actor));
    }

    /// Forgets the actors that have been destroyed.
    pub(super) fn bury(&mut self, world: &World) {
        let is_dead = |&actor: &ActorId, was_spawned: &mut bool| {
            world.is_destroyed(actor) || *was_spawned && !world.is_spawned(actor)
        };
        Vec::from_iter(self.named.extract_if(.., is_dead))
            .into_iter()
            .for_each(|(actor, _)| self.forget(actor));
    }

    fn forget(&mut self, actor: ActorId) {
        self.set(actor, None);
        self.disown(Owner::Actor(actor));
    }

    /// All that a controller owns, directly or not.
    pub(crate) fn of(&self, controller: ControllerId) -> Vec<ActorId> {
        let owned = |owner| self.owned.get(&owner).into_iter().flatten();
        let (mut all, mut done) = (Vec::from_iter(owned(Owner::Controller(controller)).copied()), 0);
        while let Some(&actor) = all.get(done) {
            all.extend(owned(Owner::Actor(actor)));
            done += 1;
        }
        all
    }

    /// `owner`, its owner, and so on.
    fn line(&self, owner: Owner) -> impl Iterator<Item = Owner> {
        std::iter::successors(Some(owner), |owner| match owner {
            Owner::Actor(actor) => self.owners.get(actor).copied(),
            Owner::Controller(_) => None,
        })
    }
}

/// Ownership and roles.
impl Play {
    /// Gives an actor an owner, or none, until either is destroyed. What a player owns is always replicated to it, and takes its calls.
    pub fn set_owner(&mut self, actor: ActorId, owner: Option<Owner>) -> Result<(), Error> {
        self.require_authority()?;
        match owner {
            Some(Owner::Controller(id)) if !self.controllers.contains_key(&id) => Err(Error::NoController),
            Some(owner) if self.owners.line(owner).any(|it| it == Owner::Actor(actor)) => {
                Err(Error::OwnershipCycle)
            }
            _ => {
                let parent = owner
                    .and_then(|owner| if let Owner::Actor(parent) = owner { Some(parent) } else { None });
                self.owners
                    .named
                    .extend([actor].into_iter().chain(parent).map(|it| (it, self.world.is_spawned(it))));
                self.owners.set(actor, owner);
                Ok(())
            }
        }
    }

    /// The controller that owns an actor, through any number of others. A client knows only what its own do.
    pub fn owner(&self, actor: ActorId) -> Option<ControllerId> {
        match self.owners.line(Owner::Actor(actor)).last()? {
            Owner::Controller(id) => Some(id),
            Owner::Actor(_) => None,
        }
    }

    /// This machine's part in an actor.
    pub fn role(&self, actor: ActorId) -> Role {
        if self.world.is_authority_of(actor) {
            Role::Authority
        } else if self.controllers.values().any(|controller| controller.pawn == Some(actor)) {
            Role::AutonomousProxy
        } else {
            Role::SimulatedProxy
        }
    }
}
