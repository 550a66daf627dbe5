//! What a host supplies to an instance.

use std::time::Duration;

use super::{Character, Event, FreeRoam, GameMode, Movement, Play};
use crate::{World, WorldBuilder};

/// Why a [`Game`] cannot open a world.
pub type OpenError = Box<dyn std::error::Error + Send + Sync>;

/// The host's part of an [`Instance`](super::Instance), on servers and clients alike. It lives as long as the instance, so
/// its fields are what is carried from world to world.
///
/// ```
/// use cellstream::framework::{Game, OpenError};
/// use cellstream::{World, WorldBuilder};
///
/// struct Harbour;
///
/// impl Game for Harbour {
///     fn open(&mut self, name: &str, builder: WorldBuilder) -> Result<World, OpenError> {
///         match name {
///             "harbour" => Ok(builder.memory_budget(512 << 20).mount("harbour.pack")?),
///             _ => Err("the game has no such world".into()),
///         }
///     }
/// }
/// ```
pub trait Game: Send + 'static {
    /// Builds the world of this name, with its mounts, generators and systems. `builder` already says whether it is a
    /// dedicated server's, and on a client it has the server's seed.
    ///
    /// On a client the name comes from the server, so look it up, and never use it as a path.
    fn open(&mut self, name: &str, builder: WorldBuilder) -> Result<World, OpenError>;

    /// Makes the rules for the world of this name. Only the authority is asked.
    fn mode(&mut self, _world: &str) -> Box<dyn GameMode> {
        Box::new(FreeRoam::default())
    }

    /// Makes what moves the pawns of one world. It must be the same on servers and clients.
    fn movement(&mut self) -> Box<dyn Movement> {
        Box::new(Character::default())
    }

    /// Hears of each event, the world's included.
    fn event(&mut self, _play: &mut Play, _event: Event) {}

    /// Runs in each tick: after the pawns and the game mode, and before the world's update.
    fn tick(&mut self, _play: &mut Play, _elapsed: Duration) {}
}
