//! Tiles joined into a mesh that never changes, and the editor that makes each next one.
//!
//! Readers get the latest through `crossbeam-epoch`, by way of a [`Publisher`](cellstream_jobs::memory::Publisher), whose
//! loom model covers the hand-over. Nothing else is shared but what is immutable.

mod cone;
mod editor;
mod filter;
mod link;
mod locate;
mod patch;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub(super) use cone::Cone;
pub use editor::{Editor, MeshReader};
pub use filter::Filter;
use foldhash::HashMap;
use glam::{DVec2, DVec3, Vec3Swizzles};
pub(super) use link::Jump;
pub use link::{Link, LinkId};
pub use locate::Spot;
pub(super) use patch::{Face, Patch, Portal, Stamp, WITHIN};
pub use view::PolygonView;

use super::routes::Summary;
use super::sets::Sets;
use super::{NavError, PatchKey, Roads, Scale};
use crate::pack::{NavSettings, SizeId};

/// One version of a navmesh. It is cheap to clone, and any number of threads can query it.
#[derive(Clone, Debug)]
pub struct Mesh(pub(super) Arc<Snapshot>);

impl Mesh {
    /// Where its tiles lie.
    pub fn scale(&self) -> &Scale {
        &self.0.terms.scale
    }

    /// The costs that its settings give.
    pub fn filter(&self) -> &Filter {
        &self.0.terms.filter
    }

    /// What it knows of the land that is not loaded.
    pub fn roads(&self) -> Option<&Roads> {
        self.0.roads.as_ref()
    }
}

/// What a mesh keeps of its settings.
#[derive(Debug)]
pub(super) struct Terms {
    pub scale: Scale,
    pub filter: Filter,
    /// The agent's height, and how far a floor may be above or below it and still be underfoot, in voxels.
    pub headroom: f32,
    pub step: f64,
    /// In metres.
    pub reach: DVec3,
}

impl Terms {
    pub(super) fn new(settings: &NavSettings, size: SizeId) -> Result<Self, NavError> {
        settings.check()?;
        let size = settings.sizes.get(usize::from(size.0)).ok_or(NavError::UnknownSize(size))?;
        let across = size.height.max(2.0 * (size.radius + settings.cell_size));
        Ok(Self {
            scale: Scale::of(settings),
            filter: Filter::of(settings),
            headroom: (size.height / settings.cell_height) as f32,
            step: size.climb.min(size.height / 2.0) / settings.cell_height,
            reach: DVec3::new(across, 2.0 * size.height, across),
        })
    }
}

/// A polygon of one snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FaceId {
    pub site: u32,
    pub nth: u32,
}

/// A point of a face, in cells from its patch's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Foot {
    pub face: FaceId,
    pub point: DVec2,
}

/// A patch in one snapshot.
#[derive(Debug)]
pub(super) struct Site {
    pub patch: Arc<Patch>,
    pub summary: Arc<Summary>,
    /// The site that a portal of each side leads to.
    pub around: [u32; 5],
    /// Its corner, in cells from the world's origin.
    origin: DVec2,
    /// How many of each the sites before it have.
    pub first_face: u32,
    first_island: u32,
    /// Those that start in it.
    pub jumps: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Snapshot {
    pub terms: Arc<Terms>,
    pub stamp: Stamp,
    pub sites: Vec<Site>,
    pub index: HashMap<PatchKey, u32>,
    pub faces: usize,
    /// By the islands of all sites. Those that any portal or link joins, either way, have the same.
    labels: Vec<u32>,
    /// By label: whether more of it may lie in tiles that are not there.
    unfinished: Vec<bool>,
    /// By the face that they start from.
    pub jumps: Vec<Jump>,
    /// Those that have jumps.
    pub links: HashMap<LinkId, Stamp>,
    pub has_one_way: bool,
    pub roads: Option<Roads>,
}

impl Snapshot {
    fn new(
        terms: Arc<Terms>,
        patches: impl Iterator<Item = (Arc<Patch>, Arc<Summary>)>,
        links: impl Iterator<Item = (LinkId, Link, Stamp)>,
        roads: Option<Roads>,
        stamp: Stamp,
    ) -> Self {
        let (mut faces, mut islands) = (0, 0);
        let mut sites = Vec::from_iter(patches.map(|(patch, summary)| {
            let (first_face, first_island) = (faces, islands);
            (faces, islands) = (faces + patch.faces.len() as u32, islands + patch.islands);
            Site {
                origin: terms.scale.origin(patch.key),
                patch,
                summary,
                around: [0; 5],
                first_face,
                first_island,
                jumps: 0..0,
            }
        }));
        let index = HashMap::from_iter(sites.iter().map(|site| site.patch.key).zip(0..));
        for (own, site) in (0..).zip(&mut sites) {
            let beside = |side| index.get(&site.patch.key.beside(side)).copied().unwrap_or(own);
            site.around = [beside(0), beside(1), beside(2), beside(3), own];
        }
        let (labels, unfinished, jumps, attached) = Default::default();
        let faces = faces as usize;
        let mut mesh = Self {
            terms,
            stamp,
            sites,
            index,
            faces,
            labels,
            unfinished,
            jumps,
            links: attached,
            has_one_way: false,
            roads,
        };
        let loose = mesh.attach(links);
        mesh.label_islands(islands, &loose);
        mesh
    }

    fn label_islands(&mut self, islands: u32, loose: &[Foot]) {
        let mut labels = vec![0; islands as usize];
        let mut sets = Sets::new(&mut labels);
        for site in &self.sites {
            for &(portal, island) in &site.patch.exits {
                sets.unite(
                    site.first_island + island,
                    self.island(site.beyond(&site.patch.portals[portal as usize])),
                );
            }
        }
        self.jumps.iter().for_each(|jump| sets.unite(self.island(jump.from.face), self.island(jump.to.face)));
        let mut unfinished = vec![false; sets.number() as usize];
        let frontiers =
            self.sites.iter().flat_map(|site| site.patch.frontiers.iter().map(|it| site.first_island + it));
        for island in frontiers.chain(loose.iter().map(|end| self.island(end.face))) {
            unfinished[labels[island as usize] as usize] = true;
        }
        (self.labels, self.unfinished) = (labels, unfinished);
    }

    #[inline]
    pub(super) fn patch(&self, face: FaceId) -> &Patch {
        &self.sites[face.site as usize].patch
    }

    #[inline]
    pub(super) fn face(&self, face: FaceId) -> &Face {
        &self.patch(face).faces[face.nth as usize]
    }

    /// Among those of all sites.
    #[inline]
    pub(super) fn number(&self, face: FaceId) -> usize {
        (self.sites[face.site as usize].first_face + face.nth) as usize
    }

    fn island(&self, face: FaceId) -> u32 {
        self.sites[face.site as usize].first_island + self.face(face).island
    }

    pub(super) fn label(&self, face: FaceId) -> u32 {
        self.labels[self.island(face) as usize]
    }

    pub(super) fn is_unfinished(&self, face: FaceId) -> bool {
        self.unfinished[self.label(face) as usize]
    }

    /// Each portal of a face, with the face beyond it.
    #[inline]
    pub(super) fn portals(&self, face: FaceId) -> impl Iterator<Item = (&Portal, FaceId)> {
        let site = &self.sites[face.site as usize];
        site.patch.portals_of(face.nth).iter().map(|portal| (portal, site.beyond(portal)))
    }

    /// The positions of those that start from a face.
    #[inline]
    pub(super) fn jumps_from(&self, face: FaceId) -> Range<usize> {
        let all = &self.sites[face.site as usize].jumps;
        let before = |nth| all.start + self.jumps[all.clone()].partition_point(|it| it.from.face.nth < nth);
        if all.is_empty() { 0..0 } else { before(face.nth)..before(face.nth + 1) }
    }

    /// The corner of a face's patch, in cells from the world's origin.
    #[inline]
    pub(super) fn origin(&self, face: FaceId) -> DVec2 {
        self.sites[face.site as usize].origin
    }

    /// A point of the world, in cells from the corner of a face's patch.
    pub(super) fn local(&self, face: FaceId, point: DVec3) -> DVec2 {
        self.terms.scale.to_cells(point).xz() - self.origin(face)
    }

    #[inline]
    pub(super) fn position(&self, Foot { face, point }: Foot) -> DVec3 {
        self.terms
            .scale
            .to_metres((point + self.origin(face)).extend(self.patch(face).height(face.nth, point)).xzy())
    }
}

impl Site {
    #[inline]
    pub(super) fn beyond(&self, portal: &Portal) -> FaceId {
        FaceId { site: self.around[usize::from(portal.side)], nth: portal.to }
    }
}
