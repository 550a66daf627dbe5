//! Warns of heavy cells, by an estimate of what each takes in memory with all that it needs.

use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::Transform;
use foldhash::{HashMap, HashSet};

use super::{Survey, worst};
use crate::detail::Part;
use crate::diagnostic::quoted;
use crate::import::Imported;
use crate::model::Image;
use crate::partition::Cell;
use crate::source::{Actor, ActorIndex, Solid};

const MIB: f64 = (1 << 20) as f64;
/// About what an actor adds to its cell, in bytes.
const ACTOR_BYTES: usize = 128;
/// The links that are followed for all cells together, and the least for each. Cells that share a web of
/// assets would otherwise take quadratic time; a weight that is cut short is too low.
const ALL_STEPS: usize = 1 << 26;
const MIN_STEPS: usize = 256;

/// A place in [`Needs::parts`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PartIndex(usize);

/// The files, meshes and images of a world, and what links to them. The assets' entries come first.
#[derive(Default)]
struct Needs {
    /// Each with its bytes and its links.
    parts: Vec<(u64, Vec<PartIndex>)>,
    models: Vec<PartIndex>,
    clips: Vec<PartIndex>,
    colliders: HashMap<Solid, PartIndex>,
}

impl Survey<'_> {
    pub(super) fn warn_of_heavy_cells(&self, jobs: &Scheduler) {
        let (needs, thresholds) = (Needs::of(self.world), self.world.thresholds);
        let everything: u64 = needs.parts.iter().map(|&(bytes, _)| bytes).sum();
        let steps = (ALL_STEPS / self.cells.len().max(1)).max(MIN_STEPS);
        let cases = jobs.map(self.cells, |cell| {
            let own: u64 = cell.actors.iter().map(|&actor| own_bytes(self.actor(actor))).sum();
            let by_count = cell.actors.len() as f64 / thresholds.cell_actors;
            if by_count <= 1.0 && (own + everything) as f64 <= thresholds.cell_mib * MIB {
                return None;
            }
            let (bytes, heaviest) = self.weigh(cell, &needs, steps);
            let by_bytes = bytes as f64 / MIB / thresholds.cell_mib;
            let key = if by_bytes > by_count { "cell_mib" } else { "cell_actors" };
            Some((by_bytes.max(by_count), (cell, bytes, heaviest, key)))
        });
        for ((cell, bytes, (most, heaviest), key), others) in worst(cases.into_iter().flatten()) {
            let (name, count, actor) = (self.name(cell, true), cell.actors.len(), self.actor(heaviest));
            let (all, most, id) = (bytes as f64 / MIB, most as f64 / MIB, quoted(&actor.id));
            let actors = if count == 1 { "actor" } else { "actors" };
            self.diagnostics
                .warning(
                    actor.origin,
                    format!(
                        "the cell {name} has {count} {actors} and needs {all:.1} MiB, of which {id} \
                         brings {most:.1}{others}"
                    ),
                )
                .help(format!(
                    "use smaller cells, lighter models, scatters or `streaming_links`, or raise \
                     `{key}` in `[check]`"
                ));
        }
    }

    /// The bytes of `cell`, and the actor that adds the most to those before it.
    fn weigh(&self, cell: &Cell, needs: &Needs, mut steps: usize) -> (u64, (u64, ActorIndex)) {
        let (mut seen, mut open) = (HashSet::default(), Vec::new());
        let (mut total, mut heaviest) = (0, (0, cell.actors[0]));
        for &index in &cell.actors {
            let actor = self.actor(index);
            open.extend(actor.model.map(|model| needs.models[model.index()]));
            open.extend(actor.assets.iter().map(|asset| PartIndex(asset.index())));
            open.extend(actor.clips.iter().map(|clip| needs.clips[clip.index()]));
            open.extend(
                actor.collider.or_else(|| self.world.footing(actor)).map(|solid| needs.colliders[&solid]),
            );
            let mut added = own_bytes(actor);
            while let Some(part) = open.pop() {
                if seen.insert(part) {
                    let (bytes, links) = &needs.parts[part.0];
                    let followed = &links[..links.len().min(steps)];
                    open.extend(followed);
                    (added, steps) = (added + bytes, steps - followed.len());
                }
            }
            total += added;
            if added > heaviest.0 {
                heaviest = (added, index);
            }
        }
        (total, heaviest)
    }
}

impl Needs {
    fn of(world: &Imported) -> Self {
        let mut needs = Self { parts: vec![(0, Vec::new()); world.assets.len()], ..Self::default() };
        let mut files = HashMap::<&Path, _>::default();
        for (place, asset) in world.assets.iter().enumerate() {
            let file = *files.entry(&asset.file.path).or_insert_with(|| needs.add(asset.file.len, []));
            let links = asset.links.iter().map(|link| PartIndex(link.index()));
            needs.parts[place].1 = [file].into_iter().chain(links).collect();
        }
        let mut meshes = Vec::new();
        // Finer levels give way to cells.
        let coarsest = |part, whole| world.detail.find(part).map_or(whole, |(_, it)| it.stages[0].bytes.len);
        for (file, (_, content)) in world.files.iter().enumerate() {
            let images = Vec::from_iter(content.images.iter().enumerate().map(|(at, image)| {
                let mut add = |whole| needs.add(coarsest(Part::Image(file, at), whole), []);
                match image {
                    Image::File { path, len } => *files.entry(path).or_insert_with(|| add(*len)),
                    Image::Embedded { bytes, .. } => add(bytes.len),
                }
            }));
            meshes.push(Vec::from_iter(content.meshes.iter().enumerate().map(|(at, mesh)| {
                let used = mesh.materials.iter().flat_map(|&material| &content.materials[material].images);
                needs.add(coarsest(Part::Mesh(file, at), mesh.bytes.len), used.map(|&image| images[image]))
            })));
        }
        for model in &world.models {
            let part = needs.add(0, model.instances.iter().map(|&(mesh, _)| meshes[model.file][mesh]));
            needs.models.push(part);
        }
        for named in &world.clips {
            let part =
                needs.add(named.clip.map_or(0, |at| world.files[named.file].1.scene.clips[at].bytes.len), []);
            needs.clips.push(part);
        }
        for (&solid, digest) in &world.colliders {
            let part = needs.add(digest.len, []);
            needs.colliders.insert(solid, part);
        }
        needs
    }

    fn add(&mut self, bytes: u64, links: impl IntoIterator<Item = PartIndex>) -> PartIndex {
        let mut links = Vec::from_iter(links);
        links.sort_unstable_by_key(|link| link.0);
        links.dedup();
        self.parts.push((bytes, links));
        PartIndex(self.parts.len() - 1)
    }
}

fn own_bytes(actor: &Actor) -> u64 {
    let samples = actor.terrain.as_ref().map_or(0, |tile| size_of_val(&tile.samples[..]));
    (ACTOR_BYTES + actor.instances.len() * size_of::<Transform>() + samples) as u64
}
