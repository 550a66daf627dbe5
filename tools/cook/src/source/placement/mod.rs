//! Places actors in the world, each after its parent, and the children of their prefabs after them.
//!
//! A fault in a prefab is reported for one instance only.

mod frame;
mod packing;
mod placer;
mod renames;

use std::sync::Arc;

use cellstream::pack::ComponentId;
use foldhash::HashSet;

use super::attachment::parents_first;
use super::descriptor::{Actor, ActorIndex};
use super::draft::Draft;
use super::files::Files;
use super::gameplay::Pending;
use super::landscape::Landscape;
use super::names::{Lost, Name, Names, splits};
use super::prefabs::Prefabs;
use super::provenance::{Omission, Omitted};
use super::settings::Declared;
use crate::diagnostic::{Diagnostics, Location};
use frame::Frame;
use placer::Placer;

/// What an actor's id stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standing {
    pub index: Result<ActorIndex, Absence>,
    /// As [`Draft::doubtful`], for it or an ancestor.
    pub doubtful: bool,
}

/// Why an actor is not cooked.
#[derive(Clone, Copy, Debug)]
pub(super) enum Absence {
    EditorOnly,
    /// By the override here.
    Removed(Location),
    /// By the mark here.
    Packed(Location),
}

/// The file in which an id is written, which decides what it means.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// What the ids of the prefab's children start with; `None` in the world.
    pub prefix: Option<String>,
    /// What they started with before the instance, or one that holds it, was renamed.
    pub old_prefixes: Arc<[Name]>,
    /// The actor in the world whose prefab it comes from.
    pub instance: Option<Location>,
    /// The nearest cooked actor whose prefab it comes from.
    pub placer: Option<ActorIndex>,
}

/// One list of references that is yet to be resolved.
#[derive(Debug)]
pub(super) struct Referrer {
    /// `None` if the actor is not cooked.
    pub index: Option<ActorIndex>,
    pub doubtful: bool,
    pub scope: Scope,
    pub is_hard: bool,
    /// The field that holds them, unless they are `references` or `soft_references`.
    pub field: Option<(ComponentId, usize)>,
    pub targets: Vec<Name>,
}

/// The actors of the world, or of one spawnable prefab.
#[derive(Debug)]
pub(super) struct Placed<'d> {
    pub actors: Vec<Actor>,
    pub ids: Names<'d, Standing>,
    pub referrers: Vec<Referrer>,
    pub omitted: Vec<Omitted>,
    pub fixtures: Vec<Pending>,
    /// The ids of the actors that its spawners make, once those have been resolved.
    pub characters: HashSet<String>,
    /// Each old id, with the id that the actor has now.
    renames: Vec<(Name, String)>,
}

/// All that placing consults.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context<'a> {
    pub declared: &'a Declared<'a>,
    pub prefabs: &'a Prefabs<'a>,
    pub files: &'a Files<'a>,
    pub diagnostics: &'a Diagnostics,
}

impl Absence {
    fn omission(self) -> Omission {
        match self {
            Self::EditorOnly => Omission::EditorOnly,
            Self::Removed(_) => Omission::Removed,
            Self::Packed(_) => Omission::Packed(None),
        }
    }

    /// What is true of the actor, the place to show, and the remedy for an actor that names it.
    pub(super) fn explain(self, origin: Location) -> (&'static str, Location, &'static str) {
        match self {
            Self::EditorOnly => {
                ("is editor-only", origin, "remove the reference, or the target's `editor_only`")
            }
            Self::Removed(at) => ("is removed by an override", at, "keep it, or name another actor"),
            Self::Packed(at) => (
                "is merged into the batches of a packed prefab",
                at,
                "name its batch, `INSTANCE/#MODEL`, or move it out of the packed prefab",
            ),
        }
    }
}

impl Scope {
    /// The whole id of the actor that is `id` here.
    pub(super) fn qualify(&self, id: &str) -> String {
        [self.prefix.as_deref().unwrap_or_default(), id].concat()
    }
}

impl<'d> Placed<'d> {
    fn new(diagnostics: &'d Diagnostics) -> Self {
        Self {
            actors: Vec::new(),
            ids: Names::new("actor", diagnostics),
            referrers: Vec::new(),
            omitted: Vec::new(),
            fixtures: Vec::new(),
            characters: HashSet::default(),
            renames: Vec::new(),
        }
    }
}

/// Whether an id is that of one of `characters`, or may be that of its child.
pub(super) fn is_of_character(id: &str, characters: &HashSet<String>) -> bool {
    !characters.is_empty()
        && splits(id).map(|(parent, _)| parent).chain([id]).any(|id| characters.contains(id))
}

/// Places the world, and then each of [`Prefabs::spawnable`] on its own; or nothing, if they would come to
/// more than a world may hold.
pub(super) fn place<'d>(
    drafts: Vec<Vec<Draft>>,
    landscape: Landscape,
    mut lost: Lost,
    context: Context<'d>,
) -> (Placed<'d>, Vec<Placed<'d>>) {
    let Context { prefabs, diagnostics, .. } = context;
    let spawnable = prefabs.spawnable().map(|(prefab, at, size)| (size, (&*prefab.name, at)));
    let mut sizes = drafts.iter().flatten().filter_map(|draft| prefabs.size_of(draft)).chain(spawnable);
    let size = sizes.try_fold(landscape.size, |sum, (by, at)| sum.grow(by, at, "the world", diagnostics));
    let Some(size) = size else { return (Placed::new(diagnostics), Vec::new()) };

    let mut placer = Placer::new(context);
    placer.placed.actors.reserve(size.actors as usize);
    placer.placed.ids.reserve(size.actors as usize);
    lost.merge(landscape.lost);
    placer.placed.ids.lost = lost;
    for actor in landscape.actors {
        placer.admit(actor, &Scope::default(), None, false);
    }
    let mut attached = Vec::new();
    for draft in drafts.into_iter().flatten() {
        if draft.parent.is_some() { attached.push(draft) } else { placer.place_in_world(draft) }
    }
    let order = parents_first(&mut attached, prefabs, diagnostics);
    let mut attached: Vec<_> = attached.into_iter().map(Some).collect();
    order
        .into_iter()
        .filter_map(|place| attached[place].take())
        .for_each(|draft| placer.place_in_world(draft));
    let world = placer.finish();

    let spawnables = prefabs.spawnable().map(|(prefab, ..)| {
        placer.place_children(
            prefab,
            &Scope { prefix: Some(String::new()), ..Scope::default() },
            &Frame::WORLD,
        );
        placer.finish()
    });
    (world, spawnables.collect())
}
