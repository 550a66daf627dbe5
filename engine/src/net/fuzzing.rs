//! A way in for the fuzzer, and inputs to start it from.

use glam::{DVec3, Mat3};

use super::channel::Channel;
use super::wire::{Correction, MAX_TO_SERVER, NetId, Notice, Stamp, ToClient, ToServer, Update};
use crate::entity::Placement;
use crate::framework::{Body, Call, ControllerId, Disconnection, GameState, Input, SeatId, Subject, View};
use crate::pack::codec::{Put, Reader};
use crate::pack::stored::Stored;
use crate::pack::{ActorId, ComponentId, GridId, State, Value};
use crate::persist::{Fate, FieldId, Origin, Posting};

/// Reads some bytes as a message each way, and as a run of packets that each follow their length. Returns whether any message
/// was found.
///
/// # Panics
/// If a message that has been read is not read back the same from what it is written as.
pub fn run(bytes: &[u8]) -> bool {
    read::<ToServer>(bytes) | read::<ToClient>(bytes)
}

fn read<T: Stored>(bytes: &[u8]) -> bool {
    let written = T::from_bytes(bytes).map(|message| message.to_bytes());
    let again = written.as_ref().map_err(|&fault| fault).and_then(|bytes| T::from_bytes(bytes));
    assert_eq!(again.map(|message| message.to_bytes()), written);
    let (mut channel, mut packets, mut is_found) =
        (Channel::new(1000, MAX_TO_SERVER), Reader(bytes), written.is_ok());
    while packets.bytes().is_ok_and(|packet| channel.accept(packet).is_ok()) {
        while let Ok(Some(_)) = channel.next::<T>() {
            is_found = true;
        }
        channel.flush(|_| {});
    }
    is_found
}

/// What a client may say once it has joined.
pub(super) fn requests() -> Vec<ToServer> {
    let controller = ControllerId(1);
    vec![
        ToServer::Sit(SeatId(1), 2, "two".into()),
        ToServer::Views(1, vec![View { grid: GridId(0), centre: DVec3::ONE, range: 100.0 }]),
        ToServer::Ready(controller),
        ToServer::Moves {
            controller,
            first: 0,
            runs: vec![(3, Input::walking([1.0, 0.0, 0.0]).heading(1.0).into())],
        },
        ToServer::Call(Call::new(Subject::Controller(controller), "wave").bytes([1, 2])),
        ToServer::Preloaded(0),
        ToServer::Loaded(1, [7; 32]),
        ToServer::Stand(SeatId(1)),
    ]
}

/// Messages of most kinds, and the packets of all those to a server.
pub fn samples() -> Vec<Vec<u8>> {
    let (id, stamp, placement) =
        (NetId(1), Stamp(900), Placement::new([1.0, 2.0, 3.0], Mat3::from_rotation_y(1.0)));
    let fields = vec![(
        FieldId { component: ComponentId(0), nth: 1 },
        Some(Value::List(vec![Value::String("a".into())])),
    )];
    let (controller, pawn, body) = (ControllerId(1), ActorId::named("pawn"), Body::at(&placement));
    let to_client = [
        ToClient::Farewell(Disconnection::Kicked("no".into())),
        ToClient::Open { number: 1, world: "harbour".into(), seed: 5 },
        ToClient::Notice(Notice::Layers(vec![State::Loaded])),
        ToClient::Notice(Notice::Agenda(Default::default())),
        ToClient::Notice(Notice::Game(GameState::default())),
        ToClient::Enter {
            id,
            owner: String::new(),
            name: "cart".into(),
            origin: Origin::Spawned { prefab: Some("cart".into()) },
        },
        ToClient::Update(Update {
            id,
            fate: Some((stamp, Fate::Moved(placement))),
            fields,
            posting: Some(Posting { spawner: pawn, is_detached: true }),
        }),
        ToClient::Motions(stamp, vec![(id, placement.into())]),
        ToClient::Correction(stamp, Correction { controller, pawn, made: 4, body }),
    ];
    let (mut channel, mut packets) = (Channel::new(100_000, 0), Vec::new());
    for request in requests() {
        channel.send(&request);
        channel.send_loose(&request);
        channel.flush(|packet| packets.bytes(packet));
    }
    requests()
        .iter()
        .map(Stored::to_bytes)
        .chain(to_client.iter().map(Stored::to_bytes))
        .chain([packets])
        .collect()
}
