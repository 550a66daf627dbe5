//! Pictures of small worlds, taken with no window. They need an adapter, which may be Mesa's software Vulkan.
#![forbid(unsafe_code)]

mod command;
mod controls;
mod land;
mod materials;
mod meshes;
mod studio;
