//! What a settled world must hold, worked out by brute force over every cell and group.

mod detail;
mod mounted;
mod viewer;

use std::collections::{BTreeMap, BTreeSet};

use cellstream::glam::{DAffine3, DVec3};
use cellstream::pack::{Kind, Pack};
use cellstream::{AssetId, Cause, CellId, MountId, State, Subject, Watch, World};
pub(crate) use mounted::Catalogued;
use mounted::{Group, Mounted, Rank};
pub(crate) use viewer::{Lobe, Viewer};

#[derive(Debug)]
pub(crate) struct Oracle<'a> {
    /// The base pack comes first.
    packs: &'a [Catalogued],
    mounts: Vec<Mounted<'a>>,
    pub viewers: Vec<Viewer>,
    /// What some of them are to become, by their positions.
    pub destinations: BTreeMap<usize, Viewer>,
    /// The own states of the layers that have been set.
    pub layers: BTreeMap<String, State>,
    /// Oldest first, each with its count.
    pub requests: Vec<(AssetId, u32)>,
    pub held: BTreeSet<CellId>,
    /// These two are of the base pack's assets. Each charge is the last, and comes with the asset's own length.
    pub detail_requests: BTreeMap<AssetId, u8>,
    pub charges: BTreeMap<AssetId, (usize, usize)>,
    /// Some asset may have been discarded. What that has freed depends on when, and on what was pinned.
    pub has_discards: bool,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(packs: &'a [Catalogued]) -> Self {
        let base = Mounted::new(None, (0, &packs[0].pack), DAffine3::IDENTITY, 0);
        let (viewers, destinations, layers, requests, held, detail_requests, charges) = Default::default();
        Self {
            packs,
            mounts: vec![base],
            viewers,
            destinations,
            layers,
            requests,
            held,
            detail_requests,
            charges,
            has_discards: false,
        }
    }

    /// Follows the mounting of the `nth` pack.
    pub(crate) fn mount(&mut self, id: MountId, nth: usize, at: DAffine3, world: &World) {
        let first = world.cell_in(id, CellId(0)).unwrap().0;
        self.mounts.push(Mounted::new(Some(id), (nth, &self.packs[nth].pack), at, first));
    }

    pub(crate) fn mounted(&self) -> Vec<MountId> {
        self.mounts.iter().filter_map(|mount| mount.id).collect()
    }

    pub(crate) fn unmount(&mut self, id: MountId) {
        self.mounts.retain(|mount| mount.id != Some(id));
        let mut requests = std::mem::take(&mut self.requests);
        requests.retain(|&(root, _)| self.root(root).is_some());
        self.requests = requests;
    }

    /// The group of a root of a mounted pack.
    pub(crate) fn root(&self, id: AssetId) -> Option<Group> {
        self.mounts.iter().find_map(|mount| Some((mount.nth, *self.packs[mount.nth].roots.get(&id)?)))
    }

    /// Replaces a viewer. Its anchor catches up only when it is more than the smallest margin behind.
    pub(crate) fn replace(&mut self, nth: usize, viewer: Viewer, world: &World) {
        let grids = &world.settings().grids;
        let lag = grids.iter().map(|grid| grid.unload_margin).fold(f64::MAX, f64::min);
        let axes = DVec3::new(1.0, grids.iter().any(|grid| grid.is_3d).into(), 1.0);
        let old = self.viewers[nth].anchor;
        let anchor = if ((old - viewer.at) * axes).length() > lag { viewer.at } else { old };
        self.viewers[nth] = Viewer { anchor, ..viewer };
    }

    /// Follows the `Reloaded` that ends a reading again.
    pub(crate) fn read_again(&mut self) {
        self.mounts.iter_mut().for_each(Mounted::forget);
        (self.charges, self.has_discards) = Default::default();
    }

    /// Follows one update of the world.
    pub(crate) fn update(&mut self, world: &World) {
        let viewers = self.all_viewers();
        self.mounts.iter_mut().for_each(|mount| mount.update(&viewers, world.settings()));
    }

    /// Compares a settled world that has no pins. It takes the world's word for which reads failed.
    pub(crate) fn check(&self, world: &World, disk_is_faulty: bool) {
        let stats = world.stats();
        let (lost_levels, failures): (Vec<_>, Vec<_>) =
            world.failures().partition(|failure| matches!(failure.subject(), Subject::Detail { .. }));
        assert!(stats.device_bytes <= stats.device_budget && (lost_levels.is_empty() || disk_is_faulty));
        let whole = |pack: &Catalogued| pack.pack.groups().map(|group| pack.footprint(group)).sum::<usize>();
        if self.has_discards && self.packs.iter().map(whole).sum::<usize>() > stats.budget {
            return;
        }
        let is_over = |groups: &_| {
            self.footprint(groups) > stats.budget || self.device_cost(groups) > stats.device_budget
        };
        let (mut wanted, mut admitted, mut is_full) = (BTreeSet::new(), BTreeSet::new(), false);
        let (mut cells, mut roots, mut failed, mut left_out) = (BTreeMap::new(), BTreeSet::new(), 0, 0);
        for (subject, group, state) in self.wanted(world) {
            let needs = self.closure(group);
            let is_too_large = is_over(&needs);
            let cause =
                failures.iter().find(|failure| failure.subject() == subject).map(|failure| failure.cause());
            failed += usize::from(cause.is_some());
            left_out += 1;
            if let Some(Cause::Pack(error)) = cause {
                assert!(disk_is_faulty, "{error}");
                continue;
            }
            wanted.extend(&needs);
            if is_too_large || cause.is_some() {
                assert!(is_too_large && (is_full || cause.is_some()), "{subject:?}: {cause:?}");
                continue;
            }
            is_full |= is_over(&(&admitted | &needs));
            if !is_full {
                admitted.extend(needs);
                left_out -= 1;
                match subject {
                    Subject::Cell(cell) if self.held.contains(&cell) => _ = cells.insert(cell, State::Loaded),
                    Subject::Cell(cell) => _ = cells.insert(cell, state),
                    Subject::Root(id) => _ = roots.insert(id),
                    _ => unreachable!(),
                }
            }
        }
        assert_eq!(failed, failures.len(), "something that nobody wants is listed as failed");
        let progress = world.progress(Watch::World).unwrap();
        assert_eq!((progress.failed as usize, progress.failed + progress.left_out), (failed, left_out));
        assert!(progress.is_over() || !self.held.is_empty(), "{progress:?}");
        let (levels, resident) = (self.levels(cells.keys().copied()), self.resident_levels(world));
        let with = |groups: &BTreeSet<_>, levels: &BTreeSet<_>| {
            BTreeSet::from_iter(
                levels.iter().flat_map(|&level| self.closure(level)).chain(groups.iter().copied()),
            )
        };
        assert!(resident.is_subset(&levels.may) && (resident.is_empty() || !is_full), "{resident:?}");
        let could_fit = |levels: &BTreeSet<_>| {
            BTreeSet::from_iter(levels.iter().copied().filter(|&level| !is_over(&self.closure(level))))
        };
        let (must, may) = (could_fit(&levels.must), could_fit(&levels.may));
        let all_fit = !is_full && lost_levels.is_empty() && !is_over(&with(&admitted, &may));
        assert!(must.is_subset(&resident) || !all_fit, "{:?} are missing", &must - &resident);
        let admitted = with(&admitted, &resident);
        assert!(!is_over(&admitted));
        self.check_cells(world, cells);
        let all_roots = self.packs.iter().flat_map(|pack| pack.roots.keys().copied());
        assert_eq!(BTreeSet::from_iter(all_roots.filter(|&root| world.is_ready(root))), roots);

        let required = admitted.iter().flat_map(|&(pack, group)| &self.packs[pack].assets[group.index()]);
        let required = BTreeMap::from_iter(required.copied());
        let resident = world.assets().map(|asset| {
            let crc = crc32fast::hash(if asset.kind() == Kind::Entry { &[] } else { asset.bytes() });
            (asset.id(), if asset.is_discarded() { required[&asset.id()] } else { crc })
        });
        assert_eq!(BTreeMap::from_iter(resident), required);
        let least = if self.has_discards { 0 } else { self.footprint(&admitted) };
        assert!((least..=self.footprint(&admitted)).contains(&stats.resident_bytes), "{stats:?}");
        let [least, most] =
            [&wanted, &with(&wanted, &levels.may)].map(|it| self.footprint(&(it - &admitted)));
        assert!((least..=most).contains(&stats.shortfall_bytes), "{stats:?}: not from {least} to {most}");
        assert!(least == 0 || stats.cached_bytes == 0, "a cache takes memory that a cell or a root wants");
    }

    /// `targets` has every admitted cell with the state that it would have if it had no relatives.
    fn check_cells(&self, world: &World, targets: BTreeMap<CellId, State>) {
        let (mut expected, mut actual) = (targets.clone(), BTreeMap::from_iter(world.cells()));
        for mount in &self.mounts {
            expected.extend(mount.hidden_proxies(&targets).map(|proxy| (proxy, State::Loaded)));
        }
        // Which of its siblings are shown beside a failed proxy depends on the order in which they came.
        let is_proxy = |subject| matches!(subject, Subject::Cell(cell) if world.is_proxy(cell));
        if world.failures().any(|failure| is_proxy(failure.subject())) {
            let proxies = expected.iter_mut().chain(&mut actual).filter(|(cell, _)| world.is_proxy(**cell));
            proxies.for_each(|(_, state)| *state = State::Loaded);
        }
        assert_eq!(actual, expected);
        assert!(
            actual
                .iter()
                .all(|(&cell, _)| world.explain(cell).is_none()
                    == (world.cell_state(cell) == State::Activated))
        );
    }

    fn all_viewers(&self) -> Vec<Viewer> {
        let warm_up = |viewer: &Viewer| Viewer { state: viewer.state.min(State::Loaded), ..viewer.clone() };
        self.viewers.iter().cloned().chain(self.destinations.values().map(warm_up)).collect()
    }

    /// All that is wanted, in the order that it gets memory.
    fn wanted(&self, world: &World) -> Vec<(Subject, Group, State)> {
        let viewers = self.all_viewers();
        let mut cells = Vec::from_iter(
            self.mounts.iter().flat_map(|it| it.wanted(&viewers, &self.layers, world.settings())),
        );
        cells.sort_by_key(|&(rank, cell, ..): &(Option<Rank>, _, _, _)| (rank, cell));
        let (placeless, placed) = cells.split_at(cells.partition_point(|cell| cell.0.is_none()));
        let cell = |&(_, cell, group, state)| (Subject::Cell(cell), group, state);
        let roots =
            self.requests.iter().map(|&(id, _)| (Subject::Root(id), self.root(id).unwrap(), State::Loaded));
        placeless.iter().map(cell).chain(roots).chain(placed.iter().map(cell)).collect()
    }

    fn closure(&self, (nth, group): Group) -> BTreeSet<Group> {
        let (base, pack): (&Pack, _) = (&self.packs[0].pack, &self.packs[nth].pack);
        let imports =
            pack.imports().filter(|it| it.group == group).map(|it| (0, base.find_export(it.id).unwrap()));
        let needs = pack.group(group).needs.iter().map(|&need| (nth, need)).chain(imports);
        needs.flat_map(|need| self.closure(need)).chain([(nth, group)]).collect()
    }

    fn footprint(&self, groups: &BTreeSet<Group>) -> usize {
        groups.iter().map(|&(pack, group)| self.packs[pack].footprint(group)).sum()
    }
}
