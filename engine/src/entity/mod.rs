//! Actors and their components, read in place from the packed columns of a loaded cell.

mod actors;
mod component;
mod field;
mod placement;

pub use actors::{Actor, Actors, Column};
pub use component::{BindError, Binding, Component, FieldLayout};
pub use field::{ActorRef, AssetRef, Field, Flag, List, Text, Variant};
pub use placement::Placement;
