//! Cooks add-ons and spawnable prefabs, and streams them through a `World`.

mod add_on_mistakes;
mod add_ons;
mod game;
mod spawnables;
