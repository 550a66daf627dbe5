//! Reads prefabs, and measures what each would expand to without expanding it.
//!
//! A prefab that contains itself, nests too deep or grows too large is refused, along with every prefab
//! that contains it, at the cost of one error.

use cellstream::jobs::Scheduler;
use cellstream::pack::Value;

use super::draft::{Draft, DraftReader};
use super::files::Files;
use super::limits::{MAX_ACTOR_BYTES, MAX_ACTORS, MAX_PREFAB_DEPTH};
use super::names::{Name, Names};
use super::order::{Node, dependencies_first};
use super::scan::TomlFile;
use crate::diagnostic::{Diagnostics, quoted};

/// A place among the files of `prefabs/`.
#[derive(Clone, Copy, Debug)]
pub(super) struct PrefabIndex(usize);

#[derive(Debug)]
pub(super) struct Prefab {
    pub children: Vec<Draft>,
    /// Whether an error may have cost it a child.
    pub incomplete: bool,
    /// `None` if it is refused.
    size: Option<Size>,
}

#[derive(Debug)]
pub(super) struct Prefabs(Vec<Prefab>);

/// What some actors come to with their prefabs expanded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub actors: u64,
    bytes: u64,
    depth: u64,
}

/// Names each prefab after its file.
pub(super) fn declare<'d>(toml: &[TomlFile], diagnostics: &'d Diagnostics) -> Names<'d, PrefabIndex> {
    let mut names = Names::new("prefab", diagnostics);
    for (place, file) in toml.iter().enumerate() {
        match file.text {
            Some(text) => _ = names.declare(&file.name, text.part(0..0), PrefabIndex(place)),
            None => names.lost.add(&file.name),
        }
    }
    names
}

impl Prefabs {
    pub(super) fn read(
        toml: &[TomlFile],
        reader: DraftReader<'_>,
        files: &mut Files<'_>,
        jobs: &Scheduler,
    ) -> Self {
        let written = jobs.map(toml, |file| reader.read(std::slice::from_ref(file), jobs));
        let prefabs = written.into_iter().map(|(batches, lost)| {
            let mut ids = Names::new("actor", reader.diagnostics);
            let mut children: Vec<_> = batches.into_iter().flatten().collect();
            children.iter_mut().for_each(|child| child.find_model(files));
            children.retain(|child| ids.declare(&child.actor.id, child.actor.origin, ()));
            Prefab { children, incomplete: !lost.is_empty(), size: None }
        });
        let mut prefabs = Self(prefabs.collect());
        prefabs.measure(toml, reader.diagnostics);
        prefabs
    }

    /// The prefab, unless it is refused.
    pub(super) fn get(&self, index: PrefabIndex) -> Option<&Prefab> {
        Some(&self.0[index.0]).filter(|prefab| prefab.size.is_some())
    }

    /// The size of `draft` with all its descendants. `None` if its prefab is refused.
    pub(super) fn size_of(&self, draft: &Draft) -> Option<Size> {
        let inside = match draft.prefab {
            Some((prefab, _)) => self.0[prefab.0].size?,
            None => Size::default(),
        };
        let handed_down = (draft.actor.id.len() + 1 + size_of_val(&draft.actor.layers[..])) as u64;
        Some(Size {
            actors: 1 + inside.actors,
            bytes: own_bytes(draft) + inside.bytes + (1 + inside.actors) * handed_down,
            depth: inside.depth + u64::from(draft.prefab.is_some()),
        })
    }

    fn measure(&mut self, toml: &[TomlFile], diagnostics: &Diagnostics) {
        let nodes = toml.iter().zip(&self.0).map(|(file, prefab)| {
            let nested = prefab.children.iter().filter_map(|child| child.prefab);
            Node { name: &file.name, needs: nested.map(|(prefab, at)| (prefab.0, at)).collect() }
        });
        let nodes: Vec<_> = nodes.collect();
        for place in dependencies_first(&nodes, "prefab", "contains itself", diagnostics) {
            self.0[place].size = self.0[place].children.iter().try_fold(Size::default(), |sum, child| {
                let whole = format_args!("the prefab {}", quoted(nodes[place].name));
                sum.grow(self.size_of(child)?, child, whole, diagnostics)
            });
        }
    }
}

impl Size {
    /// Adds the size of `draft`, or reports the limit that this takes `whole` past.
    pub(super) fn grow(
        self,
        by: Self,
        draft: &Draft,
        whole: impl std::fmt::Display,
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let sum = Self {
            actors: self.actors + by.actors,
            bytes: self.bytes + by.bytes,
            depth: self.depth.max(by.depth),
        };
        let limit = if sum.actors > MAX_ACTORS {
            format!("{MAX_ACTORS} actors")
        } else if sum.bytes > MAX_ACTOR_BYTES {
            format!("{} GiB of actor data", MAX_ACTOR_BYTES >> 30)
        } else if sum.depth > MAX_PREFAB_DEPTH {
            format!("{MAX_PREFAB_DEPTH} prefabs inside one another")
        } else {
            return Some(sum);
        };
        let at = draft.prefab.map_or(draft.actor.origin, |(_, at)| at);
        diagnostics
            .error(at, format!("{} takes {whole} over the limit of {limit}", quoted(&draft.actor.id)))
            .help("every instance of a prefab counts in full: nest fewer, or split the world");
        None
    }
}

/// About how much memory each copy of `draft` takes in lists and text, its id and layers apart.
fn own_bytes(draft: &Draft) -> u64 {
    let actor = &draft.actor;
    let names =
        draft.references.iter().chain(&draft.soft_references).map(|name| size_of::<Name>() + name.text.len());
    let tags = actor.tags.iter().map(|tag| size_of::<String>() + tag.len());
    let values = actor.components.iter().flat_map(|(_, values)| values).map(|value| match value {
        Value::String(text) => size_of::<Value>() + text.len(),
        _ => size_of::<Value>(),
    });
    let lists = size_of_val(&actor.assets[..]) + size_of_val(&actor.components[..]);
    (lists + names.chain(tags).chain(values).sum::<usize>()) as u64
}
