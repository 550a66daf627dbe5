//! Why a pack cannot be mounted.

use std::io;

use crate::pack::{Malformed, PackError, Settings};

/// Why a world cannot start, or cannot take another pack. A running world is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum MountError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error("the settings cannot be used: {0}")]
    Settings(Malformed),
    #[error("cannot start streaming: {0}")]
    System(#[from] io::Error),
    #[error(
        "`{pack}` links to `{asset}`, which no base pack has installed; mount it in the world that it was cooked for"
    )]
    MissingAsset { pack: String, asset: String },
    #[error(
        "`{pack}` declares the {kind} `{name}` in another way than this world; make them agree, or rename one"
    )]
    Conflict { pack: String, kind: &'static str, name: String },
    #[error(
        "another pack named `{pack}` is mounted; wait until it is unmounted, or give each its own `name` in world.toml"
    )]
    NameTaken { pack: String },
    #[error("a mount or a generator is called `{name}` already; saves tell their actors apart by that name")]
    OwnerTaken { name: String },
    #[error(
        "`{pack}` takes the world past {} names of grids; use the same names in each pack",
        Settings::MAX_GRIDS
    )]
    TooManyGrids { pack: String },
    #[error("the world would have more than 2^32 cells, groups or files; unmount some packs")]
    TooLarge,
    #[error("`{pack}` mounts packs of its own, which only a base pack may; move its [[mount]] entries there")]
    Nested { pack: String },
    #[error("the new version declares other {what}, so it cannot be reloaded; start a new world on it")]
    Redeclared { what: &'static str },
    #[error("the world has no class of assets `{name}`; its classes are {known}")]
    UnknownClass { name: String, known: String },
    #[error("the base pack is being reloaded; mount the pack after `Change::Reloaded`")]
    Reloading,
    #[error("a pack can be moved and rotated, but not scaled, sheared or mirrored")]
    NotRigid,
}
