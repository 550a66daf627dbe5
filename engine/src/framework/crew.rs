//! Players come, get their pawns, and go.

use std::time::Duration;

use super::{
    Account, Controller, ControllerId, Driver, Error, Event, Game, GameMode, Parting, Phase, Play, PlayerId,
    Readiness, SeatId, Seats, Session,
};

/// All of an instance that has a world.
pub(crate) struct Crew<'a> {
    pub game: &'a mut dyn Game,
    pub session: &'a mut Session,
    pub seats: &'a mut Seats,
    pub play: &'a mut Play,
    /// A client has none.
    pub mode: &'a mut Option<Box<dyn GameMode>>,
}

impl Crew<'_> {
    /// Gives the game an event, after those that wait.
    pub(crate) fn tell(&mut self, event: Event) {
        self.play.events.push_back(event);
        self.flush();
    }

    pub(crate) fn flush(&mut self) {
        while let Some(event) = self.play.events.pop_front() {
            if let Event::Called(call, Some(player)) = &event {
                self.mode.iter_mut().for_each(|mode| mode.called(self.play, call, *player));
            }
            self.game.event(self.play, event);
        }
    }

    /// Asks the game mode, if there is one.
    pub(crate) fn rule<R>(&mut self, ask: impl FnOnce(&mut dyn GameMode, &mut Play) -> R) -> Option<R> {
        let answer = ask(self.mode.as_deref_mut()?, self.play);
        self.flush();
        Some(answer)
    }

    /// The first half of a join: a controller.
    pub(crate) fn seat(&mut self, driver: Driver, seat: SeatId) -> ControllerId {
        let id = self.play.add_controller(Controller::new(driver, Some(seat)));
        self.flush();
        id
    }

    /// The second half: a player state, a start, and the link to the seat.
    pub(crate) fn enrol(
        &mut self,
        id: ControllerId,
        (account, seat): (Account, SeatId),
        name: &str,
    ) -> PlayerId {
        let state = self.session.unpark((account, seat), name);
        let player = state.id;
        self.play.players.insert(player, state);
        self.play.controllers.entry(id).and_modify(|controller| controller.player = Some(player));
        self.choose_start(player);
        self.tell(Event::PlayerJoined(player));
        self.rule(|mode, play| mode.joined(play, player));
        self.link(id, player, seat);
        player
    }

    pub(crate) fn link(&mut self, id: ControllerId, player: PlayerId, seat: SeatId) {
        let is_local = self.play.controller(id).is_some_and(|it| it.local_seat().is_some());
        if is_local {
            self.seats.players.entry(seat).and_modify(|local| local.controller = Some(id));
        }
        self.tell(Event::Linked(player, seat));
        if is_local {
            self.tell(Event::HudBegan(seat, id));
        }
    }

    /// Notes how far a player's machine is, and tells of that the first time.
    pub(crate) fn reach(&mut self, id: ControllerId, readiness: Readiness) {
        let Some(controller) = self.play.controllers.get_mut(&id).filter(|it| it.readiness < readiness)
        else {
            return;
        };
        controller.readiness = readiness;
        let event = if readiness == Readiness::Ready { Event::Ready } else { Event::Replicated };
        controller.player.into_iter().for_each(|player| self.tell(event(player)));
    }

    /// Unpossesses, destroys the controller, and then parks or drops its player's state.
    pub(crate) fn leave(&mut self, id: ControllerId) {
        let Some(controller) = self.play.controller(id) else { return };
        let (pawn, player, seat) = (controller.pawn, controller.player, controller.local_seat());
        self.play.set_pawn(id, None);
        self.play.events.extend(seat.map(|seat| Event::HudEnded(seat, id)));
        self.flush();
        self.seats.players.values_mut().for_each(|local| _ = local.controller.take_if(|own| *own == id));
        self.play.remove_controller(id);
        self.flush();
        let Some(player) = player else { return };
        let Some(parting) = self.rule(|mode, play| mode.leaving(play, player, pawn)) else { return };
        let state = self.play.players.remove(&player).filter(|_| parting == Parting::Park);
        state.into_iter().for_each(|state| self.session.park(state));
        self.tell(Event::PlayerLeft(player));
    }

    /// On the authority: has the local players that have been removed leave, and those that have been added join.
    pub(super) fn follow_seats(&mut self) {
        let is_vacated = |(id, controller): &(ControllerId, &Controller)| {
            controller
                .local_seat()
                .is_some_and(|seat| self.seats.get(seat).is_none_or(|it| it.controller != Some(*id)))
        };
        for id in Vec::from_iter(self.play.controllers().filter(is_vacated).map(|(id, _)| id)) {
            self.leave(id);
        }
        let newcomers = self.seat_locals();
        self.enrol_locals(newcomers);
    }

    pub(super) fn seat_locals(&mut self) -> Vec<(SeatId, ControllerId)> {
        let new =
            Vec::from_iter(self.seats.iter().filter(|(_, it)| it.controller.is_none()).map(|(seat, _)| seat));
        new.iter().for_each(|&seat| self.tell(Event::Seated(seat)));
        new.into_iter().map(|seat| (seat, self.seat(Driver::Here, seat))).collect()
    }

    pub(super) fn enrol_locals(&mut self, newcomers: Vec<(SeatId, ControllerId)>) {
        for (seat, id) in newcomers {
            let name = self.seats.players[&seat].name.clone();
            self.enrol(id, (Account::Local, seat), &name);
            self.reach(id, Readiness::Ready);
        }
    }

    pub(super) fn choose_start(&mut self, player: PlayerId) {
        let (Some(mode), Some(id)) = (self.mode.as_mut(), self.play.controller_of(player)) else { return };
        let start = mode.start(&self.play.world, &self.play.players[&player]);
        self.play
            .controllers
            .entry(id)
            .and_modify(|it| (it.viewpoint, it.start) = (start.position, Some(start)));
    }

    /// Moves the match on, and gives a pawn to each player who is due one.
    pub(super) fn run_match(&mut self) -> Result<(), Error> {
        let next = match self.play.state.phase {
            Phase::Waiting => self.rule(|mode, play| mode.is_ready_to_start(play).then_some(Phase::Playing)),
            Phase::Playing => self.rule(|mode, play| mode.is_over(play).then_some(Phase::Over)),
            Phase::Over => None,
        };
        if let Some(phase) = next.flatten() {
            self.play.state.phase = phase;
            self.tell(Event::PhaseChanged(phase));
        }
        std::mem::take(&mut self.play.restarts).into_iter().for_each(|player| self.choose_start(player));
        while self.play.state.phase == Phase::Playing
            && let Some((id, player, start)) =
                (self.play.controllers.iter_mut().filter(|(_, it)| it.readiness == Readiness::Ready))
                    .find_map(|(&id, it)| Some((id, it.player?, it.start.take()?)))
        {
            let pawn = self.rule(|mode, play| mode.spawn_pawn(play, player, start)).transpose()?.flatten();
            pawn.map(|pawn| self.play.possess(id, pawn)).transpose()?;
            self.flush();
        }
        Ok(())
    }

    /// The part of a tick between receiving and sending.
    pub(super) fn tick(&mut self, elapsed: Duration) {
        for local in self.seats.players.values() {
            local
                .controller
                .and_then(|id| self.play.controllers.get_mut(&id))
                .into_iter()
                .for_each(|it| it.input = local.input);
        }
        self.play.step_pawns(elapsed);
        self.flush();
        self.rule(|mode, play| mode.tick(play, elapsed));
        self.game.tick(self.play, elapsed);
        self.play.follow_pawns();
        self.play.owners.bury(&self.play.world);
        self.flush();

        self.play.world.update(elapsed);
        while let Some(event) = self.play.world.next_event() {
            self.play.movement.hear(&self.play.world, &event);
            self.tell(Event::World(event));
        }
        self.play.movement.follow(&self.play.world);
    }
}
