//! Terrain, shadows and proxies.

use cellstream::State;
use cellstream::jobs::Scheduler;
use cellstream_cook::Cooker;

use crate::studio::Hue::{self, Green, Red, Sky};
use crate::studio::{MIDDLE, Studio, fly, settled};

/// A plain of 64 metres around the origin, at a height of 2.
pub(crate) const PLAIN: &str = "
[[terrain]]
id = 'plain'
heightmap = 'ground.r16'
position = [-32, -1, -32]
spacing = 2
height_range = [0, 3]
";

#[test]
fn terrain_lies_at_its_height_with_no_gap_between_tiles() {
    let studio =
        Studio::new("[[grid]]\nname = 'main'\ncell_size = 16\nloading_range = 99", PLAIN).with_ground();
    // From 3 m above it, its far edge is 6 pixels below the horizon.
    let picture = studio.picture("--at 0,5,10");
    assert_eq!([(48, 52), (48, 56)].map(|at| Hue::at(&picture, at)), [Sky, Green]);
    assert_eq!(Green.count(&studio.picture("--at 0,30,0 --look 0,0,0")), picture.pixels().len());
}

#[test]
fn a_box_casts_a_shadow_from_out_of_view() {
    let actors = format!("{PLAIN}[[actor]]\nid = 'box'\nmesh = 'red.obj'\nposition = [-12, 14.8, 9.6]");
    let picture = Studio::new("", &actors).with_ground().picture("--at 0,12,0 --look 0,0,0");
    assert_eq!(Red.count(&picture), 0);
    assert!(picture[MIDDLE][1] + 30 < picture[(5, 5)][1]);
}

#[test]
fn a_proxy_of_any_style_stands_in_for_a_cell_that_is_out_of_range() {
    for style in ["instanced", "merged", "simplified", "approximated"] {
        let settings = format!(
            "grid = [{{ name = 'main', cell_size = 16, loading_range = 16, proxy = 'far' }}]
            proxy_layer = [{{ name = 'far', cell_size = 64, loading_range = 400, style = '{style}' }}]"
        );
        let studio = Studio::with_box(&settings, "position = [8, 0, 8]\nscale = 4");
        let mut viewer = studio.viewer("--at 8,0,58");
        for (metres, is_proxy) in [(0.0, true), (40.0, false), (-40.0, true)] {
            fly(&mut viewer, metres);
            assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), Red, "{style}, after {metres} m");
            let shown = viewer.world().cells().filter(|&(_, state)| state == State::Activated);
            assert_eq!(Vec::from_iter(shown.map(|(cell, _)| viewer.world().is_proxy(cell))), [is_proxy]);
        }
    }
}

#[test]
fn a_mounted_packs_terrain_and_meshes_are_where_it_is_mounted() {
    let actors = format!("{PLAIN}[[actor]]\nid = 'box'\nmesh = 'red.obj'\nposition = [0, 3, 9]");
    let island = Studio::new("name = 'island'", &actors).with_ground();
    Cooker::new(&Scheduler::builder().build().unwrap()).cook(island.path(""), island.path("pack")).unwrap();
    let mount = "name = 'island'\nposition = [900, 0, 0]\nrotation = [0, 90, 0]";
    // A mount's path starts from the folder that holds both studios.
    let pack = format!("{}/pack", island.path("").file_name().unwrap().display());
    let sea = Studio::new(&format!("[[mount]]\n{mount}\npack = '{pack}'"), "");
    let picture = sea.picture("--at 909,20,0 --look 909,0,0");
    assert_eq!([MIDDLE, (5, 5)].map(|at| Hue::at(&picture, at)), [Red, Green]);
}
