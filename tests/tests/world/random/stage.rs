//! The packs that a run plays on.

use cellstream::pack::{LayerLogic, Pack};
use cellstream_tests::{Site, Town};

use crate::oracle::Catalogued;
use crate::site;

/// A town, and another to mount in it whose files have the same names and other bytes.
pub(crate) struct Stage {
    pub town: Town,
    pub sites: Vec<Site>,
    pub packs: Vec<Catalogued>,
}

impl Stage {
    pub(crate) fn cook(number: u64) -> Self {
        let logic = |number: u64| if number.is_multiple_of(2) { LayerLogic::Or } else { LayerLogic::And };
        let (town, sites) = (Town { seed: number, side: 5 }, vec![site(), site()]);
        let packs = vec![
            Catalogued::base(town.cook_in_full(&sites[0], "town", logic(number))),
            Catalogued::guest(Town { seed: !number, side: 3 }.cook_in_full(
                &sites[1],
                "annex",
                logic(number / 2),
            )),
        ];
        assert_eq!(packs[0].pack.settings().layer_logic, logic(number));
        Self { town, sites, packs }
    }

    pub(crate) fn open(&self, nth: usize) -> Pack {
        Pack::open(self.sites[nth].pack()).unwrap()
    }
}
