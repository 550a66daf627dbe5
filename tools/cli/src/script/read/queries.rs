//! Reads the steps that ask about watches and actors.

use cellstream::State;
use cellstream::pack::Bounds;
use cellstream_cook::table::{Item, STATES, Table, nearest};

use super::packs::Mount;
use super::{COORDINATES, Reader};
use crate::script::{Home, Step, Watched};

impl Reader<'_> {
    pub(super) fn watched(&self, step: &mut Table<'_>) -> Option<Watched> {
        let keys @ [source, destination, region] =
            ["source", "destination", "region"].map(|key| step.optional(key));
        let state = step.optional("state");
        if let Some(second) = keys.into_iter().flatten().nth(1) {
            second
                .error("a step watches one of `source`, `destination` and `region`")
                .help("write two steps");
            return None;
        }
        if let (None, Some(state)) = (region, state) {
            state.error("`state` goes with a `region`").help("a source is watched in its own state");
        }
        Some(match (source, destination, region) {
            (Some(name), ..) => Watched::Source(self.known_source(name)?.into()),
            (_, Some(name), _) => Watched::Destination(self.prepared_source(name)?.into()),
            (.., Some(region)) => {
                let state = state.map_or(Some(State::Activated), |state| state.choice(STATES));
                Watched::Region(self::region(region)?, state?)
            }
            _ => Watched::World,
        })
    }

    /// An actor that no pack has is no mistake: that is the answer.
    pub(super) fn explain(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let actor = step.required("actor").and_then(Item::name);
        let (mounts, actor) = (self.searched(step.optional("mount"))?, actor?);
        let home = mounts.iter().find_map(|mount| {
            Some(Home { cell: mount.actors.cell_of(actor)?, mount: mount.name().map(String::from) })
        });
        Some(Step::Explain { actor: actor.into(), home: home.ok_or_else(|| absence(actor, mounts)) })
    }
}

pub(super) fn region(item: Item<'_>) -> Option<Bounds> {
    let corner = |corner: Item<'_>| corner.vector_in(COORDINATES).map(Bounds::point);
    item.pair("two corners, `[[x, y, z], [x, y, z]]`", corner).map(|[one, other]| one.union(other))
}

/// Why none of `mounts` has `actor`, as far as packs can tell.
pub(super) fn absence(actor: &str, mounts: &[Mount]) -> String {
    if let Some(damage) = mounts.iter().find_map(|mount| mount.actors.damage()) {
        return format!("it is in no cell that can be read, and {damage}");
    }
    // The batches of a packed prefab are `INSTANCE/#MODEL`.
    let is_holder = |instance: &str| actor.strip_prefix(instance).is_some_and(|rest| rest.starts_with('/'));
    let holders = mounts.iter().flat_map(|mount| {
        mount.actors.gather(|ids| {
            ids.into_iter().filter_map(|id| Some(id.split_once("/#")?.0)).find(|it| is_holder(it))
        })
    });
    if let Some(instance) = holders.min() {
        return format!(
            "`{instance}` is a packed prefab, whose children are merged into batches and lose their ids"
        );
    }
    let near: Vec<_> = mounts.iter().flat_map(|mount| mount.actors.near(actor)).collect();
    let meant = nearest(actor, near.iter().map(String::as_str));
    format!(
        "no pack has it: it was merged into a batch, is editor-only, is not installed or does not exist, and `cellstream find` \
         tells which{}",
        meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
    )
}
