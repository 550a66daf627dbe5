//! Each test builds the small files that it imports.

mod compression;
mod fixture;
mod gltf_faults;
mod gltf_geometry;
mod gltf_materials;
mod obj;
