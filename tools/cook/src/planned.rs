//! A cook between its plan and its end.

use cellstream::jobs::Scheduler;
use cellstream::pack::PackError;

use crate::diagnostic::{Diagnostics, Location};
use crate::package::Plan;
use crate::progress::Tracker;
use crate::{BuildCount, BuildError, CookError, Shard};

/// A plan, with all that has been said of its world.
#[derive(Debug)]
pub(crate) struct Planned {
    pub plan: Plan,
    pub diagnostics: Diagnostics,
    /// Stands for the world as a whole.
    pub whole: Location,
}

impl Planned {
    pub(crate) fn build(&self, shard: Shard, jobs: &Scheduler, progress: &Tracker<'_>) -> Vec<BuildCount> {
        let groups = self.plan.groups().filter(|&group| self.plan.is_cooked(group));
        let tasks = groups.flat_map(|group| self.plan.tasks(group)).collect();
        self.plan.works.run(tasks, shard, (jobs, progress), (&self.diagnostics, self.whole))
    }

    pub(crate) fn models(&self) -> BuildCount {
        BuildCount::of("models", self.plan.works.world().were_cached.iter().copied())
    }

    /// Returns the fault if it is a file's, and reports it if it is the world's.
    pub(crate) fn fail(&self, cause: BuildError) -> Result<(), PackError> {
        match cause.downcast() {
            Ok(error) => return Err(*error),
            Err(cause) => self.diagnostics.error(self.whole, cause.to_string()),
        };
        Ok(())
    }

    /// Lets the cache remember the world's files.
    pub(crate) fn close_cache(&self) {
        if let Some(complaint) = self.plan.works.world().store.finish() {
            self.diagnostics
                .warning(self.whole, complaint)
                .help("the pack is the same, but no faster to cook");
        }
    }

    pub(crate) fn finish(self) -> Result<Diagnostics, CookError> {
        self.close_cache();
        self.verdict()
    }

    pub(crate) fn verdict(self) -> Result<Diagnostics, CookError> {
        if self.diagnostics.has_errors() {
            Err(CookError::Authoring(self.diagnostics))
        } else {
            Ok(self.diagnostics)
        }
    }
}
