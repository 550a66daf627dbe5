//! The nodes of a model: a tree of named poses, from which meshes, skeletons and lights hang.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3};

use super::LinkIndex;
use crate::pack::sections::{Malformed, Span};

/// Stands for no parent, and for no link.
pub(super) const NONE: u32 = u32::MAX;

pub(super) fn optional(position: u32) -> Option<u32> {
    Some(position).filter(|&position| position != NONE)
}

/// Names a node in a model, a skeleton and a clip alike. It depends on the name alone, so a clip of one file can
/// move the nodes of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct NodeId(u64);

impl NodeId {
    /// The id of the node or joint of this name.
    pub fn named(name: &str) -> Self {
        Self(crate::pack::ids::id_of(u8::MAX - 2, name))
    }
}

/// Where a node is in its parent: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Pose {
    /// In metres.
    pub translation: Vec3,
    /// A unit quaternion: x, y, z and w.
    pub rotation: [f32; 4],
    /// Along each axis.
    pub scale: Vec3,
}

impl Pose {
    /// The pose that changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: [0.0, 0.0, 0.0, 1.0], scale: Vec3::ONE };
}

impl From<Pose> for Affine3A {
    fn from(Pose { translation, rotation, scale }: Pose) -> Self {
        Self::from_scale_rotation_translation(scale, Quat::from_array(rotation), translation)
    }
}

/// One node of a [`Model`](super::Model).
#[derive(Clone, Debug, PartialEq)]
pub struct Node<'a> {
    /// What clips and skeletons call it.
    pub id: NodeId,
    /// Unique in its file: a name that is missing, shared or holds `#` gains `#` and the node's index there.
    pub name: &'a str,
    /// The position of an earlier node.
    pub parent: Option<u32>,
    /// Where it is at rest.
    pub pose: Pose,
    /// Those of [`Model::instances`](super::Model::instances) that move with it.
    pub instances: std::ops::Range<usize>,
    /// The [`Skeleton`](super::Skeleton) that deforms its mesh.
    pub skeleton: Option<LinkIndex>,
    /// The [`Light`](super::Light) that it carries.
    pub light: Option<LinkIndex>,
    /// The weights of its mesh's morph targets at rest; or none, if they are the mesh's own.
    pub morph_weights: &'a [f32],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NodeRecord {
    pub id: NodeId,
    pub name: Span,
    pub instances: Span,
    pub morph_weights: Span,
    pose: Pose,
    parent: u32,
    skeleton: u32,
    light: u32,
    padding: u32,
}

impl NodeRecord {
    pub(super) fn write(node: &Node<'_>, names: &mut Vec<u8>, weights: &mut Vec<f32>) -> Self {
        let link = |link: Option<LinkIndex>| link.map_or(NONE, |link| link.0);
        Self {
            id: node.id,
            name: Span::append(names, node.name.bytes()),
            instances: Span { start: node.instances.start as u32, len: node.instances.len() as u32 },
            morph_weights: Span::append(weights, node.morph_weights.iter().copied()),
            pose: node.pose,
            parent: node.parent.unwrap_or(NONE),
            skeleton: link(node.skeleton),
            light: link(node.light),
            padding: 0,
        }
    }

    pub(super) fn read<'a>(&self, names: &'a [u8], weights: &'a [f32]) -> Result<Node<'a>, Malformed> {
        Ok(Node {
            id: self.id,
            name: self.name.text(names)?,
            parent: optional(self.parent),
            pose: self.pose,
            instances: self.instances.range(),
            skeleton: optional(self.skeleton).map(LinkIndex),
            light: optional(self.light).map(LinkIndex),
            morph_weights: self.morph_weights.of(weights)?,
        })
    }
}
