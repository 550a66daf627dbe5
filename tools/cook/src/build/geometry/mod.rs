//! Triangles, and the kernels that builders run on them. The kernels know nothing of worlds or caches.

mod distance;
mod part;
mod scale;
mod scatter;
mod shell;
mod simplify;

pub(crate) use distance::gap;
pub(crate) use part::with_object;
pub(super) use part::{MeshRef, Part, Vertex};
pub(super) use scale::round_up;
pub(crate) use scale::stretch;
pub(super) use scatter::{Speck, Specks, scatter};
pub(super) use shell::shell;
pub(super) use simplify::{Keep, simplify};
