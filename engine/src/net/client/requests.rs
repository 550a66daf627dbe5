//! What a client asks of its server: seats for its players, the state of its views, and its pawns' moves.

use std::collections::{BTreeMap, BTreeSet};

use crate::framework::{Controller, ControllerId, Crew, Event, PlayerId, Readiness, SeatId, Seats, View};
use crate::net::Dial;
use crate::net::channel::Channel;
use crate::net::wire::{MAX_VIEWS, Notice, STRIDE, ToServer, reachable};
use crate::{Progress, Watch, World};

/// The most runs of moves in a message.
const RUNS: usize = 48;

#[derive(Debug, Default)]
pub(super) struct Requests {
    /// The players that the server has been told of, each with its number among all that were ever added. `None` before the hello.
    seats: Option<BTreeMap<SeatId, u64>>,
    /// The controllers that have been tied to their seats.
    linked: BTreeSet<ControllerId>,
    /// The last views that were sent, unless others are due anyway.
    views: Option<Vec<View>>,
    /// The number of those, and of the last that have been answered.
    asked: u64,
    answered: u64,
    /// Each controller, with the number of the first views that had its own.
    looking: BTreeMap<ControllerId, u64>,
    is_trimmed: bool,
    /// The players from before a seamless travel that the server has not named again.
    pub doubted: BTreeSet<PlayerId>,
}

fn views_of(world: &World) -> Vec<View> {
    let mut views = Vec::new();
    world.for_each_reach(|grid, centre, reach| {
        let range = reach - world.settings().grids[grid.index()].widest_margin();
        views.push(View { grid, centre: reachable(centre), range: range.clamp(0.0, 1e18) });
    });
    views.dedup();
    views
}

impl Requests {
    /// Says hello; and later tells of the local players that have been added or removed.
    pub(super) fn introduce(&mut self, dial: &Dial, seats: &Seats, channel: &mut Channel) {
        let now = || seats.iter().map(|(seat, player)| (seat, player.number));
        let Some(told) = &mut self.seats else {
            let players = seats.iter().map(|(seat, player)| (seat, player.name.clone())).collect();
            channel.send(&ToServer::Hello {
                secret: dial.identity.0,
                credentials: dial.credentials.clone(),
                players,
            });
            return self.seats = Some(now().collect());
        };
        // A client with no player is dropped, so those in new seats sit before the others stand.
        let (added, gone): (Vec<_>, Vec<_>) = (
            now().filter(|(seat, number)| told.get(seat) != Some(number)).collect(),
            told.keys().copied().filter(|&seat| seats.get(seat).is_none()).collect(),
        );
        added.iter().for_each(|&(seat, number)| {
            channel.send(&ToServer::Sit(seat, number, seats.players[&seat].name.clone()));
        });
        gone.iter().for_each(|&seat| channel.send(&ToServer::Stand(seat)));
        told.retain(|seat, _| !gone.contains(seat));
        told.extend(added);
    }

    /// Ties each new controller to its seat, once its player's state is there.
    pub(super) fn link_seats(&mut self, crew: &mut Crew<'_>) {
        self.linked.retain(|&id| crew.play.controller(id).is_some());
        let new = crew.play.controllers().filter(|(id, _)| !self.linked.contains(id));
        for (id, player, seat) in
            Vec::from_iter(new.filter_map(|(id, it)| Some((id, crew.play.player(it.player?)?.id, it.seat?))))
        {
            self.linked.insert(id);
            crew.link(id, player, seat);
        }
    }

    /// Comes with each world.
    pub(super) fn start_over(&mut self) {
        (self.views, self.looking) = Default::default();
    }

    pub(super) fn ask_again(&mut self) {
        self.views = None;
    }

    pub(super) fn is_answered(&self, world: &World) -> bool {
        self.answered == self.asked && !self.have_views_drifted(&views_of(world))
    }

    fn have_views_drifted(&self, now: &[View]) -> bool {
        let is_close = |(then, now): (&View, &View)| {
            then.grid == now.grid && then.centre.distance(now.centre) <= STRIDE && then.range == now.range
        };
        !self.views.as_ref().is_some_and(|then| then.len() == now.len() && then.iter().zip(now).all(is_close))
    }

    pub(super) fn send(&mut self, crew: &mut Crew<'_>, channel: &mut Channel) {
        self.looking.retain(|id, _| self.linked.contains(id));
        // One that has kept its pawn through a travel does not know where it is until it is corrected.
        let is_located = |it: &Controller| it.pawn.is_none() || it.body().is_some();
        let new = Vec::from_iter(self.linked.iter().filter(|id| {
            !self.looking.contains_key(id) && crew.play.controller(**id).is_some_and(is_located)
        }));
        let views = views_of(&crew.play.world);
        if !self.linked.is_empty() && (!new.is_empty() || self.have_views_drifted(&views)) {
            self.asked += 1;
            self.looking.extend(new.into_iter().map(|&id| (id, self.asked)));
            channel.send(&ToServer::Views(self.asked, views.iter().copied().take(MAX_VIEWS).collect()));
            self.views = Some(views);
        }
        for &id in &self.linked {
            let Some(controller) = crew.play.controller(id) else { continue };
            let mut runs = Vec::new();
            for &made in &controller.steering.moves {
                match runs.last_mut() {
                    Some((count, last)) if *last == made => *count += 1,
                    _ => runs.push((1, made)),
                }
            }
            runs.truncate(RUNS);
            if !runs.is_empty() && controller.pawn.is_some() {
                channel.send_loose(&ToServer::Moves {
                    controller: id,
                    first: controller.steering.made,
                    runs,
                });
            }
            let is_loaded =
                |source| crew.play.world.progress(Watch::Source(source)).is_ok_and(Progress::is_over);
            if controller.readiness == Readiness::Replicated && controller.source_id().is_none_or(is_loaded) {
                channel.send(&ToServer::Ready(id));
                crew.reach(id, Readiness::Ready);
            }
        }
    }

    pub(super) fn confirm(&mut self, notice: &Notice) {
        if let Notice::Player(id, _) = notice {
            self.doubted.remove(id);
        }
    }

    pub(super) fn hear_caught(&mut self, views: u64, is_trimmed: bool, crew: &mut Crew<'_>) {
        self.answered = views;
        for player in std::mem::take(&mut self.doubted) {
            crew.play.events.extend(crew.play.players.remove(&player).map(|_| Event::PlayerLeft(player)));
        }
        let is_trimmed = is_trimmed || self.views.as_ref().is_some_and(|views| views.len() > MAX_VIEWS);
        crew.play.events.extend(
            (!std::mem::replace(&mut self.is_trimmed, is_trimmed) && is_trimmed)
                .then_some(Event::ViewTrimmed),
        );
        crew.flush();
        self.looking
            .iter()
            .filter(|&(_, &first)| first <= views)
            .for_each(|(&id, _)| crew.reach(id, Readiness::Replicated));
    }

    pub(super) fn hear_unseated(
        &mut self,
        (seat, number): (SeatId, u64),
        reason: String,
        crew: &mut Crew<'_>,
    ) {
        self.seats.iter_mut().for_each(|told| told.retain(|&own, &mut it| (own, it) != (seat, number)));
        if crew.seats.get(seat).is_some_and(|player| player.number == number) {
            crew.seats.remove(seat);
            crew.tell(Event::Unseated(seat, reason));
        }
    }
}
