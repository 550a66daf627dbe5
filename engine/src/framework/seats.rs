//! The players at this machine, with their devices and their shares of the screen.

use std::collections::BTreeMap;

use super::{ControllerId, Error, Input};

/// Names a local player. The lowest free one is used first, so a player who comes back to a server sits as before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeatId(pub(crate) u8);

/// The host's number for a gamepad, a keyboard or the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceId(pub u64);

/// How local players share the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Screen {
    /// Each has a part of it.
    #[default]
    Split,
    /// All have all of it.
    Shared,
    /// The one whose [turn](Seats::pass_turn) it is has all of it, and every device.
    HotSeat,
}

/// A part of the screen, in shares of its width and height from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is from 0 to 1")]
#[non_exhaustive]
pub struct Viewport {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

/// A player at this machine. It outlives worlds and connections.
#[derive(Clone, Debug)]
pub struct LocalPlayer {
    pub(crate) name: String,
    devices: Vec<DeviceId>,
    pub(super) input: Input,
    pub(crate) controller: Option<ControllerId>,
    /// It tells the player from an earlier one in the same seat.
    pub(crate) number: u64,
}

impl LocalPlayer {
    /// The most bytes in a name.
    pub const MAX_NAME: usize = 64;

    /// One with no device.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), devices: Vec::new(), input: Input::default(), controller: None, number: 0 }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The devices that it has been [given](Seats::assign).
    pub fn devices(&self) -> &[DeviceId] {
        &self.devices
    }

    /// Its controller, while it is in a world.
    pub fn controller(&self) -> Option<ControllerId> {
        self.controller
    }
}

/// The local players of an instance. Those that are added or removed join or leave in its next tick.
#[derive(Debug, Default)]
pub struct Seats {
    /// How they share the screen.
    pub screen: Screen,
    pub(crate) players: BTreeMap<SeatId, LocalPlayer>,
    /// The first player from this seat on has the turn.
    turn: u8,
    added: u64,
}

impl Seats {
    /// The most local players.
    pub const MAX: usize = 8;

    /// Adds a player.
    pub fn add(&mut self, player: LocalPlayer) -> Result<SeatId, Error> {
        if player.name.len() > LocalPlayer::MAX_NAME {
            return Err(Error::TooLong { what: "a player's name", limit: LocalPlayer::MAX_NAME });
        }
        let free = (0..Self::MAX as u8).map(SeatId).find(|seat| !self.players.contains_key(seat));
        let seat = free.ok_or(Error::NoSeat)?;
        self.added += 1;
        self.players.insert(
            seat,
            LocalPlayer { number: self.added, controller: None, devices: Vec::new(), ..player },
        );
        Ok(seat)
    }

    /// Removes a player, and returns it if it was there.
    pub fn remove(&mut self, seat: SeatId) -> Option<LocalPlayer> {
        self.players.remove(&seat)
    }

    /// A player.
    pub fn get(&self, seat: SeatId) -> Option<&LocalPlayer> {
        self.players.get(&seat)
    }

    /// Each player, in the order of their seats.
    pub fn iter(&self) -> impl Iterator<Item = (SeatId, &LocalPlayer)> {
        self.players.iter().map(|(&seat, player)| (seat, player))
    }

    /// Takes a device from whoever has it, and gives it to the player in `seat`, if there is one.
    pub fn assign(&mut self, device: DeviceId, seat: impl Into<Option<SeatId>>) {
        let seat = seat.into();
        for (&own, player) in &mut self.players {
            player.devices.retain(|&it| it != device);
            player.devices.extend((Some(own) == seat).then_some(device));
        }
    }

    /// The player that a device steers.
    pub fn seat_of(&self, device: DeviceId) -> Option<SeatId> {
        match self.screen {
            Screen::HotSeat => self.turn(),
            _ => self.iter().find(|(_, player)| player.devices.contains(&device)).map(|(seat, _)| seat),
        }
    }

    /// Sets what a player asks of its pawn from now on.
    pub fn steer(&mut self, seat: SeatId, input: Input) {
        self.players.entry(seat).and_modify(|player| player.input = input);
    }

    /// The same for the player that a device steers. Returns that one's seat.
    pub fn input(&mut self, device: DeviceId, input: Input) -> Option<SeatId> {
        self.seat_of(device).inspect(|&seat| self.steer(seat, input))
    }

    /// Whose turn it is in a hot seat.
    pub fn turn(&self) -> Option<SeatId> {
        self.players.range(SeatId(self.turn)..).chain(&self.players).next().map(|(&seat, _)| seat)
    }

    /// Lets go of the controls of the player whose turn it is, and gives the turn to the next.
    pub fn pass_turn(&mut self) -> Option<SeatId> {
        let last = self.turn()?;
        self.steer(last, Input::default());
        self.turn = last.0 + 1;
        self.turn()
    }

    /// A player's part of the screen, if it has one. A split has two players one above the other, and more in rows that are
    /// filled from the top.
    pub fn viewport(&self, seat: SeatId) -> Option<Viewport> {
        let place = self.players.keys().position(|&it| it == seat)?;
        let (place, count) = match self.screen {
            Screen::Split => (place, self.players.len()),
            Screen::HotSeat if self.turn() != Some(seat) => return None,
            Screen::Shared | Screen::HotSeat => (0, 1),
        };
        let rows = if count == 1 { 1 } else { 2 };
        let upper = count.div_ceil(rows);
        let (row, column, columns) =
            if place < upper { (0, place, upper) } else { (1, place - upper, count - upper) };
        let (width, height) = (1.0 / columns as f32, 1.0 / rows as f32);
        Some(Viewport { left: column as f32 * width, top: row as f32 * height, width, height })
    }
}
