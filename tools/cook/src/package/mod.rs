//! Packaging: objects go into groups, and groups and cells into segments.

mod actors;
mod cells;
mod classes;
mod content;
mod contents;
mod groups;
mod levels;
mod merging;
mod objects;
mod pages;
mod roots;
mod scene;
mod segments;
mod sets;
mod showings;
mod write;

use cellstream::jobs::Scheduler;
use cellstream::pack::write::{ActorTable, MAX_GROUP_BYTES};
use cellstream::pack::{GroupId, Savings};

use crate::build::Works;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::graph::Grouping;
use crate::import::Imported;
use crate::partition::Cell;
use crate::source::Actor;
use actors::named_by;
use objects::Objects;
use showings::Sights;

/// Which assets go into a pack, and which of them first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Whether debug links are followed.
    pub debug: bool,
    /// The root assets and spawnable prefabs to keep, if not all.
    pub roots: Option<Vec<String>>,
    /// The sets to cook, if not all of the world. `roots` then add to them.
    pub sets: Vec<String>,
    /// The names of the classes to leave out.
    pub without: Vec<String>,
    /// The names of assets, as some run first used them.
    pub order: Vec<String>,
}

/// A pack that is decided in full, though nothing has been built or read for it.
///
/// The groups of assets come first, then one for each level of detail, then one for each cell, then for each proxy, and last
/// one for each page of the table of actors.
/// Cells are not roots of the grouping: whatever an actor names or a proxy links to is. So moving an actor changes
/// its cells and no other group, and a proxy that shares a material does not load the meshes that use it.
#[derive(Debug)]
pub(crate) struct Plan {
    pub works: Works,
    objects: Objects,
    /// By object.
    tiers: Vec<classes::Tier>,
    grouping: Grouping,
    levels: Vec<levels::LevelOf>,
    /// By model.
    sights: Vec<Sights>,
    table: ActorTable,
    /// The objects that a game may request.
    requestable: Vec<u32>,
    /// The groups outside the chosen sets and classes, in order.
    left_out: Vec<GroupId>,
    savings: Savings,
}

impl Plan {
    /// `at` stands for the world as a whole.
    pub(crate) fn new(
        works: Works,
        selection: &Selection,
        jobs: &Scheduler,
        (diagnostics, at): (&Diagnostics, Location),
    ) -> Self {
        let (world, cells) = (works.world(), &works.cells);
        let mut objects = Objects::new(&works, selection.debug, diagnostics);
        let requestable =
            roots::requestable(world, placed(world, cells), &objects, selection, (diagnostics, at));
        let mut is_root = vec![false; objects.list.len()];
        let named = placed(world, cells).flat_map(|actor| named_by(actor, world, &objects));
        named
            .chain(
                works.proxies.iter().flat_map(|proxy| works.shared_by(proxy)).map(|&id| objects.linked(id)),
            )
            .chain(requestable.iter().flat_map(|&root| roots::with_contents(root, &objects)))
            .filter(|&root| !objects.get(root).is_in_base())
            .for_each(|root| is_root[root as usize] = true);
        let mut roots: Vec<_> =
            (0..is_root.len() as u32).filter(|&object| is_root[object as usize]).collect();
        let savings = merging::merge_copies(&mut objects, &mut roots, &works, jobs);
        roots.sort_unstable_by_key(|&root| (&objects.get(root).name, objects.get(root).kind));
        roots.dedup();

        let links = objects.own_links();
        let grouping = Grouping::new(&links, &roots);
        let tiers = classes::tiers(&objects, world, |object| grouping.find(object).is_some());
        let mut grouping = grouping.split(&links, &Vec::from_iter(tiers.iter().map(|tier| tier.rank())));
        match objects.named(&selection.order) {
            _ if selection.order.is_empty() => {}
            first if first.is_empty() => {
                diagnostics
                    .warning(at, "the recorded order names no asset of this world")
                    .help("record it again from a run of this world");
            }
            first => grouping = grouping.led_by(first),
        }
        let levels = levels::arrange(&objects, &grouping);
        let sights = jobs.map(&world.models, |model| Sights::of_model(model, world, &objects));
        let mut plan = Self {
            works,
            grouping,
            levels,
            sights,
            table: ActorTable::default(),
            objects,
            tiers,
            requestable,
            left_out: Vec::new(),
            savings,
        };
        plan.table = plan.list_actors(jobs);
        let outside = plan.outside(selection, (diagnostics, at));
        plan.left_out = distinct(plan.groups().filter(|&group| plan.is_declassed(group)).chain(outside));
        plan.refuse_large_groups(diagnostics);
        plan
    }

    fn asset_groups(&self) -> impl ExactSizeIterator<Item = GroupId> + use<> {
        (0..self.grouping.members.len() as u32).map(GroupId)
    }

    fn first_cell_group(&self) -> GroupId {
        GroupId((self.asset_groups().len() + self.levels.len()) as u32)
    }

    fn objects_in(&self, group: GroupId) -> impl Iterator<Item = &objects::Object> {
        self.grouping.members.links(group.0).iter().map(|&object| self.objects.get(object))
    }

    fn refuse_large_groups(&self, diagnostics: &Diagnostics) {
        for group in self.asset_groups().filter(|&group| self.weight(group) > MAX_GROUP_BYTES) {
            let largest = self
                .objects_in(group)
                .max_by_key(|object| object.weight(&self.works))
                .expect("a group has members");
            let (name, bytes, limit) = (quoted(&largest.name), self.weight(group), MAX_GROUP_BYTES >> 30);
            diagnostics
                .error(largest.origin, format!("{name} and what always loads with it take {bytes} bytes, over the limit of {limit} GiB"))
                .help("turn some `links` into `streaming_links`, or mark some of those assets as roots");
        }
    }
}

/// The actors that are in some cell. The others have been merged or stripped.
fn placed<'a>(world: &'a Imported, cells: &'a [Cell]) -> impl Iterator<Item = &'a Actor> {
    cells.iter().flat_map(|cell| &cell.actors).map(|actor| &world.actors[actor.index()])
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
