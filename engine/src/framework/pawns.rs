//! Steps pawns at a fixed rate, predicts those of a client, and keeps controllers' sources on them.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{DVec3, Mat3, Vec3};

use super::{Body, Controller, ControllerId, Input, Move, Movement, Play, Stance};
use crate::entity::Placement;
use crate::pack::Bounds;
use crate::{ActorId, Lag, Progress, Source, State, Watch, World};

/// The most steps that a tick makes up for, and that a client may be late by and still make.
const CREDIT: u32 = 30;
/// The most moves that wait: to be made on a server, or to be confirmed on a client.
const BACKLOG: usize = 120;
/// A correction of more metres than this is shown at once.
const SNAP: f64 = 4.0;
/// How much of a correction is still hidden after a second.
const EASING: f64 = 1e-4;

/// Who decides a controller's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Driver {
    /// This machine, which is the authority.
    Here,
    /// A client of this machine.
    Remote,
    /// This machine, ahead of its server.
    Predicting,
}

#[derive(Debug)]
pub(crate) struct Steering {
    pub driver: Driver,
    /// `None` until the pawn's place is known.
    pub body: Option<Body>,
    /// How many of a client's moves the authority has made.
    pub made: u64,
    /// Those that follow.
    pub moves: VecDeque<Move>,
    /// What has been pressed since the last step.
    pressed: Input,
    /// How many steps a client has yet to make.
    credit: u32,
    /// How many have passed since it last made one.
    silence: u32,
    last_stride: DVec3,
    /// From the body to where it is shown: for the part of a step that is not due yet, and for corrections.
    pub lag: DVec3,
    pub error: DVec3,
}

/// What steps one pawn.
struct Stepper<'a> {
    world: &'a World,
    movement: &'a mut dyn Movement,
    pawn: ActorId,
}

impl Stepper<'_> {
    /// Whether the pawn is in play, and any ground that it could miss is there.
    fn can_step(&self, body: &Body) -> bool {
        let entities = self.world.entities();
        let is_in_doubt = match body.stance {
            Stance::Placed => true,
            Stance::Falling => self.world.lag() != Lag::None,
            _ => false,
        };
        let around = Watch::Region(Bounds::around(body.position, DVec3::splat(4.0)), State::Activated);
        entities.find(self.pawn).is_some_and(|entity| entities.is_playing(entity))
            && (!is_in_doubt || self.world.progress(around).is_ok_and(Progress::is_over))
    }

    /// Returns whether the body has changed.
    fn step(&mut self, body: &mut Body, made: Move) -> bool {
        let before = *body;
        self.movement.step(self.world, self.pawn, body, &made.into());
        if !body.is_sound() {
            *body = before;
        }
        *body != before
    }
}

impl Steering {
    pub(super) fn new(driver: Driver) -> Self {
        let (body, made, moves, pressed, credit, silence, last_stride, lag, error) = Default::default();
        Self { driver, body, made, moves, pressed, credit, silence, last_stride, lag, error }
    }

    /// Forgets the pawn. Moves keep their numbers.
    pub(super) fn let_go(&mut self) {
        (self.body, self.last_stride, self.lag, self.error) = Default::default();
    }

    /// Takes the moves of a client from number `first` on, but for those that it has or has no room for.
    pub(crate) fn receive(&mut self, first: u64, moves: impl Iterator<Item = Move>) {
        if let Some(known) = (self.made + self.moves.len() as u64).checked_sub(first) {
            let room = BACKLOG - self.moves.len();
            self.moves.extend(moves.skip(known.try_into().unwrap_or(usize::MAX)).take(room));
        }
    }

    fn step(&mut self, input: &mut Input, stepper: &mut Stepper<'_>) {
        let Some(body) = self.body.as_mut().filter(|body| stepper.can_step(body)) else {
            self.last_stride = DVec3::ZERO;
            return;
        };
        let (from, pressed) = (body.position, std::mem::take(&mut self.pressed));
        let own = Move::from(input.holding(pressed));
        match self.driver {
            Driver::Here => _ = stepper.step(body, own),
            Driver::Predicting if self.moves.len() == BACKLOG => {}
            // The server takes silence for rest, once it has waited.
            Driver::Predicting => {
                let is_news = stepper.step(body, own) || !own.is_rest(body);
                self.moves.extend(is_news.then_some(own));
            }
            Driver::Remote => {
                (self.credit, self.silence) = (CREDIT.min(self.credit + 1), self.silence.saturating_add(1));
                *input = Input { jump: false, buttons: 0, ..*input };
                let mut pressed = Input::default();
                while self.credit > 0
                    && let Some(next) = self.moves.pop_front()
                {
                    stepper.step(body, next);
                    (self.made, self.credit, self.silence) = (self.made + 1, self.credit - 1, 0);
                    *input = Input::from(next).holding(pressed);
                    pressed = *input;
                }
                if self.silence > CREDIT {
                    *input = Input::resting(body);
                    stepper.step(body, Move::from(*input));
                }
            }
        }
        self.last_stride = body.position - from;
    }
}

impl Controller {
    /// Has its source be what it says, at its viewpoint. An impossible source streams nothing new.
    fn aim(&mut self, world: &mut World) {
        self.viewpoint = self.body().map_or(self.viewpoint, |body| body.position);
        let Some(source) = &mut self.source else {
            return self.streams.take().into_iter().for_each(|id| _ = world.remove_source(id));
        };
        source.position = self.viewpoint;
        if let Some(body) = &self.steering.body {
            (source.velocity, source.facing) = (body.velocity, Some(body.facing()));
        }
        let source: &Source = source;
        match self.streams.and_then(|id| Some((id, world.source(id)?))) {
            Some((_, present)) if present == source => {}
            Some((id, _)) => _ = world.set_source(id, source.clone()),
            None => self.streams = world.add_source(source.clone()).ok(),
        }
    }

    /// Puts the pawn where the body is, at the scale that it has.
    fn show(&self, world: &mut World) {
        let entities = world.entities_mut();
        let Some((entity, body)) = self.pawn.and_then(|pawn| entities.find(pawn)).zip(self.body()) else {
            return;
        };
        let Some(&now) = entities.placement(entity).filter(|&now| !body.is_at(now)) else { return };
        let scale =
            Vec3::from_array([0, 1, 2].map(|axis| (now.basis.col(axis).length() * 1e4).round() / 1e4));
        let basis = Mat3::from_rotation_y(body.heading) * Mat3::from_diagonal(scale);
        entities.placement_mut(entity).into_iter().for_each(|it| *it = Placement::new(body.position, basis));
    }
}

impl Play {
    /// Follows what the game has done to pawns, and moves sources after them.
    pub(crate) fn follow_pawns(&mut self) {
        let mut bereft = Vec::new();
        for (&id, controller) in &mut self.controllers {
            let Steering { driver, body, .. } = &mut controller.steering;
            match controller
                .pawn
                .filter(|_| *driver != Driver::Predicting)
                .map(|it| self.world.whereabouts(it))
            {
                Some(None) => bereft.push(id),
                Some(Some(now)) if !body.is_some_and(|body| body.is_at(&now)) => *body = Some(Body::at(&now)),
                _ => {}
            }
            controller.aim(&mut self.world);
        }
        bereft.into_iter().for_each(|id| self.set_pawn(id, None));
    }

    pub(super) fn step_pawns(&mut self, elapsed: Duration) {
        self.follow_pawns();
        self.unstepped = self.unstepped.saturating_add(elapsed).min(Body::STEP * CREDIT);
        let steps = (self.unstepped.as_nanos() / Body::STEP.as_nanos()) as u32;
        self.unstepped -= Body::STEP * steps;
        let (behind, eased) =
            (1.0 - self.unstepped.div_duration_f64(Body::STEP), EASING.powf(elapsed.as_secs_f64()));
        for controller in self.controllers.values_mut() {
            let Controller { steering, input, pawn: Some(pawn), .. } = controller else { continue };
            steering.pressed = input.holding(steering.pressed);
            let mut stepper = Stepper { world: &self.world, movement: &mut *self.movement, pawn: *pawn };
            (0..steps).for_each(|_| steering.step(input, &mut stepper));
            (steering.lag, steering.error) = (-steering.last_stride * behind, steering.error * eased);
            controller.show(&mut self.world);
        }
    }

    /// Takes the server's word for a pawn after `made` moves, and makes the later ones again.
    pub(crate) fn correct(&mut self, id: ControllerId, pawn: ActorId, made: u64, mut body: Body) {
        let Some(Controller { steering, .. }) =
            self.controllers.get_mut(&id).filter(|it| it.pawn == Some(pawn))
        else {
            return;
        };
        let confirmed = made.saturating_sub(steering.made).min(steering.moves.len() as u64);
        steering.moves.drain(..confirmed as usize);
        steering.made += confirmed;
        let mut stepper = Stepper { world: &self.world, movement: &mut *self.movement, pawn };
        if stepper.can_step(&body) {
            steering.moves.iter().for_each(|&again| _ = stepper.step(&mut body, again));
        }
        let error = steering
            .body
            .replace(body)
            .map_or(DVec3::ZERO, |shown| shown.position + steering.error - body.position);
        steering.error = if error.length() < SNAP { error } else { DVec3::ZERO };
    }
}
