//! Works out the ids that an actor had before it, or an instance that places it, was renamed.

use cellstream::pack::Rename;

use super::{Placed, Scope};
use crate::diagnostic::Diagnostics;
use crate::source::descriptor::ActorIndex;
use crate::source::limits::{MAX_NAME_BYTES, MAX_RENAMES};
use crate::source::names::Name;

/// Counts old ids before they are made, since they multiply as prefabs nest.
#[derive(Debug, Default)]
pub(super) struct OldIds {
    count: usize,
}

impl OldIds {
    /// Those of the actor that is `id` in `scope`. Nothing says in which order it and its instances were renamed,
    /// so each name that it has had goes with each prefix. Each is where its innermost `renamed_from` is written.
    pub(super) fn of(
        &mut self,
        id: &str,
        old_names: &[Name],
        scope: &Scope,
        diagnostics: &Diagnostics,
    ) -> Vec<Name> {
        let prefixes = &scope.old_prefixes;
        let Some(cause) = old_names.first().or(prefixes.first()).filter(|_| self.count <= MAX_RENAMES) else {
            return Vec::new();
        };
        self.count = self.count.saturating_add((old_names.len() + 1).saturating_mul(prefixes.len() + 1) - 1);
        if self.count > MAX_RENAMES {
            diagnostics
                .error(
                    cause.at,
                    format!("this `renamed_from` takes the world over the limit of {MAX_RENAMES} old ids"),
                )
                .help("remove those that no save needs any longer");
            return Vec::new();
        }
        let own = old_names.iter().flat_map(|old| {
            let all = prefixes
                .iter()
                .map(|prefix| &*prefix.text)
                .chain([scope.prefix.as_deref().unwrap_or_default()]);
            all.map(|prefix| Name { text: [prefix, &old.text].concat(), at: old.at })
        });
        let inherited =
            prefixes.iter().map(|prefix| Name { text: [&prefix.text, id].concat(), at: prefix.at });
        // No actor can have had a longer one.
        inherited.chain(own).filter(|old| old.text.len() <= MAX_NAME_BYTES).collect()
    }
}

impl Placed<'_> {
    pub(super) fn add_renames(&mut self, old_ids: Vec<Name>, actor: ActorIndex) {
        self.renames.extend(old_ids.into_iter().map(|old| (old, self.actors[actor.index()].id.clone())));
    }

    /// Checked against the ids of all its actors, and sorted.
    pub(in crate::source) fn take_renames(&mut self) -> Vec<Rename> {
        let checked = self.ids.check_renames(std::mem::take(&mut self.renames));
        checked.into_iter().map(|(old, to)| Rename { from: old.text, to }).collect()
    }
}
