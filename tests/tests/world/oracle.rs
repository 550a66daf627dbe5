//! What a settled world must hold, worked out by brute force over every cell and group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use cellstream::glam::{DVec2, Vec3Swizzles};
use cellstream::io::Shape;
use cellstream::pack::{GridId, GroupId, Kind, LayerLogic, Pack};
use cellstream::{AssetId, Cause, CellId, Sector, Source, State, Subject, World};
use cellstream_tests::inline_jobs;

/// A source's settings, where the oracle can read them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewer {
    pub at: DVec2,
    /// Where cells are ranked from.
    pub anchor: DVec2,
    pub range: Option<f64>,
    pub state: State,
    pub priority: i32,
    pub only_grid: Option<GridId>,
    pub sector: Option<Sector>,
}

impl Viewer {
    /// A viewer with the defaults of a source.
    pub(crate) fn at(at: DVec2) -> Self {
        let state = State::Activated;
        Self { at, anchor: at, range: None, state, priority: 0, only_grid: None, sector: None }
    }

    pub(crate) fn source(self) -> Source {
        let source = Source::at([self.at.x, 0.0, self.at.y]).state(self.state).priority(self.priority);
        let source = self.range.map_or(source, |range| source.range(range));
        let source = self.sector.map_or(source, |sector| source.sector(sector));
        self.only_grid.map_or(source, |grid| source.grids([grid]))
    }

    /// Whether it reaches a box with `slack` to spare, which widens a circle or, for a sector, the box.
    fn reaches(self, min: DVec2, max: DVec2, range: f64, slack: f64) -> bool {
        let Some(Sector { facing, angle }) = self.sector else {
            return self.at.clamp(min, max).distance(self.at) <= range + slack;
        };
        let (min, max, facing) = (min - slack - self.at, max + slack - self.at, facing.xz());
        let corners = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
        let holds_apex = DVec2::ZERO.clamp(min, max) == DVec2::ZERO;
        // Each half of a sector is convex, so two cuts leave the part of the box that lies within it.
        let half_reaches = |side: f64| {
            let edge = DVec2::from_angle(side * angle.to_radians() / 2.0).rotate(facing);
            let part = cut(&cut(&corners, facing.perp() * side), edge.perp() * -side);
            sides(&part).any(|(from, to)| {
                let along = (-from.dot(to - from) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0);
                from.lerp(to, along).length() <= range
            })
        };
        holds_apex || half_reaches(1.0) || half_reaches(-1.0)
    }
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The part of a convex polygon on the side of the origin that `normal` points to.
fn cut(polygon: &[DVec2], normal: DVec2) -> Vec<DVec2> {
    let kept = sides(polygon).flat_map(|(from, to)| {
        let (start, end) = (from.dot(normal), to.dot(normal));
        let crossing = ((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end)));
        [(start >= 0.0).then_some(from), crossing]
    });
    kept.flatten().collect()
}

#[derive(Debug)]
pub(crate) struct Oracle<'a> {
    pack: &'a Pack,
    /// By group: each asset with the CRC-32 of its own bytes.
    assets: Vec<Vec<(AssetId, u32)>>,
    /// By cell: what sources asked in the last frame. Their margins keep that.
    asked: Vec<State>,
    pub viewers: Vec<Viewer>,
    /// By layer: its own state.
    pub layers: Vec<State>,
    /// Oldest first, each with its count.
    pub requests: Vec<(AssetId, u32)>,
    pub held: BTreeSet<CellId>,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(pack: &'a Pack) -> Self {
        let assets = pack.scan(&inline_jobs(), |_, objects| {
            let assets = objects.iter().filter(|object| object.kind != Kind::Cell);
            assets.map(|object| (object.id, crc32fast::hash(object.bytes))).collect()
        });
        Self {
            pack,
            assets: assets.unwrap(),
            asked: vec![State::Unloaded; pack.cells().len()],
            viewers: Vec::new(),
            layers: pack.settings().layers.iter().map(|layer| layer.initial).collect(),
            requests: Vec::new(),
            held: BTreeSet::new(),
        }
    }

    /// Replaces a viewer. Its anchor catches up only when it is more than the smallest margin behind.
    pub(crate) fn replace(&mut self, nth: usize, viewer: Viewer) {
        let lag = self.pack.settings().grids.iter().map(|grid| grid.unload_margin).fold(f64::MAX, f64::min);
        let old = self.viewers[nth].anchor;
        let anchor = if old.distance(viewer.at) > lag { viewer.at } else { old };
        self.viewers[nth] = Viewer { anchor, ..viewer };
    }

    /// Follows one update of the world.
    pub(crate) fn update(&mut self) {
        for cell in self.pack.cells() {
            let before = self.asked[cell.index()];
            let asks = self
                .near(cell)
                .map(|(viewer, _, in_range)| viewer.state.min(if in_range { viewer.state } else { before }));
            let everywhere = self.pack.cell(cell).place.is_none().then_some(State::Activated);
            self.asked[cell.index()] = asks.chain(everywhere).max().unwrap_or_default();
        }
    }

    /// Compares a settled world that has no pins. It takes the world's word for which reads failed.
    pub(crate) fn check(&self, world: &World, disk_is_faulty: bool) {
        let (stats, failures) = (world.stats(), Vec::from_iter(world.failures()));
        let (mut wanted, mut admitted, mut is_full) = (BTreeSet::new(), BTreeSet::new(), false);
        let (mut cells, mut roots, mut failed) = (BTreeMap::new(), BTreeSet::new(), 0);
        for (subject, group, state) in self.wanted() {
            let needs = self.closure(group);
            let is_too_large = self.footprint(&needs) > stats.budget;
            let cause =
                failures.iter().find(|failure| failure.subject() == subject).map(|failure| failure.cause());
            failed += usize::from(cause.is_some());
            if let Some(Cause::Pack(error)) = cause {
                assert!(disk_is_faulty, "{error}");
                continue;
            }
            wanted.extend(&needs);
            if is_too_large || cause.is_some() {
                assert!(is_too_large && (is_full || cause.is_some()), "{subject:?}: {cause:?}");
                continue;
            }
            is_full |= self.footprint(&(&admitted | &needs)) > stats.budget;
            if !is_full {
                admitted.extend(needs);
                match subject {
                    Subject::Cell(cell) if self.held.contains(&cell) => _ = cells.insert(cell, State::Loaded),
                    Subject::Cell(cell) => _ = cells.insert(cell, state),
                    Subject::Root(id) => _ = roots.insert(id),
                    _ => unreachable!(),
                }
            }
        }
        assert_eq!(failed, failures.len(), "something that nobody wants is listed as failed");
        assert_eq!(BTreeMap::from_iter(world.cells()), cells);
        let all_roots = self.pack.roots().map(|root| self.pack.root(root).id);
        assert_eq!(BTreeSet::from_iter(all_roots.filter(|&root| world.is_ready(root))), roots);

        let resident = world.assets().map(|asset| {
            (asset.id(), crc32fast::hash(if asset.kind() == Kind::Entry { &[] } else { asset.bytes() }))
        });
        let required = admitted.iter().flat_map(|group| &self.assets[group.index()]).copied();
        assert_eq!(BTreeSet::from_iter(resident), BTreeSet::from_iter(required));
        assert_eq!(stats.resident_bytes, self.footprint(&admitted));
        assert_eq!(stats.shortfall_bytes, self.footprint(&(&wanted - &admitted)));
    }

    /// The viewers within a margin of reaching a cell, each with its remoteness and whether it reaches it.
    fn near(&self, cell: CellId) -> impl Iterator<Item = (Viewer, f64, bool)> {
        let info = self.pack.cell(cell);
        self.viewers.iter().filter_map(move |&viewer| {
            let id = info.place?.grid;
            let grid = &self.pack.settings().grids[id.index()];
            let (min, max) = (info.bounds.min.xz(), info.bounds.max.xz());
            let distance = viewer.anchor.clamp(min, max).distance_squared(viewer.anchor);
            let reaches = |slack| viewer.reaches(min, max, viewer.range.unwrap_or(grid.loading_range), slack);
            let streams = viewer.only_grid.is_none_or(|only| only == id) && viewer.state > State::Unloaded;
            (streams && reaches(grid.unload_margin)).then(|| (viewer, distance, reaches(0.0)))
        })
    }

    /// All that is wanted, most urgent first.
    fn wanted(&self) -> Vec<(Subject, GroupId, State)> {
        let mut cells = Vec::from_iter(self.pack.cells());
        cells.sort_by_cached_key(|&cell| {
            self.near(cell).map(|(viewer, distance, _)| (Reverse(viewer.priority), distance.to_bits())).min()
        });
        let (placeless, placed): (Vec<_>, Vec<_>) =
            cells.iter().partition(|&&cell| self.pack.cell(cell).place.is_none());
        let cell = |cell: CellId| {
            let info = self.pack.cell(cell);
            let states = info.layers.iter().map(|layer| self.layer(layer.index()));
            let cap = match self.pack.settings().layer_logic {
                LayerLogic::Or => states.max(),
                LayerLogic::And => states.min(),
            };
            (Subject::Cell(cell), info.group, self.asked[cell.index()].min(cap.unwrap_or(State::Activated)))
        };
        let roots = self.requests.iter().map(|&(id, _)| {
            (Subject::Root(id), self.pack.root(self.pack.find_root(id).unwrap()).group, State::Loaded)
        });
        let all = placeless.into_iter().map(cell).chain(roots).chain(placed.into_iter().map(cell));
        all.filter(|&(.., state)| state > State::Unloaded).collect()
    }

    fn layer(&self, layer: usize) -> State {
        let parent = self.pack.settings().layers[layer].parent;
        self.layers[layer].min(parent.map_or(State::Activated, |parent| self.layer(parent)))
    }

    fn closure(&self, group: GroupId) -> BTreeSet<GroupId> {
        self.pack.group(group).needs.iter().flat_map(|&need| self.closure(need)).chain([group]).collect()
    }

    fn footprint(&self, groups: &BTreeSet<GroupId>) -> usize {
        let shape = |&group: &GroupId| {
            let info = self.pack.group(group);
            let is_paged = info.len >= 16 << 10 && info.stored_len() == info.len as u64;
            if is_paged { Shape::paged(info.len) } else { Shape::packed(info.len) }
        };
        groups.iter().map(shape).map(Shape::footprint).sum()
    }
}
