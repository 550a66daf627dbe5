//! Smart objects: places in the world that agents claim and use.
//!
//! | File | Holds |
//! |---|---|
//! | `board` | who has each slot: all that jobs write |
//! | `stock` | the objects, their slots, and where they are |
//! | `view` | what a game searches and claims through |
//! | `claims`, `behaviour` | what the world does about each claim, until it ends |

mod behaviour;
mod board;
mod claims;
#[cfg(all(test, loom))]
mod models;
mod stock;
mod view;

pub use behaviour::{Behaviour, Usage};
pub use claims::{Claim, ClaimEnd};
pub(super) use claims::{Claims, SavedClaim};
pub(super) use stock::Stock;
pub use view::{ClaimError, Slot, SlotId, SlotStatus, SmartObject, SmartObjects, Summary, User};
