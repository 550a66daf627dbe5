//! Which cells actors go into, and the warnings about them.

use std::collections::BTreeMap;

use cellstream::jobs::Scheduler;
use cellstream::pack::Pack;
use walkdir::WalkDir;

use super::{Cell, partition};
use crate::import::{Imported, Job, import};
use crate::progress::Tracker;
use crate::source::tests::{Folder, assert_said, summarise};
use crate::{Cooker, Diagnostics};

const TREE: (&str, &str) = ("tree.obj", "v -2 0 -2\nv 2 0 2\nv 0 9 0\nf 1 2 3\n");

/// Requires one diagnostic for each of `expected`, in order, containing that text.
#[track_caller]
fn split(folder: &Folder, expected: &[&str]) -> (Imported, Vec<Cell>) {
    let (jobs, mut diagnostics) = (Scheduler::builder().workers(0).build().unwrap(), Diagnostics::new());
    let job = Job {
        base: None,
        importers: &[],
        shard: crate::Shard::ALL,
        jobs: &jobs,
        progress: &Tracker::new(&|_| {}),
    };
    let world = import(&folder.path(""), Default::default(), job, &mut diagnostics);
    let cells = partition(&world, &jobs, &diagnostics);
    assert_said(&Vec::from_iter(diagnostics.iter().map(|each| summarise(&each))), expected);
    (world, cells)
}

fn ids<'a>(world: &'a Imported, cells: &[Cell]) -> Vec<Vec<&'a str>> {
    cells.iter().map(|cell| cell.actors.iter().map(|it| &*world.actors[it.index()].id).collect()).collect()
}

fn actors(count: usize, keys: impl Fn(usize) -> String) -> String {
    (0..count).map(|nth| format!("[[actor]]\nid = 'a{nth}'\n{}\n", keys(nth))).collect()
}

#[test]
fn an_attached_child_shares_its_parents_cell_and_a_prefabs_child_need_not() {
    let text =
        "actor = [{ id = 'kite', parent = 'boy', position = [300, 0, 0], prefab = 'tail' }, { id = 'boy' }]";
    let folder = Folder::with(&[("actors/a.toml", text), ("prefabs/tail.toml", "id = 'bow'")]);
    let (world, cells) = split(&folder, &[]);
    assert_eq!(ids(&world, &cells), [vec!["kite/bow"], vec!["boy", "kite"]]);
}

#[test]
fn a_grids_origin_kind_and_audience_decide_the_cell() {
    let settings =
        "grid = [{ name = 'cubes', cell_size = 10, loading_range = 30, kind = '3d', origin = [5, 0, 0] },
        { name = 'decor', cell_size = 10, loading_range = 30, client_only = true }]";
    let text =
        "actor = [{ id = 'a', position = [4, 25, 0] }, { id = 'b', position = [4, 25, 0], grid = 'decor' },
        { id = 'sun', spatial = false }, { id = 'flare', spatial = false, grid = 'decor' }]";
    let (_, cells) = split(&Folder::with(&[("world.toml", settings), ("actors/a.toml", text)]), &[]);
    let homes =
        Vec::from_iter(cells.iter().map(|cell| (cell.place.map(|it| (it.x, it.y)), cell.client_only)));
    assert_eq!(homes, [(None, false), (None, true), (Some((-1, 2)), false), (Some((0, 0)), true)]);
}

#[test]
fn a_tile_and_a_batch_that_fill_a_cell_stay_in_it() {
    let text = "[[terrain]]\nid = 'land'\nheightmap = 'map.r16'\nheight_range = [0, 500]\nspacing = 0.8\nposition = [0.1, 0, 0.1]
        [[scatter]]\nid = 'wood'\nmesh = 'tree.obj'\nregion = [[0, 0], [128, 64]]\ndensity = 0.2";
    let folder = Folder::with(&[("actors/a.toml", text), TREE]);
    folder.write_map("map.r16", [161, 161], |x, z| (x * z) as u16);
    let (world, cells) = split(&folder, &[]);
    let expected = [&["land/0,0", "wood/0,0"][..], &["land/1,0", "wood/1,0"], &["land/0,1"], &["land/1,1"]];
    assert_eq!(ids(&world, &cells), expected);
    assert!(cells[0].bounds.size().x > 64.0 && cells.iter().all(|cell| cell.place.unwrap().level == 0));
}

#[test]
fn tiles_scatters_and_packed_prefabs_cook_to_the_same_bytes_on_any_job_count() {
    let text = "[[terrain]]\nid = 'land'\nheightmap = 'map.png'\nheight_range = [0, 50]
        [[scatter]]\nid = 'wood'\nmesh = 'tree.obj'\nterrain = 'land'\ndensity = 1\nalign = true
        [[actor]]\nid = 'grove'\nprefab = 'grove'";
    let grove = format!("packed = true\n{}", actors(3, |_| "mesh = 'tree.obj'".into()));
    let folder = Folder::with(&[("actors/a.toml", text), ("prefabs/grove.toml", &grove), TREE]);
    folder.write_map("map.png", [129, 101], |x, z| (x * z) as u16);
    let [alone, together] = [0, 3].map(|workers| {
        let (jobs, pack) =
            (Scheduler::builder().workers(workers).build().unwrap(), tempfile::tempdir().unwrap());
        assert_eq!(Cooker::new(&jobs).cook(folder.path(""), &pack).unwrap().warnings.iter().len(), 0);
        let totals = Pack::open(pack.path()).unwrap().totals();
        assert_eq!((totals.actors, totals.triangles), (4 + 4 + 2, 128 * 100 + 3));
        let files = WalkDir::new(&pack).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        BTreeMap::from_iter(files.map(|it| (it.file_name().to_owned(), std::fs::read(it.path()).unwrap())))
    });
    assert!(alone == together);
}

#[test]
fn a_huge_cluster_shows_the_chain_that_spans_it() {
    let text = "actor = [{ id = 'lever', references = ['gate'] },
        { id = 'gate', position = [10, 0, 0] },
        { id = 'guard', position = [20, 0, 0], references = ['gate', 'king'] },
        { id = 'king', position = [5000, 0, 0] },
        { id = 'crown', parent = 'king', position = [1, 0, 0] }, { id = 'dog', position = [9, 0, 0], references = ['gate'] }]";
    let folder = Folder::with(&[("actors/a.toml", text)]);
    split(
        &folder,
        &[
            "Warning a.toml:3 a.toml:4: 6 actors across 5001 m load as one cluster: `lever` -> `gate` <- `guard` \
        -> `king` <- `crown` (break the chain with `soft_references`, first at its longest link (4980 m, from `guard` to `king`)",
        ],
    );
    folder.write("world.toml", "check.cluster_span = 30");
    split(&folder, &[]);
}

#[test]
fn a_long_chain_is_shortened_around_its_longest_link() {
    let link = |nth: usize| {
        format!("position = [{}, 0, 0]\nreferences = ['a{}']", nth + nth / 30_000 * 50, (nth + 1).min(49_999))
    };
    split(
        &Folder::with(&[("actors/a.toml", &actors(50_000, link))]),
        &[
            "`a0` -> `a1` -> `a2` …29997 links… `a29999` -> `a30000` …19997 links… `a49997` -> `a49998` -> `a49999` (",
        ],
    );
}

#[test]
fn a_cluster_can_be_huge_by_count_alone() {
    let text = actors(4, |_| "references = ['a0']".into());
    split(
        &Folder::with(&[("world.toml", "check.cluster_actors = 3"), ("actors/a.toml", &text)]),
        &["raise `cluster_actors`"],
    );
}

#[test]
fn only_the_worst_oversized_actors_are_listed() {
    let text = actors(25, |nth| format!("extent = [{}, 1e6, 1]\nspatial = {}", 700 + nth * 10, nth < 24));
    let folder = Folder::with(&[("actors/a.toml", &text)]);
    let mut expected = ["m across, and the grid `main` loads 192 m (check its scale"; 10];
    expected[0] = "`a14` is 1680 m across, and the grid `main` loads 192 m (7 more like it)";
    split(&folder, &expected);
    folder.write("world.toml", "check.actor_size = false");
    split(&folder, &[]);
}

#[test]
fn a_cell_weighs_each_thing_that_it_needs_once() {
    let assets = "asset = [{ id = 'song', file = 'small', links = ['choir'], streaming_links = ['film'] },
        { id = 'choir', file = 'large', links = ['song'] }, { id = 'echo', file = 'large' }, { id = 'film', file = 'film' }]";
    let text = "actor = [{ id = 'tree', mesh = 'tree.obj' },\n{ id = 'bard', assets = ['song'] }, { id = 'cave', assets = ['echo'] },
        { id = 'far', position = [999, 0, 0], assets = ['echo'] }]";
    let tree = format!("mtllib tree.mtl\nusemtl bark\n{}", TREE.1);
    let files = [
        ("tree.obj", &*tree),
        ("tree.mtl", "newmtl bark\nmap_Kd bark.png"),
        ("assets/a.toml", assets),
        ("actors/a.toml", text),
    ];
    let folder = Folder::with(&files);
    for (name, mib) in [("small", 1), ("large", 2), ("film", 4), ("bark.png", 1)] {
        folder.write(name, vec![0; mib << 20]);
    }
    split(&folder, &[]);
    folder.write("world.toml", "check.cell_mib = 3");
    split(
        &folder,
        &["a.toml:2: the cell `main/L0/0,0` has 3 actors and needs 4.0 MiB, of which `bard` brings 3.0"],
    );
    folder.write("world.toml", "check.cell_actors = 2");
    split(&folder, &["raise `cell_actors`"]);
}

#[test]
fn many_combinations_of_layers_in_one_square_draw_a_warning() {
    let settings: String = (0..6).map(|nth| format!("[[layer]]\nname = '{nth}'\n")).collect();
    let layers =
        |nth: usize| Vec::from_iter((0..6).filter(|bit| nth >> bit & 1 == 1).map(|bit| bit.to_string()));
    let text =
        |apart| actors(33, |nth| format!("layers = {:?}\nposition = [{}, 0, 0]", layers(nth), nth * apart));
    split(&Folder::with(&[("world.toml", &settings), ("actors/a.toml", &text(2))]), &[]);
    split(
        &Folder::with(&[("world.toml", &settings), ("actors/a.toml", &text(1))]),
        &["`main/L0/0,0` has 33 combinations of layers, each a cell of its own; that of `a31` is the rarest"],
    );
}

#[test]
fn a_mistake_in_the_thresholds_is_an_error() {
    split(
        &Folder::with(&[("world.toml", "[check]\ncell_mb = 1\nactor_size = -1")]),
        &[
            "world.toml:2: unknown key `cell_mb` (did you mean `cell_mib`?)",
            "world.toml:3: `actor_size` takes a number from 0",
        ],
    );
}
