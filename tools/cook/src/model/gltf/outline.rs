//! A scene as a level sees it: where each node is, what it carries, and its custom properties. No buffer is read.

use foldhash::HashSet;
use glam::DAffine3;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::container::Container;
use super::json::Json;
use super::schema::{Document, Mesh};
use super::tree::Tree;
use super::{check_support, lods, with_item};
use crate::model::draft::unique_names;
use crate::model::error::{Result, ensure};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Those of the scene itself, as JSON.
    pub extras: String,
    /// Each after its parent.
    pub nodes: Vec<Placement>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Placement {
    /// As it is written, or `#` and its index.
    pub name: String,
    pub parent: Option<usize>,
    /// From the node to the scene.
    pub transform: DAffine3,
    /// What follows `#` in the name of the model of what it alone carries.
    pub part: Option<String>,
    pub has_mesh: bool,
    /// It is a group, a joint, a camera or a LOD, and so marks no place of its own accord.
    pub is_structure: bool,
    /// As JSON.
    pub extras: String,
}

/// Only an outline reads these, so an import spends nothing on them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotations {
    scenes: Vec<Annotation>,
    nodes: Vec<Annotation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotation {
    extras: Value,
    camera: Option<usize>,
}

pub(in crate::model) fn parse(bytes: &[u8], max_name_bytes: usize) -> Result<Outline> {
    let json = Json::new(Container::open(bytes)?.json)?;
    check_support(json.parse()?)?;
    let (document, annotations): (Document, Annotations) = (json.parse()?, json.parse()?);
    let tree = Tree::of(&document)?;
    let meshes = unique_names(document.meshes.iter().map(|mesh| mesh.name.as_deref().unwrap_or_default()));
    let joints: HashSet<_> = document.skins.iter().flat_map(|skin| &skin.joints).collect();
    let channels = document.animations.iter().flat_map(|animation| &animation.channels);
    let animated: HashSet<_> = channels.filter_map(|channel| channel.target.node).collect();
    let part_of_mesh = |name: &String| {
        // Each node that draws the mesh repeats its name.
        ensure!(name.len() <= max_name_bytes, "its name is over the limit of {max_name_bytes} bytes");
        Ok(format!("mesh/{name}"))
    };
    let lods = lods::find(&document);
    let mut placed = tree.placed();
    placed.sort_unstable_by_key(|&(_, place)| place);
    let placement = |(index, place): (usize, usize)| {
        with_item("node", &document.nodes, index, |node| {
            let (branch, Annotation { extras, camera }) = (&tree.branches[place], &annotations.nodes[index]);
            // A clip finds its node by name, and the model of a bare mesh has none.
            let has_its_own = animated.contains(&index)
                || node.skin.is_some()
                || !node.weights.is_empty()
                || node.extensions.instancing.is_some();
            let is_drawn =
                |mesh: &Mesh| mesh.primitives.iter().any(|it| it.attributes.contains_key("POSITION"));
            let is_lod = lods.is_stand_in(index);
            let mesh = node.mesh.filter(|&mesh| !is_lod && document.meshes.get(mesh).is_none_or(is_drawn));
            let part = match mesh {
                _ if node.extensions.light.is_some() => Some(format!("node/{}", branch.name)),
                Some(_) if has_its_own => Some(format!("node/{}", branch.name)),
                Some(mesh) => Some(with_item("mesh", &meshes, mesh, part_of_mesh)?),
                None => None,
            };
            Ok(Placement {
                name: node
                    .name
                    .clone()
                    .filter(|name| !name.is_empty())
                    .unwrap_or_else(|| branch.name.clone()),
                parent: branch.parent,
                transform: branch.transform,
                part,
                has_mesh: mesh.is_some(),
                is_structure: is_lod
                    || !node.children.is_empty()
                    || camera.is_some()
                    || joints.contains(&index),
                extras: extras.to_string(),
            })
        })
    };
    let extras = document.default_scene().map(|scene| annotations.scenes[scene].extras.to_string());
    Ok(Outline {
        extras: extras.unwrap_or_default(),
        nodes: placed.into_iter().map(placement).collect::<Result<_>>()?,
    })
}
