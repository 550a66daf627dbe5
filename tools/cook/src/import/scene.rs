//! One model file as a whole world: each node that draws a mesh is an actor.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use glam::DAffine3;

use super::{Imported, Parts, import_file};
use crate::diagnostic::Diagnostics;
use crate::model::{Node, part_name};
use crate::source::{Actor, ModelIndex, NamedFile};
use crate::store::Store;

pub(super) fn import(path: &Path, store: Store, diagnostics: &mut Diagnostics) -> Imported {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let file =
        NamedFile { name, path: path.into(), len: 0, origin: diagnostics.whole_file(path), in_base: false };
    let (content, was_cached) = import_file(&file, &store, diagnostics);

    let mut world = Imported { folder: path.parent().unwrap_or(path).into(), store, ..Imported::default() };
    world.settings.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let (mut ids, mut known) = (HashSet::default(), HashMap::default());
    let (tree, parts) = (&content.scene.tree, Parts::new(0, &content));
    let branches: HashMap<_, _> = tree.iter().filter_map(|branch| Some((branch.drawn?, branch))).collect();
    for (at, node) in content.nodes.iter().enumerate() {
        // Nodes share a model unless they carry something of their own.
        let branch = branches[&at];
        let is_plain = branch.skeleton.or(branch.light).is_none() && branch.morph_weights.is_empty();
        let (sort, place, name) = if is_plain && node.instances == [DAffine3::IDENTITY] {
            ("mesh", node.mesh, &content.meshes[node.mesh].name)
        } else {
            ("node", at, &branch.name)
        };
        let model = *known.entry((sort, place)).or_insert_with(|| {
            let name = part_name(&file.name, sort, name);
            world.models.push(parts.model(&NamedFile { name, ..file.clone() }, diagnostics));
            ModelIndex(world.models.len() as u32 - 1)
        });
        let actor = Actor::new(unique_id(node, &mut ids), file.origin);
        world.actors.push(Actor { transform: node.transform, model: Some(model), ..actor });
    }
    drop(parts);
    world.files.push((file, content));
    world.were_cached.push(was_cached);
    world
}

/// The node's name, with `#` and its index if that is missing or taken.
fn unique_id(node: &Node, taken: &mut HashSet<String>) -> String {
    let mut id = node.name.clone().unwrap_or_default();
    while id.is_empty() || !taken.insert(id.clone()) {
        id = format!("{id}#{}", node.index);
    }
    id
}
