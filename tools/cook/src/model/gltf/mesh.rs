//! Meshes: each primitive becomes an index list, and one array for each attribute in its own format.

use cellstream::pack::model::{AttributeDescription, PrimitiveDescription};

use super::accessor::Elements;
use super::buffers::Buffers;
use super::draco::DracoMesh;
use super::schema::{AttributeMap, Primitive};
use super::topology::{self, TRIANGLES};
use super::{Importer, with_item};
use crate::model::error::{Result, ensure};

impl Importer<'_> {
    /// Where mesh `index` is in the draft, unless it has nothing to draw.
    pub(super) fn mesh(&mut self, index: usize) -> Result<Option<usize>> {
        if let Some(&done) = self.meshes.done.get(&index) {
            return Ok(done);
        }
        let added = with_item("mesh", &self.document.meshes, index, |mesh| {
            let name = self.meshes.names[index].clone();
            let mut primitives = Vec::new();
            for (nth, primitive) in mesh.primitives.iter().enumerate() {
                primitives.extend(self.primitive(primitive).map_err(|fault| fault.within("primitive", nth))?);
            }
            let (all, empty) = (mesh.primitives.len(), mesh.primitives.len() - primitives.len());
            if empty > 0 {
                self.draft
                    .warnings
                    .push(format!("`{name}` has nothing to draw in {empty} of {all} primitives"));
            }
            self.draft.add_mesh(name, primitives, mesh.weights.clone())
        })?;
        self.meshes.done.insert(index, added);
        Ok(added)
    }

    pub(super) fn primitive(&mut self, primitive: &Primitive) -> Result<Option<PrimitiveDescription>> {
        let Some(mut geometry) = geometry(primitive, self.buffers)? else {
            return Ok(None);
        };
        geometry.material = primitive.material.map(|material| self.material(material)).transpose()?;
        Ok(Some(geometry))
    }
}

fn geometry(primitive: &Primitive, buffers: &Buffers<'_>) -> Result<Option<PrimitiveDescription>> {
    let draco = primitive.extensions.draco.as_ref().map(|it| DracoMesh::decode(it, buffers)).transpose()?;
    let attributes = named(&primitive.attributes, |name, accessor| match &draco {
        Some(draco) => draco.attribute(name, accessor),
        None => buffers.accessor(accessor),
    })?;
    let Some((_, positions)) = attributes.iter().find(|(name, _)| *name == "POSITION") else {
        return Ok(None);
    };
    ensure!(positions.format.components == 3, "`POSITION` is not a `VEC3`");
    let vertex_count = positions.count;

    let (topology, mut indices) = match &draco {
        Some(draco) => topology::to_list(TRIANGLES, draco.indices()?)?,
        None => topology::to_list(
            primitive.mode.unwrap_or(TRIANGLES),
            indices(primitive, vertex_count, buffers)?,
        )?,
    };
    let used = topology::keep_used(&mut indices, vertex_count)?;
    if used.is_empty() {
        return Ok(None);
    }

    let gather = |attributes: Vec<(&str, Elements<'_>)>| -> Result<Vec<_>> {
        let gather_one = |(name, elements): (&str, Elements<'_>)| {
            let Elements { format, count, .. } = elements;
            ensure!(count == vertex_count, "`{name}` has {count} values for {vertex_count} vertices");
            buffers.allowance.spend(used.len(), format.stride())?;
            Ok(AttributeDescription { name: name.into(), format, bytes: elements.gather(&used) })
        };
        attributes.into_iter().map(gather_one).collect()
    };
    let target = |target| gather(named(target, |_, accessor| buffers.accessor(accessor))?);
    Ok(Some(PrimitiveDescription {
        topology,
        material: None,
        vertex_count: used.len() as u32,
        indices,
        attributes: gather(attributes)?,
        morph_targets: primitive.targets.iter().map(target).collect::<Result<_>>()?,
    }))
}

/// The indices as the file has them, or every vertex in turn.
fn indices(primitive: &Primitive, vertex_count: usize, buffers: &Buffers<'_>) -> Result<Vec<u32>> {
    let listed = primitive.indices.map(|accessor| buffers.accessor(accessor)).transpose()?;
    // In a strip or a fan, each index becomes a triangle.
    buffers.allowance.spend(listed.as_ref().map_or(vertex_count, |it| it.count), size_of::<[u32; 3]>())?;
    listed.map_or_else(|| Ok((0..vertex_count as u32).collect()), |listed| listed.indices())
}

fn named<'a>(
    attributes: &AttributeMap,
    read: impl Fn(&str, usize) -> Result<Elements<'a>>,
) -> Result<Vec<(&str, Elements<'a>)>> {
    attributes.iter().map(|(name, &accessor)| Ok((name.as_str(), read(name, accessor)?))).collect()
}
