//! Skins: each becomes a skeleton that can be posed without its model.

use cellstream::pack::Transform;
use cellstream::pack::model::{Joint, NodeId, Semantic, SkeletonDescription};
use foldhash::HashMap;
use glam::{DAffine3, Mat4};

use super::schema::Skin;
use super::tree::Tree;
use super::{Importer, with_item};
use crate::model::error::{Result, ensure};

impl Importer<'_> {
    /// Where skin `index`, which deforms that `mesh` of the draft, is among the skeletons; unless its joints
    /// are not all in the scene.
    pub(super) fn skin(&mut self, index: usize, mesh: usize, tree: &Tree) -> Result<Option<usize>> {
        with_item("skin", &self.document.skins, index, |skin| {
            let (needed, count) = (self.joints_needed(mesh), skin.joints.len());
            ensure!(needed <= count, "it has {count} joints, and the mesh needs {needed}");
            if let Some(&done) = self.skins.done.get(&index) {
                return Ok(done);
            }
            let (name, place) = (self.skins.names[index].clone(), self.draft.scene.skeletons.len());
            let added = match self.skeleton(skin, tree)? {
                Some(bytes) => {
                    self.draft.scene.skeletons.push((name, bytes));
                    skin.joints
                        .iter()
                        .for_each(|&joint| self.skeletons_of.entry(joint).or_default().push(place));
                    Some(place)
                }
                None => {
                    self.draft
                        .warnings
                        .push(format!("the skin `{name}` has joints outside the scene, and is left out"));
                    None
                }
            };
            self.skins.done.insert(index, added);
            Ok(added)
        })
    }

    /// One more than the highest joint that a vertex names, in any LOD.
    fn joints_needed(&mut self, mesh: usize) -> usize {
        let attributes = self.draft.primitives_of(mesh).flat_map(|it| &it.attributes);
        *self.joints_needed.entry(mesh).or_insert_with(|| {
            let joints = attributes.filter(|it| matches!(Semantic::from(&*it.name), Semantic::Joints(_)));
            let vertices =
                joints.flat_map(|it| it.bytes.chunks_exact(it.format.stride()).map(|at| it.format.read(at)));
            vertices.map(|joints| (joints.max_element() as usize).saturating_add(1)).max().unwrap_or(0)
        })
    }

    /// Whether a mesh that is bound to one skin can be drawn with the skeleton of the other.
    pub(super) fn are_one_skin(&self, one: usize, other: usize) -> Result<bool> {
        let binding = |index| {
            with_item("skin", &self.document.skins, index, |skin| {
                self.buffers.allowance.spend(skin.joints.len(), size_of::<Transform>())?;
                Ok((&skin.joints, self.inverse_binds(skin)?))
            })
        };
        Ok(one == other || binding(one)? == binding(other)?)
    }

    fn skeleton(&self, skin: &Skin, tree: &Tree) -> Result<Option<Vec<u8>>> {
        let place = |&joint: &usize| with_item("node", &tree.places, joint, |&place| Ok(place));
        let Some(places) = skin.joints.iter().map(place).collect::<Result<Option<Vec<_>>>>()? else {
            return Ok(None);
        };
        let positions: HashMap<usize, u32> = places.iter().copied().zip(0..).collect();
        ensure!(positions.len() == places.len(), "it lists a joint twice");
        let joint = |&place: &usize| {
            let branch = &tree.branches[place];
            self.buffers.allowance.spend(1, size_of::<Joint<'_>>() + branch.name.len())?;
            let (mut above, mut offset) = (branch.parent, DAffine3::IDENTITY);
            while let Some(between) =
                above.filter(|it| !positions.contains_key(it)).map(|it| &tree.branches[it])
            {
                // Many joints below one long chain would otherwise take quadratic time.
                self.buffers.allowance.spend(1, size_of::<u64>())?;
                (above, offset) = (between.parent, between.local * offset);
            }
            let (name, parent) = (&*branch.name, above.map(|above| positions[&above]));
            Ok(Joint { id: NodeId::named(name), name, parent, pose: branch.pose, offset: offset.into() })
        };
        let joints = places.iter().map(joint).collect::<Result<_>>()?;
        let mut parents_first = Vec::from_iter(0..places.len() as u32);
        parents_first.sort_unstable_by_key(|&joint| places[joint as usize]);
        let inverse_bind_matrices = self.inverse_binds(skin)?;
        Ok(Some(SkeletonDescription { joints, inverse_bind_matrices, parents_first }.encode()))
    }

    fn inverse_binds(&self, skin: &Skin) -> Result<Vec<Transform>> {
        let count = skin.joints.len();
        let Some(accessor) = skin.inverse_bind_matrices else {
            return Ok(vec![DAffine3::IDENTITY.into(); count]);
        };
        let floats = Vec::from_iter(self.buffers.matrices(accessor)?.scalars().take(16 * count));
        ensure!(floats.len() == 16 * count, "it has fewer inverse bind matrices than joints");
        ensure!(floats.iter().all(|it| it.is_finite()), "an inverse bind matrix is not finite");
        let matrices = floats.as_chunks().0.iter().map(Mat4::from_cols_array);
        Ok(matrices.map(|matrix| DAffine3::from_mat4(matrix.as_dmat4()).into()).collect())
    }
}
