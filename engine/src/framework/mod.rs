//! Game instances, modes, players and pawns over a streamed world. `docs/framework.md` is the manual.
//!
//! An [`Engine`] ticks [`Instance`]s. Each has the host's [`Game`], a [`Session`], its [`LocalPlayer`]s, and a [`Play`]: the
//! current world with its controllers and states. On the authority, a [`GameMode`] rules that.
#![cfg_attr(not(feature = "net"), allow(dead_code, reason = "`net` alone has remote players"))]

mod calls;
mod controller;
mod crew;
mod engine;
mod error;
mod event;
mod game;
mod house;
mod instance;
mod mode;
mod movement;
mod ownership;
mod pawns;
mod play;
mod seats;
mod session;
mod state;
mod travel;

pub use calls::{Audience, Call, Subject};
pub(crate) use controller::Readiness;
pub use controller::{Controller, ControllerId};
pub(crate) use crew::Crew;
pub use engine::{Engine, InstanceId};
pub use error::{Disconnection, Error};
pub use event::Event;
pub use game::{Game, OpenError};
pub(crate) use house::House;
pub use instance::Instance;
#[cfg(feature = "net")]
pub(crate) use instance::Link;
pub use mode::{FreeRoam, GameMode, Parting, View};
pub(crate) use movement::Move;
pub use movement::{Body, Character, Input, Movement, Stance};
pub use ownership::{NetMode, Owner, Role};
pub(crate) use pawns::Driver;
pub use play::Play;
pub use seats::{DeviceId, LocalPlayer, Screen, SeatId, Seats, Viewport};
pub use session::{Account, Applicant, Session};
pub use state::{GameState, Phase, PlayerId, PlayerState};
#[cfg(feature = "net")]
pub(crate) use travel::Preload;
pub use travel::Travel;
