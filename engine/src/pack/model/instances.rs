//! The model object: where each mesh of a model file stands at rest, and the nodes that put it there.

use bytemuck::{Pod, Zeroable};

use super::encoding::VALIDATED;
use super::node::NodeRecord;
use super::{LinkIndex, Node, NodeId};
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};
use crate::pack::{Bounds, Transform};

/// One placed mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// From the mesh's space to the model's. A negative determinant reverses the winding of its triangles.
    pub transform: Transform,
    /// The [`Mesh`](super::Mesh) to draw.
    pub mesh: LinkIndex,
}

/// A set of placed meshes, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    bounds: &'a Bounds,
    instances: &'a [Instance],
    scene_to_model: &'a Transform,
    nodes: &'a [NodeRecord],
    names: &'a [u8],
    morph_weights: &'a [f32],
}

impl<'a> Model<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            bounds: sections.record(0)?,
            instances: sections.array(1)?,
            scene_to_model: sections.record(2)?,
            nodes: sections.array(3)?,
            names: sections.array(4)?,
            morph_weights: sections.array(5)?,
        })
    }

    pub(crate) fn validate(&self, link_count: usize) -> Result<(), Malformed> {
        let nodes = || self.nodes.iter();
        let apart = Span::are_apart(nodes().map(|node| node.name))
            && Span::are_apart(nodes().map(|node| node.instances))
            && Span::are_apart(nodes().map(|node| node.morph_weights));
        require(apart, "a model's lists overlap")?;
        for (position, record) in (0..).zip(self.nodes) {
            let node = record.read(self.names, self.morph_weights)?;
            require(node.parent < Some(position), "a node does not follow its parent")?;
            record.instances.of(self.instances)?;
            node.skeleton.iter().chain(&node.light).try_for_each(|link| link.validate(link_count))?;
        }
        self.instances.iter().try_for_each(|instance| instance.mesh.validate(link_count))
    }

    /// The box around every instance, in the model's space.
    pub fn bounds(&self) -> Bounds {
        *self.bounds
    }

    /// The placed meshes.
    pub fn instances(&self) -> &'a [Instance] {
        self.instances
    }

    /// The nodes, each after its parent. A model that the cook generates has none.
    pub fn nodes(self) -> impl ExactSizeIterator<Item = Node<'a>> {
        self.nodes.iter().map(move |record| record.read(self.names, self.morph_weights).expect(VALIDATED))
    }

    /// The position of the node that a clip or a joint names. This searches them all.
    pub fn find_node(&self, id: NodeId) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }

    /// From the scene of its file, where skeletons stand, to the model's space. For a whole file it is the identity.
    pub fn scene_to_model(&self) -> Transform {
        *self.scene_to_model
    }
}

/// What a [`Model`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelDescription<'a> {
    /// The box around every instance, in the model's space.
    pub bounds: Bounds,
    /// The placed meshes.
    pub instances: Vec<Instance>,
    /// From the scene of its file to the model's space.
    pub scene_to_model: Transform,
    /// Each after its parent, and with its instances after those of the nodes before it.
    pub nodes: Vec<Node<'a>>,
}

impl ModelDescription<'_> {
    /// One with no nodes.
    pub fn new(bounds: Bounds, instances: Vec<Instance>) -> Self {
        Self { bounds, instances, scene_to_model: glam::DAffine3::IDENTITY.into(), nodes: Vec::new() }
    }

    /// The bytes of the object.
    pub fn encode(&self) -> Vec<u8> {
        let (mut names, mut weights) = (Vec::new(), Vec::new());
        let nodes =
            Vec::from_iter(self.nodes.iter().map(|node| NodeRecord::write(node, &mut names, &mut weights)));
        let mut writer = SectionWriter::new(6);
        writer.push(&[self.bounds]).push(&self.instances).push(&[self.scene_to_model]);
        writer.push(&nodes).push(&names).push(&weights);
        writer.finish()
    }
}
