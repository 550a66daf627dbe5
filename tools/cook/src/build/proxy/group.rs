//! Gathers the actors and the objects of one proxy, and encodes them as the group of its cell.

use cellstream::pack::model::{
    Instance, LinkIndex, MaterialDescription, MeshDescription, ModelDescription, Surface,
};
use cellstream::pack::write::{ActorDescription, encode_cell};
use cellstream::pack::{AssetId, Bounds, Kind, Settings};
use glam::{DAffine3, DVec3, Vec3};

use crate::BuildError;
use crate::build::geometry::Part;
use crate::build::record::{Reader, Writer};
use crate::store::Made;

/// The most triangles that one proxy stores, and the most copies in its batches.
const MAX_TRIANGLES: usize = 4_000_000;
const MAX_COPIES: usize = 2_000_000;

/// Each kind links only to those before it, but for the cell, which comes first in its group.
const KINDS: [Kind; 4] = [Kind::Cell, Kind::Material, Kind::Mesh, Kind::Model];

/// An object of a proxy's group.
#[derive(Debug)]
pub(crate) struct Generated {
    pub kind: Kind,
    pub name: String,
    pub links: Vec<AssetId>,
    pub bytes: Vec<u8>,
}

impl Generated {
    /// The objects that [`Group::finish`] wrote, in the order of their group.
    pub(crate) fn read_all(bytes: &[u8]) -> Vec<Self> {
        let (mut record, mut objects) = (Reader(bytes), Vec::new());
        while !record.is_empty() {
            objects.push(Self {
                kind: KINDS[usize::from(record.value::<u8>())],
                name: String::from_utf8_lossy(&record.list()).into(),
                links: record.list(),
                bytes: record.list(),
            });
        }
        objects
    }
}

pub(super) struct Group<'a> {
    name: &'a str,
    /// Every actor stands here.
    pub origin: DVec3,
    /// Each with its name, its model and, if it is a batch, its copies.
    actors: Vec<(String, AssetId, Vec<DAffine3>)>,
    objects: Vec<Generated>,
    /// As placed.
    triangles: u64,
    stored_triangles: usize,
    stored_copies: usize,
}

impl<'a> Group<'a> {
    pub(super) fn new(name: &'a str, origin: DVec3) -> Self {
        let (actors, objects) = Default::default();
        Self { name, origin, actors, objects, triangles: 0, stored_triangles: 0, stored_copies: 0 }
    }

    /// Counts what is about to be stored, so that a proxy fails before it fills memory.
    pub(super) fn reserve(&mut self, triangles: usize, copies: usize) -> Result<(), BuildError> {
        self.stored_triangles += triangles;
        self.stored_copies += copies;
        let excess = match (self.stored_triangles > MAX_TRIANGLES, self.stored_copies > MAX_COPIES) {
            (false, false) => return Ok(()),
            (true, _) => format!("{MAX_TRIANGLES} triangles"),
            (_, true) => format!("{MAX_COPIES} copies"),
        };
        let remedy =
            "raise the layer's `min_size` or `error`, lower its `cell_size`, or make it `approximated`";
        Err(format!("it would hold over {excess}; {remedy}").into())
    }

    /// Adds an actor that draws `model` at each of `copies`, which are in the world's space; or once at the
    /// origin, if there are none.
    pub(super) fn add_actor(
        &mut self,
        label: &str,
        model: AssetId,
        triangles: u64,
        mut copies: Vec<DAffine3>,
    ) {
        copies.iter_mut().for_each(|copy| copy.translation -= self.origin);
        self.triangles += triangles * copies.len().max(1) as u64;
        self.actors.push((format!("{}#{label}", self.name), model, copies));
    }

    /// Adds a mesh of `parts`, each with its material, and a model and an actor to draw it.
    pub(super) fn add_mesh(&mut self, label: &str, parts: &[(Option<AssetId>, Part)], copies: Vec<DAffine3>) {
        let vertices = parts.iter().flat_map(|(_, part)| &part.vertices);
        let bounds: Bounds = vertices.map(|vertex| Bounds::point(vertex.position.into())).collect();
        if bounds.is_empty() {
            return;
        }
        let mut materials = Vec::from_iter(parts.iter().filter_map(|&(material, _)| material));
        materials.sort_unstable();
        materials.dedup();
        let link = |material| LinkIndex(materials.partition_point(|&other| other < material) as u32);
        let primitives = parts.iter().map(|(material, part)| part.describe(material.map(link))).collect();
        let mesh = MeshDescription { bounds, primitives, morph_weights: Vec::new() }.encode();
        let mesh = self.add_object(Kind::Mesh, label, materials, mesh);

        let instances = vec![Instance { transform: DAffine3::IDENTITY.into(), mesh: LinkIndex(0) }];
        let model = ModelDescription::new(bounds, instances).encode();
        let model = self.add_object(Kind::Model, label, vec![mesh], model);
        self.add_actor(label, model, parts.iter().map(|(_, it)| it.triangles().len() as u64).sum(), copies);
    }

    /// Adds a smooth mesh with a matte material of its own, which is named `label`.
    pub(super) fn add_own(&mut self, label: &str, mut part: Part, colour: Vec3) -> Result<(), BuildError> {
        self.reserve(part.triangles().len(), 0)?;
        if !part.indices.is_empty() {
            part.smooth();
            let surface =
                Surface { base_color: colour.extend(1.0).into(), metallic: 0.0, ..Surface::default() };
            let material = MaterialDescription { name: label.into(), surface, ..Default::default() }.encode();
            let material = self.add_object(Kind::Material, label, Vec::new(), material);
            self.add_mesh(label, &[(Some(material), part)], Vec::new());
        }
        Ok(())
    }

    fn add_object(&mut self, kind: Kind, label: &str, links: Vec<AssetId>, bytes: Vec<u8>) -> AssetId {
        let name = format!("{}#{label}", self.name);
        let id = AssetId::of(kind, &name);
        self.objects.push(Generated { kind, name, links, bytes });
        id
    }

    pub(super) fn finish(mut self, settings: &Settings) -> Made {
        let actors = Vec::from_iter(self.actors.iter().map(|(name, model, instances)| ActorDescription {
            collider: None,
            footing: None,
            name,
            transform: DAffine3::from_translation(self.origin),
            model: Some(*model),
            instances,
            assets: Vec::new(),
            references: Vec::new(),
            soft_references: Vec::new(),
            tags: &[],
            components: Vec::new(),
        }));
        let links = self.actors.iter().map(|&(_, model, _)| model).collect();
        let bytes = encode_cell(settings, self.origin, &actors);
        self.objects.push(Generated { kind: Kind::Cell, name: self.name.into(), links, bytes });

        let mut record = Writer::default();
        for (code, kind) in (0_u8..).zip(KINDS) {
            for object in self.objects.iter().filter(|object| object.kind == kind) {
                record.value(code).list(object.name.as_bytes()).list(&object.links).list(&object.bytes);
            }
        }
        Made { bytes: record.0, tally: self.triangles }
    }
}
