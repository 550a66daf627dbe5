//! Makes the colliders that actors ask for, each once, from the meshes of their models at rest.

mod hull;

use std::collections::BTreeSet;

use cellstream::jobs::Scheduler;
use cellstream::pack::model::{Semantic, Topology};
use cellstream::pack::{Bounds, Collider, ColliderShape, Kind, Surface};
use foldhash::HashMap;
use glam::{BVec3, DVec3, Vec3};

use super::{Imported, Placeable};
use crate::BuildError;
use crate::build::with_object;
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::source::{Actor, Solid};
use crate::store::{Inputs, Key};

/// Raise this whenever the same meshes would give another collider.
const VERSION: u32 = 1;
/// The most that a hull or a mesh is made from.
const MAX_TRIANGLES: u64 = 16_000_000;

/// By corner: bit 0 for the high x, bit 1 for the high y, and bit 2 for the high z.
const BOX: [[u32; 3]; 12] = [
    [0, 4, 6],
    [0, 6, 2],
    [1, 3, 7],
    [1, 7, 5],
    [0, 1, 5],
    [0, 5, 4],
    [2, 6, 7],
    [2, 7, 3],
    [0, 2, 3],
    [0, 3, 1],
    [4, 5, 7],
    [4, 7, 6],
];

/// Fills [`Imported::colliders`]. One that cannot be made is reported at the first actor that has it.
pub(super) fn make_all(world: &mut Imported, jobs: &Scheduler, diagnostics: &Diagnostics) {
    let mut seen = BTreeSet::new();
    let wanted = Vec::from_iter(world.solids().filter(|&(solid, _)| seen.insert(solid)));
    let is_sound = !diagnostics.has_errors();
    let made = jobs.map(&wanted, |&(solid, at)| {
        let head = world.store.measure(&world.collider_key(solid), || world.make_collider(solid));
        // An earlier error may be why its model is empty.
        let report = |cause: &BuildError| {
            if is_sound {
                diagnostics.error(
                    at,
                    format!("cannot make the collider {}: {cause}", quoted(&world.collider_name(solid))),
                );
            }
        };
        (
            solid,
            head.inspect_err(report).map_or_else(|_| bytemuck::Zeroable::zeroed(), |(head, _)| head.digest),
        )
    });
    world.colliders = made.into_iter().collect();
}

impl Imported {
    /// Whether an actor's geometry, if it has any, is in the navmesh. A server must have the same mesh as its clients.
    pub(crate) fn has_footing(&self, actor: &Actor) -> bool {
        self.settings.nav.is_some()
            && actor.surface != Surface::Ignored
            && !self.settings.grids[actor.grid.index()].client_only
    }

    /// What stands for an actor in the navmesh, unless that is terrain: its collider, or else its mesh.
    pub(crate) fn footing(&self, actor: &Actor) -> Option<Solid> {
        let drawn = || actor.model.filter(|model| self.models[model.index()].triangles > 0);
        actor.collider.or_else(|| drawn().map(Solid::Footing)).filter(|_| self.has_footing(actor))
    }

    /// Each actor's collider or footing, with where the actor is written.
    pub(crate) fn solids(&self) -> impl Iterator<Item = (Solid, Location)> {
        let actors = self.actors.iter().chain(self.spawnables.iter().flat_map(|prefab| &prefab.actors));
        actors.filter_map(|actor| Some((actor.collider.or_else(|| self.footing(actor))?, actor.origin)))
    }

    pub(crate) fn collider_name(&self, solid: Solid) -> String {
        solid.name(|model| &self.models[model.index()].name)
    }

    /// The box around what it is made from.
    pub(crate) fn collider_bounds(&self, solid: Solid) -> Bounds {
        match solid {
            Solid::Of(model, _) | Solid::Footing(model) => self.models[model.index()].bounds,
            Solid::Extent(bits) => Bounds::around(DVec3::ZERO, Vec3::from(bits.map(f32::from_bits)).into()),
        }
    }

    /// The bytes of its object.
    pub(crate) fn collider(&self, solid: Solid) -> Result<Vec<u8>, BuildError> {
        self.store.fetch(&self.collider_key(solid), || self.make_collider(solid))
    }

    fn collider_key(&self, solid: Solid) -> Key {
        let mut inputs = Inputs::of("collider", VERSION);
        inputs.value(self.collider_bounds(solid));
        if let Some(model) = solid.model().map(|model| &self.models[model.index()]) {
            inputs.value(if let Solid::Of(_, shape) = solid { shape as u32 } else { u32::MAX });
            for &(mesh, transform) in &model.instances {
                inputs.value(self.files[model.file].1.meshes[mesh].bytes).value(transform);
            }
        }
        inputs.key()
    }

    fn make_collider(&self, solid: Solid) -> Result<Vec<u8>, BuildError> {
        let (shape, Soup { positions, triangles, .. }) = match solid {
            Solid::Of(model, ColliderShape::Mesh) | Solid::Footing(model) => {
                (ColliderShape::Mesh, self.soup(&self.models[model.index()])?)
            }
            Solid::Of(model, ColliderShape::Hull) => {
                let (points, mut soup) = (self.soup(&self.models[model.index()])?.positions, Soup::default());
                hull::hull(&points)
                    .into_iter()
                    .for_each(|corners| soup.add(corners.map(|at| points[at as usize])));
                (ColliderShape::Hull, soup)
            }
            _ => (ColliderShape::Box, Soup::around(self.collider_bounds(solid))),
        };
        if triangles.is_empty() && !matches!(solid, Solid::Footing(_)) {
            return Err(
                "its model has no triangle with an area; name another mesh, or give a box an `extent`".into(),
            );
        }
        require_finite(&positions)?;
        Ok(Collider::encode(shape, &positions, &triangles))
    }

    /// The triangles of a model, in its space.
    fn soup(&self, model: &Placeable) -> Result<Soup, BuildError> {
        if model.triangles > MAX_TRIANGLES {
            let count = model.triangles;
            return Err(format!(
                "{count} triangles are over the limit of {MAX_TRIANGLES}; name a simpler mesh"
            )
            .into());
        }
        let (mut soup, mut instances) = (Soup::default(), Vec::from_iter(&model.instances));
        instances.sort_by_key(|&&(mesh, _)| mesh);
        for copies in instances.chunk_by(|one, other| one.0 == other.0) {
            let triangles = self.triangles_of(model.file, copies[0].0)?;
            for (_, transform) in copies {
                let is_mirrored = transform.matrix3.determinant() < 0.0;
                for corners in &triangles {
                    let [a, b, c] = corners.map(|corner| transform.transform_point3(corner.into()).as_vec3());
                    soup.add(if is_mirrored { [a, c, b] } else { [a, b, c] });
                }
            }
        }
        require_finite(&soup.positions).map(|()| soup)
    }

    fn triangles_of(&self, file: usize, mesh: usize) -> Result<Vec<[Vec3; 3]>, BuildError> {
        let (mesh, mut triangles) = (&self.files[file].1.meshes[mesh], Vec::new());
        with_object(Kind::Mesh, &self.bulk(file, mesh.bytes)?, mesh.materials.len(), |object| {
            let primitives = object.mesh().expect("an imported mesh is sound").primitives();
            for primitive in primitives.filter(|it| it.topology() == Topology::Triangles) {
                let Some(positions) = primitive.attributes().get(Semantic::Position) else { continue };
                let positions = Vec::from_iter(positions.floats().map(|it| it.truncate()));
                let corners = Vec::from_iter(primitive.indices().iter().map(|at| positions[at as usize]));
                triangles.extend_from_slice(corners.as_chunks().0);
            }
        });
        Ok(triangles)
    }
}

fn require_finite(positions: &[Vec3]) -> Result<(), BuildError> {
    let is_finite = positions.iter().all(|position| position.is_finite());
    if is_finite { Ok(()) } else { Err("it is too large for `f32`; check the scale of its model".into()) }
}

/// Triangles that share their equal corners, which normals and texture seams had kept apart.
#[derive(Default)]
struct Soup {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    known: HashMap<[u32; 3], u32>,
}

impl Soup {
    fn around(bounds: Bounds) -> Self {
        let corner = |bits: u32| {
            DVec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), bounds.max, bounds.min)
        };
        let triangles = if bounds.is_empty() { Vec::new() } else { BOX.into() };
        Self { positions: (0..8).map(|bits| corner(bits).as_vec3()).collect(), triangles, ..Self::default() }
    }

    /// Adds a triangle, unless it has no area.
    fn add(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners.map(DVec3::from);
        if (b - a).cross(c - a) == DVec3::ZERO {
            return;
        }
        // Adding zero makes a negative zero positive.
        let corners = corners.map(|corner| corner + 0.0).map(|corner| {
            *self.known.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                self.positions.push(corner);
                self.positions.len() as u32 - 1
            })
        });
        self.triangles.push(corners);
    }
}
