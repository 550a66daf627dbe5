//! The default scene: what each of its nodes carries, and the copies of those that draw.

use glam::{DAffine3, Vec4};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::schema::{self, Instancing};
use super::tree::{Tree, compose, fits_f32};
use super::{Importer, with_item};
use crate::model::Node;
use crate::model::draft::Draft;
use crate::model::error::{Result, ensure};

impl Importer<'_> {
    pub(super) fn default_scene(mut self) -> Result<Draft> {
        let (nodes, mut tree) = (&self.document.nodes, Tree::of(self.document)?);
        // A skin has to suit every LOD of its mesh, and a later node may give it those.
        for (index, _) in tree.placed() {
            with_item("node", nodes, index, |node| {
                let drawn = node.mesh.filter(|_| !self.lods.is_stand_in(index));
                let mesh = drawn.map(|mesh| self.mesh(mesh)).transpose()?.flatten();
                mesh.map_or(Ok(()), |mesh| self.add_lods(index, mesh))
            })?;
        }
        for (index, place) in tree.placed() {
            with_item("node", nodes, index, |node| self.node(node, (index, place), &mut tree))?;
        }
        self.animations(&tree)?;
        let Draft { nodes, scene, warnings, .. } = &mut self.draft;
        if nodes.is_empty() && scene.lights.is_empty() && scene.clips.is_empty() {
            warnings.push("the default scene draws nothing".into());
        }
        scene.tree = tree.branches;
        Ok(self.draft)
    }

    fn node(&mut self, node: &schema::Node, (index, place): (usize, usize), tree: &mut Tree) -> Result<()> {
        tree.branches[place].light =
            node.extensions.light.as_ref().map(|it| self.light(it.light)).transpose()?;
        if self.is_stand_in(index)? {
            tree.branches[place].is_lod = true;
            return Ok(());
        }
        let Some(mesh) = node.mesh.map(|mesh| self.mesh(mesh)).transpose()?.flatten() else {
            return Ok(());
        };
        let instances = match &node.extensions.instancing {
            Some(instancing) => instances(instancing, self.buffers)?,
            None => vec![DAffine3::IDENTITY],
        };
        let skeleton = node.skin.map(|skin| self.skin(skin, mesh, tree)).transpose()?.flatten();
        let branch = &mut tree.branches[place];
        let transform = branch.transform;
        ensure!(instances.iter().all(|&it| fits_f32(transform * it)), "its transform is not finite");
        (branch.drawn, branch.skeleton) = (Some(self.draft.nodes.len()), skeleton);
        branch.morph_weights.clone_from(&node.weights);
        self.draft.nodes.push(Node { name: node.name.clone(), index, transform, mesh, instances });
        Ok(())
    }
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
