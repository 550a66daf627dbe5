//! Animations: each becomes a clip, with its keys as floats.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use cellstream::pack::model::{Channel, Clip, Interpolation, NodeId, Property};
use foldhash::HashMap;

use super::schema::Animation;
use super::tree::Tree;
use super::{Importer, with_item};
use crate::model::draft::unique_names;
use crate::model::error::{Result, ensure, invalid};
use crate::model::scene::ClipObject;

impl Importer<'_> {
    /// Adds every animation. The skins must be there already.
    pub(super) fn animations(&mut self, tree: &Tree) -> Result<()> {
        let animations = &self.document.animations;
        let names = unique_names(animations.iter().map(|it| it.name.as_deref().unwrap_or_default()));
        for (index, name) in names.into_iter().enumerate() {
            let clip =
                with_item("animation", animations, index, |animation| self.clip(animation, name, tree))?;
            self.draft.scene.clips.push(clip);
        }
        Ok(())
    }

    fn clip(&mut self, animation: &Animation, name: String, tree: &Tree) -> Result<ClipObject> {
        let targets = Vec::from_iter(animation.channels.iter().enumerate().filter_map(|(nth, channel)| {
            Some((nth, channel.target.node?, property(&channel.target.path)?, channel.sampler))
        }));
        if targets.len() < animation.channels.len() {
            self.draft.warnings.push(format!("`{name}` has channels that move no node, which are left out"));
        }
        let (mut timelines, mut tracks, mut skeletons) = (HashMap::default(), Vec::new(), BTreeSet::new());
        for (nth, node, property, sampler) in targets {
            let mut read = || {
                let id = with_item("node", &tree.names, node, |name| Ok(NodeId::named(name)))?;
                let sampler = with_item("sampler", &animation.samplers, sampler, Ok)?;
                if let Entry::Vacant(free) = timelines.entry(sampler.input) {
                    ensure!(free.insert(self.keys(sampler.input)?).is_sorted(), "its times are out of order");
                }
                let (times, values) = (&timelines[&sampler.input][..], self.keys(sampler.output)?);
                let interpolation = interpolation(sampler.interpolation.as_deref())?;
                let channel = Channel { node: id, property, interpolation, times, values: &values };
                let fits_mesh = property != Property::MorphWeights
                    || self.morph_targets(node).is_none_or(|count| count == channel.width());
                ensure!(
                    channel.is_whole() && fits_mesh,
                    "its {} numbers do not fit its {} keys",
                    values.len(),
                    times.len()
                );
                let moved = self.skeletons_of.get(&node).map_or(&[][..], |moved| moved);
                self.buffers.allowance.spend(moved.len(), size_of::<usize>())?;
                skeletons.extend(moved.iter().copied());
                Ok((id, property, interpolation, sampler.input, values))
            };
            tracks.push(read().map_err(|fault: crate::model::ModelError| fault.within("channel", nth))?);
        }
        let channels = tracks.iter().map(|&(node, property, interpolation, input, ref values)| Channel {
            node,
            property,
            interpolation,
            times: &timelines[&input],
            values,
        });
        Ok(ClipObject {
            name,
            bytes: Clip::encode(&Vec::from_iter(channels)),
            skeletons: Vec::from_iter(skeletons),
        })
    }

    fn keys(&self, accessor: usize) -> Result<Vec<f32>> {
        let elements = self.buffers.accessor(accessor)?;
        self.buffers
            .allowance
            .spend(elements.count, size_of::<f32>() * usize::from(elements.format.components))?;
        let floats = Vec::from_iter(elements.scalars());
        ensure!(floats.iter().all(|it| it.is_finite()), "accessor {accessor} has a key that is not finite");
        Ok(floats)
    }

    /// How many a node's mesh has, if any.
    fn morph_targets(&self, node: usize) -> Option<usize> {
        let mesh = self.document.meshes.get(self.document.nodes[node].mesh?)?;
        Some(mesh.primitives.first()?.targets.len()).filter(|&count| count > 0)
    }
}

fn property(path: &str) -> Option<Property> {
    match path {
        "translation" => Some(Property::Translation),
        "rotation" => Some(Property::Rotation),
        "scale" => Some(Property::Scale),
        "weights" => Some(Property::MorphWeights),
        _ => None,
    }
}

fn interpolation(name: Option<&str>) -> Result<Interpolation> {
    match name {
        None | Some("LINEAR") => Ok(Interpolation::Linear),
        Some("STEP") => Ok(Interpolation::Step),
        Some("CUBICSPLINE") => Ok(Interpolation::CubicSpline),
        Some(other) => Err(invalid!("the interpolation `{other}` is unknown")),
    }
}
