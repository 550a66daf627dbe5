//! The host's systems in a [`World`].

use std::time::Duration;

use super::World;
use crate::entity::{Access, SystemError, Tick};

/// Systems. `docs/components.md` has an example.
impl World {
    /// Has each [update](Self::update) call `work` with views of what `access` declares.
    ///
    /// Systems that do not conflict run at once, on the scheduler's workers. The result is that of running them one
    /// by one, in the order of adding. If one panics, so does the update.
    pub fn add_system<A: Access>(
        &mut self,
        name: impl Into<String>,
        access: A,
        work: impl for<'a> FnMut(Tick<'a>, A::Views<'a>) + Send + 'static,
    ) -> Result<(), SystemError> {
        self.systems.add(&self.state.entities, name.into(), access, work)
    }

    /// Returns whether there was a system of this name.
    pub fn remove_system(&mut self, name: &str) -> bool {
        self.systems.remove(name)
    }

    pub(super) fn run_systems(&mut self, elapsed: Duration) {
        self.systems.run(&mut self.state.entities, (&self.jobs, &self.director), elapsed);
        while let Some(entity) = self.systems.next_doomed() {
            // Only a tile of terrain is refused, as `Tick::destroy` says.
            let _ = self.destroy_entity(entity);
        }
    }
}
