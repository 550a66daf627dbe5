//! Actors and their components: [`Actors`] as a cell was cooked, and [`Entities`] as they are now.

mod actors;
mod component;
mod field;
mod live;
mod placement;
mod systems;

pub use actors::{Actor, Actors};
pub use component::{BindError, Binding, Component, FieldLayout};
pub use field::{ActorRef, AssetRef, Field, Flag, List, Text, Variant};
pub(crate) use live::Seat;
pub use live::{Column, ColumnMut, Entities, Entity, FieldError, Pool};
pub use placement::Placement;
pub(crate) use systems::Systems;
pub use systems::{Access, Read, SystemError, Tick, Write};
