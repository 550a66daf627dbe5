//! Decides, from what has arrived, which cells are to be shown.

use super::memo::Question;
use crate::pack::{CellId, State};
use crate::stream::catalog::Catalog;
use crate::stream::demand::{Demand, Demands, Stock};

#[derive(Clone, Copy, Debug)]
pub(in crate::stream) struct Cut<'a> {
    pub demands: &'a Demands,
    pub catalog: &'a Catalog,
}

/// Whether it could be shown, if it had no relatives.
fn is_ready(demand: &Demand) -> bool {
    let is_free = demand.shown || !demand.activation_held;
    demand.target() == State::Activated && demand.state() >= State::Loaded && is_free
}

fn is_coming(demand: &Demand) -> bool {
    demand.admitted || demand.is_awaited()
}

impl Cut<'_> {
    /// Whether a cell is to be shown now. It never is together with a proxy above it.
    pub(in crate::stream) fn shows(self, cell: CellId) -> bool {
        match self.demands.cell(cell).filter(|demand| is_ready(demand)) {
            None => false,
            Some(Demand { is_proxy: true, .. }) => {
                self.could_show(cell) && !self.any_above(cell, &mut |above| self.could_show(above))
            }
            Some(demand) => demand.shown || self.is_backed(cell),
        }
    }

    /// Appends the cells that have to change together with `cell`, itself first, so that no place is left bare or
    /// shown twice: every relative of a listed cell that is not as [`Self::shows`] says. The caller must then
    /// change them, which also ends the listing.
    pub(in crate::stream) fn swap(self, cell: CellId, changes: &mut Vec<CellId>) {
        let list = |cell, changes: &mut Vec<CellId>| {
            self.ask(cell, Question::IsListed, || {
                changes.push(cell);
                true
            })
        };
        let mut done = changes.len();
        list(cell, changes);
        while let Some(&cell) = changes.get(done) {
            let mut consider = |relative| {
                if self.is_shown(relative) != self.shows(relative) {
                    list(relative, changes);
                }
                false
            };
            self.any_above(cell, &mut consider);
            self.any_below(cell, &mut consider);
            done += 1;
        }
    }

    /// Whether all that a cell pulls in is loaded or never will be, so that showing it would take no read.
    pub(in crate::stream) fn has_fallbacks(self, cell: CellId) -> bool {
        let is_due = |cell| self.holds(cell, |it| is_coming(it) && it.state() == State::Unloaded);
        self.catalog.proxies_of(cell).all(|proxy| {
            let is_here =
                || !is_due(proxy) && !self.catalog.stands_for(proxy).any(is_due) && self.has_fallbacks(proxy);
            !self.holds(proxy, is_coming) || self.ask(proxy, Question::HasItsFamily, is_here)
        })
    }

    /// Whether a proxy is to be shown, unless one above it is.
    fn could_show(self, proxy: CellId) -> bool {
        // One whose place is on show must not wait for others, or that place would be bare.
        let is_on_show = || {
            let mut is_shown = |relative| self.is_shown(relative);
            is_shown(proxy) || self.any_above(proxy, &mut is_shown) || self.any_below(proxy, &mut is_shown)
        };
        self.ask(proxy, Question::CouldShow, || {
            self.holds(proxy, is_ready) && !self.gives_way(proxy) && (is_on_show() || self.is_backed(proxy))
        })
    }

    fn gives_way(self, proxy: CellId) -> bool {
        let mut children = self.catalog.stands_for(proxy).peekable();
        let is_refined =
            children.peek().is_some() && children.all(|it| self.holds(it, |it| it.is_proxy && is_ready(it)));
        is_refined
            || self.any_below(proxy, &mut |below| self.holds(below, |it| !it.is_proxy) && self.shows(below))
    }

    /// Whether all that a ready cell pulls in is there to fall back on, or never will be.
    fn is_backed(self, cell: CellId) -> bool {
        let is_over =
            |cell| self.holds(cell, |it| is_ready(it) || it.failure.is_some() || it.stock == Stock::Absent);
        let mut wanted =
            self.catalog.proxies_of(cell).filter(|&it| self.holds(it, |it| it.wanted() == State::Activated));
        wanted.all(|proxy| {
            let backs =
                || is_over(proxy) && self.catalog.stands_for(proxy).all(is_over) && self.is_backed(proxy);
            self.ask(proxy, Question::BacksItsChildren, backs)
        })
    }

    /// False for a cell that is not a demand.
    fn ask(self, cell: CellId, question: Question, work_out: impl FnOnce() -> bool) -> bool {
        self.demands.cell(cell).is_some_and(|it| it.memo.answer(question, self.demands.version(), work_out))
    }

    fn is_shown(self, cell: CellId) -> bool {
        self.holds(cell, |demand| demand.shown)
    }

    fn holds(self, cell: CellId, test: impl Fn(&Demand) -> bool) -> bool {
        self.demands.cell(cell).is_some_and(test)
    }

    fn any_above(self, cell: CellId, test: &mut impl FnMut(CellId) -> bool) -> bool {
        self.catalog.proxies_of(cell).any(|above| test(above) || self.any_above(above, test))
    }

    fn any_below(self, proxy: CellId, test: &mut impl FnMut(CellId) -> bool) -> bool {
        self.catalog.stands_for(proxy).any(|below| test(below) || self.any_below(below, test))
    }
}
