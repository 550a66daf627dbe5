//! What a controller asks of its pawn, and the few bytes that a step makes of it.

use std::f32::consts::TAU;

use glam::Vec3;

use super::Body;

const FULL_STRIDE: f32 = 127.0;
const FULL_TURN: f32 = 65536.0;

/// What a controller asks of its pawn. A press counts even if it ends before the next step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Input {
    /// The way to go, in the world's axes. A length of one is full speed, and more is no faster. Only a swimmer minds its y.
    pub stride: Vec3,
    /// The [heading](Body::heading) to take, or `None` to keep the present one.
    pub heading: Option<f32>,
    /// Whether to jump, or to swim up.
    pub jump: bool,
    /// Whether to crouch.
    pub crouch: bool,
    /// The game's own, one bit each.
    pub buttons: u32,
}

impl Input {
    /// Only a stride.
    pub fn walking(stride: impl Into<Vec3>) -> Self {
        Self { stride: stride.into(), ..Self::default() }
    }

    /// The same, with a heading.
    pub fn heading(self, heading: f32) -> Self {
        Self { heading: Some(heading), ..self }
    }

    /// The same, with a jump.
    pub fn jumping(self) -> Self {
        Self { jump: true, ..self }
    }

    /// The same, crouched.
    pub fn crouching(self) -> Self {
        Self { crouch: true, ..self }
    }

    /// What leaves a body as it is.
    pub(in crate::framework) fn resting(body: &Body) -> Self {
        Self { crouch: body.is_crouched, ..Self::default() }
    }

    /// The same, with what `earlier` has pressed too.
    pub(in crate::framework) fn holding(self, earlier: Self) -> Self {
        Self { jump: self.jump | earlier.jump, buttons: self.buttons | earlier.buttons, ..self }
    }
}

/// An input as it is stepped and sent. Every value is a possible one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move {
    pub stride: [i8; 3],
    pub heading: Option<u16>,
    pub jump: bool,
    pub crouch: bool,
    pub buttons: u32,
}

impl Move {
    /// Whether it says no more than a client's silence does.
    pub(in crate::framework) fn is_rest(self, body: &Body) -> bool {
        Self { heading: None, ..self } == Input::resting(body).into()
    }
}

impl From<Input> for Move {
    fn from(Input { stride, heading, jump, crouch, buttons }: Input) -> Self {
        let stride = (stride.clamp_length_max(1.0) * FULL_STRIDE).round().to_array().map(|part| part as i8);
        let heading = heading.map(|angle| (angle / TAU * FULL_TURN).round() as i64 as u16);
        Self { stride, heading, jump, crouch, buttons }
    }
}

impl From<Move> for Input {
    fn from(Move { stride, heading, jump, crouch, buttons }: Move) -> Self {
        let stride = (Vec3::from_array(stride.map(f32::from)) / FULL_STRIDE).clamp_length_max(1.0);
        Self { stride, heading: heading.map(|turn| f32::from(turn) / FULL_TURN * TAU), jump, crouch, buttons }
    }
}
