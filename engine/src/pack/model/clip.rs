//! The clip object: the keys of one animation. Playing them is the host's job.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::NodeId;
use super::encoding::{VALIDATED, decode};
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};

/// What a [`Channel`] changes in its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u16)]
pub enum Property {
    /// Three floats a value.
    Translation,
    /// Four floats a value: a quaternion's x, y, z and w.
    Rotation,
    /// Three floats a value.
    Scale,
    /// A float for each morph target of its mesh.
    MorphWeights,
}

impl Property {
    /// The floats in one value, unless the mesh decides that.
    pub const fn width(self) -> Option<usize> {
        match self {
            Self::Translation | Self::Scale => Some(3),
            Self::Rotation => Some(4),
            Self::MorphWeights => None,
        }
    }
}

/// What a [`Channel`] does between two keys, as in glTF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern, NoUninit)]
#[repr(u16)]
pub enum Interpolation {
    /// It holds the earlier value.
    Step,
    /// It blends the two; for rotations, along the sphere.
    Linear,
    /// It follows a Hermite spline. Each key is an in-tangent, a value and an out-tangent.
    CubicSpline,
}

impl Interpolation {
    /// The values in one key.
    pub const fn values_per_key(self) -> usize {
        if matches!(self, Self::CubicSpline) { 3 } else { 1 }
    }
}

/// The keys of one property of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel<'a> {
    /// The node or joint that it moves.
    pub node: NodeId,
    /// What it changes.
    pub property: Property,
    /// What it does between keys.
    pub interpolation: Interpolation,
    /// The time of each key, in seconds: at least one, finite, and never descending.
    pub times: &'a [f32],
    /// The keys, one after another.
    pub values: &'a [f32],
}

impl Channel<'_> {
    /// The floats in one value.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.interpolation.values_per_key()).max(1)
    }

    /// Whether it has keys, and for each of them whole values of the width that its property takes.
    pub fn is_whole(&self) -> bool {
        let width = self.property.width().unwrap_or(self.width());
        width > 0
            && !self.times.is_empty()
            && self.values.len() == self.times.len() * self.interpolation.values_per_key() * width
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct ChannelRecord {
    node: NodeId,
    values: Span,
    /// Channels share their times through a table, so that each list is checked once.
    timeline: u32,
    property: u16,
    interpolation: u16,
}

/// An animation, read in place. It links to the skeletons of its file that it moves.
#[derive(Clone, Copy, Debug)]
pub struct Clip<'a> {
    duration: f32,
    channels: &'a [ChannelRecord],
    timelines: &'a [Span],
    times: &'a [f32],
    values: &'a [f32],
}

impl<'a> Clip<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let sections = Sections::open(bytes)?;
        Ok(Self {
            duration: *sections.record(0)?,
            channels: sections.array(1)?,
            timelines: sections.array(2)?,
            times: sections.array(3)?,
            values: sections.array(4)?,
        })
    }

    pub(crate) fn validate(&self) -> Result<(), Malformed> {
        let apart = Span::are_apart(self.timelines.iter().copied())
            && Span::are_apart(self.channels.iter().map(|record| record.values));
        require(apart, "a clip's lists overlap")?;
        let is_within = |time: &f32| time.is_finite() && *time <= self.duration;
        require(self.duration.is_finite() && self.times.iter().all(is_within), "a key is outside its clip")?;
        for timeline in self.timelines {
            require(timeline.of(self.times)?.is_sorted(), "a clip's keys are out of order")?;
        }
        self.channels.iter().try_for_each(|record| {
            require(self.read(record)?.is_whole(), "a channel's values do not fit its keys")
        })
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// What it changes.
    pub fn channels(self) -> impl ExactSizeIterator<Item = Channel<'a>> {
        self.channels.iter().map(move |record| self.read(record).expect(VALIDATED))
    }

    /// The bytes of the clip that has `channels`, each of which must be [whole](Channel::is_whole). Those that
    /// borrow the same times share them.
    pub fn encode(channels: &[Channel<'_>]) -> Vec<u8> {
        let (mut timelines, mut times, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut known = foldhash::HashMap::default();
        let records = Vec::from_iter(channels.iter().map(|channel| ChannelRecord {
            node: channel.node,
            values: Span::append(&mut values, channel.values.iter().copied()),
            timeline: *known.entry(channel.times.as_ptr_range()).or_insert_with(|| {
                timelines.push(Span::append(&mut times, channel.times.iter().copied()));
                timelines.len() as u32 - 1
            }),
            property: channel.property as u16,
            interpolation: channel.interpolation as u16,
        }));
        let duration = times.iter().copied().fold(0.0, f32::max);
        let mut writer = SectionWriter::new(5);
        writer.push(&[duration]).push(&records).push(&timelines).push(&times).push(&values);
        writer.finish()
    }

    fn read(&self, record: &ChannelRecord) -> Result<Channel<'a>, Malformed> {
        let timeline =
            self.timelines.get(record.timeline as usize).ok_or(Malformed("a channel has no times"))?;
        Ok(Channel {
            node: record.node,
            property: decode(record.property)?,
            interpolation: decode(record.interpolation)?,
            times: timeline.of(self.times)?,
            values: record.values.of(self.values)?,
        })
    }
}
