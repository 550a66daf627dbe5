//! Asks providers whether the groups of newly wanted cells and roots exist, before any is admitted.
//!
//! A group that is still being made has no size yet. It stays out of admission until it has one, so it keeps
//! nothing else waiting, and the settled state is the same as if it had been there all along.

use super::catalog::Catalog;
use super::demand::{Demands, Order, Stock};
use super::transitions::Transitions;
use super::{Cause, Subject};

/// Whether a group, and all that it needs, can be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Supply {
    /// They can. This answer never changes.
    Ready,
    /// Some have yet to be [made](super::Provider::prepare).
    Pending,
    /// Some are not installed.
    Absent,
    /// Some could not be made.
    Failed(Cause),
}

/// Returns whether any demand is left waiting. `order` is scratch.
pub(super) fn take_stock(
    demands: &mut Demands,
    order: &mut Order,
    catalog: &mut Catalog,
    transitions: &mut Transitions,
) -> bool {
    demands.sort_into(order, |demand| demand.is_awaited().then_some(demand.claim.turn));
    let (mut is_waiting, mut has_room) = (false, true);
    catalog.prepare_imports();
    for &(_, key) in &*order {
        let demand = &mut demands[key];
        match catalog.supply(demand.group) {
            Supply::Ready => demand.stock = Stock::Ready,
            Supply::Pending => (is_waiting, has_room) = (true, has_room && catalog.prepare(demand.group)),
            Supply::Absent if matches!(demand.subject, Subject::Root(_)) => {
                transitions.failures.push_back(demand.fail(Cause::Absent, catalog));
            }
            Supply::Absent => {
                demand.stock = Stock::Absent;
                transitions.absent.extend(demand.cell());
            }
            Supply::Failed(cause) => transitions.failures.push_back(demand.fail(cause, catalog)),
        }
    }
    is_waiting
}
