//! The packs that a run plays on.

use cellstream::pack::{LayerLogic, Pack};
use cellstream_tests::{Site, Town, noise};

use crate::oracle::Catalogued;
use crate::site;

/// A town; another to mount in it, whose files have the same names and other bytes; and an add-on to the first.
pub(crate) struct Stage {
    pub town: Town,
    pub sites: Vec<Site>,
    pub packs: Vec<Catalogued>,
}

impl Stage {
    pub(crate) fn cook(number: u64) -> Self {
        let logic = |number: u64| if number.is_multiple_of(2) { LayerLogic::Or } else { LayerLogic::And };
        let (town, sites) = (Town { seed: number, side: 5 }, vec![site(), site(), site()]);
        let packs = vec![
            Catalogued::base(town.cook_in_full(&sites[0], "town", logic(number))),
            Catalogued::guest(Town { seed: !number, side: 3 }.cook_in_full(
                &sites[1],
                "annex",
                logic(number / 2),
            )),
            Catalogued::guest(add_on(&sites[2], &sites[0], town)),
        ];
        assert_eq!(packs[0].pack.settings().layer_logic, logic(number));
        Self { town, sites, packs }
    }

    pub(crate) fn open(&self, nth: usize) -> Pack {
        Pack::open(self.sites[nth].pack()).unwrap()
    }
}

/// It has a layer under one of the town's, and its actors, assets and proxies link to the town's.
fn add_on(site: &Site, base: &Site, town: Town) -> Pack {
    let name = base.pack().parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
    let layer = "[[layer]]\nname = 'snow'\nparent = 'town'\ninitial = 'activated'";
    let proxies = "grid = [{ name = 'main', proxy = 'near' }]
        proxy_layer = [{ name = 'near', style = 'instanced', cell_size = 32, loading_range = 90 }]";
    site.write("world.toml", format!("name = 'winter'\nbase = '../../{name}/pack'\n{proxies}\n{layer}"));
    for nth in 4..9 {
        let links = format!("root = true\nlinks = ['prop{}']", nth + 10);
        site.asset(&format!("prop{nth}"), noise(town.seed ^ nth, 30_000), &links);
        let keys = match nth % 3 {
            0 => format!("assets = ['prop{nth}']\nlayers = ['snow']"),
            1 => "mesh = 'models/1.obj'\nassets = ['prop20']\ncomponents.door.hp = 1".into(),
            _ => format!("assets = ['prop{nth}']\nlayers = ['snow']\nspatial = {}", nth > 5),
        };
        site.actor(&format!("sled{nth}"), (nth - 4) as f64 * town.width() / 5.0, &keys);
    }
    site.cook()
}
