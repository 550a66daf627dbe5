//! The editable form. It is written with every type spelled out, and read as a person would type it.

mod float;
mod node;
mod read;
mod value;
mod write;

pub(super) use read::decode;
pub(super) use write::encode;

use crate::pack::State;

const STATES: [(&str, State); 3] =
    [("unloaded", State::Unloaded), ("loaded", State::Loaded), ("activated", State::Activated)];
