//! Cooks add-ons and spawnable prefabs, and streams them through a `World`.

mod add_on_mistakes;
mod add_ons;
mod animation;
mod colliders;
mod copies;
mod fields;
mod game;
mod importers;
mod levels;
mod spawnables;
