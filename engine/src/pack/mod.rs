//! The pack format, reader and writer together. `docs/format.md` describes the bytes.

mod geometry;
pub mod model;
mod schema;
mod sections;

pub use geometry::{Bounds, Transform};
pub use schema::{ComponentSchema, FieldSchema, FieldType, Grid, Layer, LayerLogic, Settings, State, Value};
pub use sections::Malformed;

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and are read in place");
