//! Runs tasks side by side, and reports how that went.

use cellstream::jobs::Scheduler;

use super::proxy::{self, PROXY_PREFIX};
use super::works::Work;
use super::{BuildCount, TaskId, Works, report_failures};
use crate::Shard;
use crate::diagnostic::{Diagnostics, Location};
use crate::progress::{Stage, Tracker};

/// What tasks are counted by, and shared out by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Maker {
    ProxyLayer(usize),
    Navmesh,
    Builder(usize),
}

impl Works {
    /// Puts the results of `wanted` in the store; or only a shard's share of them, which has no outputs.
    /// Failures are reported.
    pub(crate) fn run(
        &self,
        mut wanted: Vec<TaskId>,
        shard: Shard,
        (jobs, progress): (&Scheduler, &Tracker<'_>),
        (diagnostics, whole): (&Diagnostics, Location),
    ) -> Vec<BuildCount> {
        wanted.extend(Vec::from_iter(wanted.iter().flat_map(|&task| self.inputs(task))));
        wanted.sort_unstable();
        wanted.dedup();
        let (of_cells, outputs) = wanted.split_at(wanted.partition_point(|&task| self.maker(task).is_some()));
        let by_maker = of_cells.chunk_by(|&one, &other| self.maker(one) == self.maker(other));
        let own = Vec::from_iter(by_maker.flat_map(|tasks| shard.of(tasks)).copied());
        let outputs = if shard == Shard::ALL { outputs } else { &[] };
        if !wanted.is_empty() {
            progress.begin(Stage::Building, (own.len() + outputs.len()) as u64);
        }
        let run = |tasks: &[TaskId]| {
            let results = jobs.map(tasks, |&task| self.measure(task).inspect(|_| progress.advance(1)));
            report_failures(results, (diagnostics, whole))
        };
        let Some(were_cached) = run(&own) else { return Vec::new() };
        run(outputs);
        if shard == Shard::ALL {
            proxy::warn_of_heavy_layers(self, diagnostics);
        }

        let done = Vec::from_iter(own.into_iter().map(|task| self.maker(task)).zip(were_cached));
        let count = |done: &[(Option<Maker>, bool)]| {
            Some(BuildCount::of(self.name_of(done[0].0?), done.iter().map(|it| it.1)))
        };
        done.chunk_by(|one, other| one.0 == other.0).filter_map(count).collect()
    }

    /// `None` for an output.
    fn maker(&self, task: TaskId) -> Option<Maker> {
        match self.work(task) {
            Work::Proxy(proxy) => Some(Maker::ProxyLayer(self.proxies[proxy].layer)),
            Work::Cell { builder, .. } => Some(Maker::Builder(builder)),
            Work::Patch(_) => Some(Maker::Navmesh),
            Work::Output { .. } | Work::Roads { .. } => None,
        }
    }

    fn name_of(&self, maker: Maker) -> String {
        let world = self.world();
        match maker {
            Maker::ProxyLayer(layer) => {
                format!(
                    "{PROXY_PREFIX}{}",
                    world.settings.grids[world.recipe.proxy_layers[layer].grid.index()].name
                )
            }
            Maker::Navmesh => super::navmesh::NAME.into(),
            Maker::Builder(builder) => self.builders[builder].0.name().into(),
        }
    }
}
