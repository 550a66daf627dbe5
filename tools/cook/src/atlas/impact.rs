//! Which actors some changed files affect. It takes time linear in the world.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostics, Location};
use crate::import::Imported;
use crate::source::{ActorIndex, Omission, Solid};

/// The changed files and folders.
struct Changes<'a> {
    paths: HashSet<PathBuf>,
    texts: &'a Diagnostics,
    /// The answer for each text so far, so that the disk is asked once a file and not once an actor.
    known: HashMap<&'a Path, bool>,
}

impl Changes<'_> {
    fn has_file(&self, path: &Path) -> bool {
        real(path).ancestors().any(|path| self.paths.contains(path))
    }

    fn has_text(&mut self, at: Location) -> bool {
        let path = self.texts.path(at);
        let answer = self.known.get(path).copied().unwrap_or_else(|| self.has_file(path));
        self.known.insert(path, answer);
        answer
    }
}

/// Whether each is affected: the world's actors, and then those that it omits.
pub(super) fn of<'a>(
    files: impl Iterator<Item = &'a Path>,
    world: &Imported,
    texts: &Diagnostics,
) -> Vec<bool> {
    let mut changes = Changes { paths: files.map(real).collect(), texts, known: HashMap::default() };
    let (actors, omitted) = (&world.actors, &world.provenance.omitted);
    if world.provenance.settings.iter().any(|&at| changes.has_text(at)) {
        return vec![true; actors.len() + omitted.len()];
    }

    let rewritten = rewritten(world, &mut changes);
    let models = Vec::from_iter(world.files.iter().map(|(file, content)| {
        content.companions.iter().chain([&file.path]).any(|path| changes.has_file(path))
    }));
    let clips = world.clips.iter().filter(|clip| models[clip.file]).map(|clip| &*clip.name).collect();
    let assets = assets(world, &clips, &mut changes);
    let mut affected = Vec::from_iter(actors.iter().zip(&rewritten).map(|(actor, &rewritten)| {
        rewritten
            || actor
                .model
                .into_iter()
                .chain(actor.collider.and_then(Solid::model))
                .any(|model| models[world.models[model.index()].file])
            || actor.clips.iter().any(|clip| models[world.clips[clip.index()].file])
            || actor.assets.iter().any(|asset| assets[asset.index()])
    }));
    for derived in &world.provenance.derived {
        if derived.files.iter().any(|file| changes.has_file(&world.folder.join(file)))
            || derived.ground.is_some_and(|at| changes.has_text(at))
        {
            affected[derived.actors.clone()].fill(true);
        }
    }
    for (place, actor) in actors.iter().enumerate() {
        affected[place] |= actor.merged.iter().any(|member| affected[member.index()]);
    }

    let of_omitted = Vec::from_iter(omitted.iter().map(|omitted| {
        changes.has_text(omitted.origin)
            || omitted.instance.is_some_and(|instance| rewritten[instance.index()])
            || matches!(omitted.omission, Omission::Packed(Some(batch)) if affected[batch.index()])
    }));
    [affected, of_omitted].concat()
}

/// By actor: whether a changed file describes it, an instance above it or what it is attached to.
fn rewritten(world: &Imported, changes: &mut Changes<'_>) -> Vec<bool> {
    // The batches of a packed instance are made from every prefab inside it.
    let packed = world.provenance.omitted.iter().filter(|it| matches!(it.omission, Omission::Packed(_)));
    let repacked: HashSet<ActorIndex> =
        packed.filter(|child| changes.has_text(child.origin)).filter_map(|child| child.instance).collect();
    let mut rewritten = Vec::<bool>::with_capacity(world.actors.len());
    for actor in &world.actors {
        let is_inherited = actor.instance.iter().chain(&actor.parent).any(|above| rewritten[above.index()]);
        let is_repacked = actor.instance.is_some_and(|instance| repacked.contains(&instance));
        rewritten.push(is_inherited || is_repacked || changes.has_text(actor.origin));
    }
    rewritten
}

/// By asset: whether its entry or its file has changed, or that of any asset that it requires.
fn assets(world: &Imported, clips: &HashSet<&str>, changes: &mut Changes<'_>) -> Vec<bool> {
    let (mut required_by, mut open) = (vec![Vec::new(); world.assets.len()], Vec::new());
    for (place, asset) in world.assets.iter().enumerate() {
        asset.links.iter().for_each(|link| required_by[link.index()].push(place));
        if asset.files().iter().any(|file| changes.has_file(file))
            || clips.contains(&*asset.file.name)
            || !asset.file.in_base && changes.has_text(asset.file.origin)
        {
            open.push(place);
        }
    }
    let mut changed = vec![false; world.assets.len()];
    while let Some(asset) = open.pop() {
        if !std::mem::replace(&mut changed[asset], true) {
            open.extend(&required_by[asset]);
        }
    }
    changed
}

/// The one spelling of a path. A texture may be missing, so its folder is resolved in its place.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolve = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}
