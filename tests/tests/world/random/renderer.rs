//! What a run does as a renderer would. It keeps to the assets of the base pack, which is never unmounted.

use cellstream::pack::Kind;
use cellstream::{AssetId, Event};

use super::{Run, note};

impl Run<'_> {
    /// Charges for some assets, anything from nothing to four times their size, and discards some.
    pub(super) fn upload(&mut self) {
        let is_of_base = |asset: &cellstream::Asset<'_>| {
            let whole = asset.refines().map_or(*asset, |(whole, _)| whole);
            asset.kind() != Kind::Entry && whole.id() == AssetId::of(whole.kind(), whole.name())
        };
        let fresh = self.host.world.assets().filter(|asset| is_of_base(asset) && !asset.is_discarded());
        let mut assets = Vec::from_iter(fresh.map(|asset| (asset.id(), asset.bytes().len())));
        assets.sort_unstable();
        for (id, len) in assets {
            if self.rng.u8(..6) == 0 {
                let charge = len * self.rng.usize(..9) / 2;
                self.host.charge(id, charge);
                self.oracle.charges.insert(id, (charge, len));
            }
            if self.discards && self.rng.bool() {
                self.oracle.has_discards |= self.host.discard(id);
            }
        }
    }

    pub(super) fn request_detail(&mut self) {
        let (asset, level) =
            (self.rng.choice(self.stage.packs[0].pack.details()).unwrap().asset, self.rng.u8(..4));
        assert!(self.host.world.request_detail(asset, level) > 0);
        self.oracle.detail_requests.insert(asset, level);
    }

    pub(super) fn lose_device(&mut self) {
        self.host.world.read_again();
        let before = self.log.len();
        while !matches!(self.log[before..].last(), Some(Event::Reloaded)) {
            self.host.update();
            while let Some(event) = self.host.next_event() {
                note(&self.host.world, &event, &mut self.oracle, &mut self.met);
                if matches!(self.log.push_mut(event), Event::Reloaded) {
                    break;
                }
            }
        }
        assert_eq!((self.host.world.assets().count(), self.host.world.cells().count()), (0, 0));
        self.oracle.read_again();
        self.settle();
    }
}
