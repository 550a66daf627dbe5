//! The levels of detail that a settled world must hold and may hold, and what its groups cost on the device.

use std::collections::BTreeSet;

use cellstream::pack::{ClassId, DetailInfo};
use cellstream::{AssetId, CellId, State, World};

use super::{Group, Oracle};

/// The groups of some levels. Hysteresis decides those that are in `may` and not in `must`.
#[derive(Default)]
pub(super) struct Levels {
    pub must: BTreeSet<Group>,
    pub may: BTreeSet<Group>,
}

impl Oracle<'_> {
    /// Those that are asked for, and those that `cells` show.
    pub(super) fn levels(&self, cells: impl Iterator<Item = CellId>) -> Levels {
        let mut levels = Levels::default();
        for (&asset, &finest) in &self.detail_requests {
            levels.must.extend(self.chain(0, asset).take(finest.into()).map(|level| (0, level.group)));
        }
        let viewers = Vec::from_iter(
            self.all_viewers().into_iter().filter(|it| it.enabled && it.state > State::Unloaded),
        );
        for cell in cells {
            let (mount, group) = self.mounts.iter().find_map(|it| Some((it, it.group_of(cell)?))).unwrap();
            for &(asset, bounds, scale) in &self.packs[mount.nth].showings[group.index()] {
                let home = if self.chain(mount.nth, asset).next().is_some() { mount.nth } else { 0 };
                for viewer in viewers.iter().filter(|viewer| viewer.resolution > 0.0) {
                    let at = mount.to_pack.transform_point3(viewer.at);
                    let distance = at.distance(at.clamp(bounds.min, bounds.max));
                    for level in self.chain(home, asset) {
                        let range = scale * f64::from(level.coarseness) * viewer.resolution;
                        levels.must.extend((distance < range * 0.999).then_some((home, level.group)));
                        levels.may.extend((distance < range * 1.501 + 1.0).then_some((home, level.group)));
                    }
                }
            }
        }
        levels.may.extend(&levels.must);
        levels
    }

    pub(super) fn resident_levels(&self, world: &World) -> BTreeSet<Group> {
        let mut resident = BTreeSet::new();
        for (nth, it) in self.packs.iter().enumerate() {
            for chain in it.pack.details().chunk_by(|one, other| one.asset == other.asset) {
                let (finest, _) = world.detail((it.id)(&it.pack, chain[0].asset)).unwrap_or_default();
                resident.extend(chain[..finest.into()].iter().map(|level| (nth, level.group)));
            }
        }
        resident
    }

    pub(super) fn device_cost(&self, groups: &BTreeSet<Group>) -> usize {
        let cost = |&(nth, group): &Group| {
            let info = self.packs[nth].pack.group(group);
            let is_drawn = usize::from(info.class == ClassId::RENDER);
            let charges =
                self.packs[nth].assets[group.index()].iter().filter_map(|(id, _)| self.charges.get(id));
            charges.fold(info.len * is_drawn, |cost, (charge, len)| cost + charge - len * is_drawn)
        };
        groups.iter().map(cost).sum()
    }

    fn chain(&self, nth: usize, asset: AssetId) -> impl Iterator<Item = &DetailInfo> {
        self.packs[nth].pack.details().iter().filter(move |level| level.asset == asset)
    }
}
