//! The actors that a client has been told differ from their cooked state.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;

use super::trail::Trail;
use crate::World;
use crate::entity::Placement;
use crate::framework::Disconnection;
use crate::net::wire::{NetId, Stamp, Update};
use crate::pack::{ActorId, Value};
use crate::persist::{ActorName, Difference, Fate, FieldId, Listing, Origin, Posting};

/// The share of its lead that the estimate of the server's time gives up with each message.
const YIELD: f64 = 0.02;

#[derive(Debug)]
struct Replica {
    actor: ActorId,
    owner: String,
    name: String,
    origin: Origin,
    /// As it is shown.
    fate: Fate,
    /// When the last word on that was sent.
    heard: Stamp,
    fields: BTreeMap<FieldId, Value>,
    posting: Option<Posting>,
}

impl Replica {
    fn apply(&self, world: &mut World) {
        let fields = self.fields.iter().map(|(field, value)| (*field, value.clone())).collect();
        let (name, origin) = (ActorName::owned(&self.owner, &self.name), self.origin.borrowed());
        world.conform(Difference {
            name,
            origin,
            fate: self.fate,
            fields,
            posting: self.posting,
            listing: Listing::Unknown,
        });
    }
}

#[derive(Debug, Default)]
pub(super) struct Replicas {
    replicas: HashMap<NetId, Replica>,
    ids: HashMap<ActorId, NetId>,
    trails: BTreeMap<NetId, Trail>,
    /// The stamp that a message would have that came now by the quickest way, in seconds.
    now: f64,
}

fn seconds(stamp: Stamp) -> f64 {
    stamp.0 as f64 / 1000.0
}

impl Replicas {
    pub(super) fn enter(&mut self, id: NetId, owner: String, name: String, origin: Origin) {
        let actor = ActorId::owned(&owner, &name);
        let (fate, heard, fields, posting) = Default::default();
        self.trails.remove(&id);
        self.ids.insert(actor, id);
        self.replicas.insert(id, Replica { actor, owner, name, origin, fate, heard, fields, posting });
    }

    pub(super) fn update(
        &mut self,
        Update { id, fate, fields, posting }: Update,
        world: &mut World,
    ) -> Result<(), Disconnection> {
        fate.into_iter().for_each(|(stamp, fate)| self.hear(id, stamp, fate, world));
        let is_placed = |it: &&mut Replica| {
            matches!(it.fate, Fate::Moved(_)) || !matches!(it.origin, Origin::Spawned { .. })
        };
        let Some(replica) = self.replicas.get_mut(&id).filter(is_placed) else {
            return Err(Disconnection::Malformed(
                "an update is for no actor, or gives a spawned one no place".into(),
            ));
        };
        for (field, value) in fields {
            match value {
                Some(value) => replica.fields.insert(field, value),
                None => replica.fields.remove(&field),
            };
        }
        replica.posting = posting;
        replica.apply(world);
        Ok(())
    }

    /// Takes word of a motion, which may be late or early.
    pub(super) fn motion(&mut self, id: NetId, stamp: Stamp, to: Placement, world: &mut World) {
        if self.replicas.get(&id).is_some_and(|it| it.heard < stamp && matches!(it.fate, Fate::Moved(_))) {
            self.hear(id, stamp, Fate::Moved(to), world);
            self.replicas
                .get(&id)
                .filter(|_| !self.trails.contains_key(&id))
                .into_iter()
                .for_each(|it| it.apply(world));
        }
    }

    fn hear(&mut self, id: NetId, stamp: Stamp, fate: Fate, world: &World) {
        let lead = self.now - seconds(stamp);
        self.now -= if lead > 0.0 { lead.min(1.0) * YIELD } else { lead };
        let Some(replica) = self.replicas.get_mut(&id) else { return };
        let live = world.entities().find(replica.actor).and_then(|entity| world.entities().placement(entity));
        match (replica.fate, fate, live) {
            // A later motion has overtaken it, and another rest will follow that.
            (Fate::Moved(_), Fate::Moved(_), _) if stamp < replica.heard => return,
            (Fate::Moved(shown), Fate::Moved(to), Some(_)) => {
                let start = || Trail::new(seconds(replica.heard), shown);
                self.trails.entry(id).or_insert_with(start).push(seconds(stamp), to);
            }
            _ => {
                self.trails.remove(&id);
                replica.fate = fate;
            }
        }
        replica.heard = stamp;
    }

    pub(super) fn forget(&mut self, id: NetId, world: &mut World) {
        self.trails.remove(&id);
        if let Some(replica) = self.replicas.remove(&id) {
            self.ids.remove(&replica.actor);
            Replica { fate: Fate::InPlace, fields: BTreeMap::new(), posting: None, ..replica }.apply(world);
        }
    }

    /// Puts an actor that is no longer predicted where the server has it.
    pub(super) fn restore(&self, actor: ActorId, world: &mut World) {
        self.ids
            .get(&actor)
            .and_then(|id| self.replicas.get(id))
            .into_iter()
            .for_each(|replica| replica.apply(world));
    }

    pub(super) fn pass(&mut self, elapsed: Duration) {
        self.now += elapsed.as_secs_f64();
    }

    /// Moves each actor that is on the move to where it was `delay` ago.
    pub(super) fn interpolate(&mut self, delay: Duration, world: &mut World) {
        self.trails.retain(|id, trail| {
            let Some(replica) = self.replicas.get_mut(id) else { return false };
            let (placement, is_over) = trail.at(self.now - delay.as_secs_f64());
            replica.fate = Fate::Moved(placement);
            let entities = world.entities_mut();
            match entities
                .find(replica.actor)
                .filter(|_| !is_over)
                .and_then(|entity| entities.placement_mut(entity))
            {
                Some(live) => *live = placement,
                None => replica.apply(world),
            }
            !is_over
        });
    }
}
