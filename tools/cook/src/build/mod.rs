//! What happens to cells between partitioning and packaging: transformers change them, and builders derive
//! more from them. `docs/builders.md` and `docs/proxies.md` are the manuals.
//!
//! Building is planned in full first, as tasks. A cook then runs them all, a shard some, and an unpacked world
//! those that are wanted. Each result is named by a hash of its inputs and passes through the store, so a job
//! holds one cell's geometry.

mod builder;
mod fixtures;
mod geometry;
mod minimap;
mod navmesh;
mod outputs;
mod paint;
mod proxy;
mod record;
mod run;
mod scene;
mod transform;
mod view;
mod works;

pub use builder::{BuildCount, Builder, Output};
pub(crate) use fixtures::collect as collect_fixtures;
pub(crate) use geometry::{gap, stretch, with_object};
pub(crate) use proxy::Generated;
pub(crate) use transform::apply as transform;
pub use transform::{CellEdit, Transformer};
pub(crate) use view::name_of;
pub use view::{ActorView, CellView};
pub(crate) use works::{TaskId, Works};

use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::import::Imported;

/// Keeps the ids of authors apart from those of batches and proxies.
pub(crate) fn refuse_reserved_ids(world: &Imported, diagnostics: &Diagnostics) {
    for actor in &world.actors {
        let prefixes = [transform::BATCH_PREFIX, proxy::PROXY_PREFIX];
        if let Some(prefix) = prefixes.into_iter().find(|prefix| actor.id.starts_with(prefix)) {
            diagnostics
                .error(actor.origin, format!("the id {} starts with `{prefix}`", quoted(&actor.id)))
                .help("rename it: such ids are kept for the actors that a cook makes");
        }
    }
}

/// The results of all cells, unless some failed. One fault often fails them all, so the first stands for
/// the others.
fn report_failures<T>(
    results: Vec<Result<T, String>>,
    (diagnostics, at): (&Diagnostics, Location),
) -> Option<Vec<T>> {
    let others = results.iter().filter(|result| result.is_err()).count().saturating_sub(1);
    let report = |first| {
        let more = if others > 0 { format!(" (and {others} more failed)") } else { String::new() };
        diagnostics.error(at, format!("{first}{more}"));
    };
    results.into_iter().collect::<Result<_, _>>().map_err(report).ok()
}
