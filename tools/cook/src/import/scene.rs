//! One model file as a whole world: each node that draws a mesh is an actor.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use glam::DAffine3;

use super::{Imported, Placeable, import_file};
use crate::diagnostic::Diagnostics;
use crate::model::Node;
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
    for node in &content.nodes {
        // Nodes share a model unless they have copies of their own.
        let name = match node.instances[..] {
            [only] if only == DAffine3::IDENTITY => {
                format!("{}#mesh/{}", file.name, content.meshes[node.mesh].name)
            }
            _ => format!("{}#node/{}", file.name, node.index),
        };
        let model = *known.entry(name).or_insert_with_key(|name| {
            let instances = node.instances.iter().map(|&copy| (node.mesh, copy)).collect();
            world.models.push(Placeable::new(name.clone(), (0, &content), instances));
            ModelIndex(world.models.len() as u32 - 1)
        });
        let actor = Actor::new(unique_id(node, &mut ids), file.origin);
        world.actors.push(Actor { transform: node.transform, model: Some(model), ..actor });
    }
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
