//! The built-in transformer: instance batching, with lists of what it may and may not merge.

use super::{CellEdit, Transformer};
use crate::BuildError;
use crate::diagnostic::{Diagnostics, nearest, quoted};
use crate::import::Imported;
use crate::source::Batching;

impl Transformer for Batching {
    fn name(&self) -> &str {
        Self::KIND
    }

    fn transform(&self, cell: &mut CellEdit<'_>) -> Result<(), BuildError> {
        cell.batch(self.min_count, |actor| {
            let model = actor.model().unwrap_or_default();
            let is_listed = |paths: &[(String, _)]| paths.iter().any(|(path, _)| covers(path, model));
            let is_tagged = |tags: &[String]| actor.tags().any(|own| tags.iter().any(|tag| tag == own));
            let is_allowed = self.allow.as_deref().is_none_or(is_listed)
                && self.allow_tags.as_deref().is_none_or(is_tagged);
            is_allowed && !is_listed(&self.deny) && !is_tagged(&self.deny_tags)
        });
        Ok(())
    }
}

/// A misspelt path in `deny` would otherwise merge what it was meant to keep.
pub(super) fn warn_of_idle_paths(batching: &Batching, world: &Imported, diagnostics: &Diagnostics) {
    let models = || world.models.iter().map(|model| &*model.name);
    for (path, at) in batching.allow.iter().flatten().chain(&batching.deny) {
        if !models().any(|model| covers(path, model)) {
            diagnostics
                .warning(*at, format!("no actor draws a model at {}", quoted(path)))
                .maybe_help(nearest(path, models()).map(|meant| format!("did you mean {}?", quoted(meant))));
        }
    }
}

/// Whether `path` is that of `model`, of its file, or of a folder above it.
fn covers(path: &str, model: &str) -> bool {
    model
        .strip_prefix(path.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '#']))
}
