//! Long routes, over a coarse graph of patches that may or may not be loaded.

mod roads;
mod router;
mod summary;

use glam::{DVec3, Vec3Swizzles};
pub use roads::Roads;
pub(super) use router::Router;
pub(super) use summary::Summary;

use super::mesh::{Foot, Jump, Snapshot};
use super::scale::key;
use super::{PatchKey, Scale};

/// A point of a route, on an island of a patch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    pub patch: PatchKey,
    pub island: u32,
    /// In cells and voxels from the world's origin.
    pub point: DVec3,
    /// The face of the patch that it is on, if it is an end that is on the mesh.
    face: Option<u32>,
    /// It is where the route happens to leave a patch, and nothing may be there to turn at.
    is_gate: bool,
}

impl Stop {
    pub(super) fn on(mesh: &Snapshot, foot: Foot) -> Self {
        let point = mesh.terms.scale.to_cells(mesh.position(foot));
        Self {
            patch: mesh.patch(foot.face).key,
            island: mesh.face(foot.face).island,
            point,
            face: Some(foot.face.nth),
            is_gate: false,
        }
    }
}

/// What a route may go over: a mesh, roads, or both. A patch that is wholly loaded is taken as it is now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Charts<'a> {
    scale: &'a Scale,
    headroom: f32,
    mesh: Option<&'a Snapshot>,
    roads: Option<&'a Roads>,
}

/// One patch.
#[derive(Clone, Copy, Debug)]
struct Chart<'a> {
    summary: &'a Summary,
    /// Those that start in it, unless it is from the roads.
    jumps: Option<&'a [Jump]>,
    /// No floor in it leads into a tile that is missing from it.
    is_whole: bool,
}

impl<'a> Charts<'a> {
    pub(super) fn all(mesh: &'a Snapshot) -> Self {
        Self {
            scale: &mesh.terms.scale,
            headroom: mesh.terms.headroom,
            mesh: Some(mesh),
            roads: mesh.roads.as_ref(),
        }
    }

    pub(super) fn loaded(mesh: &'a Snapshot) -> Self {
        Self { roads: None, ..Self::all(mesh) }
    }

    fn roads(roads: &'a Roads) -> Self {
        Self { scale: &roads.0.scale, headroom: roads.0.headroom, mesh: None, roads: Some(roads) }
    }

    #[inline]
    fn get(&self, key: PatchKey) -> Option<Chart<'a>> {
        let loaded = self.mesh.and_then(|mesh| {
            let site = &mesh.sites[*mesh.index.get(&key)? as usize];
            Some(Chart {
                summary: &site.summary,
                jumps: Some(&mesh.jumps[site.jumps.clone()]),
                is_whole: site.patch.is_whole,
            })
        });
        let cooked =
            || Some(Chart { summary: self.roads?.0.patches.get(&key)?, jumps: None, is_whole: true });
        loaded.filter(|chart| chart.is_whole).or_else(cooked).or(loaded)
    }

    pub(super) fn is_loaded(&self, key: PatchKey) -> bool {
        self.get(key).is_some_and(|chart| chart.jumps.is_some())
    }

    /// Where a route starts or ends: at a foot on the mesh, or else at a point of the world.
    pub(super) fn stop(&self, foot: Option<Foot>, point: DVec3) -> Option<Stop> {
        let exact = self.mesh.zip(foot).map(|(mesh, foot)| Stop::on(mesh, foot));
        exact.filter(|stop| self.is_loaded(stop.patch)).or_else(|| {
            let point = Some(self.scale.to_cells(point)).filter(|it| it.is_finite())?;
            let patches = point.xz() / f64::from(self.scale.patch_cells());
            let patch = key(patches);
            let island = self.get(PatchKey::at(patch))?.summary.island_near(patches - patch.as_dvec2())?;
            Some(Stop { patch: PatchKey::at(patch), island, point, face: None, is_gate: false })
        })
    }
}
