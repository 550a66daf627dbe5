//! The objects of models, with their skeletons and lights; of clips; and of colliders.

use cellstream::pack::Kind;
use cellstream::pack::model::{Instance, LinkIndex, ModelDescription, Node, NodeId, Pose};
use glam::DAffine3;

use super::content::Content;
use super::distinct;
use super::objects::Objects;
use crate::import::{Imported, NamedClip, Placeable};
use crate::model::{ModelFile, part_name};
use crate::source::NamedFile;
use crate::source::Solid;
use crate::store::Digest;

/// The objects of the first skeleton and the first light of a model file. The others follow in order.
#[derive(Clone, Copy)]
pub(super) struct Fittings {
    skeleton: u32,
    light: u32,
}

impl Objects {
    pub(super) fn add_fittings(&mut self, (file, content): &(NamedFile, ModelFile<Digest>)) -> Fittings {
        let scene = &content.scene;
        let lists = [(Kind::Skeleton, "skeleton", &scene.skeletons), (Kind::Light, "light", &scene.lights)];
        let [skeleton, light] = lists.map(|(kind, sort, list)| {
            let first = self.list.len() as u32;
            for (name, bytes) in list {
                self.add(
                    kind,
                    part_name(&file.name, sort, name),
                    Content::Bytes(bytes.clone()),
                    [],
                    file.origin,
                );
            }
            first
        });
        Fittings { skeleton, light }
    }

    /// `mesh` gives the object of each mesh of the model's file.
    pub(super) fn add_model(
        &mut self,
        model: &Placeable,
        mesh: impl Fn(usize) -> u32,
        first: Fittings,
        world: &Imported,
    ) {
        let (file, content) = &world.files[model.file];
        let branches = &content.scene.tree[model.nodes.clone()];
        let (skeleton, light) = (|at: usize| first.skeleton + at as u32, |at: usize| first.light + at as u32);
        let fitted =
            branches.iter().flat_map(|it| it.skeleton.map(skeleton).into_iter().chain(it.light.map(light)));
        let links = distinct(model.instances.iter().map(|&(at, _)| mesh(at)).chain(fitted));
        let link = |object: u32| LinkIndex(links.partition_point(|&linked| linked < object) as u32);

        let mut drawn = 0;
        let nodes = branches.iter().enumerate().map(|(nth, branch)| {
            let start = drawn;
            drawn += branch.drawn.map_or(0, |at| content.nodes[at].instances.len());
            Node {
                id: NodeId::named(&branch.name),
                name: &branch.name,
                parent: branch
                    .parent
                    .and_then(|parent| parent.checked_sub(model.nodes.start))
                    .map(|it| it as u32),
                pose: if nth == 0 && model.is_part { Pose::IDENTITY } else { branch.pose },
                instances: start..drawn,
                skeleton: branch.skeleton.map(skeleton).map(link),
                light: branch.light.map(light).map(link),
                morph_weights: &branch.morph_weights,
            }
        });
        let from_scene = branches.first().filter(|_| model.is_part).map(|root| root.transform.inverse());
        let instances =
            model.instances.iter().map(|&(at, to)| Instance { transform: to.into(), mesh: link(mesh(at)) });
        let description = ModelDescription {
            bounds: model.bounds,
            instances: instances.collect(),
            scene_to_model: from_scene.filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY).into(),
            nodes: nodes.collect(),
        };
        self.add(Kind::Model, &model.name, Content::Bytes(description.encode()), links, file.origin);
    }

    /// Returns its object.
    pub(super) fn add_clip(&mut self, named: &NamedClip, first: Fittings, world: &Imported) -> u32 {
        let (file, content) = &world.files[named.file];
        let clip = named.clip.map(|at| &content.scene.clips[at]);
        let links = clip.iter().flat_map(|clip| &clip.skeletons).map(|&at| first.skeleton + at as u32);
        let content =
            clip.map_or(Content::InBase, |clip| Content::Bulk { file: named.file, digest: clip.bytes });
        self.add(Kind::Clip, &named.name, content, links, file.origin)
    }

    pub(super) fn add_colliders(&mut self, world: &Imported) {
        for (solid, origin) in world.solids() {
            if !self.colliders.contains_key(&solid) {
                let content = Content::Collider { solid, digest: world.colliders[&solid] };
                let object = self.add(Kind::Collider, world.collider_name(solid), content, [], origin);
                if let Solid::Footing(model) = solid {
                    self.list[object as usize].id = self.get(self.model(model)).id.footing();
                }
                self.colliders.insert(solid, object);
            }
        }
    }
}
