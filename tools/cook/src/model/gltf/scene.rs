//! The default scene, flattened: each mesh node with its transform to the scene, and its instances.
//!
//! The walk keeps its own stack and visits a node once, so no depth overflows it and no cycle holds it.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec4};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::schema::{self, Document, Instancing};
use super::{Importer, with_item};
use crate::model::Node;
use crate::model::draft::Draft;
use crate::model::error::{Result, ensure, invalid};

impl Importer<'_> {
    pub(super) fn default_scene(mut self) -> Result<Draft> {
        let nodes = &self.document.nodes;
        for (index, transform) in place_nodes(self.document)?.into_iter().enumerate() {
            if let Some(transform) = transform {
                with_item("node", nodes, index, |node| self.node(node, index, transform))?;
            }
        }
        if self.draft.nodes.is_empty() {
            self.draft.warnings.push("the default scene draws nothing".into());
        }
        Ok(self.draft)
    }

    fn node(&mut self, node: &schema::Node, index: usize, transform: DAffine3) -> Result<()> {
        if self.is_stand_in(index)? {
            return Ok(());
        }
        let Some(mesh) = node.mesh.map(|mesh| self.mesh(mesh)).transpose()?.flatten() else {
            return Ok(());
        };
        self.add_lods(index, mesh)?;
        let instances = match &node.extensions.instancing {
            Some(instancing) => instances(instancing, self.buffers)?,
            None => vec![DAffine3::IDENTITY],
        };
        ensure!(instances.iter().all(|&it| fits_f32(transform * it)), "its transform is not finite");
        self.draft.nodes.push(Node { name: node.name.clone(), index, transform, mesh, instances });
        Ok(())
    }
}

/// The transform to the scene of each node that is in it. A file with no scene shows all its nodes.
fn place_nodes(document: &Document) -> Result<Vec<Option<DAffine3>>> {
    let scene = document.scene.or((!document.scenes.is_empty()).then_some(0));
    let roots = match scene {
        Some(scene) => with_item("scene", &document.scenes, scene, |scene| Ok(scene.nodes.clone()))?,
        None => parentless(&document.nodes),
    };
    let mut placed = vec![None; document.nodes.len()];
    let mut pending = vec![(&roots, DAffine3::IDENTITY)];
    while let Some((siblings, parent)) = pending.pop() {
        for &index in siblings {
            with_item("node", &document.nodes, index, |node| {
                let transform = parent * local_transform(node)?;
                let earlier = placed[index].replace(transform);
                ensure!(earlier.is_none(), "it is in a cycle or has two parents");
                pending.push((&node.children, transform));
                Ok(())
            })?;
        }
    }
    ensure!(scene.is_some() || placed.iter().all(Option::is_some), "the nodes form a cycle");
    Ok(placed)
}

fn parentless(nodes: &[schema::Node]) -> Vec<usize> {
    let children: foldhash::HashSet<_> = nodes.iter().flat_map(|node| &node.children).collect();
    (0..nodes.len()).filter(|index| !children.contains(index)).collect()
}

fn local_transform(node: &schema::Node) -> Result<DAffine3> {
    let Some(matrix) = node.matrix.as_deref().map(DMat4::from_cols_array) else {
        let rotation = node.rotation.map_or(DVec4::W, DVec4::from);
        return compose(node.translation.into(), rotation, node.scale.map_or(DVec3::ONE, DVec3::from));
    };
    ensure!(matrix.row(3).abs_diff_eq(DVec4::W, 1e-4), "its matrix ends in the row {}", matrix.row(3));
    Ok(DAffine3::from_mat4(matrix))
}

fn compose(translation: DVec3, rotation: DVec4, scale: DVec3) -> Result<DAffine3> {
    let unit = rotation.try_normalize().ok_or_else(|| invalid!("{rotation} is not a rotation"))?;
    Ok(DAffine3::from_scale_rotation_translation(scale, DQuat::from_vec4(unit), translation))
}

/// Instances are stored as f32.
fn fits_f32(transform: DAffine3) -> bool {
    transform.to_cols_array().iter().all(|&value| (value as f32).is_finite())
}

fn instances(Instancing { attributes }: &Instancing, buffers: &Buffers<'_>) -> Result<Vec<DAffine3>> {
    let first = attributes.values().next().map(|&accessor| buffers.accessor(accessor)).transpose()?;
    let count = first.map_or(1, |elements| elements.count);
    ensure!(count > 0, "its list of instances is empty");
    buffers.allowance.spend(count, size_of::<DAffine3>())?;
    let column = |name: &str, components: u8, default: Vec4| {
        let elements = attributes.get(name).map(|&accessor| buffers.accessor(accessor)).transpose()?;
        let fits = |it: &Elements<'_>| (it.count, it.format.components) == (count, components);
        ensure!(
            elements.iter().all(fits),
            "`{name}` is not one `VEC{components}` for each of {count} instances"
        );
        Ok(move |nth| elements.as_ref().map_or(default, |elements| elements.floats(nth)).as_dvec4())
    };
    let translation = column("TRANSLATION", 3, Vec4::ZERO)?;
    let rotation = column("ROTATION", 4, Vec4::W)?;
    let scale = column("SCALE", 3, Vec4::ONE)?;
    (0..count).map(|nth| compose(translation(nth).truncate(), rotation(nth), scale(nth).truncate())).collect()
}
