//! `inspect --schedule`: what some schedules would make of the whole world.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellstream::gameplay::{Policy, Query};
use cellstream::jobs::Scheduler;
use cellstream::pack::gameplay::{Condition, Fixture, Test};
use cellstream::pack::{CellId, GroupId, LayerId, LayerLogic, Pack};
use cellstream::{AssetId, State, World};
use serde::Serialize;

use crate::console::{Outcome, Plain, counted, row, sample, size, sorted, state_name};
use crate::error::{Error, Result};
use crate::script::Stage;

/// Plays the first of `names` as the standard schedule and the others as additives, in place of the calendar's.
pub(super) fn play(names: &[String], world: &mut World) -> Result {
    let played = Vec::from_iter(
        world.played_schedules().filter(|_| !names.is_empty()).map(|(name, _)| name.to_owned()),
    );
    played.iter().try_for_each(|name| world.end_schedule(name).map(drop))?;
    for (name, policy) in
        names.iter().zip([Policy::Standard].into_iter().chain(std::iter::repeat(Policy::Additive)))
    {
        if world.schedule(name, policy).is_err() {
            let known = world.settings().gameplay.schedules.iter().map(|schedule| &*schedule.name);
            return Err(Error::unknown("the pack has no schedule", name, known));
        }
    }
    Ok(())
}

/// Bytes are those in memory, of all the cells at once and all that they need.
#[derive(Debug, Serialize)]
pub(super) struct Preview<'a> {
    schedules: Vec<&'a str>,
    environment: BTreeMap<&'a str, Plain>,
    /// Those that are not unloaded.
    layers: BTreeMap<&'a str, Layer>,
    /// The actors that are on layers.
    activated: Vec<String>,
    loaded: Vec<String>,
    /// How many are on none.
    other_actors: u64,
    spawners: Live<'a>,
    markers: Live<'a>,
    bytes: Bytes,
}

#[derive(Debug, Serialize)]
struct Layer {
    state: &'static str,
    actors: usize,
    bytes: u64,
}

#[derive(Debug, Serialize)]
struct Live<'a> {
    /// In a new game.
    live: Vec<&'a str>,
    /// The others that facts, the time or the game could bring under these schedules.
    possible: Vec<&'a str>,
}

/// Each has only what those before it do not.
#[derive(Debug, Serialize)]
struct Bytes {
    unlayered: u64,
    activated: u64,
    loaded: u64,
    spawned: u64,
    total: u64,
}

/// A cell of actors that is on some layer.
struct Layered {
    id: CellId,
    state: State,
    actors: Vec<String>,
}

impl<'a> Preview<'a> {
    /// `world` has no source, and has settled with the schedules.
    pub(super) fn of(world: &'a World, pack: &'a Arc<Pack>, jobs: &Scheduler) -> Result<Self> {
        let (settings, stage) = (pack.settings(), Stage::Packed(pack.clone()));
        let (plain, layered): (Vec<_>, Vec<_>) = pack
            .cells()
            .filter(|&cell| !world.is_proxy(cell))
            .partition(|&cell| pack.cell(cell).layers.is_empty());
        let layered = jobs.map(&layered, |&id| {
            let actors =
                stage.with_actors(id, |actors| actors.iter().map(|&(name, _)| name.to_owned()).collect())?;
            Ok(Layered { id, state: cap(pack.cell(id).layers, world), actors })
        });
        let layered = layered.into_iter().collect::<Result<Vec<_>>>()?;
        let with = |state| layered.iter().filter(move |cell| cell.state == state);
        let groups = |state| Vec::from_iter(with(state).map(|cell| pack.cell(cell.id).group));
        let weigh = |groups: &[GroupId]| {
            pack.closure(groups.iter().copied()).into_iter().map(|it| pack.group(it).len as u64).sum()
        };

        let mut by_layer = BTreeMap::<_, (usize, Vec<_>)>::new();
        for cell in layered.iter().filter(|cell| cell.state > State::Unloaded) {
            for &layer in pack.cell(cell.id).layers {
                let (actors, groups) = by_layer.entry(layer).or_default();
                *actors += cell.actors.len();
                groups.push(pack.cell(cell.id).group);
            }
        }
        let layers = (0..)
            .map(LayerId)
            .zip(&settings.layers)
            .filter(|&(id, _)| world.layer_state(id) > State::Unloaded);
        let layers = layers.map(|(id, layer)| {
            let (actors, groups) = by_layer.remove(&id).unwrap_or_default();
            (&*layer.name, Layer { state: state_name(world.layer_state(id)), actors, bytes: weigh(&groups) })
        });

        let (spawners, markers) = Live::of(world, &settings.gameplay.fixtures);
        let spawning =
            settings.gameplay.fixtures.iter().filter(|it| spawners.live.binary_search(&&*it.actor).is_ok());
        let prefabs = spawning.filter_map(|fixture| prefab_of(fixture, pack));
        let parts = [
            plain.iter().map(|&cell| pack.cell(cell).group).collect(),
            groups(State::Activated),
            groups(State::Loaded),
            prefabs.collect(),
        ];
        let sums: [u64; 4] = std::array::from_fn(|last| weigh(&parts[..=last].concat()));
        Ok(Self {
            schedules: world.schedules().collect(),
            environment: Plain::each(world.environment()),
            layers: layers.collect(),
            activated: sorted(with(State::Activated).flat_map(|cell| cell.actors.clone())),
            loaded: sorted(with(State::Loaded).flat_map(|cell| cell.actors.clone())),
            other_actors: pack
                .totals()
                .actors
                .saturating_sub(layered.iter().map(|cell| cell.actors.len() as u64).sum()),
            spawners,
            markers,
            bytes: Bytes {
                unlayered: sums[0],
                activated: sums[1] - sums[0],
                loaded: sums[2] - sums[1],
                spawned: sums[3] - sums[2],
                total: sums[3],
            },
        })
    }
}

impl<'a> Live<'a> {
    /// The spawners, and the markers.
    fn of(world: &'a World, fixtures: &'a [Fixture]) -> (Self, Self) {
        let in_force = sorted(world.schedules());
        let may_hold = |when: &Option<Condition>| {
            let mut answer = |test: &Test| {
                if let Test::Schedule(name) = test {
                    Some(in_force.binary_search(&&**name).is_ok())
                } else {
                    None
                }
            };
            when.as_ref().is_none_or(|when| when.decide(&mut answer) != Some(false))
        };
        let shown = || fixtures.iter().filter(|fixture| cap(&fixture.layers, world) == State::Activated);
        let spawners = || {
            shown().filter_map(|it| Some((&*it.actor, it.spawner.as_ref().filter(|it| may_hold(&it.when))?)))
        };
        let own = shown().map(|fixture| (&*fixture.actor, &fixture.marker));
        let markers = own.chain(spawners().map(|(_, spawner)| (&*spawner.character, &spawner.marker)));
        let markers =
            markers.filter(|(_, marker)| marker.as_ref().is_some_and(|marker| may_hold(&marker.when)));
        (
            Self::new(
                world.characters().filter_map(|it| Some(it.spawner?.name)),
                spawners().map(|(name, _)| name),
            ),
            Self::new(
                world.markers().find(Query::all()).map(|marker| marker.actor().name),
                markers.map(|(name, _)| name),
            ),
        )
    }

    fn new(live: impl Iterator<Item = &'a str>, possible: impl Iterator<Item = &'a str>) -> Self {
        let live = sorted(live);
        let mut possible = sorted(possible.filter(|name| live.binary_search(name).is_err()));
        possible.dedup();
        Self { live, possible }
    }

    fn line(&self, label: &str) -> String {
        let possible = (!self.possible.is_empty()).then(|| format!("; possible: {}", sample(&self.possible)));
        row(label, sample(&self.live) + &possible.unwrap_or_default())
    }
}

/// The group of the prefab that a spawner spawns.
pub(super) fn prefab_of(fixture: &Fixture, pack: &Pack) -> Option<GroupId> {
    Some(pack.root(pack.find_root(AssetId::prefab(&fixture.spawner.as_ref()?.prefab))?).group)
}

/// The highest state of an actor on these layers.
fn cap(layers: &[LayerId], world: &World) -> State {
    let states = layers.iter().map(|&layer| world.layer_state(layer));
    if world.settings().layer_logic == LayerLogic::Or { states.max() } else { states.min() }
        .unwrap_or(State::Activated)
}

impl Outcome for Preview<'_> {
    fn lines(&self) -> Vec<String> {
        let Bytes { unlayered, activated, loaded, spawned, total } = self.bytes;
        let [unlayered, activated, loaded, spawned, total] =
            [unlayered, activated, loaded, spawned, total].map(size);
        let mut lines = vec![
            row("schedules", sample(&self.schedules)),
            row("environment", Plain::sample(&self.environment)),
        ];
        lines.extend(self.layers.iter().map(|(name, Layer { state, actors, bytes })| {
            row("layer", format_args!("{name}: {state}, {}, {}", counted(*actors, "actor"), size(*bytes)))
        }));
        lines.extend([
            row("activated", sample(&self.activated)),
            row("loaded", sample(&self.loaded)),
            row("on no layer", counted(self.other_actors, "actor")),
            self.spawners.line("spawners"),
            self.markers.line("markers"),
            row("in memory", format_args!("{total}: {unlayered} on no layer, {activated} activated, {loaded} loaded, {spawned} spawned")),
        ]);
        lines
    }
}
