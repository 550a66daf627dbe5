//! Meshes are drawn where their actors are.

use cellstream::entity::Placement;

use crate::studio::Hue::{self, Green, Red, Sky};
use crate::studio::{FRONT, LEFT, MIDDLE, RIGHT, Studio, cube, difference, fly, settled};

#[test]
fn a_box_appears_where_it_stands_and_at_its_size() {
    let picture = Studio::with_box("", "position = [3, 3, -1]").picture(FRONT);
    assert_eq!([(73, 23), (23, 23), (73, 73), MIDDLE].map(|at| Hue::at(&picture, at)), [Red, Sky, Sky, Sky]);
    // Its front is 17 pixels square, and two sides show beside that.
    assert!((280..420).contains(&Red.count(&picture)), "{}", Red.count(&picture));
}

#[test]
fn a_box_whose_middle_is_out_of_view_still_shows_its_edge() {
    assert_eq!(Hue::at(&Studio::with_box("", "position = [6.2, 0, 0]").picture(FRONT), (94, 48)), Red);
}

#[test]
fn every_copy_of_a_scatter_is_drawn() {
    let scatter = "[[scatter]]\nid = 'row'\nmesh = 'red.obj'\nlist = [[1, 0, 1], [7, 0, 1]]";
    let picture = Studio::new("", scatter).picture("--at 4,0,11");
    assert_eq!([LEFT, MIDDLE, RIGHT].map(|at| Hue::at(&picture, at)), [Red, Sky, Red]);
}

#[test]
fn a_mirrored_box_shows_its_outside() {
    let [plain, mirrored] =
        ["", "scale = [-1, 1, 1]"].map(|keys| Studio::with_box("", keys).picture("--at 3,3,4 --look 0,0,0"));
    assert_eq!((Hue::at(&mirrored, MIDDLE), difference(&plain, &mirrored)), (Red, 0));
}

#[test]
fn a_scene_looks_the_same_ten_thousand_kilometres_away() {
    // An `f32` would round each of these coordinates by a third of a metre or so, which is many pixels.
    let [near, far] = [0.0, 1e7].map(|shift: f64| {
        let point = |x: f64, z: f64| format!("{},0.3,{}", x + shift, z - shift);
        let flags = format!("--at {} --look {}", point(1.7, 4.3), point(0.0, 0.0));
        Studio::with_box("", &format!("position = [{}]\nscale = [1, 0.5, 1]", point(0.37, 0.41)))
            .picture(&flags)
    });
    assert_eq!((Hue::at(&far, MIDDLE), difference(&near, &far)), (Red, 0));
}

#[test]
fn actors_that_are_moved_spawned_and_destroyed_are_drawn_as_they_are_now() {
    let studio = Studio::with_box("", "");
    studio.write("prefabs/crate.toml", "spawnable = true\n[[actor]]\nid = 'body'\nmesh = 'green.obj'");
    let mut viewer = studio.viewer(FRONT);
    let row = |picture| [LEFT, MIDDLE, RIGHT].map(|at| Hue::at(&picture, at));
    assert_eq!(row(settled(&mut viewer)), [Sky, Red, Sky]);

    viewer.world_mut().place("box", Placement::at([-3.0, 0.0, 0.0])).unwrap();
    viewer.world_mut().spawn("new", Some("crate"), Placement::at([3.0, 0.0, 0.0])).unwrap();
    assert_eq!(row(settled(&mut viewer)), [Red, Sky, Green]);

    viewer.world_mut().destroy("box").unwrap();
    viewer.world_mut().place("new", Placement::at([0.0, 0.0, 0.0])).unwrap();
    assert_eq!(row(settled(&mut viewer)), [Sky, Green, Sky]);
}

#[test]
fn a_mesh_is_drawn_at_the_level_that_has_streamed_in() {
    let studio = Studio::new("", "id = 'rock'\nmesh = 'rock.obj#Rock'");
    studio.write("rock.obj", format!("o Rock\n{}o Rock_LOD1\n{}", cube(2.0, "1 0 0"), cube(1.9, "0 1 0")));
    let mut viewer = studio.viewer("--at 0,0,50");
    for (metres, hue) in [(0.0, Green), (45.0, Red), (-45.0, Green)] {
        fly(&mut viewer, metres);
        assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), hue, "after {metres} m");
    }
}

#[test]
fn the_gpus_copies_are_charged_until_their_cell_leaves() {
    let studio = Studio::with_box("", "");
    let mut viewer = studio.viewer(FRONT);
    viewer.settle().unwrap();
    let mesh = viewer.world().assets().find(|asset| asset.kind() == cellstream::pack::Kind::Mesh).unwrap();
    assert!(mesh.is_discarded());
    assert!(viewer.world().stats().device_bytes >= 8 * 48 + 36 * 4);
    fly(&mut viewer, -1000.0);
    assert_eq!(Red.count(&settled(&mut viewer)), 0);
    assert_eq!(viewer.world().stats().device_bytes, 0);
}
