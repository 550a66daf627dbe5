//! The nodes of the default scene, each followed by its descendants.
//!
//! The walk keeps its own stack and visits a node once, so no depth overflows it and no cycle holds it.

use cellstream::pack::model::Pose;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::schema::{self, Document};
use super::with_item;
use crate::model::draft::unique_names;
use crate::model::error::{Result, ensure, invalid};
use crate::model::scene::{Branch, pose_of};

pub(super) struct Tree {
    pub branches: Vec<Branch>,
    /// By node of the document: its position in `branches`, if it is in the scene.
    pub places: Vec<Option<usize>>,
    /// By node of the document.
    pub names: Vec<String>,
}

impl Tree {
    /// A file with no scene shows all its nodes.
    pub(super) fn of(document: &Document) -> Result<Self> {
        let (nodes, scene) = (&document.nodes, document.default_scene());
        let mut pending = Vec::from_iter(
            match scene {
                Some(scene) => with_item("scene", &document.scenes, scene, |scene| Ok(scene.nodes.clone()))?,
                None => parentless(nodes),
            }
            .into_iter()
            .rev()
            .map(|root| (root, None)),
        );
        let names = unique_names(nodes.iter().map(|node| node.name.as_deref().unwrap_or_default()));
        let (mut branches, mut places) = (Vec::<Branch>::new(), vec![None; nodes.len()]);
        while let Some((index, parent)) = pending.pop() {
            with_item("node", nodes, index, |node| {
                let place = branches.len();
                ensure!(places[index].replace(place).is_none(), "it is in a cycle or has two parents");
                let local = local_transform(node)?;
                let transform = parent.map_or(local.0, |parent: usize| branches[parent].transform * local.0);
                ensure!(fits_f32(transform), "its transform is not finite");
                branches.push(Branch {
                    end: place + 1,
                    ..Branch::new(names[index].clone(), parent, local, transform)
                });
                pending.extend(node.children.iter().rev().map(|&child| (child, Some(place))));
                Ok(())
            })?;
        }
        ensure!(scene.is_some() || branches.len() == nodes.len(), "the nodes form a cycle");
        for place in (0..branches.len()).rev() {
            if let Some(parent) = branches[place].parent {
                branches[parent].end = branches[parent].end.max(branches[place].end);
            }
        }
        Ok(Self { branches, places, names })
    }

    /// Each node of the scene in the order of the document, with its position in `branches`.
    pub(super) fn placed(&self) -> Vec<(usize, usize)> {
        self.places.iter().enumerate().filter_map(|(index, &place)| Some((index, place?))).collect()
    }
}

fn parentless(nodes: &[schema::Node]) -> Vec<usize> {
    let children: foldhash::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
    (0..nodes.len()).filter(|index| !children.contains(index)).collect()
}

fn local_transform(node: &schema::Node) -> Result<(DAffine3, Pose)> {
    let Some(matrix) = node.matrix.as_deref().map(DMat4::from_cols_array) else {
        let (translation, rotation) =
            (DVec3::from(node.translation), node.rotation.map_or(DVec4::W, DVec4::from));
        let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
        let local = compose(translation, rotation, scale)?;
        // A clip may replace one part, so the signs of the scale must stay as they are written.
        let rotation = rotation.normalize().as_vec4().to_array();
        return Ok((local, Pose { translation: translation.as_vec3(), rotation, scale: scale.as_vec3() }));
    };
    ensure!(matrix.row(3).abs_diff_eq(DVec4::W, 1e-4), "its matrix ends in the row {}", matrix.row(3));
    let local = DAffine3::from_mat4(matrix);
    Ok((local, pose_of(local)))
}

pub(super) fn compose(translation: DVec3, rotation: DVec4, scale: DVec3) -> Result<DAffine3> {
    let unit = rotation.try_normalize().ok_or_else(|| invalid!("{rotation} is not a rotation"))?;
    Ok(DAffine3::from_scale_rotation_translation(scale, DQuat::from_vec4(unit), translation))
}

/// Transforms are stored as f32.
pub(super) fn fits_f32(transform: DAffine3) -> bool {
    transform.to_cols_array().iter().all(|&value| (value as f32).is_finite())
}
