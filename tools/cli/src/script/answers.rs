//! What the steps `progress`, `wait`, `explain` and `height` print.

use cellstream::glam::DVec3;
use cellstream::{CellId, Progress, World};
use serde::Serialize;

use super::Watched;
use crate::console::{Outcome, row, state_name};

/// How far the cells of a watch are.
#[derive(Debug, Serialize)]
pub(super) struct Tally<'a> {
    watch: &'static str,
    source: Option<&'a str>,
    ready: u32,
    pending: u32,
    failed: u32,
    left_out: u32,
    absent: u32,
    complete: bool,
}

impl<'a> Tally<'a> {
    pub(super) fn of(watched: &'a Watched, progress: Progress) -> Self {
        let (watch, source) = match watched {
            Watched::Source(name) => ("source", Some(&**name)),
            Watched::Destination(name) => ("destination", Some(&**name)),
            Watched::Region(..) => ("region", None),
            Watched::World => ("world", None),
        };
        let Progress { ready, pending, failed, left_out, absent, .. } = progress;
        Self { watch, source, ready, pending, failed, left_out, absent, complete: progress.is_complete() }
    }
}

impl Outcome for Tally<'_> {
    fn lines(&self) -> Vec<String> {
        let Self { watch, source, ready, pending, failed, left_out, absent, .. } = self;
        let of = source.map(|name| format!("{name}: ")).unwrap_or_default();
        vec![row(
            watch,
            format_args!(
                "{of}{ready} ready, {pending} pending, {failed} failed, {left_out} left out, {absent} absent"
            ),
        )]
    }
}

/// An actor's state, and why it is not activated.
#[derive(Debug, Serialize)]
pub(super) struct Explanation {
    actor: String,
    cell: Option<String>,
    state: Option<&'static str>,
    reason: Option<String>,
}

impl Explanation {
    /// `cell` is the actor's, or says why it has none.
    pub(super) fn of(actor: String, cell: Result<CellId, String>, world: &World) -> Self {
        match cell {
            Ok(cell) => Self {
                actor,
                cell: Some(world.cell_name(cell)),
                state: Some(state_name(world.cell_state(cell))),
                reason: world.explain(cell).map(|reason| reason.to_string()),
            },
            Err(reason) => Self { actor, cell: None, state: None, reason: Some(reason) },
        }
    }
}

impl Outcome for Explanation {
    fn lines(&self) -> Vec<String> {
        let place = self.cell.as_ref().zip(self.state).map(|(cell, state)| format!(" is {state} in {cell}"));
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}"));
        vec![row(
            "actor",
            [self.actor.clone(), place.unwrap_or_default(), reason.unwrap_or_default()].concat(),
        )]
    }
}

/// The height of the activated terrain at a point.
#[derive(Debug, Serialize)]
pub(super) struct Height {
    at: [f64; 3],
    height: Option<f64>,
}

impl Height {
    pub(super) fn of(at: DVec3, world: &World) -> Self {
        Self { at: at.into(), height: world.terrain_height(at) }
    }
}

impl Outcome for Height {
    fn lines(&self) -> Vec<String> {
        let height = self.height.map_or("no activated terrain".into(), |height| format!("{height:.3} m"));
        vec![row("height", format_args!("{height} at {:?}", self.at))]
    }
}
