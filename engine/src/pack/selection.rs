//! Which sets and roots are wanted, and how much of them a pack has.

use super::index::Index;
use super::set::ids_of_root;
use super::{GroupId, Pack};

/// Some sets and roots of a pack, by name; or all of it.
///
/// ```no_run
/// use cellstream::pack::{Pack, Selection};
///
/// let pack = Pack::open("harbour.pack")?;
/// for set in &pack.settings().sets {
///     let presence = pack.presence(&Selection::nothing().set(&set.name))?;
///     println!("{}: {} bytes to fetch", set.name, presence.missing_bytes);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Selection {
    everything: bool,
    sets: Vec<String>,
    roots: Vec<String>,
}

impl Selection {
    /// Every group that was cooked.
    pub fn everything() -> Self {
        Self { everything: true, ..Self::nothing() }
    }

    /// No group. Installed, that is an index alone, which lists the sets and their sizes.
    pub fn nothing() -> Self {
        Self { everything: false, sets: Vec::new(), roots: Vec::new() }
    }

    /// Adds a [set](super::InstallSet).
    pub fn set(mut self, name: impl Into<String>) -> Self {
        self.sets.push(name.into());
        self
    }

    /// Adds a root asset or a spawnable prefab.
    pub fn root(mut self, name: impl Into<String>) -> Self {
        self.roots.push(name.into());
        self
    }

    /// By group: whether it is selected, needed by one that is, a level of detail of an asset in those, or a page.
    pub(crate) fn groups(&self, index: &Index) -> Result<Vec<bool>, SelectionError> {
        let mut wanted =
            Vec::from_iter(index.groups.iter().map(|group| self.everything && group.is_cooked()));
        let mut want = |groups: Vec<GroupId>, name: &str| {
            groups.iter().for_each(|group| wanted[group.index()] = true);
            let cooked = groups.iter().all(|group| index.groups[group.index()].is_cooked());
            if cooked { Ok(()) } else { Err(SelectionError::NotCooked { name: name.into() }) }
        };
        let home = |id| Some(index.roots[index.find_root(id)?.index()].group);
        for name in &self.sets {
            let Some(set) = index.settings.find_set(name) else {
                let known = index.settings.sets.iter().map(|set| set.name.clone()).collect();
                return Err(SelectionError::UnknownSet { name: name.clone(), known });
            };
            let cells = index.cells.iter().map(|cell| cell.info(&index.cell_layers));
            let cells = cells.filter(set.cell_filter(&index.settings)).map(|cell| cell.group);
            want(set.root_ids(&index.settings).filter_map(home).chain(cells).collect(), name)?;
        }
        for name in &self.roots {
            let groups = Vec::from_iter(ids_of_root(name).into_iter().filter_map(home));
            if groups.is_empty() {
                let known =
                    index.roots.iter().flat_map(|root| root.name.text(&index.names)).map(String::from);
                return Err(SelectionError::UnknownRoot { name: name.clone(), known: known.collect() });
            }
            want(groups, name)?;
        }
        // Whatever can be played can load a save, which may name any actor.
        if *self != Self::nothing() {
            index
                .pages
                .iter()
                .for_each(|page| wanted[page.group.index()] = index.groups[page.group.index()].is_cooked());
        }
        for group in index.group_ids().rev() {
            if wanted[group.index()] {
                index.group(group).needs.iter().for_each(|need| wanted[need.index()] = true);
            }
        }
        // A level needs only its asset, what that needs, and the level before.
        for level in index.details.iter().filter(|level| index.groups[level.group.index()].is_cooked()) {
            wanted[level.group.index()] |= index.group(level.group).needs.iter().all(|it| wanted[it.index()]);
        }
        Ok(wanted)
    }
}

/// A [`Selection`] names what a pack does not have. `known` lists what it could have named.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum SelectionError {
    #[error("the pack has no set `{name}`; declare it as a `[[set]]` in world.toml")]
    UnknownSet { name: String, known: Vec<String> },
    #[error("the pack has no root `{name}`; name an asset that is a root, or a spawnable prefab")]
    UnknownRoot { name: String, known: Vec<String> },
    #[error("`{name}` is not among the sets that the pack was cooked with; use a pack that has it")]
    NotCooked { name: String },
}

/// How much of a [`Selection`] is installed. Bytes are as stored, and as downloaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Presence {
    /// The groups that it takes.
    pub groups: usize,
    /// Their size.
    pub bytes: u64,
    /// Those of them that are not installed.
    pub missing_groups: usize,
    /// Their size.
    pub missing_bytes: u64,
}

impl Presence {
    /// Whether all of it is installed.
    pub fn is_complete(&self) -> bool {
        self.missing_groups == 0
    }
}

impl Pack {
    /// How much of `selection` is installed. This walks every cell and group, so it is not for each frame.
    pub fn presence(&self, selection: &Selection) -> Result<Presence, SelectionError> {
        let (wanted, mut presence) = (selection.groups(&self.index)?, Presence::default());
        for group in self.groups().filter(|group| wanted[group.index()]) {
            let bytes = self.group(group).stored_len();
            presence.groups += 1;
            presence.bytes += bytes;
            if !self.is_installed(group) {
                presence.missing_groups += 1;
                presence.missing_bytes += bytes;
            }
        }
        Ok(presence)
    }
}
