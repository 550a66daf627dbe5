//! Reads prefabs, and checks and measures each without expanding it. `docs/prefabs.md` is the manual.
//!
//! A prefab that contains itself, nests too deep or grows too large is refused, along with every prefab
//! that contains it, at the cost of one error.

mod members;

use cellstream::jobs::Scheduler;

use super::attachment::parents_first;
use super::draft::{ACTOR, Draft, DraftReader};
use super::files::Files;
use super::names::{Lost, Name, Names};
use super::order::{Node, dependencies_first};
use super::scan::TomlFile;
use super::sections::{self, Entry};
use super::size::Size;
use crate::diagnostic::{Diagnostics, Location, quoted};

/// A place among the files of `prefabs/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct PrefabIndex(usize);

#[derive(Debug)]
pub(super) struct Prefab<'d> {
    pub name: String,
    /// Where it is marked as packed.
    pub packed: Option<Location>,
    spawnable: Option<Location>,
    children: Vec<Draft>,
    /// The children's places.
    ids: Names<'d, usize>,
    /// The children's places, each after its parent's.
    order: Vec<usize>,
    /// `None` if it is refused.
    size: Option<Size>,
}

#[derive(Debug)]
pub(super) struct Prefabs<'d> {
    list: Vec<Prefab<'d>>,
    diagnostics: &'d Diagnostics,
}

#[expect(clippy::large_enum_variant, reason = "nearly every entry is an actor")]
enum Written {
    Actor(Draft),
    Packed(Location),
    Spawnable(Location),
}

impl Entry for Written {
    const KEY: &str = ACTOR;

    fn doubt(&mut self) {
        if let Self::Actor(draft) = self {
            draft.doubtful = true;
        }
    }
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

impl<'d> Prefab<'d> {
    fn new(name: String, lost: Lost, diagnostics: &'d Diagnostics) -> Self {
        let (packed, spawnable, children, order, size) = Default::default();
        let mut ids = Names::new("actor", diagnostics);
        ids.lost = lost;
        Self { name, packed, spawnable, children, ids, order, size }
    }

    /// Each after the one that it is attached to.
    pub(super) fn children(&self) -> impl Iterator<Item = &Draft> {
        self.order.iter().map(|&place| &self.children[place])
    }

    /// Whether an error may have cost it a child.
    pub(super) fn is_incomplete(&self) -> bool {
        !self.ids.lost.is_empty()
    }

    fn add(&mut self, written: Written, files: &mut Files<'_>) {
        match written {
            Written::Packed(at) => self.packed = Some(at),
            Written::Spawnable(at) => self.spawnable = Some(at),
            Written::Actor(mut child) => {
                child.find_models(files);
                if self.ids.declare(&child.id.text, child.id.at, self.children.len()) {
                    self.children.push(child);
                }
            }
        }
    }
}

impl<'d> Prefabs<'d> {
    pub(super) fn read(
        toml: &[TomlFile],
        reader: DraftReader<'d>,
        files: &mut Files<'_>,
        jobs: &Scheduler,
    ) -> Self {
        let diagnostics = reader.diagnostics;
        let written = jobs.map(toml, |file| {
            sections::read(std::slice::from_ref(file), jobs, diagnostics, |top| {
                const MARKS: [&str; 2] = ["packed", "spawnable"];
                let [packed, spawnable] = MARKS
                    .map(|key| top.optional(key).and_then(|item| item.boolean()?.then(|| item.location())));
                let children = reader.read_top_level(top, &MARKS).into_iter().map(Written::Actor);
                children.chain(packed.map(Written::Packed)).chain(spawnable.map(Written::Spawnable)).collect()
            })
        });
        let list = toml.iter().zip(written).map(|(file, (batches, lost))| {
            let mut prefab = Prefab::new(file.name.clone(), lost, diagnostics);
            batches.into_iter().flatten().for_each(|written| prefab.add(written, files));
            prefab
        });
        let mut prefabs = Self { list: list.collect(), diagnostics };
        for place in prefabs.innermost_first() {
            prefabs.measure(place);
            prefabs.check_members(PrefabIndex(place));
        }
        prefabs
    }

    /// The prefab, unless it is refused.
    pub(super) fn get(&self, index: PrefabIndex) -> Option<&Prefab<'d>> {
        Some(&self.list[index.0]).filter(|prefab| prefab.size.is_some())
    }

    /// Those marked as spawnable and not refused, each with its mark and its size.
    pub(super) fn spawnable(&self) -> impl Iterator<Item = (&Prefab<'d>, Location, Size)> {
        self.list.iter().filter_map(|prefab| Some((prefab, prefab.spawnable?, prefab.size?)))
    }

    /// The size of `draft` with all its descendants, and what to blame for it. `None` if its prefab is
    /// refused.
    pub(super) fn size_of<'a>(&self, draft: &'a Draft) -> Option<(Size, (&'a str, Location))> {
        let Name { text: id, at } = &draft.id;
        let (inside, at) = match draft.prefab {
            Some((prefab, at)) => (self.list[prefab.0].size?, at),
            None => (Size::default(), *at),
        };
        let own: usize = draft.all_keys().map(|keys| keys.bytes()).sum();
        let layers = draft.all_keys().map(|keys| keys.shared.layer_bytes()).max().unwrap_or(0);
        let size = Size {
            actors: 1 + inside.actors,
            bytes: own as u64 + inside.bytes + (1 + inside.actors) * (id.len() + 1 + layers) as u64,
            depth: inside.depth + u64::from(draft.prefab.is_some()),
        };
        Some((size, (id, at)))
    }

    fn innermost_first(&self) -> Vec<usize> {
        let nodes = self.list.iter().map(|prefab| {
            let nested = prefab.children.iter().filter_map(|child| child.prefab);
            Node { name: &prefab.name, needs: nested.map(|(prefab, at)| (prefab.0, at)).collect() }
        });
        dependencies_first(&Vec::from_iter(nodes), "prefab", "contains itself", self.diagnostics)
    }

    /// Sizes a prefab and orders its children, once that is done for those inside it.
    fn measure(&mut self, place: usize) {
        let mut children = std::mem::take(&mut self.list[place].children);
        let order = parents_first(&mut children, self, self.diagnostics);
        let whole = format!("the prefab {}", quoted(&self.list[place].name));
        let size = children.iter().try_fold(Size::default(), |sum, child| {
            let (size, culprit) = self.size_of(child)?;
            sum.grow(size, culprit, &whole, self.diagnostics)
        });
        let prefab = &mut self.list[place];
        (prefab.children, prefab.order, prefab.size) = (children, order, size);
    }
}
