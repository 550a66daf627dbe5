//! The skeleton object: the joints of a skin, with all that it takes to pose them without their model.

use bytemuck::{Pod, Zeroable};

use super::encoding::VALIDATED;
use super::node::{NONE, optional};
use super::{NodeId, Pose};
use crate::pack::Transform;
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};

/// One joint of a [`Skeleton`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint<'a> {
    /// What clips and models call its node.
    pub id: NodeId,
    /// The name of its node.
    pub name: &'a str,
    /// The position of the nearest joint above it.
    pub parent: Option<u32>,
    /// Where it is at rest. A clip replaces parts of this.
    pub pose: Pose,
    /// From the space that `pose` is in to that of `parent`, or with none to the scene of its file: the nodes
    /// in between, at rest.
    pub offset: Transform,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct JointRecord {
    id: NodeId,
    name: Span,
    pose: Pose,
    offset: Transform,
    parent: u32,
    /// Its position in the order, which shows in one pass that the order is whole and that there is no cycle.
    turn: u32,
}

/// The joints that a skinned mesh's `JOINTS_n` attributes count, read in place.
#[derive(Clone, Copy, Debug)]
pub struct Skeleton<'a> {
    joints: &'a [JointRecord],
    inverse_binds: &'a [Transform],
    order: &'a [u32],
    names: &'a [u8],
}

impl<'a> Skeleton<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            joints: sections.array(0)?,
            inverse_binds: sections.array(1)?,
            order: sections.array(2)?,
            names: sections.array(3)?,
        })
    }

    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        let Self { joints, inverse_binds, order, names } = *self;
        require(
            [inverse_binds.len(), order.len()] == [joints.len(); 2],
            "a skeleton's lists differ in length",
        )?;
        require(Span::are_apart(joints.iter().map(|joint| joint.name)), "a skeleton's names overlap")?;
        joints.iter().zip(0..).try_for_each(|(joint, position)| {
            let is_earlier = |parent| joints.get(parent as usize).is_some_and(|it| it.turn < joint.turn);
            let is_ordered = order.get(joint.turn as usize) == Some(&position)
                && optional(joint.parent).is_none_or(is_earlier);
            require(is_ordered, "a joint does not follow its parent")?;
            joint.name.text(names).map(drop)
        })
    }

    /// The joint at this position.
    pub fn joint(&self, position: u32) -> Option<Joint<'a>> {
        self.joints.get(position as usize).map(|record| self.read(record))
    }

    /// The joints, in the order of the skin.
    pub fn joints(self) -> impl ExactSizeIterator<Item = Joint<'a>> {
        self.joints.iter().map(move |record| self.read(record))
    }

    /// For each joint: from the mesh's space to the joint's, as the mesh was bound.
    pub fn inverse_bind_matrices(&self) -> &'a [Transform] {
        self.inverse_binds
    }

    /// The position of every joint, each after that of its parent.
    pub fn parents_first(&self) -> &'a [u32] {
        self.order
    }

    fn read(&self, &JointRecord { id, name, pose, offset, parent, .. }: &JointRecord) -> Joint<'a> {
        Joint { id, name: name.text(self.names).expect(VALIDATED), parent: optional(parent), pose, offset }
    }
}

/// What a [`Skeleton`] is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct SkeletonDescription<'a> {
    /// In the order of the skin.
    pub joints: Vec<Joint<'a>>,
    /// One for each joint.
    pub inverse_bind_matrices: Vec<Transform>,
    /// The position of every joint, each after that of its parent.
    pub parents_first: Vec<u32>,
}

impl SkeletonDescription<'_> {
    /// The bytes of the object. One that breaks a rule stated on its fields fails to load.
    pub fn encode(&self) -> Vec<u8> {
        let mut names = Vec::new();
        let mut joints =
            Vec::from_iter(self.joints.iter().map(|&Joint { id, name, parent, pose, offset }| {
                let name = Span::append(&mut names, name.bytes());
                JointRecord { id, name, pose, offset, parent: parent.unwrap_or(NONE), turn: NONE }
            }));
        for (turn, &position) in (0..).zip(&self.parents_first) {
            if let Some(joint) = joints.get_mut(position as usize) {
                joint.turn = turn;
            }
        }
        let mut writer = SectionWriter::new(4);
        writer.push(&joints).push(&self.inverse_bind_matrices).push(&self.parents_first).push(&names);
        writer.finish()
    }
}
