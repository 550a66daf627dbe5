//! What a model file has beside its meshes: its tree of nodes, and its skeletons, lights and clips.

use cellstream::pack::model::Pose;
use glam::DAffine3;
use serde::{Deserialize, Serialize};

/// `Bulk` holds, or stands for, the bytes of a clip.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scene<Bulk = Vec<u8>> {
    /// Every node of the default scene, each followed by its descendants.
    pub tree: Vec<Branch>,
    /// Encoded objects, each beside a name that is unique in its list.
    pub skeletons: Vec<(String, Vec<u8>)>,
    pub lights: Vec<(String, Vec<u8>)>,
    pub clips: Vec<ClipObject<Bulk>>,
}

impl<Bulk> Default for Scene<Bulk> {
    fn default() -> Self {
        let (tree, skeletons, lights, clips) = Default::default();
        Self { tree, skeletons, lights, clips }
    }
}

impl Scene {
    pub(super) fn unload<Bulk, E>(
        self,
        mut keep: impl FnMut(Vec<u8>) -> Result<Bulk, E>,
    ) -> Result<Scene<Bulk>, E> {
        let Self { tree, skeletons, lights, clips } = self;
        let clip =
            |ClipObject { name, bytes, skeletons }| Ok(ClipObject { name, bytes: keep(bytes)?, skeletons });
        Ok(Scene { tree, skeletons, lights, clips: clips.into_iter().map(clip).collect::<Result<_, E>>()? })
    }

    /// Adds a node that has no parent or child, and draws that of [`ModelFile::nodes`](super::ModelFile::nodes).
    pub(crate) fn add_root(&mut self, name: String, transform: DAffine3, drawn: usize) {
        let branch = Branch::new(name, None, (transform, pose_of(transform)), transform);
        self.tree.push(Branch { end: self.tree.len() + 1, drawn: Some(drawn), ..branch });
    }
}

/// A node in [`Scene::tree`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branch {
    /// Unique among the file's nodes.
    pub name: String,
    pub parent: Option<usize>,
    /// The position after its last descendant.
    pub end: usize,
    /// From the node to its parent, exactly and as a model stores it.
    pub local: DAffine3,
    pub pose: Pose,
    /// From the node to the scene.
    pub transform: DAffine3,
    /// Positions in [`ModelFile::nodes`](super::ModelFile::nodes), [`Scene::skeletons`] and [`Scene::lights`].
    pub drawn: Option<usize>,
    pub skeleton: Option<usize>,
    pub light: Option<usize>,
    pub morph_weights: Vec<f32>,
    /// Its mesh is a LOD of another node's, and it draws nothing itself.
    pub is_lod: bool,
}

impl Branch {
    /// One that carries nothing, and whose end is yet to be set.
    pub(super) fn new(
        name: String,
        parent: Option<usize>,
        (local, pose): (DAffine3, Pose),
        transform: DAffine3,
    ) -> Self {
        let (end, drawn, skeleton, light, morph_weights, is_lod) = Default::default();
        Self { name, parent, end, local, pose, transform, drawn, skeleton, light, morph_weights, is_lod }
    }
}

/// An encoded [`Clip`](cellstream::pack::model::Clip).
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ClipObject<Bulk = Vec<u8>> {
    /// Unique among the file's animations.
    pub name: String,
    pub bytes: Bulk,
    /// Those that it moves, as positions in [`Scene::skeletons`].
    pub skeletons: Vec<usize>,
}

/// A scale, a rotation and a translation that give `transform`, but for any shear.
pub(crate) fn decompose(transform: DAffine3) -> (glam::DVec3, glam::DQuat, glam::DVec3) {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    // A scale of zero leaves no axis to measure the rotation by.
    (
        scale,
        glam::DVec4::from(rotation).try_normalize().map(glam::DQuat::from_vec4).unwrap_or_default(),
        translation,
    )
}

pub(super) fn pose_of(transform: DAffine3) -> Pose {
    let (scale, rotation, translation) = decompose(transform);
    Pose {
        translation: translation.as_vec3(),
        rotation: rotation.as_quat().to_array(),
        scale: scale.as_vec3(),
    }
}
