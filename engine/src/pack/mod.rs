//! The pack format, reader and writer together. `docs/format.md` describes the bytes.

pub(crate) mod block;
mod cell;
mod class;
pub(crate) mod codec;
mod collider;
mod component;
mod detail;
mod error;
pub(crate) mod folder;
pub mod gameplay;
mod geometry;
mod grid;
mod group;
mod heightfield;
mod ids;
pub(crate) mod index;
mod keys;
pub mod model;
mod navigation;
mod nearby;
mod place;
pub(crate) mod pool;
mod preset;
mod reader;
mod scan;
mod schema;
pub(crate) mod sections;
mod segment;
mod selection;
mod set;
pub(crate) mod stored;
mod table;
mod value;
mod writer;

pub use block::{GroupInfo, StoredBlock};
pub(crate) use cell::CellColumns;
pub use class::ClassId;
pub use collider::{Collider, ColliderShape};
pub use component::{ComponentSchema, FieldSchema, FieldType};
pub(crate) use detail::levels_of;
pub use detail::{DetailInfo, Showing};
pub use error::PackError;
pub use geometry::{Bounds, Transform};
pub use grid::{Grid, GridSet};
pub(crate) use group::{Group, encode as encode_group, relink};
pub use group::{Kind, Object};
pub use heightfield::{Heightfield, Lattice};
pub(crate) use ids::Scope;
pub use ids::{
    ActorId, AssetId, CellId, ComponentId, ContentHash, GridId, GroupId, LayerId, RootId, SpaceId,
};
pub use index::{Savings, Totals};
pub use navigation::{AgentSize, Area, AreaId, Footing, NavSettings, NavSettingsError, SizeId, Surface};
pub use nearby::CellRows;
pub use place::{CellInfo, CellPlace, StandIn};
pub use preset::{Coverage, Preset, Shape};
pub use reader::{Import, Pack, RootInfo};
pub use schema::{Layer, LayerLogic, NestedPack, Rename, Settings, State};
pub use sections::Malformed;
pub(crate) use sections::{ALIGN, Span};
pub use selection::{Presence, Selection, SelectionError};
pub use set::InstallSet;
pub use value::Value;

/// What `cellstream-cook` needs to write a pack. It changes with the format, and is no part of the API.
#[doc(hidden)]
pub mod write {
    pub use super::cell::{ActorDescription, encode_cell};
    pub use super::segment::{MAX_GROUP_BYTES, SegmentWriter, WrittenSegment};
    pub use super::table::{ActorTable, PageInfo};
    pub use super::writer::{Contents, PackWriter};
}

/// Why a view cannot fail: none reaches a host before its group has passed validation.
pub(crate) const VALIDATED: &str = "the object was validated when it loaded";

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and are read in place");
