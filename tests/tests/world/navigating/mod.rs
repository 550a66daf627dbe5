//! Navmeshes in a running world.

mod changes;
mod cooked;
mod generated;
mod travel;

use std::collections::BTreeMap;

use cellstream::glam::DVec3;
use cellstream::nav::{Mesh, Path, Request, Searcher, SizeId, Status, TileKey};
use cellstream::{NavStats, Source, SourceId};
use cellstream_tests::{Host, Site};

use crate::{play, site};

/// A metre each way, with the middle of its top at the origin.
const CUBE: &str = "
v -0.5 -1 -0.5\nv 0.5 -1 -0.5\nv 0.5 -1 0.5\nv -0.5 -1 0.5\nv -0.5 0 -0.5\nv 0.5 0 -0.5\nv 0.5 0 0.5\nv -0.5 0 0.5
f 1 2 3 4\nf 8 7 6 5\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1";
const WEST: DVec3 = DVec3::new(-20.0, 0.0, 0.0);
const EAST: DVec3 = DVec3::new(20.0, 0.0, 0.0);

/// An empty world with these further settings, which come first, and these keys of `[nav]`.
fn land(settings: &str, nav: &str) -> Site {
    let site = site();
    let grid = "grid = [{ name = 'main', cell_size = 32, loading_range = 80 }]";
    site.write("world.toml", format!("{grid}\n{settings}\n[nav]\n{nav}"));
    site.write("cube.obj", CUBE);
    site
}

/// Adds a box, by the middle of its top and its size.
fn block(site: &Site, id: &str, top: [f64; 3], size: [f64; 3], keys: &str) {
    let actor = format!("id = '{id}'\nmesh = 'cube.obj'\nposition = {top:?}\nscale = {size:?}\n{keys}");
    site.write(&format!("actors/{id}.toml"), actor);
}

/// A floor of 60 m by 40 m around the origin.
fn yard(settings: &str, nav: &str) -> Site {
    let site = land(settings, nav);
    block(&site, "floor", [0.0; 3], [60.0, 1.0, 40.0], "");
    site
}

/// Two banks, with 10 m of nothing between them along the z axis.
fn river(settings: &str) -> Site {
    let site = land(settings, "");
    block(&site, "west", [-20.0, 0.0, 0.0], [30.0, 1.0, 60.0], "");
    block(&site, "east", [20.0, 0.0, 0.0], [30.0, 1.0, 60.0], "");
    site
}

/// A wall across the yard, but for 10 m at its greater z.
fn wall(site: &Site, keys: &str) {
    block(site, "wall", [0.0, 3.0, -5.0], [1.0, 3.0, 30.0], keys);
}

fn mesh(host: &Host) -> &Mesh {
    host.world.navmesh(SizeId(0)).unwrap()
}

fn find(mesh: &Mesh, from: impl Into<DVec3>, to: impl Into<DVec3>) -> Path {
    let mut path = Path::default();
    Searcher::default().find(mesh, &Request::new(from, to), &mut path);
    path
}

/// Settles, and gives the length of the way from west to east in whole metres, or why there is none.
fn crossing(host: &mut Host) -> Result<u32, Status> {
    host.settle();
    let path = find(mesh(host), WEST, EAST);
    if path.status() == Status::Complete { Ok(path.length().round() as u32) } else { Err(path.status()) }
}

/// The bytes of each tile that has anything to walk on.
fn tiles(host: &Host) -> BTreeMap<TileKey, Vec<u8>> {
    mesh(host).tiles().filter(|tile| !tile.is_empty()).map(|tile| (tile.key(), tile.to_bytes())).collect()
}

/// How many tiles have been baked, coarsely or in full, or found in a cache.
fn uncooked(host: &Host) -> u64 {
    let NavStats { coarse, baked, from_memory, from_disk, .. } = host.world.nav_stats();
    coarse + baked + from_memory + from_disk
}
