//! The coarser meshes of a node: those that `MSFT_lod` lists, or else those that are named for it.

use super::schema::Document;
use super::{Importer, with_item};
use crate::model::error::{Result, ensure};
use crate::model::lods::Lods;

pub(super) fn find(document: &Document) -> Lods {
    let drawn = || document.nodes.iter().enumerate().filter(|(_, node)| node.mesh.is_some());
    let mut lods = Lods::by_name(drawn().filter_map(|(at, node)| Some((at, node.name.as_deref()?))));
    drawn().for_each(|(at, node)| lods.set(at, node.extensions.lod.ids.clone()));
    lods
}

impl Importer<'_> {
    /// Gives the draft's `mesh` the LODs of the node that draws it, unless another node has.
    /// They are drawn with that node's skeleton and morph weights, so they have to suit those.
    pub(super) fn add_lods(&mut self, node: usize, mesh: usize) -> Result<()> {
        let Document { nodes, meshes, .. } = self.document;
        if self.draft.has_lods(mesh) {
            return Ok(());
        }
        let targets = self.draft.primitives_of(mesh).next().map_or(0, |it| it.morph_targets.len());
        for coarser in self.lods.of(node).to_vec() {
            with_item("LOD node", nodes, coarser, |own| {
                // A last LOD with nothing in it is how some exporters hide a distant node.
                let (Some(own), skin) = (own.mesh, own.skin) else { return Ok(()) };
                if let Some(skin) = skin {
                    let is_shared =
                        nodes[node].skin.map_or(Ok(false), |full| self.are_one_skin(skin, full))?;
                    ensure!(is_shared, "its skin is not that of the full mesh");
                }
                with_item("mesh", meshes, own, |own| {
                    for count in own.primitives.iter().map(|it| it.targets.len()).filter(|&count| count > 0) {
                        ensure!(
                            count == targets,
                            "it has {count} morph targets, and the full mesh has {targets}"
                        );
                    }
                    let primitives = own.primitives.iter().filter_map(|it| self.primitive(it).transpose());
                    let primitives = primitives.collect::<Result<_>>()?;
                    self.draft.add_lod(mesh, primitives, own.weights.clone())
                })
            })?;
        }
        Ok(())
    }

    /// Whether a node's mesh is left to another node to draw.
    pub(super) fn is_stand_in(&mut self, node: usize) -> Result<bool> {
        let own = &self.document.nodes[node];
        ensure!(!own.extensions.lod.ids.contains(&node), "it is among its own LODs");
        if own.mesh.is_none() && !own.extensions.lod.ids.is_empty() {
            self.draft
                .warnings
                .push(format!("node {node} has `MSFT_lod` but no mesh, so its LODs are left out"));
        }
        Ok(self.lods.is_stand_in(node))
    }
}
