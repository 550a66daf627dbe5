//! The host's systems, as nodes of one job graph whose resources are the columns.

mod access;
#[cfg(test)]
mod tests;
mod tick;

use std::any::Any;
use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use access::{Access, Read, Write};
use access::{Claim, POOL, Wiring};
use cellstream_jobs::{Graph, Resource, Scheduler};
pub use tick::Tick;

use super::live::{Roster, Table};
use super::{Entities, Entity, Pool};

/// Why a system cannot be added.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum SystemError {
    #[error("there is a system `{name}` already; remove it first, or choose another name")]
    NameTaken { name: String },
    #[error("system `{name}` writes something that it also names elsewhere; a write can read too")]
    Overlap { name: String },
    #[error("system `{name}` uses a component that was bound in another world")]
    Foreign { name: String },
}

/// A system's closure. Each run lends it to the graph, so it outlives the graph's being built again.
type Work = Mutex<Box<dyn Any + Send>>;

/// Adds a system's node, which knows the closure's type.
type Wire = dyn Fn(&mut Wiring, Shared, Resource<Work>) + Send + Sync;

struct System {
    name: String,
    work: Work,
    wire: Box<Wire>,
}

/// What every system reads.
#[derive(Clone, Copy, Debug)]
struct Shared {
    jobs: Resource<Scheduler>,
    roster: Resource<Roster>,
    doomed: Resource<Mutex<Vec<Entity>>>,
    lent: Resource<dyn Any + Send + Sync>,
}

#[derive(Debug)]
struct Wired {
    graph: Graph<'static, Duration>,
    shared: Shared,
    pool: Resource<Pool>,
    tables: Vec<Option<Resource<Table>>>,
    works: Vec<Resource<Work>>,
}

#[derive(Debug, Default)]
pub(crate) struct Systems {
    list: Vec<System>,
    /// `None` from a change to the list until the next run.
    wired: Option<Wired>,
    doomed: Mutex<Vec<Entity>>,
}

impl Systems {
    pub(crate) fn add<A, F>(
        &mut self,
        entities: &Entities,
        name: String,
        access: A,
        work: F,
    ) -> Result<(), SystemError>
    where
        A: Access,
        F: for<'a> FnMut(Tick<'a>, A::Views<'a>) + Send + 'static,
    {
        self.check(entities, &name, access)?;
        let node = name.clone();
        let wire = move |wiring: &mut Wiring, shared: Shared, work: Resource<Work>| {
            let common = (shared.jobs.read(), shared.roster.read(), shared.doomed.read(), shared.lent.read());
            let claims = (common, work.write(), access.claim(wiring));
            wiring.graph.node_with(
                &node,
                claims,
                move |context, ((jobs, roster, doomed, lent), work, tables)| {
                    let work = unlocked(work).downcast_mut::<F>().expect("a node is lent its own system");
                    work(
                        Tick { elapsed: *context.input, jobs, roster, lent, doomed },
                        access.view(tables, roster),
                    );
                },
            );
        };
        self.list.push(System { name, work: Mutex::new(Box::new(work)), wire: Box::new(wire) });
        self.wired = None;
        Ok(())
    }

    fn check(&self, entities: &Entities, name: &str, access: impl Access) -> Result<(), SystemError> {
        let mut trial = Wiring::new();
        access.claim(&mut trial);
        let (claims, name) = (trial.claims, name.to_owned());
        let is_shared = |claim: &Claim| claims.iter().filter(|other| other.table == claim.table).count() > 1;
        if self.list.iter().any(|system| system.name == name) {
            Err(SystemError::NameTaken { name })
        } else if claims.iter().any(|claim| claim.is_write && is_shared(claim)) {
            Err(SystemError::Overlap { name })
        } else if claims
            .iter()
            .any(|claim| claim.table != POOL && !entities.has_rows_of(claim.table, claim.row_size))
        {
            Err(SystemError::Foreign { name })
        } else {
            Ok(())
        }
    }

    /// Returns whether there was one of this name.
    pub(crate) fn remove(&mut self, name: &str) -> bool {
        let at = self.list.iter().position(|system| system.name == name);
        at.map(|at| (self.list.remove(at), self.wired.take())).is_some()
    }

    /// Runs each system once. The result is that of running them one by one, in the order of adding.
    pub(crate) fn run(
        &mut self,
        entities: &mut Entities,
        (jobs, extra): (&Scheduler, &(dyn Any + Send + Sync)),
        elapsed: Duration,
    ) {
        if self.list.is_empty() {
            return;
        }
        let Wired { graph, shared, pool, tables, works } = self.wired.get_or_insert_with(|| wire(&self.list));
        let mut lent = graph
            .bind(*pool, &mut entities.pool)
            .bind_shared(shared.jobs, jobs)
            .bind_shared(shared.lent, extra)
            .bind_shared(shared.roster, &entities.roster)
            .bind_shared(shared.doomed, &self.doomed);
        for (resource, table) in tables.iter().zip(&mut entities.tables) {
            if let Some(resource) = *resource {
                lent = lent.bind(resource, table);
            }
        }
        let works = works.iter().zip(&mut self.list);
        works
            .fold(lent, |lent, (&resource, system)| lent.bind(resource, &mut system.work))
            .run(jobs, &elapsed);

        // Threads and the order of loading decide the order of the requests, but not that of ids.
        let doomed = unlocked(&mut self.doomed);
        doomed.sort_unstable_by_key(|&entity| std::cmp::Reverse((entities.id(entity), entity)));
        doomed.dedup();
    }

    /// The next entity that a system has asked to destroy, in order of id.
    pub(crate) fn next_doomed(&mut self) -> Option<Entity> {
        unlocked(&mut self.doomed).pop()
    }
}

fn wire(systems: &[System]) -> Wired {
    let mut wiring = Wiring::new();
    let graph = &mut wiring.graph;
    let shared = Shared {
        jobs: graph.resource("jobs"),
        roster: graph.resource("roster"),
        doomed: graph.resource("doomed"),
        lent: graph.resource("lent"),
    };
    let works = Vec::from_iter(systems.iter().map(|system| graph.resource(&system.name)));
    systems.iter().zip(&works).for_each(|(system, &work)| (system.wire)(&mut wiring, shared, work));
    let Wiring { graph, pool, tables, .. } = wiring;
    Wired { graph: graph.build().expect("edges lead only to later systems"), shared, pool, tables, works }
}

/// A closure is behind a mutex only so that a world is `Sync`.
fn unlocked<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("System").field(&self.name).finish()
    }
}
