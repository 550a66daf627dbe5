//! What is wanted of one pack at one place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cellstream::entity::Actors;
use cellstream::glam::DAffine3;
use cellstream::io::Shape;
use cellstream::pack::{Bounds, GroupId, Kind, LayerId, LayerLogic, Pack, Settings, Showing, StandIn};
use cellstream::{AssetId, CellId, MountId, State};
use cellstream_tests::inline_jobs;

use super::Viewer;

/// A pack's position in the oracle's list, and one of its groups.
pub(super) type Group = (usize, GroupId);

/// The source's priority; underfoot, horizon or the rest; the cell's priority with the top bits of its squared
/// distance; and height above the cell.
pub(super) type Rank = (Reverse<i32>, u8, (Reverse<i32>, u64), Reverse<u8>);

/// A pack with its assets, under the ids that they have in a world.
#[derive(Debug)]
pub(crate) struct Catalogued {
    pub pack: Pack,
    /// By group: each asset with the CRC-32 of its own bytes.
    pub(super) assets: Vec<Vec<(AssetId, u32)>>,
    pub(crate) roots: BTreeMap<AssetId, GroupId>,
    /// By group: each asset with detail that it shows, with where and at what scale.
    pub(super) showings: Vec<Vec<(AssetId, Bounds, f64)>>,
    /// The world's id for what it calls an asset.
    pub(super) id: fn(&Pack, AssetId) -> AssetId,
}

impl Catalogued {
    pub(crate) fn base(pack: Pack) -> Self {
        Self::new(pack, |_, id| id)
    }

    pub(crate) fn guest(pack: Pack) -> Self {
        Self::new(pack, |pack, id| id.in_pack(&pack.settings().name))
    }

    fn new(pack: Pack, id: fn(&Pack, AssetId) -> AssetId) -> Self {
        let assets = pack.scan(&inline_jobs(), |_, objects| {
            let assets = objects
                .iter()
                .filter(|object| !matches!(object.kind, Kind::Cell | Kind::Showings | Kind::Alias));
            assets.map(|object| (id(&pack, object.id), crc32fast::hash(object.bytes))).collect()
        });
        let roots = pack.roots().map(|root| pack.root(root)).map(|root| (id(&pack, root.id), root.group));
        let showings = pack.scan(&inline_jobs(), |_, objects| {
            let Some(last) = objects.last().filter(|it| it.kind == Kind::Showings) else { return Vec::new() };
            let origin = Actors::open(objects[0].bytes, pack.settings()).unwrap().to_world().translation;
            let place = |it: &Showing| {
                let [min, max] = [it.min, it.max].map(|corner| origin + corner.as_dvec3());
                (it.asset, Bounds { min, max }, it.scale.into())
            };
            bytemuck::cast_slice(last.bytes).iter().map(place).collect()
        });
        Self { assets: assets.unwrap(), roots: roots.collect(), showings: showings.unwrap(), id, pack }
    }

    pub(super) fn footprint(&self, group: GroupId) -> usize {
        let info = self.pack.group(group);
        let is_paged = info.len >= 16 << 10 && info.stored_len() == info.len as u64;
        if is_paged { Shape::paged(info.len) } else { Shape::packed(info.len) }.footprint()
    }
}

#[derive(Debug)]
pub(super) struct Mounted<'a> {
    pub id: Option<MountId>,
    pub nth: usize,
    pack: &'a Pack,
    pub to_pack: DAffine3,
    /// The world's id for its first cell.
    first: u32,
    /// By cell: what sources asked in the last frame. Their margins keep that.
    asked: Vec<State>,
}

impl<'a> Mounted<'a> {
    pub(super) fn new(id: Option<MountId>, (nth, pack): (usize, &'a Pack), at: DAffine3, first: u32) -> Self {
        Self { id, nth, pack, to_pack: at.inverse(), first, asked: vec![State::Unloaded; pack.cells().len()] }
    }

    pub(super) fn update(&mut self, viewers: &[Viewer], world: &Settings) {
        for cell in self.pack.cells() {
            let before = self.asked[cell.index()];
            let near = self.near(cell, viewers, world);
            let asks = near
                .map(|(viewer, in_range, _)| if in_range { viewer.state } else { viewer.state.min(before) });
            let everywhere = self.pack.cell(cell).place.is_none().then_some(State::Activated);
            self.asked[cell.index()] = asks.chain(everywhere).max().unwrap_or_default();
        }
    }

    /// No margin keeps a cell that has been read again.
    pub(super) fn forget(&mut self) {
        self.asked.fill(State::Unloaded);
    }

    /// The group of one of the world's cells, if it is this mount's.
    pub(super) fn group_of(&self, cell: CellId) -> Option<GroupId> {
        let own = cell.0.checked_sub(self.first).filter(|&own| (own as usize) < self.asked.len())?;
        Some(self.pack.cell(CellId(own)).group)
    }

    /// Each wanted cell with its rank, which is `None` if it is not spatial.
    pub(super) fn wanted(
        &self,
        viewers: &[Viewer],
        layers: &BTreeMap<String, State>,
        world: &Settings,
    ) -> Vec<(Option<Rank>, CellId, Group, State)> {
        let own = |cell: CellId| {
            let rank = self.near(cell, viewers, world).map(|(.., rank)| rank).min();
            Some((cell, (self.asked[cell.index()], rank))).filter(|(_, (state, _))| *state > State::Unloaded)
        };
        let mut claims = BTreeMap::from_iter(self.pack.cells().filter_map(own));
        while self.pull(&mut claims) {}
        let capped = claims.into_iter().map(|(cell, (state, rank))| {
            let info = self.pack.cell(cell);
            let states = info.layers.iter().map(|&layer| self.layer(layer, layers));
            let cap =
                if self.pack.settings().layer_logic == LayerLogic::Or { states.max() } else { states.min() };
            let is_horizon = self.is_proxy(cell)
                && self.above(cell).iter().all(|it| self.asked[it.index()] == State::Unloaded);
            let rank =
                rank.map(|rank| (rank.0, if is_horizon { rank.1.min(1) } else { rank.1 }, rank.2, rank.3));
            (
                rank,
                CellId(self.first + cell.0),
                (self.nth, info.group),
                state.min(cap.unwrap_or(State::Activated)),
            )
        });
        capped.filter(|&(.., state)| state > State::Unloaded).collect()
    }

    /// Hands each claim one step on, to a proxy and to siblings. Returns whether that changes any.
    fn pull(&self, claims: &mut BTreeMap<CellId, (State, Option<Rank>)>) -> bool {
        let before = claims.clone();
        for &StandIn { cell, proxy } in self.pack.stand_ins() {
            let Some(&(state, Some(rank))) = before.get(&cell) else { continue };
            let line = self.above(proxy).into_iter().chain([proxy]);
            let state = state.min(line.map(|proxy| self.asked[proxy.index()]).max().unwrap());
            let siblings = self.children(proxy).map(|sibling| (sibling, rank));
            let lifted = (proxy, (rank.0, rank.1, rank.2, Reverse(rank.3.0 + 1)));
            for (relative, rank) in siblings.chain([lifted]).filter(|_| state > State::Unloaded) {
                let claim = claims.entry(relative).or_insert((state, Some(rank)));
                *claim = (claim.0.max(state), claim.1.min(Some(rank)));
            }
        }
        *claims != before
    }

    /// The proxies among `targets` that finer or coarser cells replace.
    pub(super) fn hidden_proxies(&self, targets: &BTreeMap<CellId, State>) -> impl Iterator<Item = CellId> {
        let is_active =
            move |cell: CellId| targets.get(&CellId(self.first + cell.0)) == Some(&State::Activated);
        let could_show = move |proxy: CellId| {
            let mut shown = self.pack.cells().filter(|&cell| is_active(cell) && !self.is_proxy(cell));
            let is_refined =
                self.children(proxy).all(is_active) || shown.any(|it| self.above(it).contains(&proxy));
            is_active(proxy) && !is_refined
        };
        let active = self.pack.cells().filter(move |&cell| is_active(cell) && self.is_proxy(cell));
        let hidden =
            active.filter(move |&proxy| !could_show(proxy) || self.above(proxy).into_iter().any(could_show));
        hidden.map(|proxy| CellId(self.first + proxy.0))
    }

    /// The viewers within a margin of reaching a cell, each with whether it reaches it and the rank that it gives.
    fn near<'v>(
        &self,
        cell: CellId,
        viewers: &'v [Viewer],
        world: &Settings,
    ) -> impl Iterator<Item = (&'v Viewer, bool, Rank)> {
        let (info, settings) = (self.pack.cell(cell), self.pack.settings());
        viewers.iter().filter_map(move |viewer| {
            let grid = &settings.grids[info.place?.grid.index()];
            let reaches = |slack| viewer.reaches(info.bounds, grid, self.to_pack, slack);
            (viewer.streams(grid, settings, world) && reaches(grid.unload_margin)).then(|| {
                let anchor = self.to_pack.transform_point3(viewer.anchor);
                let distance =
                    grid.flatten(anchor.clamp(info.bounds.min, info.bounds.max) - anchor).length_squared();
                let of_layers = info.layers.iter().map(|layer| settings.layers[layer.index()].priority).max();
                let own = (Reverse(grid.priority + of_layers.unwrap_or(0)), distance.to_bits() >> 11);
                let band = if distance == 0.0 { 0 } else { 2 };
                (viewer, reaches(0.0), (Reverse(viewer.priority), band, own, Reverse(0)))
            })
        })
    }

    fn layer(&self, id: LayerId, set: &BTreeMap<String, State>) -> State {
        let layer = &self.pack.settings().layers[id.index()];
        let inherited =
            layer.parent.map_or(State::Activated, |parent| self.layer(LayerId(parent as u32), set));
        inherited.min(*set.get(&layer.name).unwrap_or(&layer.initial))
    }

    fn is_proxy(&self, cell: CellId) -> bool {
        self.pack
            .cell(cell)
            .place
            .is_some_and(|place| self.pack.settings().grids[place.grid.index()].is_proxy())
    }

    fn children(&self, proxy: CellId) -> impl Iterator<Item = CellId> {
        self.pack.stand_ins().iter().filter(move |pair| pair.proxy == proxy).map(|pair| pair.cell)
    }

    fn above(&self, cell: CellId) -> Vec<CellId> {
        let pairs = self.pack.stand_ins();
        let own = pairs[pairs.partition_point(|pair| pair.cell < cell)..]
            .iter()
            .take_while(|pair| pair.cell == cell);
        own.flat_map(|pair| self.above(pair.proxy).into_iter().chain([pair.proxy])).collect()
    }
}
