//! `[[set]]`.

use cellstream::pack::LayerId;
use glam::DVec3;

use super::{Outcome, read};

const LAYERS: &str =
    "layer = [{ name = 'market' }, { name = 'notes', kind = 'editor' }]\n[[set]]\nname = 'demo'\n";
const ASSETS: &str = "asset = [
    { id = 'menu', file = 'world.toml', root = true, links = ['font'], streaming_links = ['intro'] },
    { id = 'font', file = 'world.toml' },
    { id = 'intro', file = 'world.toml' },
]";

/// The set's `keys` start on line 4.
fn with(keys: &str) -> Outcome {
    read(&[
        ("world.toml", &format!("{LAYERS}{keys}")),
        ("assets/all.toml", ASSETS),
        ("prefabs/cart.toml", "spawnable = true\n[[actor]]\nid = 'wheel'"),
    ])
}

#[test]
fn a_set_has_roots_regions_and_layers() {
    let keys = "roots = ['menu', 'intro', 'cart']\nlayers = ['market']
        regions = [{ min = [0, 1], max = [2, 3] }, { min = [0, 1, 2], max = [3, 4, 5] }]";
    let [set] = &with(keys).says(&[]).settings.sets[..] else { panic!() };
    assert_eq!(set.roots, ["cart", "intro", "menu"]);
    assert_eq!(set.layers, Some(vec![LayerId(0)]));
    let highest = Vec::from_iter(set.regions.iter().map(|region| region.max));
    assert_eq!(highest, [DVec3::new(2.0, 1e9, 3.0), DVec3::new(3.0, 4.0, 5.0)]);
}

#[test]
fn each_mistake_in_a_set_is_one_error_with_its_line() {
    for (keys, said) in [
        ("roots = ['manu']", "world.toml:4: unknown root `manu` (did you mean `menu`?)"),
        ("roots = ['font']", "world.toml:4: the asset `font` is not a root (give it `root = true`"),
        ("layers = ['marked']", "world.toml:4: unknown layer `marked` (did you mean `market`?)"),
        ("layers = ['notes']", "world.toml:4: the editor layer `notes` has no cells"),
        ("region = []", "world.toml:4: unknown key `region` (did you mean `regions`?)"),
        ("regions = [{ min = [0, 0] }]", "world.toml:4: the key `max` is missing"),
        ("regions = [{ min = [0], max = [1, 1] }]", "world.toml:4: `min` takes `[x, z]` or `[x, y, z]`"),
        ("regions = [{ min = 0, max = [1, 1] }]", "world.toml:4: `min` takes a list"),
        ("regions = [{ min = [0, nan], max = [1, 1] }]", "world.toml:4: `min` takes a finite number"),
        ("regions = [{ min = [0, 2], max = [1, 1] }]", "world.toml:4: `max` is below `min`"),
        ("[[set]]\nname = 'demo'", "the set `demo` is declared twice"),
    ] {
        with(keys).says(&[said]);
    }
    let regions = "{ min = [0, 0], max = [1, 1] },".repeat(1025);
    with(&format!("regions = [{regions}]")).says(&["1025 regions, over the limit of 1024"]);
}
