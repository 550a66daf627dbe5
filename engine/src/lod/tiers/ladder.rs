//! One channel: which tier a distance earns, who gets a place under the caps, and who is due.

use std::ops::Range;
use std::time::Duration;

use super::rota::{Entry, Rota, Turn};
use super::{Change, Channel, Due, Rung, Tier};

/// What a channel keeps for each row.
#[derive(Clone, Copy, Debug)]
struct Seat {
    tier: Tier,
    is_contender: bool,
    turn: Turn,
    /// When it was last due. While it is in a tier, the rota keeps this.
    served: Duration,
}

/// A row whose distance earns it a tier at or before the last that has a cap.
#[derive(Clone, Copy, Debug)]
struct Contender {
    row: u32,
    held: Tier,
    /// How it stands for the tier in hand. The lowest win.
    score: f64,
    claim: Claim,
}

/// What a row's distance earns it, caps aside.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub tier: Tier,
    pub distance: f64,
}

#[derive(Debug)]
pub(super) struct Ladder<K> {
    channel: Channel,
    rungs: Vec<Rung>,
    rotas: Vec<Rota<K>>,
    /// Empty if there are no rungs.
    seats: Vec<Seat>,
    /// How many tiers lie at or before the last cap.
    contested: usize,
    contenders: Vec<Contender>,
    pub due: Vec<Due<K>>,
}

impl<K: Copy> Ladder<K> {
    pub(super) fn new(channel: Channel, rungs: Vec<Rung>) -> Self {
        Self {
            channel,
            rotas: rungs.iter().map(|rung| Rota::new(rung.period)).collect(),
            seats: Vec::new(),
            contested: rungs.iter().rposition(|rung| rung.cap.is_some()).map_or(0, |last| last + 1),
            contenders: Vec::new(),
            due: Vec::new(),
            rungs,
        }
    }

    pub(super) fn tier(&self, row: u32) -> Tier {
        self.seats.get(row as usize).map_or(Tier::OFF, |seat| seat.tier)
    }

    pub(super) fn population(&self, tier: Tier) -> Option<usize> {
        self.rotas.get(tier.index()).map(Rota::len)
    }

    /// Starts a new or a vacant row in no tier.
    pub(super) fn enrol(&mut self, row: u32, now: Duration) {
        if let Some(seat) = self.seats.get_mut(row as usize) {
            seat.served = now;
        } else if !self.rungs.is_empty() {
            self.seats.push(Seat {
                tier: Tier::OFF,
                is_contender: false,
                turn: Turn::default(),
                served: now,
            });
        }
    }

    /// Takes a row out of its tier, and tells no one.
    pub(super) fn unseat(&mut self, row: u32) {
        let Some(&Seat { tier, turn, .. }) = self.seats.get(row as usize) else { return };
        let Some(rota) = self.rotas.get_mut(tier.index()) else { return };
        let (entry, heir) = rota.leave(turn);
        let seat = &mut self.seats[row as usize];
        (seat.tier, seat.served) = (Tier::OFF, entry.served);
        if let Some(heir) = heir {
            self.seats[heir as usize].turn = turn;
        }
    }

    /// The tier that `distance` earns a row that had earned `before`, and the distances at which it keeps that.
    #[inline]
    pub(super) fn judge(&self, before: Tier, distance: f64) -> (Tier, Range<f64>) {
        let best = self.rungs.iter().take_while(|rung| distance > rung.exit()).count();
        let worst = self.rungs.iter().take_while(|rung| distance > rung.reach).count();
        let index = before.index().clamp(best, worst);
        let start = self.rungs[..index].last().map_or(0.0, |rung| rung.reach);
        (self.tier_at(index), start..self.rungs.get(index).map_or(f64::INFINITY, Rung::exit))
    }

    /// Takes in that a row has earned another tier.
    pub(super) fn apply(&mut self, row: u32, key: K, tier: Tier, changes: &mut Vec<Change<K>>) {
        let seat = &mut self.seats[row as usize];
        if seat.is_contender {
            // `contest` sees to it.
        } else if tier.index() < self.contested {
            seat.is_contender = true;
            self.contenders.push(Contender {
                row,
                held: seat.tier,
                score: 0.0,
                claim: Claim { tier, distance: 0.0 },
            });
        } else {
            self.seat(row, || key, tier, changes);
        }
    }

    /// Fills the tiers down to the last cap, nearest first. It takes time in proportion to the contenders.
    pub(super) fn contest(
        &mut self,
        claim: impl Fn(u32) -> Claim,
        key: impl Fn(u32) -> K,
        changes: &mut Vec<Change<K>>,
    ) {
        let mut contenders = std::mem::take(&mut self.contenders);
        contenders.retain_mut(|it| {
            (it.claim, it.held) = (claim(it.row), self.tier(it.row));
            let stays = it.claim.tier.index() < self.contested;
            if !stays {
                self.seats[it.row as usize].is_contender = false;
                self.seat(it.row, || key(it.row), it.claim.tier, changes);
            }
            stays
        });
        let mut rest = contenders.as_mut_slice();
        for index in 0..=self.contested {
            let places = if index < self.contested { self.rank(rest, index) } else { rest.len() };
            for winner in rest.split_off_mut(..places).into_iter().flatten() {
                self.seat(winner.row, || key(winner.row), self.tier_at(index), changes);
            }
        }
        self.contenders = contenders;
    }

    /// Moves the winners of a tier to the front, and returns how many they are.
    fn rank(&self, contenders: &mut [Contender], index: usize) -> usize {
        let (rung, mut eligible) = (self.rungs[index], 0);
        for nth in 0..contenders.len() {
            let it = &mut contenders[nth];
            if it.claim.tier.index() <= index {
                // Those who hold a place have a head start, so that two at about one distance do not take turns.
                it.score = it.claim.distance - if it.held.index() <= index { rung.margin } else { 0.0 };
                contenders.swap(eligible, nth);
                eligible += 1;
            }
        }
        let places = rung.cap.map_or(eligible, |cap| eligible.min(cap as usize));
        if places < eligible {
            let order = |a: &Contender, b: &Contender| {
                a.score.total_cmp(&b.score).then((a.held, a.row).cmp(&(b.held, b.row)))
            };
            contenders[..eligible].select_nth_unstable_by(places, order);
        }
        places
    }

    fn seat(&mut self, row: u32, key: impl FnOnce() -> K, to: Tier, changes: &mut Vec<Change<K>>) {
        let from = self.tier(row);
        if from == to {
            return;
        }
        self.unseat(row);
        let (seat, key) = (&mut self.seats[row as usize], key());
        if let Some(rota) = self.rotas.get_mut(to.index()) {
            (seat.tier, seat.turn) = (to, rota.join(Entry { row, key, served: seat.served }));
        }
        changes.push(Change { key, channel: self.channel, from, to });
    }

    /// Lists who is due in this frame.
    pub(super) fn serve(&mut self, frame: u64, now: Duration) {
        self.due.clear();
        self.due.reserve(self.rotas.iter().map(Rota::capacity).sum());
        for (tier, rota) in (0..).zip(&mut self.rotas) {
            rota.serve(frame, now, Tier(tier), &mut self.due);
        }
    }

    fn tier_at(&self, index: usize) -> Tier {
        if index < self.rungs.len() { Tier(index as u8) } else { Tier::OFF }
    }
}
