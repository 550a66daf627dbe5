//! Takes on the state that belongs to no place.

use super::replicas::Replicas;
use crate::framework::{Controller, ControllerId, Crew, Driver, Event, Owner};
use crate::net::wire::{Notice, Remit};

pub(super) fn take(notice: Notice, replicas: &Replicas, crew: &mut Crew<'_>) {
    let play = &mut *crew.play;
    match notice {
        Notice::Layers(states) => play.world.follow_layers(states),
        Notice::Agenda(agenda) => play.world.follow_agenda(agenda),
        Notice::Fact(name, Some(value)) => _ = play.world.facts_mut().set(&name, value),
        Notice::Fact(name, None) => _ = play.world.facts_mut().remove(&name),
        Notice::Game(state) => {
            let phase = state.phase;
            let before = std::mem::replace(&mut play.state, state).phase;
            play.events.extend((before != phase).then_some(Event::PhaseChanged(phase)));
        }
        Notice::Player(id, Some(state)) => {
            let is_new = play.players.insert(id, state).is_none();
            play.events.extend(is_new.then_some(Event::PlayerJoined(id)));
        }
        Notice::Player(id, None) => {
            play.events.extend(play.players.remove(&id).map(|_| Event::PlayerLeft(id)));
        }
        Notice::Controller(id, remit) => {
            let pawn = play
                .controller(id)
                .and_then(Controller::pawn)
                .filter(|&it| remit.as_ref().is_none_or(|now| now.pawn != Some(it)));
            match remit {
                Some(remit) => direct(id, remit, crew),
                None => crew.leave(id),
            }
            pawn.into_iter().for_each(|pawn| replicas.restore(pawn, &mut crew.play.world));
        }
    }
    crew.flush();
}

fn direct(
    id: ControllerId,
    Remit { seat, player, pawn, viewpoint, owned, values }: Remit,
    crew: &mut Crew<'_>,
) {
    let play = &mut *crew.play;
    if play.controller(id).is_none() {
        play.insert_controller(id, Controller::new(Driver::Predicting, Some(seat)));
    }
    play.set_pawn(id, pawn);
    play.owners.disown(Owner::Controller(id));
    owned.into_iter().for_each(|actor| play.owners.set(actor, Some(Owner::Controller(id))));
    play.controllers.entry(id).and_modify(|controller| {
        (controller.player, controller.values) = (Some(player), values);
        controller.viewpoint = viewpoint.unwrap_or(controller.viewpoint);
    });
}
