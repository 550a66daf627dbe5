//! The navigation rows, against Recast and Detour 1.6, built with `-O3 -flto -DNDEBUG`. Those run in a process of their
//! own, in turn with ours, and time themselves.

pub(super) mod bake;
mod level;
pub(super) mod path;
mod recast;
