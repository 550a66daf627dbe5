//! Finds how a world's cells have changed since the last frame.

use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::frame::{Cell, Change, Group};
use crate::pack::{Bounds, GroupId};
use crate::stream::{Sector, Standing, Streamer};
use crate::{CellId, Reason, World};

/// The most actors and groups that are named for a cell.
const ACTORS: usize = 200;
const GROUPS: usize = 48;
/// How far an actor's own cell moves before that is recorded, in metres.
const STRIDE: f64 = 2.0;

/// What a change is a change of.
type Signs = (Standing, bool, Option<Discriminant<Reason>>, GroupId);

#[derive(Debug)]
struct Seen {
    cell: Arc<Cell>,
    signs: Signs,
    bounds: Bounds,
    look: u64,
}

/// The names that hold for a whole recording.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub world: String,
    pub grids: Vec<String>,
    /// That of the thread that records.
    pub thread: String,
}

#[derive(Debug, Default)]
pub(super) struct Watcher {
    pub names: Names,
    seen: HashMap<CellId, Seen>,
    groups: HashMap<GroupId, Weak<Group>>,
    looks: u64,
}

impl Watcher {
    pub(super) fn look(&mut self, world: &World) -> (Vec<Change>, Vec<Sector>) {
        let (streamer, settings, mut changes, mut lobes) =
            (world.streamer(), world.settings(), Vec::new(), Vec::new());
        self.looks += 1;
        if self.names.grids.len() != settings.grids.len() || self.names.world != settings.name {
            let grids = settings.grids.iter().map(|grid| grid.name.clone()).collect();
            self.names = Names {
                world: settings.name.clone(),
                grids,
                thread: std::thread::current().name().unwrap_or_default().into(),
            };
        }
        for (id, standing) in streamer.standings() {
            changes.extend(self.follow(id, standing, world));
        }
        for (id, Seen { cell, bounds, .. }) in self.seen.extract_if(|_, seen| seen.look != self.looks) {
            changes.push(Change { id, cell, standing: None, is_late: false, why: String::new(), bounds });
        }
        streamer.for_each_sector(|sector| lobes.push(sector));
        (changes, lobes)
    }

    fn follow(&mut self, id: CellId, standing: Standing, world: &World) -> Option<Change> {
        let (streamer, info) = (world.streamer(), world.cell(id));
        let reason = (!matches!(standing, Standing::Activated | Standing::Prefetched))
            .then(|| world.explain(id))
            .flatten();
        let signs = (standing, streamer.is_late(id), reason.as_ref().map(discriminant), info.group);
        let is_there = |standing| matches!(standing, Standing::Loaded | Standing::Activated);
        let kept = match self.seen.get_mut(&id) {
            Some(seen)
                if seen.signs == signs
                    && seen.bounds.min.abs_diff_eq(info.bounds.min, STRIDE) | info.bounds.is_empty() =>
            {
                seen.look = self.looks;
                return None;
            }
            Some(seen) if seen.signs.3 == info.group && is_there(seen.signs.0) == is_there(standing) => {
                Some(seen.cell.clone())
            }
            _ => None,
        };
        let cell = kept.unwrap_or_else(|| {
            let actors = world.actors_in(id);
            Arc::new(Cell {
                name: world.cell_name(id),
                grid: info.place.map(|place| place.grid),
                is_proxy: world.is_proxy(id),
                actors: (actors.len(), actors.iter().take(ACTORS).map(|actor| actor.name().into()).collect()),
                groups: if is_there(standing) { self.groups_of(info.group, streamer) } else { Vec::new() },
            })
        });
        self.seen.insert(id, Seen { cell: cell.clone(), signs, bounds: info.bounds, look: self.looks });
        let why = match (reason, standing) {
            (_, Standing::Prefetched) => "a source may soon want it, and there is memory to spare".into(),
            (Some(reason), _) => format!("{}, but {reason}", streamer.motive(id)),
            (None, _) => streamer.motive(id),
        };
        Some(Change { id, cell, standing: Some(standing), is_late: signs.1, why, bounds: info.bounds })
    }

    fn groups_of(&mut self, own: GroupId, streamer: &Streamer) -> Vec<Arc<Group>> {
        let (mut ids, mut groups) = (vec![own], Vec::new());
        while let Some(&id) = ids.get(groups.len()).filter(|_| groups.len() < GROUPS) {
            let (info, objects) = streamer.look_into(id);
            ids.extend(Vec::from_iter(info.needs.iter().take(GROUPS).filter(|need| !ids.contains(need))));
            let (name, objects) = objects.unwrap_or_default();
            let known = self
                .groups
                .get(&id)
                .and_then(Weak::upgrade)
                .filter(|it| it.name == name && it.bytes == info.len);
            let group = known.unwrap_or_else(|| Group { name: name.into(), objects, bytes: info.len }.into());
            self.groups.insert(id, Arc::downgrade(&group));
            groups.push(group);
        }
        groups
    }
}
