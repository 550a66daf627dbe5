//! The bytes of what messages are made of.

use glam::{DVec3, Mat3};

use super::{NetId, Stamp};
use crate::entity::Placement;
use crate::framework::{
    Body, Call, ControllerId, Disconnection, GameState, Move, Phase, PlayerId, PlayerState, SeatId, Stance,
    Subject, View,
};
use crate::pack::codec::{Put, Reader};
use crate::pack::sections::require;
use crate::pack::stored::{Stored, leaves, stored, stored_enums};
use crate::pack::{ComponentId, Malformed, State, Value};
use crate::persist::{Facts, Fate, FieldId, Origin, Posting};

/// What a stored `f64` can be.
const REACH: f64 = 1e18;

leaves! {
    u8: |it, out| out.plain(it), |from| from.plain();
    u32: |it, out| out.number((*it).into()), |from| from.number();
    f32: |it, out| out.plain(it), |from| finite(from.plain()?);
    [i8; 3]: |it, out| out.plain(it), |from| from.plain();
    [u8; 32]: |it, out| out.plain(it), |from| from.plain();
    NetId: |it, out| out.number(it.0), |from| from.number().map(Self);
    Stamp: |it, out| out.number(it.0), |from| from.number().map(Self);
    SeatId: |it, out| out.plain(&it.0), |from| from.plain().map(Self);
    PlayerId: |it, out| it.0.put(out), |from| from.number().map(Self);
    ControllerId: |it, out| it.0.put(out), |from| from.number().map(Self);
    ComponentId: |it, out| it.0.put(out), |from| from.number().map(Self);
}

fn finite(number: f32) -> Result<f32, Malformed> {
    require(number.is_finite(), "a number is not finite").map(|()| number)
}

stored! {
    FieldId { component, nth }
    Posting { spawner, is_detached }
    View { grid, centre, range }
    Call { subject, name, bytes, is_reliable }
    Move { stride, heading, jump, crouch, buttons }
    Body { position, velocity, heading, stance, is_crouched }
    GameState { phase, values }
}

stored_enums! {
    State { 0 => Unloaded, 1 => Loaded, 2 => Activated, }
    Phase { 0 => Waiting, 1 => Playing, 2 => Over, }
    Stance { 0 => Placed, 1 => Walking, 2 => Falling, 3 => Swimming, }
    Subject { 0 => Actor(id), 1 => Controller(id), 2 => Game, }
    Origin { 0 => Listed, 1 => Spawned { prefab }, 2 => Child { prefab, child }, }
    Fate { 0 => InPlace, 1 => Moved(placement), 2 => Destroyed, }
    Disconnection {
        0 => Protocol { server, client },
        1 => PackMismatch,
        2 => NoSession(name),
        3 => Refused(reason),
        4 => Kicked(reason),
        5 => Replaced,
        6 => Left,
        7 => Closed,
        8 => Travelling,
        9 => Unreachable,
        10 => TimedOut,
        11 => Malformed(fault),
        12 => Oversized,
        13 => Flooding,
        14 => TooSlow,
    }
}

/// The nearest point that a message can hold.
pub(in crate::net) fn reachable(point: DVec3) -> DVec3 {
    point.max(DVec3::splat(-REACH)).min(DVec3::splat(REACH))
}

impl Stored for Placement {
    fn put(&self, out: &mut Vec<u8>) {
        let is_turned = self.basis != Mat3::IDENTITY;
        (reachable(self.position), is_turned).put(out);
        self.basis.to_cols_array().iter().filter(|_| is_turned).for_each(|part| part.put(out));
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let (position, is_turned): (DVec3, bool) = Stored::take(from)?;
        let placement = Self::new(position, if is_turned { from.plain()? } else { Mat3::IDENTITY });
        require(placement.is_finite(), "a placement is not finite").map(|()| placement)
    }
}

impl Stored for Facts {
    fn put(&self, out: &mut Vec<u8>) {
        out.number(self.iter().count() as u64);
        for (name, value) in self.iter() {
            out.text(name);
            out.value(value);
        }
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let mut facts = Self::default();
        for (name, value) in Vec::<(String, Value)>::take(from)? {
            facts.set(&name, value).expect("a value that has been read has no list in a list");
        }
        Ok(facts)
    }
}

/// Its account stays with the server.
impl Stored for PlayerState {
    fn put(&self, out: &mut Vec<u8>) {
        (self.id, self.pawn).put(out);
        self.name.put(out);
        self.values.put(out);
    }

    fn take(from: &mut Reader<'_>) -> Result<Self, Malformed> {
        let ((id, pawn), (name, values)) = Stored::take(from)?;
        Ok(Self { id, name, values, pawn, key: None })
    }
}
