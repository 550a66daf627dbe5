//! A seeded world with some of everything: models, shared assets, link cycles, layers and components.

use std::fmt::Write;

use cellstream::pack::{LayerLogic, Pack};
use fastrand::Rng;

use crate::{Site, dds, noise};

const SETTINGS: &str = "
[[grid]]
name = 'main'
cell_size = 32
loading_range = 48
#+ proxy = 'near'
[[grid]]
name = 'far'
cell_size = 64
loading_range = 100
unload_margin = 8
#+ kind = '3d'
#+ origin = [5, -20, 9]
#+ priority = -1
[[layer]]
name = 'town'
initial = 'activated'
[[layer]]
name = 'market'
parent = 'town'
initial = 'loaded'
#+ priority = 1
[[layer]]
name = 'ruins'
[component.door]
fields = { open = 'bool', hp = 'f32', label = 'string' }
";

const PROXY_LAYERS: &str = "proxy_layer = [
    { name = 'near', style = 'instanced', cell_size = 32, loading_range = 70, parent = 'middle' },
    { name = 'middle', style = 'merged', cell_size = 64, loading_range = 110, parent = 'horizon' },
    { name = 'horizon', style = 'merged', cell_size = 128, loading_range = 200 },
    { name = 'signs', style = 'instanced', cell_size = 64, loading_range = 120 },
]";

const LAYERS: [&str; 8] = ["", "", "", "", "'town'", "'market'", "'ruins'", "'market', 'ruins'"];
const MODELS: usize = 4;

/// A square town from the origin along x and z. Its assets are `prop0` and up, and all are roots.
#[derive(Clone, Copy, Debug)]
pub struct Town {
    /// Chooses the content.
    pub seed: u64,
    /// Its side, in cells of 32 m.
    pub side: u32,
}

impl Town {
    /// Its side in metres.
    pub fn width(self) -> f64 {
        f64::from(self.side) * 32.0
    }

    /// How many assets it has.
    pub fn props(self) -> u32 {
        self.side * self.side
    }

    /// Writes the world and cooks it.
    pub fn cook(self, site: &Site) -> Pack {
        self.cook_with(site, SETTINGS, false)
    }

    /// Does the same with a name, a choice of how layers combine, and more: heights on a 3D grid, priorities,
    /// textures with detail, and three levels of proxies beside a fourth that some actors choose.
    pub fn cook_in_full(self, site: &Site, name: &str, logic: LayerLogic) -> Pack {
        let logic = if logic == LayerLogic::And { "and" } else { "or" };
        let settings = SETTINGS.replace("#+ ", "");
        self.cook_with(
            site,
            &format!("name = '{name}'\nlayer_logic = '{logic}'\n{PROXY_LAYERS}{settings}"),
            true,
        )
    }

    fn cook_with(self, site: &Site, settings: &str, in_full: bool) -> Pack {
        let mut rng = Rng::with_seed(self.seed);
        site.write("world.toml", settings);
        write_models(site, in_full, &mut rng);
        (0..self.props()).for_each(|prop| write_prop(site, prop, &mut rng));
        site.actor("weather", 0.0, "spatial = false\nlayers = ['town']\nassets = ['prop1']");
        (0..self.side).for_each(|row| self.write_row(site, row, in_full, &mut rng));
        site.cook()
    }

    fn write_row(self, site: &Site, row: u32, in_full: bool, rng: &mut Rng) {
        let mut text = String::new();
        for (column, nth) in (0..self.side).flat_map(|column| (0..5).map(move |nth| (column, nth))) {
            let [x, z] = [column, row].map(|cell| (f64::from(cell) + rng.f64()) * 32.0);
            let (id, prop) = (format!("{column},{row}/{nth}"), row * self.side + column);
            let keys = match nth {
                0 => format!("assets = ['prop{prop}']"),
                1 => format!("mesh = 'models/{}.obj'", rng.usize(..MODELS)),
                2 => format!("components.door = {{ hp = {prop}, label = '{id}' }}"),
                3 if rng.u8(..8) == 0 => format!("grid = 'far'\nextent = [{}, 1, 5]", rng.u32(..90)),
                _ => {
                    let (layers, prop) = (LAYERS[rng.usize(..LAYERS.len())], rng.u32(..=prop));
                    format!("layers = [{layers}]\nassets = ['prop{}']", prop & !3)
                }
            };
            let y = if in_full { rng.i32(-90..90) } else { 0 };
            let more = match nth {
                2 if in_full && rng.bool() => {
                    format!("mesh = 'models/0.obj'\nproxy = '{}'", ["signs", "middle"][rng.usize(..2)])
                }
                0 if in_full && prop % 3 == 0 => "mesh = 'poster.obj'".into(),
                4 if in_full => "mesh = 'models/1.obj'".into(),
                _ => String::new(),
            };
            writeln!(text, "[[actor]]\nid = '{id}'\nposition = [{x:?}, {y}, {z:?}]\n{keys}\n{more}").unwrap();
        }
        site.write(&format!("actors/row{row}.toml"), text);
    }
}

/// Props come in every stored form: packed, paged, compressed, and of several blocks.
fn write_prop(site: &Site, prop: u32, rng: &mut Rng) {
    let bytes = match prop % 16 {
        7 => noise(rng.u64(..), rng.usize(270_000..300_000)),
        3 | 11 => noise(rng.u64(..), 100).repeat(rng.usize(300..3000)),
        odd if odd % 2 == 1 => noise(rng.u64(..), rng.usize(16_000..70_000)),
        _ => noise(rng.u64(..), rng.usize(..9000)),
    };
    // A prop links down to a multiple of four, and some of those link back up.
    let link = if prop.is_multiple_of(8) && prop > 0 { prop - 2 } else { prop & !3 };
    let links = if link == prop { format!("'prop{}'", prop + 2) } else { format!("'prop{link}'") };
    site.asset(&format!("prop{prop}"), bytes, &format!("root = true\nlinks = [{links}]"));
}

fn write_models(site: &Site, in_full: bool, rng: &mut Rng) {
    site.write("models/brick.png", [&b"\x89PNG\r\n\x1a\n"[..], &noise(rng.u64(..), 20_000)].concat());
    site.write("models/plaster.dds", dds(256, rng.get_seed()));
    site.write("models/tile.dds", dds(256, !rng.get_seed()));
    let plaster = if in_full { "map_Ke plaster.dds" } else { "" };
    site.write("models/walls.mtl", format!("newmtl wall\nmap_Kd brick.png\n{plaster}\n"));
    for model in 0..MODELS {
        let corners = format!("v 0 0 0\nv {} 0 0\nv 0 3 1\nvt 0 0\nvt 1 0\nvt 0 1", model + 1);
        site.write(
            &format!("models/{model}.obj"),
            format!("mtllib walls.mtl\n{corners}\nusemtl wall\nf 1/1 2/2 3/3\n"),
        );
    }
    if in_full {
        site.poster("poster", 2.0, "models/tile.dds");
    }
}
