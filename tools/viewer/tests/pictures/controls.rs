//! Layers, schedules, presets, overlays and walking.

use cellstream::framework::Body;
use cellstream::glam::DVec3;
use cellstream_viewer::Steering;

use crate::land::PLAIN;
use crate::studio::Hue::{self, Red, Sky};
use crate::studio::{FRONT, MIDDLE, Studio, difference, settled};

const FAIR: &str = "layer = [{ name = 'stalls' }]\nschedule = [{ name = 'fair', layers = ['stalls'] }]";

#[test]
fn flags_choose_layers_schedules_and_presets() {
    let shown = "layer = [{ name = 'stalls', initial = 'activated' }]\npreset = [{ name = 'ahead', state = 'loaded' }]";
    for (settings, flags, hue) in [
        (FAIR, "", Sky),
        (FAIR, "--layer stalls", Red),
        (FAIR, "--schedule fair", Red),
        (shown, "", Red),
        (shown, "--layer stalls=off", Sky),
        (shown, "--preset ahead", Sky),
    ] {
        let picture = Studio::with_box(settings, "layers = ['stalls']").picture(&format!("{FRONT} {flags}"));
        assert_eq!(Hue::at(&picture, MIDDLE), hue, "{flags}");
    }
}

#[test]
fn a_layer_and_a_schedule_toggle_both_ways() {
    let studio = Studio::with_box(FAIR, "layers = ['stalls']");
    let mut viewer = studio.viewer(FRONT);
    for hue in [Red, Sky] {
        viewer.toggle_layer(0);
        assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), hue);
    }
    for hue in [Red, Sky] {
        viewer.toggle_schedule(0).unwrap();
        assert_eq!(Hue::at(&settled(&mut viewer), MIDDLE), hue);
    }
}

#[test]
fn cells_are_outlined_in_the_colours_of_their_state_or_their_grid() {
    let studio = Studio::with_box("layer = [{ name = 'ready', initial = 'loaded' }]", "layers = ['ready']");
    let [plain, state, grid] = ["", "--overlay state", "--overlay grid"]
        .map(|flags| studio.picture(&format!("--at 0,0.3,6 {flags}")));
    // A loaded cell is blue, and the first grid green.
    assert!(state.pixels().filter(|pixel| pixel[0] < 110 && pixel[2] > 245).count() > 20);
    assert!(Hue::Green.count(&grid) > 20);
    assert_eq!([&plain, &state].map(|picture| Hue::Green.count(picture)), [0, 0]);
}

#[test]
fn the_navmesh_is_drawn_on_the_ground() {
    let view = "--at 0,20,0 --look 0,0,0 --overlay state";
    let [bare, paved] =
        ["", "[nav]"].map(|settings| Studio::new(settings, PLAIN).with_ground().picture(view));
    assert!(difference(&bare, &paved) > 50);
}

#[test]
fn a_marker_has_a_pin_even_if_it_is_hidden_and_out_of_range() {
    let actors = "actor = [{ id = 'wall', mesh = 'red.obj' }, { id = 'town', position = [0, 0, -5000], marker = true }]";
    let studio = Studio::new("", actors);
    let [plain, pinned] = ["", "--overlay markers"].map(|flags| studio.picture(&format!("{FRONT} {flags}")));
    assert!((4..40).contains(&difference(&plain, &pinned)));
    assert!(pinned[(47, 47)][2].max(pinned[(48, 47)][2]) > 150);
}

#[test]
fn a_walker_lands_and_is_stopped_by_a_wall_that_a_flyer_passes() {
    let actors =
        format!("{PLAIN}[[actor]]\nid = 'wall'\nmesh = 'red.obj'\ncollider = 'box'\nposition = [0, 3, 0]");
    let studio = Studio::new("", &actors).with_ground();
    let mut viewer = studio.viewer("--at 0,20,6 --walk");
    viewer.settle().unwrap();
    assert!(viewer.eye().abs_diff_eq(DVec3::new(0.0, 3.7, 6.0), 0.01), "{}", viewer.eye());

    let ahead = Steering { stride: DVec3::NEG_Z, speed: 5.0, ..Steering::default() };
    for z in [1.35, -8.65] {
        (0..120).for_each(|_| viewer.advance(ahead, Body::STEP).unwrap());
        assert!(viewer.eye().abs_diff_eq(DVec3::new(0.0, 3.7, z), 0.01), "{}", viewer.eye());
        viewer.toggle_walking().unwrap();
    }
    viewer.settle().unwrap();
}
