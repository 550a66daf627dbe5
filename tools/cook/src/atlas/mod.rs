//! Where each actor of a world is written, where it ends up, and which files it depends on.

mod impact;
mod listing;

use std::fmt;
use std::path::Path;

use cellstream::pack::Settings;
use listing::Subject;
pub use listing::{Fate, Listing};

use crate::build::name_of;
use crate::diagnostic::Diagnostics;
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::ActorIndex;

/// A world's actors with their sources and their cells. [`Cooker::atlas`](crate::Cooker::atlas) makes one.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let world = folder.path();
/// # std::fs::create_dir(world.join("actors"))?;
/// # std::fs::write(world.join("world.toml"), "")?;
/// std::fs::write(world.join("actors/mill.toml"), "id = 'mill'\nposition = [70, 0, 0]")?;
/// let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let atlas = cellstream_cook::Cooker::new(&jobs).atlas(world)?;
///
/// let mill = atlas.actors().find(|actor| actor.id() == "mill").unwrap();
/// assert_eq!((mill.place().line, mill.cell()), (Some(1), Some("main/L0/1,0")));
/// assert_eq!(atlas.affected_by(&[world.join("actors/mill.toml")]).count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Atlas {
    world: Imported,
    /// Holds the texts that origins point into.
    texts: Diagnostics,
    cell_names: Vec<String>,
    /// By actor.
    homes: Vec<Home>,
}

#[derive(Clone, Copy, Debug)]
enum Home {
    /// A place in [`Atlas::cell_names`].
    Cell(usize),
    Batch(ActorIndex),
    Stripped,
}

impl Atlas {
    pub(crate) fn new(world: Imported, cells: &[Cell], texts: Diagnostics) -> Self {
        let mut homes = vec![Home::Stripped; world.actors.len()];
        for (place, cell) in cells.iter().enumerate() {
            for &actor in &cell.actors {
                homes[actor.index()] = Home::Cell(place);
                world.actors[actor.index()]
                    .merged
                    .iter()
                    .for_each(|it| homes[it.index()] = Home::Batch(actor));
            }
        }
        let cell_names = cells.iter().map(|cell| name_of(cell, &world.settings)).collect();
        Self { world, texts, cell_names, homes }
    }

    /// What its pack would declare.
    pub fn settings(&self) -> &Settings {
        &self.world.settings
    }

    /// Every actor that is written or made, whether or not it is cooked. Proxies are not among them.
    pub fn actors(&self) -> impl Iterator<Item = Listing<'_>> {
        let placed = (0..self.world.actors.len() as u32).map(ActorIndex).map(Subject::Placed);
        let omitted = self.world.provenance.omitted.iter().map(Subject::Omitted);
        placed.chain(omitted).map(|subject| Listing { atlas: self, subject })
    }

    /// The actors that a change to any of these files can alter, or whose assets it can.
    /// A folder stands for every file below it.
    pub fn affected_by<P: AsRef<Path>>(&self, files: &[P]) -> impl Iterator<Item = Listing<'_>> + use<'_, P> {
        let impact = impact::of(files.iter().map(AsRef::as_ref), &self.world, &self.texts);
        self.actors().zip(impact).filter_map(|(actor, is_affected)| is_affected.then_some(actor))
    }
}

impl fmt::Debug for Atlas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Atlas").field("folder", &self.world.folder).finish_non_exhaustive()
    }
}
