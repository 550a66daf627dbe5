//! The summaries of a whole world, which stay when its tiles go.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::DVec3;

use super::{Charts, Router, Summary};
use crate::nav::{Mesh, NavError, PatchKey, Scale};
use crate::pack::sections::{AlignedBytes, SectionWriter, Sections, Span, require};

const FORMAT: u32 = 1;

/// A coarse graph of where one size of agent can go, with a point about every 64 m. It needs no tiles, and is cheap to clone.
///
/// It knows neither links nor obstacles, and cannot tell storeys apart at the ends of a route.
#[derive(Clone, Debug)]
pub struct Roads(pub(super) Arc<Graph>);

#[derive(Debug)]
pub(super) struct Graph {
    pub scale: Scale,
    /// As [`Terms`](crate::nav::mesh::Terms) has it.
    pub headroom: f32,
    pub patches: HashMap<PatchKey, Arc<Summary>>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Record {
    format: u32,
    /// The side of the patch.
    cells: i32,
    key: PatchKey,
    gates: Span,
    seams: Span,
    passages: Span,
    map: [u32; 64],
}

impl Roads {
    /// Those of the tiles of a mesh.
    pub fn of(mesh: &Mesh) -> Self {
        let sites = mesh.0.sites.iter().filter(|site| !site.summary.gates.is_empty());
        Self::like(mesh, sites.map(|site| (site.patch.key, site.summary.without_faces().into())).collect())
    }

    /// Reads the bytes of any number of roads, such as each of one patch, as one. `mesh` gives the settings.
    pub fn from_bytes<'a>(mesh: &Mesh, parts: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, NavError> {
        let mut patches = HashMap::default();
        for bytes in parts.into_iter().map(AlignedBytes::from) {
            let sections = Sections::open(&bytes)?;
            let records = sections.array::<Record>(0)?;
            let spans: [fn(&Record) -> Span; 3] = [|it| it.gates, |it| it.seams, |it| it.passages];
            require(
                spans.iter().all(|span| Span::are_consecutive(records.iter().map(span))),
                "patches overlap",
            )?;
            for record in records {
                require(record.format == FORMAT, "the roads are of another version")?;
                require(
                    record.cells == mesh.scale().patch_cells(),
                    "the roads were baked with other settings",
                )?;
                let (gates, seams) =
                    (record.gates.of(sections.array(1)?)?, record.seams.of(sections.array(2)?)?);
                let summary = Summary::new(
                    gates.into(),
                    seams.into(),
                    record.passages.of(sections.array(3)?)?.into(),
                    record.map,
                );
                require(summary.is_sound(), "a patch's gates disagree")?;
                patches.insert(record.key, summary.into());
            }
        }
        Ok(Self::like(mesh, patches))
    }

    fn like(mesh: &Mesh, patches: HashMap<PatchKey, Arc<Summary>>) -> Self {
        Self(Arc::new(Graph { scale: *mesh.scale(), headroom: mesh.0.terms.headroom, patches }))
    }

    /// Its bytes, which carry their version.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut patches = Vec::from_iter(&self.0.patches);
        patches.sort_unstable_by_key(|&(key, _)| key);
        let (mut gates, mut seams, mut passages) = (Vec::new(), Vec::new(), Vec::new());
        let records = Vec::from_iter(patches.into_iter().map(|(&key, summary)| Record {
            format: FORMAT,
            cells: self.0.scale.patch_cells(),
            key,
            gates: Span::append(&mut gates, summary.gates.iter().copied()),
            seams: Span::append(&mut seams, summary.seams.iter().copied()),
            passages: Span::append(&mut passages, summary.passages.iter().copied()),
            map: summary.map,
        }));
        let mut writer = SectionWriter::new(4);
        writer.push(&records).push(&gates).push(&seams).push(&passages);
        writer.finish()
    }

    /// The points that a way between two places passes, without its ends. `None` if it knows of no way.
    ///
    /// It depends on nothing that is loaded, so it suits [far agents](crate::lod::Agents::set_roads). It allocates.
    pub fn route(&self, from: DVec3, to: DVec3) -> Option<Vec<DVec3>> {
        let (charts, mut router) = (Charts::roads(self), Router::default());
        let ends = [charts.stop(None, from)?, charts.stop(None, to)?];
        router.find(&charts, ends).then(|| {
            let between = &router.stops()[1..router.stops().len() - 1];
            between.iter().map(|stop| self.0.scale.to_metres(stop.point)).collect()
        })
    }

    pub(in crate::nav) fn suits(&self, scale: &Scale) -> bool {
        (self.0.scale.voxel, self.0.scale.patch_cells()) == (scale.voxel, scale.patch_cells())
    }
}
