//! Reads a world folder into descriptors, with every name resolved.

mod descriptor;
mod limits;
pub mod table;
