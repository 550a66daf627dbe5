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
    pub(super) fn add_lods(&mut self, node: usize, mesh: usize) -> Result<()> {
        let Document { nodes, meshes, .. } = self.document;
        if self.draft.has_lods(mesh) {
            return Ok(());
        }
        for coarser in self.lods.of(node).to_vec() {
            with_item("LOD node", nodes, coarser, |own| {
                // A last LOD with nothing in it is how some exporters hide a distant node.
                let Some(own) = own.mesh else { return Ok(()) };
                with_item("mesh", meshes, own, |own| {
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
