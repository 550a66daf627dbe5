use cellstream::pack::{GridId, GridSet, Kind, StandIn};
use cellstream_cook::Cooker;

use crate::site::{ROCK_TRIANGLES, Site, counts, is_proxy, jobs, resident, triangles};

const SETTINGS: &str = "grid = [{ name = 'main', cell_size = 64, loading_range = 100, proxy = 'near' },
    { name = 'inside', cell_size = 64, loading_range = 50 }]
layer = [{ name = 'fair' }]
component.Saved = { persist = true, fields = { n = 'i32' } }
proxy_layer = [{ name = 'far', cell_size = 512, loading_range = 2000, style = 'approximated' },
    { name = 'near', cell_size = 128, loading_range = 500, parent = 'far' },
    { name = 'whole', cell_size = 128, loading_range = 400, style = 'merged' }]";
const ACTORS: &str = "id = 'a', mesh = 'rock.obj', position = [20, 0, 20]
id = 'picky', mesh = 'mat.obj', position = [30, 0, 30], proxy = 'whole'
id = 'shy', mesh = 'rock.obj', position = [40, 40, 40], proxy = false
id = 'saved', mesh = 'rock.obj', position = [160, 0, 20], components = { Saved = {} }
id = 'sky', mesh = 'rock.obj', spatial = false
id = 'chair', mesh = 'rock.obj', position = [20, 0, 20], grid = 'inside'
id = 'stall', mesh = 'rock.obj', position = [20, 0, 20], layers = ['fair']
id = 'b', mesh = 'rock.obj', position = [100, 0, 20]
id = 'c', mesh = 'rock.obj', position = [600, 0, 20]";

#[test]
fn proxies_nest_by_square_and_by_data_layers() {
    let site = Site::new(SETTINGS, ACTORS);
    let (_, pack) = site.cook();
    let name = |cell| pack.cell(cell).name(pack.settings()).to_string();
    let pairs = pack.stand_ins().iter().map(|it| format!("{} {}", name(it.cell), name(it.proxy)));
    let expected = [
        "main/L0/0,0 near/L0/0,0",
        "main/L0/0,0 whole/L0/0,0",
        "main/L0/0,0+fair near/L0/0,0+fair",
        "main/L0/1,0 near/L0/0,0",
        "main/L0/9,0 near/L0/4,0",
        "near/L0/0,0 far/L0/0,0",
        "near/L0/0,0 far/L0/0,0",
        "near/L0/0,0+fair far/L0/0,0+fair",
        "near/L0/4,0 far/L0/1,0",
    ];
    assert_eq!(Vec::from_iter(pairs), expected);
    for &StandIn { cell, proxy } in pack.stand_ins() {
        let (cell, proxy) = (pack.cell(cell), pack.cell(proxy));
        assert!(proxy.client_only && proxy.bounds.union(cell.bounds) == proxy.bounds);
    }
    let main = Some(GridSet::from_iter([GridId(0)]));
    assert!(pack.settings().grids[2..].iter().all(|grid| grid.proxy_of == main));
    assert_eq!((pack.totals().actors, pack.totals().triangles), (9, 8 * ROCK_TRIANGLES as u64 + 2));
    let first = triangles(&pack, pack.stand_ins()[0].proxy);
    assert!(!first.is_empty() && first.concat().iter().all(|at| at.y < 6.0), "`shy` is drawn");
}

#[test]
fn a_proxy_shares_materials_and_loads_no_mesh_but_its_own() {
    let site = Site::new(SETTINGS, ACTORS);
    let (pack, mut shared) = (site.cook().1, 0);
    for cell in pack.cells().filter(|&cell| is_proxy(&pack, cell)) {
        resident(&pack, cell, |object| {
            let is_own = object.name.starts_with("proxy:");
            assert!(is_own || matches!(object.kind, Kind::Material | Kind::Image), "{}", object.name);
            shared += usize::from(!is_own);
        });
    }
    assert_eq!(shared, 4 + 2, "red for each near proxy, and a material and its image for the merged one");
}

#[test]
fn an_edit_rebuilds_only_its_cells_proxies_and_their_ancestors() {
    let site = Site::new(SETTINGS, ACTORS);
    assert_eq!(counts(&site.cook().0), [(4, 0), (3, 0), (1, 0)]);
    site.actors(&ACTORS.replace("[100, 0, 20]", "[101, 0, 20]"));
    assert_eq!(counts(&site.cook().0), [(1, 3), (1, 2), (0, 1)]);
    let warm = site.index();
    site.cook_with(Cooker::new(&jobs(2)));
    assert!(site.index() == warm);
}

#[test]
fn mistakes_in_layers_are_refused() {
    for (from, to, words) in [
        ("loading_range = 2000", "loading_range = 500", "`far` reaches no further than `near`"),
        ("loading_range = 400", "loading_range = 100", "`whole` reaches no further than `main`"),
        ("style = 'approximated'", "parent = 'near'", "is its own ancestor"),
        ("parent = 'far'", "parent = 'fat'", "unknown proxy layer `fat`"),
        ("name = 'whole'", "name = 'inside'", "has the name of a grid"),
        ("style = 'merged'", "voxel_size = 2", "`voxel_size` has no effect"),
    ] {
        Site::new(&SETTINGS.replace(from, to), ACTORS).refuses(Cooker::new(&jobs(0)), words);
    }
}
