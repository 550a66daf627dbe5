//! The object graph of a world: an object for each entry, file, image, material, mesh, skeleton, light,
//! model, clip, collider and spawnable prefab.

use std::path::Path;

use cellstream::pack::{AssetId, Kind};
use foldhash::HashMap;
use glam::DVec3;

use super::actors::{encode, named_by};
use super::content::Content;
use super::distinct;
use super::levels::{self, Level};
use crate::build::Works;
use crate::detail::{Chain, ChainIndex, Part};
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::graph::Graph;
use crate::import::Imported;
use crate::model::{Image, ModelFile, part_name};
use crate::source::{Asset, AssetIndex, ClipIndex, ModelIndex, NamedFile, Solid, Spawnable};
use crate::store::Digest;

#[derive(Debug)]
pub(super) struct Object {
    pub id: AssetId,
    pub kind: Kind,
    pub name: String,
    pub content: Content,
    /// Its finer levels of detail, from 1 on.
    pub levels: Vec<Level>,
    /// The first place that names it, or its model.
    pub origin: Location,
}

impl Object {
    pub(super) fn is_in_base(&self) -> bool {
        matches!(self.content, Content::InBase)
    }

    /// About what it adds to its group, in bytes.
    pub(super) fn weight(&self, works: &Works) -> u64 {
        self.content.len(works) + self.name.len() as u64 + 64
    }
}

#[derive(Debug)]
pub(super) struct Objects {
    pub list: Vec<Object>,
    pub links: Graph,
    /// The object of the first `[[asset]]` entry, model, clip and prefab. The others follow in order.
    first_entry: u32,
    first_model: u32,
    first_clip: u32,
    first_prefab: u32,
    pub colliders: HashMap<Solid, u32>,
    files: HashMap<String, u32>,
    chains: HashMap<ChainIndex, u32>,
    by_id: HashMap<AssetId, u32>,
}

impl Objects {
    pub(super) fn new(works: &Works, debug: bool, diagnostics: &Diagnostics) -> Self {
        let world = works.world();
        let mut objects = Self {
            list: Vec::new(),
            links: Graph::new(),
            first_entry: 0,
            first_model: 0,
            first_clip: 0,
            first_prefab: 0,
            colliders: HashMap::default(),
            files: HashMap::default(),
            chains: HashMap::default(),
            by_id: HashMap::default(),
        };
        let meshes: Vec<_> = world
            .files
            .iter()
            .enumerate()
            .map(|(at, (file, content))| {
                (!file.in_base).then(|| objects.add_parts((at, file), content, world))
            })
            .collect();
        let fittings = Vec::from_iter(world.files.iter().map(|file| objects.add_fittings(file)));
        objects.first_model = objects.list.len() as u32;
        for model in &world.models {
            let origin = world.files[model.file].0.origin;
            match meshes[model.file] {
                Some(first_mesh) => {
                    objects.add_model(model, |mesh| first_mesh + mesh as u32, fittings[model.file], world);
                }
                None => _ = objects.add(Kind::Model, &model.name, Content::InBase, [], origin),
            }
        }
        objects.first_clip = objects.list.len() as u32;
        for clip in &world.clips {
            // An entry that is a clip finds it as it would its file.
            let object = objects.add_clip(clip, fittings[clip.file], world);
            objects.files.insert(clip.name.clone(), object);
        }
        objects.add_colliders(world);

        let file_of = |(index, Asset { file, product, .. }): (AssetIndex, &Asset)| {
            let content = match (works.output_task(index), product) {
                _ if file.in_base => return None,
                (Some(task), _) => Content::Built(task),
                (_, Some(product)) => Content::Product { product: product.clone(), len: file.len },
                _ => return Some(objects.file(Kind::File, &file.name, &file.path, file.len, file.origin)),
            };
            Some(objects.add(Kind::File, &file.name, content, [], file.origin))
        };
        let files: Vec<_> = (0..).map(AssetIndex).zip(&world.assets).map(file_of).collect();
        objects.first_entry = objects.list.len() as u32;
        for (asset, file) in world.assets.iter().zip(files) {
            let linked = asset.links.iter().chain(asset.debug_links.iter().filter(|_| debug));
            let links: Vec<_> = file.into_iter().chain(linked.map(|&to| objects.entry(to))).collect();
            let content = file.map_or(Content::InBase, |_| Content::Bytes(Vec::new()));
            objects.add(Kind::Entry, &asset.id, content, links, asset.file.origin);
        }

        objects.first_prefab = objects.list.len() as u32;
        for Spawnable { name, origin, actors } in &world.spawnables {
            let bytes = encode(actors.iter(), actors, DVec3::ZERO, world, &objects);
            let links = distinct(actors.iter().flat_map(|actor| named_by(actor, world, &objects)));
            objects.add(Kind::Prefab, name, Content::Bytes(bytes), links, *origin);
        }
        objects.index_ids(diagnostics);
        objects
    }

    pub(super) fn entry(&self, asset: AssetIndex) -> u32 {
        self.first_entry + asset.0
    }

    pub(super) fn model(&self, model: ModelIndex) -> u32 {
        self.first_model + model.0
    }

    pub(super) fn clip(&self, clip: ClipIndex) -> u32 {
        self.first_clip + clip.0
    }

    /// By its place among the world's spawnable prefabs.
    pub(super) fn prefab(&self, place: usize) -> u32 {
        self.first_prefab + place as u32
    }

    /// Makes an alias of each object that is not its own original, and points links and ids at the originals.
    pub(super) fn replace(&mut self, originals: &[u32]) {
        let mut links = Graph::new();
        for ((number, object), &original) in (0..).zip(&mut self.list).zip(originals) {
            if number == original {
                links.push(self.links.links(number).iter().map(|&to| originals[to as usize]));
            } else {
                (object.kind, object.content) = (Kind::Alias, Content::Bytes(Vec::new()));
                links.push([original]);
            }
        }
        self.links = links;
        self.by_id
            .values_mut()
            .chain(self.colliders.values_mut())
            .for_each(|object| *object = originals[*object as usize]);
    }

    /// The links between the objects that are to be stored. That of an alias is reversed, which puts it in its
    /// original's group.
    pub(super) fn own_links(&self) -> Graph {
        let links = (0..).zip(&self.list).flat_map(|(from, object)| {
            let own = self.links.links(from).iter().filter(|&&to| !self.get(to).is_in_base());
            own.map(move |&to| if object.kind == Kind::Alias { (to, from) } else { (from, to) })
        });
        Graph::of_links(self.list.len(), links)
    }

    /// The objects that have these names, in their order.
    pub(super) fn named(&self, names: &[String]) -> Vec<u32> {
        let turns: HashMap<_, _> = names.iter().enumerate().rev().map(|(turn, name)| (name, turn)).collect();
        let found = (0..).zip(&self.list).filter_map(|(number, it)| Some((turns.get(&it.name)?, number)));
        distinct(found).into_iter().map(|(_, number)| number).collect()
    }

    /// The object that stands for an id, unless that is of one inside a cell's own group.
    pub(super) fn find(&self, id: AssetId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    /// The object that a proxy shares with the full cells.
    pub(super) fn linked(&self, id: AssetId) -> u32 {
        self.by_id[&id]
    }

    pub(super) fn get(&self, object: u32) -> &Object {
        &self.list[object as usize]
    }

    pub(super) fn add(
        &mut self,
        kind: Kind,
        name: impl Into<String>,
        content: Content,
        links: impl IntoIterator<Item = u32>,
        origin: Location,
    ) -> u32 {
        let name = name.into();
        self.list.push(Object {
            id: AssetId::of(kind, &name),
            kind,
            name,
            content,
            levels: Vec::new(),
            origin,
        });
        self.links.push(links);
        self.list.len() as u32 - 1
    }

    /// One object for a file, however many entries and materials name it.
    fn file(&mut self, kind: Kind, name: &str, path: &Path, len: u64, origin: Location) -> u32 {
        if let Some(&known) = self.files.get(name) {
            return known;
        }
        let object = self.add(kind, name, Content::File { path: path.into(), len }, [], origin);
        self.files.insert(name.into(), object);
        object
    }

    /// One object for a chain, however many models share it.
    fn chain(&mut self, (index, chain): (ChainIndex, &Chain), links: Vec<u32>, origin: Location) -> u32 {
        if let Some(&known) = self.chains.get(&index) {
            return known;
        }
        let (content, levels) = levels::of_chain((index, chain));
        let object = self.add(chain.kind, &chain.name, content, links, origin);
        self.list[object as usize].levels = levels;
        self.chains.insert(index, object);
        object
    }

    /// Adds the images, materials and meshes of a model file, and returns the object of its first mesh.
    fn add_parts(
        &mut self,
        (at, file): (usize, &NamedFile),
        content: &ModelFile<Digest>,
        world: &Imported,
    ) -> u32 {
        let part = |kind, sort: &str, name: &str, content, links: Vec<u32>, to: &mut Self| {
            to.add(kind, part_name(&file.name, sort, name), content, links, file.origin)
        };
        let bulk = |digest| Content::Bulk { file: at, digest };
        let images = Vec::from_iter(content.images.iter().enumerate().map(|(nth, image)| {
            let name = image.name(&file.name, &world.folder);
            match (world.detail.find(Part::Image(at, nth)), image) {
                (Some(chain), _) => self.chain(chain, Vec::new(), file.origin),
                (_, Image::File { path, len }) => self.file(Kind::Image, &name, path, *len, file.origin),
                (_, Image::Embedded { bytes, .. }) => {
                    self.add(Kind::Image, name, bulk(*bytes), [], file.origin)
                }
            }
        }));
        let materials = Vec::from_iter(content.materials.iter().map(|material| {
            let links = material.images.iter().map(|&image| images[image]).collect();
            part(
                Kind::Material,
                "material",
                &material.name,
                Content::Bytes(material.bytes.clone()),
                links,
                self,
            )
        }));
        let first_mesh = self.list.len() as u32;
        for (nth, mesh) in content.meshes.iter().enumerate() {
            let links = mesh.materials.iter().map(|&material| materials[material]).collect();
            match world.detail.find(Part::Mesh(at, nth)) {
                Some(chain) => self.chain(chain, links, file.origin),
                None => part(Kind::Mesh, "mesh", &mesh.name, bulk(mesh.bytes), links, self),
            };
        }
        first_mesh
    }

    /// Fills `by_id`, and refuses ids that collide.
    fn index_ids(&mut self, diagnostics: &Diagnostics) {
        for (number, object) in (0..).zip(&self.list) {
            // Two entries of one name have been reported as such.
            let first = self
                .by_id
                .insert(object.id, number)
                .map(|first| &self.list[first as usize])
                .filter(|first| first.kind != Kind::Entry || first.name != object.name);
            if let Some(first) = first {
                let (one, other) = (quoted(&first.name), quoted(&object.name));
                diagnostics
                    .error(object.origin, format!("the names {one} and {other} have the same hash"))
                    .also(first.origin, "the other is here")
                    .help("rename one of them");
            }
        }
    }
}
