//! What servers and clients say to each other. `docs/networking.md` describes the exchange.

mod leaves;
mod pose;

use std::time::Duration;

use glam::DVec3;
pub(super) use leaves::reachable;
pub(super) use pose::Pose;

use crate::framework::{
    Body, Call, ControllerId, Disconnection, GameState, Move, PlayerId, PlayerState, SeatId, View,
};
use crate::gameplay::Agenda;
use crate::pack::codec::Reader;
use crate::pack::stored::{Stored, stored, stored_enums};
use crate::pack::{ActorId, State, Value};
use crate::persist::{Facts, Fate, FieldId, Origin, Posting};

/// The version of the messages. A server refuses a client that has another.
pub const PROTOCOL: u32 = 1;

/// The most bytes in a message to a server, and in one to a client.
pub(super) const MAX_TO_SERVER: usize = 8192;
pub(super) const MAX_TO_CLIENT: usize = 16 << 20;
/// The most views of one client.
pub(super) const MAX_VIEWS: usize = 64;
/// How far a client's view drifts before it is sent again, in metres.
pub(super) const STRIDE: f64 = 16.0;

/// Names an actor that differs from its cooked state, for as long as it does. A server never uses it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NetId(pub u64);

/// Milliseconds since the server began to listen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(pub u64);

/// What the server and the client must have alike: a hash of the packs and of where they are mounted.
pub(super) type PackHash = [u8; 32];

#[derive(Debug)]
pub(super) enum ToServer {
    /// The first message, in every version.
    Greet(u32),
    Hello {
        secret: [u8; 32],
        credentials: Vec<u8>,
        players: Vec<(SeatId, String)>,
    },
    /// The next world of a seamless travel has been read.
    Preloaded(u32),
    /// The world of this number is open.
    Loaded(u32, PackHash),
    /// In place of any player in that seat. The number comes back in a refusal.
    Sit(SeatId, u64, String),
    Stand(SeatId),
    /// They replace the earlier ones. The number comes back in `Caught`.
    Views(u64, Vec<View>),
    Ready(ControllerId),
    Call(Call),
    /// Runs of equal moves, from this number on.
    Moves {
        controller: ControllerId,
        first: u64,
        runs: Vec<(u8, Move)>,
    },
}

#[derive(Debug)]
pub(super) enum ToClient {
    /// The last message, in every version.
    Farewell(Disconnection),
    Preload {
        voyage: u32,
        world: String,
        seed: u64,
        around: Vec<(ControllerId, DVec3)>,
    },
    Open {
        number: u32,
        world: String,
        seed: u64,
    },
    Unseated(SeatId, u64, String),
    Clock(Duration),
    Notice(Notice),
    /// An `Update` follows.
    Enter {
        id: NetId,
        owner: String,
        name: String,
        origin: Origin,
    },
    Update(Update),
    /// The actor is as it was cooked, or is none of the client's concern.
    Forget(NetId),
    Motions(Stamp, Vec<(NetId, Pose)>),
    Correction(Stamp, Correction),
    /// All that was due for the views of this number has been sent.
    Caught {
        views: u64,
        is_trimmed: bool,
    },
    Call(Call),
}

/// State that belongs to no place. Each replaces the last of its kind and key.
#[derive(Debug)]
pub(super) enum Notice {
    Layers(Vec<State>),
    Agenda(Agenda),
    Fact(String, Option<Value>),
    Game(GameState),
    Controller(ControllerId, Option<Remit>),
    Player(PlayerId, Option<PlayerState>),
}

/// What a controller's own client knows of it.
#[derive(Debug)]
pub(super) struct Remit {
    pub seat: SeatId,
    pub player: PlayerId,
    pub pawn: Option<ActorId>,
    /// Only while it has no pawn.
    pub viewpoint: Option<DVec3>,
    pub owned: Vec<ActorId>,
    pub values: Facts,
}

/// What has changed of an actor since the client's last update of it.
#[derive(Debug)]
pub(super) struct Update {
    pub id: NetId,
    pub fate: Option<(Stamp, Fate)>,
    /// One with no value is as it was cooked again.
    pub fields: Vec<(FieldId, Option<Value>)>,
    /// For a character that is present, and not at its spawner.
    pub posting: Option<Posting>,
}

/// How a pawn was after some moves of its client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Correction {
    pub controller: ControllerId,
    pub pawn: ActorId,
    pub made: u64,
    pub body: Body,
}

stored! {
    Remit { seat, player, pawn, viewpoint, owned, values }
    Update { id, fate, fields, posting }
    Correction { controller, pawn, made, body }
}

stored_enums! {
    ToServer {
        0 => Greet(protocol),
        1 => Hello { secret, credentials, players },
        2 => Preloaded(voyage),
        3 => Loaded(number, hash),
        4 => Sit(seat, number, name),
        5 => Stand(seat),
        6 => Views(number, views),
        7 => Ready(controller),
        8 => Call(call),
        9 => Moves { controller, first, runs },
    }
    ToClient {
        0 => Farewell(reason),
        1 => Preload { voyage, world, seed, around },
        2 => Open { number, world, seed },
        3 => Unseated(seat, number, reason),
        4 => Clock(clock),
        5 => Notice(notice),
        6 => Enter { id, owner, name, origin },
        7 => Update(update),
        8 => Forget(id),
        9 => Motions(stamp, motions),
        10 => Correction(stamp, correction),
        11 => Caught { views, is_trimmed },
        12 => Call(call),
    }
    Notice {
        0 => Layers(states),
        1 => Agenda(agenda),
        2 => Fact(name, value),
        3 => Game(state),
        4 => Controller(id, remit),
        5 => Player(id, state),
    }
}
