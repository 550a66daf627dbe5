//! The stack of transformers: it changes cells after partitioning, and never the sources.

mod batch;
mod edit;

use std::borrow::Cow;

use cellstream::jobs::Scheduler;
pub(super) use edit::BATCH_PREFIX;
pub use edit::CellEdit;
use edit::Member;
use foldhash::HashSet;

use super::report_failures;
use crate::BuildError;
use crate::diagnostic::{Diagnostics, Location, quoted, suggestion};
use crate::import::Imported;
use crate::partition::{Cell, bounds_of};
use crate::source::{Actor, ActorIndex, Batching, Step};

/// Changes each cell of actors before builders see it. It must give the same result for the same cell.
///
/// ```
/// use cellstream_cook::{BuildError, CellEdit, Cooker, Transformer};
///
/// struct StripBlockouts;
///
/// impl Transformer for StripBlockouts {
///     fn name(&self) -> &str {
///         "strip_blockouts"
///     }
///
///     fn transform(&self, cell: &mut CellEdit<'_>) -> Result<(), BuildError> {
///         cell.strip(|actor| actor.tags().any(|tag| tag == "blockout"));
///         Ok(())
///     }
/// }
///
/// # let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let cooker = Cooker::new(&jobs).transformer(StripBlockouts);
/// # Ok::<(), std::io::Error>(())
/// ```
pub trait Transformer: Send + Sync {
    /// The `kind` by which a `[[transformer]]` of `world.toml` gives it a place in the stack.
    fn name(&self) -> &str;

    /// Changes one cell. Cells are transformed side by side, and an error fails the cook.
    fn transform(&self, cell: &mut CellEdit<'_>) -> Result<(), BuildError>;
}

/// What the stack made of a cell: each actor's place in the world, if it has one, and its new state, if any.
struct Outcome {
    members: Vec<(Option<ActorIndex>, Option<Box<Actor>>)>,
    has_shrunk: bool,
}

/// Actors that leave their cells stay in `world`, so that every index holds. A cell that is emptied goes.
pub(crate) fn apply(
    world: &mut Imported,
    cells: &mut Vec<Cell>,
    registered: &[Box<dyn Transformer + '_>],
    jobs: &Scheduler,
    (diagnostics, whole): (&Diagnostics, Location),
) {
    let stack = stack(world, registered, (diagnostics, whole));
    if stack.is_empty() || diagnostics.has_errors() {
        return;
    }
    let protected = protected(world, jobs);
    let outcomes = jobs.map(cells, |cell| {
        let mut edit = CellEdit::new(world, cell, &protected);
        for transformer in &stack {
            transformer.transform(&mut edit).map_err(|cause| {
                let (name, cell) = (quoted(transformer.name()), quoted(&edit.name()));
                format!("the transformer {name} failed on the cell {cell}: {cause}")
            })?;
        }
        let change = |Member { index, actor, .. }| match actor {
            Cow::Borrowed(_) => (index, None),
            Cow::Owned(actor) => (index, Some(Box::new(actor))),
        };
        Ok(Outcome { has_shrunk: edit.has_shrunk, members: edit.members.into_iter().map(change).collect() })
    });
    let Some(outcomes) = report_failures(outcomes, (diagnostics, whole)) else { return };

    for (cell, Outcome { members, has_shrunk }) in cells.iter_mut().zip(outcomes) {
        cell.actors.clear();
        for (index, changed) in members {
            cell.actors.push(index.unwrap_or(ActorIndex(world.actors.len() as u32)));
            match (index, changed) {
                (Some(index), Some(actor)) => world.actors[index.index()] = *actor,
                (None, Some(actor)) => world.actors.push(*actor),
                (_, None) => {}
            }
        }
        if has_shrunk {
            let own = |actor: &ActorIndex| bounds_of(&world.actors[actor.index()], world, diagnostics);
            cell.bounds = cell.actors.iter().map(own).collect();
        }
    }
    cells.retain(|cell| !cell.actors.is_empty());
}

/// The steps of `world.toml` in order, then the registered transformers that it does not place.
fn stack<'a>(
    world: &'a Imported,
    registered: &'a [Box<dyn Transformer + '_>],
    (diagnostics, whole): (&Diagnostics, Location),
) -> Vec<&'a dyn Transformer> {
    let mut known = vec![Batching::KIND];
    for name in registered.iter().map(|transformer| transformer.name()) {
        if known.contains(&name) {
            diagnostics.error(whole, format!("two transformers are named {}", quoted(name)));
        }
        known.push(name);
    }
    let mut stack = Vec::<&dyn Transformer>::new();
    for step in &world.recipe.transformers {
        match step {
            Step::Batch(batching) => {
                batch::warn_of_idle_paths(batching, world, diagnostics);
                stack.push(batching);
            }
            Step::Registered(name, at) => match registered.iter().find(|it| it.name() == name) {
                Some(transformer) => stack.push(&**transformer),
                None => {
                    let message = format!("this cooker has no transformer {}", quoted(name));
                    diagnostics.error(*at, message).maybe_help(suggestion(name, &known));
                }
            },
        }
    }
    for transformer in registered {
        if stack.iter().all(|placed| placed.name() != transformer.name()) {
            stack.push(&**transformer);
        }
    }
    stack
}

/// By actor: whether something may look for it by its id.
fn protected(world: &Imported, jobs: &Scheduler) -> Vec<bool> {
    let spawnable = world.spawnables.iter().flat_map(|prefab| &prefab.actors);
    let named: HashSet<_> =
        world.actors.iter().chain(spawnable).flat_map(|actor| &actor.soft_references).collect();
    let mut protected = jobs.map(&world.actors, |actor| {
        let mut schemas = actor.components.iter().map(|(id, _)| &world.settings.components[id.index()]);
        named.contains(&actor.id) || schemas.any(|schema| schema.persist || schema.replicate)
    });
    world
        .actors
        .iter()
        .flat_map(|actor| actor.references.iter().chain(&actor.parent))
        .chain(world.fittings.keys())
        .for_each(|to| protected[to.index()] = true);
    protected
}
