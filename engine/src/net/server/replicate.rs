//! What a server sends one client in a round.

use super::bulletin::Bulletin;
use super::mirror::Mirror;
use super::peer::Peer;
use crate::framework::{Crew, Readiness, View};
use crate::net::wire::{Correction, STRIDE, Stamp, ToClient};

impl Peer {
    /// Has the game mode judge the views that the client has asked for.
    pub(super) fn judge_views(&mut self, mirror: &Mirror, crew: &mut Crew<'_>) {
        let Some((number, asked)) = self.asked.take() else { return };
        let (mut views, mut is_trimmed) = (Vec::new(), false);
        for view in asked {
            let own = self.seats.values().filter_map(|&id| crew.play.controller(id));
            let nearest = own.min_by(|one, other| {
                one.viewpoint.distance(view.centre).total_cmp(&other.viewpoint.distance(view.centre))
            });
            let approved = nearest
                .and_then(|it| it.player)
                .and_then(|it| crew.rule(|mode, play| mode.approve_view(play, it, view))?);
            is_trimmed |= approved.is_none_or(|it| it.centre != view.centre || it.range < view.range - 1e-6);
            views.extend(approved.filter(|it| it.centre.is_finite() && it.range >= 0.0).and_then(|view| {
                // The client keeps cells for a margin, and tells of a move only after a stride. One more has the state there first.
                let slack =
                    crew.play.world.settings().grids.get(view.grid.index())?.widest_margin() + 2.0 * STRIDE;
                Some(View { range: view.range.min(1e18) + slack, ..view })
            }));
        }
        self.interest.look(views, (number, is_trimmed), mirror.round);
    }

    pub(super) fn replicate(
        &mut self,
        (mirror, bulletin): (&Mirror, &Bulletin),
        now: Stamp,
        crew: &mut Crew<'_>,
    ) {
        self.interest.own(self.seats.values().flat_map(|&id| crew.play.owners.of(id)).collect());
        self.interest.follow(mirror, crew.play.world.settings(), &mut self.channel);
        // Until the stream has drained, changes wait where later ones replace them. Where the budget is short, actors get as many bytes
        // as notices have taken.
        let is_drained = self.channel.room() > 0;
        let is_told = is_drained && (self.owed == 0 || !self.interest.has_due());
        if is_told {
            let (has, before) = (|id| self.seats.values().any(|&own| own == id), self.channel.backlog());
            bulletin.read(&mut self.cursor, has).for_each(|message| self.channel.send(message));
            self.owed = self.channel.backlog() - before;
        }
        self.correct(is_told, now, crew);
        self.owed = self.owed.saturating_sub(self.channel.room());
        self.interest.send(mirror, now, &mut self.channel);
        if is_told && self.interest.answer(mirror, &mut self.channel) {
            self.seats.values().for_each(|&id| crew.reach(id, Readiness::Replicated));
        }
    }

    /// Tells how each pawn is: unreliably while that changes, and then once for sure, when it `is_told` what it possesses.
    fn correct(&mut self, is_told: bool, now: Stamp, crew: &Crew<'_>) {
        let before = std::mem::take(&mut self.corrections);
        for &controller in self.seats.values() {
            let Some(own) = crew.play.controller(controller) else { continue };
            let Some((pawn, &body)) = own.pawn.zip(own.body()).filter(|(_, body)| body.is_sound()) else {
                continue;
            };
            let correction = Correction { controller, pawn, made: own.steering.made, body };
            let is_sure = match before.get(&controller).filter(|(last, _)| *last == correction) {
                Some(&(_, was_sure)) if was_sure || !is_told => was_sure,
                Some(_) => {
                    self.channel.send(&ToClient::Correction(now, correction));
                    true
                }
                None => {
                    self.channel.send_loose(&ToClient::Correction(now, correction));
                    false
                }
            };
            self.corrections.insert(controller, (correction, is_sure));
        }
    }
}
