//! Turns the keys of placed fixtures into what a pack carries. Each mistake is reported once, however often its prefab is placed.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellstream::pack::Rename;
use cellstream::pack::gameplay::{Fixture, MarkerDefinition, Portal, SpawnerDefinition};
use foldhash::HashSet;

use super::FixtureKeys;
use crate::diagnostic::{Diagnostics, Location, Report, Severity, quoted};
use crate::source::base::Base;
use crate::source::descriptor::ActorIndex;
use crate::source::names::Names;
use crate::source::placement::{Placed, Scope};
use crate::source::prefabs::{PrefabIndex, Prefabs};
use crate::source::settings::Declared;

/// The last part of the id of a character whose spawner gives it none.
pub(super) const UNNAMED: &str = "actor";

/// A fixture that has been placed, with the files in which its spawner and its portal are written.
#[derive(Debug)]
pub(in crate::source) struct Pending {
    pub index: ActorIndex,
    pub keys: Box<FixtureKeys>,
    pub scopes: [Scope; 2],
}

/// What makes an actor a [`Fixture`]. One with none of it is where a portal comes out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fitting {
    pub marker: Option<Arc<MarkerDefinition>>,
    pub spawner: Option<Arc<SpawnerDefinition>>,
    pub smart_object: Option<String>,
    pub portal: Option<Portal>,
}

pub(in crate::source) struct Resolver<'a, 'd> {
    pub world: &'a mut Placed<'d>,
    /// Those of [`Prefabs::spawnable`].
    pub spawnables: &'a [Placed<'d>],
    pub prefabs: (&'a Prefabs<'d>, &'a Names<'d, PrefabIndex>),
    pub declared: &'a Declared<'d>,
    pub base: Option<&'a Base>,
    pub diagnostics: &'d Diagnostics,
    pub reported: HashSet<Location>,
}

impl<'d> Resolver<'_, 'd> {
    pub(in crate::source) fn resolve(mut self) -> BTreeMap<ActorIndex, Fitting> {
        self.warn_of_spawned_fixtures();
        let pending = std::mem::take(&mut self.world.fixtures);
        let written = pending.iter().filter(|it| matches!(it.keys.portal, Some(Some(_)))).count();
        let (mut fittings, mut cast, mut portals) = (BTreeMap::new(), self.cast(&pending), Vec::new());
        for Pending { index, keys, scopes: [of_spawner, of_portal] } in pending {
            let FixtureKeys { marker, spawner, smart_object, portal, .. } = *keys;
            let spawner =
                spawner.flatten().and_then(|keys| self.spawner(index, keys, &of_spawner, &mut cast));
            let exit = portal.flatten().and_then(|keys| {
                Some((self.exit_of(index, &keys, &of_portal, portals.len())?, keys.is_one_way))
            });
            portals.extend(exit.map(|(exit, is_one_way)| (index, exit, is_one_way)));
            let portal = exit.map(|(exit, is_one_way)| {
                Portal::default().to(self.world.actors[exit.index()].id.clone()).is_one_way(is_one_way)
            });
            let (marker, smart_object) = (marker.flatten().map(Arc::new), smart_object.flatten());
            fittings.insert(index, Fitting { marker, spawner: spawner.map(Arc::new), smart_object, portal });
        }
        portals.iter().for_each(|&(_, exit, _)| _ = fittings.entry(exit).or_default());
        // One that is at fault may have been the way in.
        if portals.len() == written && self.world.ids.lost.is_empty() {
            self.warn_of_closed_spaces(&portals);
        }
        if let Some(actor) = fittings.keys().nth(Fixture::MAX).map(|index| &self.world.actors[index.index()])
        {
            let message = format!(
                "{} is over the limit of {} markers, spawners, smart objects and portals",
                quoted(&actor.id),
                Fixture::MAX
            );
            self.diagnostics.error(actor.origin, message);
        }
        fittings
    }

    fn warn_of_spawned_fixtures(&mut self) {
        for (placed, (prefab, ..)) in self.spawnables.iter().zip(self.prefabs.0.spawnable()) {
            if let Some(actor) = placed.fixtures.first().map(|it| &placed.actors[it.index.index()]) {
                let message = format!(
                    "a spawned copy of {} has no marker, spawner, smart object or portal",
                    quoted(&prefab.name)
                );
                self.diagnostics.warning(actor.origin, message).help(
                    "place those from a prefab that is not spawnable; for a marker on a spawner's actor, use `spawner.marker`",
                );
            }
        }
    }

    /// `None` if `at` has been reported already, for another instance.
    pub(super) fn report(
        &mut self,
        severity: Severity,
        (at, scope): (Location, &Scope),
        message: String,
    ) -> Option<Report<'d>> {
        let report = || {
            self.diagnostics.report(at, severity, message).also_each(scope.instance, "placed by this actor")
        };
        self.reported.insert(at).then(report)
    }
}

/// Has the character of each renamed spawner that gives it no name follow that spawner.
pub(in crate::source) fn rename_characters(renames: &mut Vec<Rename>, characters: &HashSet<String>) {
    let unnamed = |spawner: &str| format!("{spawner}/{UNNAMED}");
    let followers = renames.iter().map(|it| Rename { from: unnamed(&it.from), to: unnamed(&it.to) });
    renames.extend(Vec::from_iter(
        followers.filter(|it| characters.contains(&it.to) && !characters.contains(&it.from)),
    ));
    renames.sort_by(|one, other| one.from.cmp(&other.from));
    renames.dedup_by(|one, other| one.from == other.from);
}
