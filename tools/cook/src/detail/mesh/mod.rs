//! Gives meshes their chains: the LODs that were authored, with their errors measured, or else generated ones.

mod decimate;

use cellstream::pack::Kind;
use cellstream::pack::model::{Mesh, Semantic, Topology};
use foldhash::HashSet;
use glam::{Vec3, Vec4Swizzles};

use super::Part;
use super::chain::{Form, Outline, Source, Stage, Work};
use crate::BuildError;
use crate::build::{gap, with_object};
use crate::import::Imported;
use crate::model::{MeshObject, part_name};
use crate::source::DetailRecipe;
use crate::store::{Digest, Inputs};

/// The least error of a LOD, as a share of its mesh's diagonal. An error covers only shape, so this brings the
/// full mesh, with its colours and its morphs, by the time that it fills a screen.
const LEAST_ERROR: f32 = 1e-3;

/// The work on one mesh.
#[derive(Clone, Debug)]
pub(super) struct Job {
    file: usize,
    mesh: usize,
}

/// The meshes that the world's own models draw, and that have LODs or may be given some.
pub(super) fn sources(world: &Imported) -> Vec<Source> {
    let DetailRecipe { lods, lod_min_triangles, .. } = world.recipe.detail;
    let mut seen = HashSet::default();
    let own = world.models.iter().filter(|model| !world.files[model.file].0.in_base);
    let jobs = own.flat_map(|model| model.instances.iter().map(|it| Job { file: model.file, mesh: it.0 }));
    let jobs = jobs.filter(|job| {
        let mesh = job.object(world);
        let has_lods = !mesh.lods.is_empty() || lods > 0 && mesh.triangles >= lod_min_triangles.into();
        has_lods && seen.insert((job.file, job.mesh))
    });
    let source = |job: Job| Source {
        name: part_name(&world.files[job.file].0.name, "mesh", &job.object(world).name),
        parts: vec![Part::Mesh(job.file, job.mesh)],
        work: Work::Mesh(job),
    };
    jobs.map(source).collect()
}

impl Job {
    fn object<'a>(&self, world: &'a Imported) -> &'a MeshObject<Digest> {
        &world.files[self.file].1.meshes[self.mesh]
    }

    pub(super) fn add_inputs(&self, world: &Imported, inputs: &mut Inputs) {
        let (mesh, DetailRecipe { lods, lod_ratio, lod_min_triangles, .. }) =
            (self.object(world), world.recipe.detail);
        inputs.text("mesh").value(mesh.bytes).list(&mesh.lods);
        if mesh.lods.is_empty() {
            inputs.value([lods, lod_min_triangles]).value(lod_ratio);
        }
    }

    pub(super) fn run(&self, world: &Imported) -> Result<Option<Outline>, BuildError> {
        let mesh = self.object(world);
        let (full, least) =
            (world.bulk(self.file, mesh.bytes)?, mesh.bounds.size().length() as f32 * LEAST_ERROR);
        let mut stages = if mesh.lods.is_empty() {
            view(&full, mesh, |full| decimate::lods(full, world.recipe.detail))
        } else {
            let (positions, indices) = view(&full, mesh, triangles);
            let measure = |&digest| {
                let bytes = world.bulk(self.file, digest)?;
                let own = view(&bytes, mesh, triangles);
                Ok(Stage { coarseness: gap((&positions, &indices), (&own.0, &own.1), least), bytes })
            };
            mesh.lods.iter().map(measure).collect::<Result<_, BuildError>>()?
        };
        // Streaming stops at the first level that would not show.
        stages.iter_mut().fold(least, |finer, stage| {
            stage.coarseness = stage.coarseness.max(finer);
            stage.coarseness
        });
        stages.reverse();
        stages.push(Stage { bytes: full, coarseness: 0.0 });
        Ok((stages.len() > 1).then_some(Outline { form: Form::Mesh, stages }))
    }
}

fn view<R>(bytes: &[u8], mesh: &MeshObject<Digest>, visit: impl FnOnce(Mesh<'_>) -> R) -> R {
    with_object(Kind::Mesh, bytes, mesh.materials.len(), |it| {
        visit(it.mesh().expect("an imported mesh is sound"))
    })
}

/// The positions and indices of all of a mesh's triangles.
fn triangles(mesh: Mesh<'_>) -> (Vec<Vec3>, Vec<u32>) {
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for primitive in mesh.primitives().filter(|it| it.topology() == Topology::Triangles) {
        if let Some(own) = primitive.attributes().get(Semantic::Position) {
            indices.extend(primitive.indices().iter().map(|index| index + positions.len() as u32));
            positions.extend(own.floats().map(|position| position.xyz()));
        }
    }
    (positions, indices)
}
