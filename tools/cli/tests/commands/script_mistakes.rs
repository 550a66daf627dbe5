//! A script with mistakes gets all of them reported, and does not play.

use crate::sandbox::Sandbox;

/// Each step with its error. The lines before them add the source `player`.
const MISTAKES: &[(&str, &str)] = &[
    ("do = 'setle', count = 1", "did you mean `settle`?"),
    ("name = 'player'", "the key `do` is missing"),
    ("do = 'frames', cuont = 1", "did you mean `count`?"),
    ("do = 'frames', count = -1", "`count` takes a whole number"),
    ("do = 'frames', count = 1_000_000_000_000", "past its limit of 5,184,000 frames"),
    ("do = 'move', name = 'palyer', to = [1, 0, 0], speed = 1", "did you mean `player`?"),
    ("do = 'move', name = 'player', to = [1, 0, 0], speed = 0", "`speed` takes a number above 0"),
    ("do = 'move', name = 'player', to = [9, 0, 0], speed = 1e-300", "raise the speed"),
    ("do = 'source', name = 'a', at = [nan, 0, 0]", "`at` takes a finite number"),
    ("do = 'source', name = 'a', at = [0, 0, 0], range = -1", "`range` takes a number from 0"),
    ("do = 'source', name = 'a', at = [0, 0, 0], grids = ['mian']", "did you mean `main`?"),
    ("do = 'source', name = 'a', at = [0, 0, 0], sector = 90", "`sector` needs a direction"),
    ("do = 'source', name = 'a', at = [0, 0, 0], facing = [0, 1, 0], sector = 90", "along the ground"),
    (
        "do = 'source', name = 'a', at = [0, 0, 0], facing = [1, 0, 0], sector = 0",
        "`sector` takes a number above",
    ),
    ("do = 'layer', name = 'markte', state = 'loaded'", "did you mean `market`?"),
    ("do = 'layer', name = 'market', state = 'activate'", "did you mean `activated`?"),
    ("do = 'request', asset = 'bos'", "did you mean `boss`?"),
    ("do = 'release', asset = 'splash'", "the choices are `boss`, `menu`"),
    ("do = 'remove_source', name = 'nobody'", "there is no source `nobody`"),
    ("do = 'source', name = 'a'", "the key `at` is missing"),
    ("do = 'source', name = 'a', follow = 'mil'", "did you mean `mill`?"),
    ("do = 'source', name = 'a', at = [0, 0, 0], preset = 'indoor'", "did you mean `indoors`?"),
    ("do = 'source', name = 'a', at = [0, 0, 0], proxies = ['main']", "no proxy layer `main`"),
    ("do = 'source', name = 'a', at = [0, 0, 0], facing = [0, 0, 0]", "has no direction"),
    ("do = 'source', name = 'a', at = [0, 0, 0], lookahead = -1", "`lookahead` takes a number from 0"),
    ("do = 'source', name = 'a', follow = 'mill', sector = 9, shapes = []", "cannot go with `shapes`"),
    ("do = 'move', name = 'a', to = [1, 0, 0], speed = 1", "`a` follows an actor"),
    ("do = 'teleport', name = 'a', shapes = [{},{},{},{},{},{},{},{},{}]", "over the limit of 8"),
    ("do = 'commit', name = 'player'", "`player` has no destination"),
    ("do = 'wait', destination = 'player'", "`player` has no destination"),
    ("do = 'wait', source = 'player', region = [[0, 0, 0], [1, 1, 1]]", "watches one of"),
    ("do = 'progress', region = [0, 0, 0]", "takes two corners"),
    ("do = 'progress', state = 'loaded'", "goes with a `region`"),
    ("do = 'request', prefab = 'boss'", "no spawnable prefab `boss`"),
    ("do = 'explain', actor = 'well', mount = 'isle'", "there is no mount `isle`"),
    ("do = 'generate', name = 'wilds', tile_size = 0", "`tile_size` is 0 m"),
    ("do = 'generate', name = 'wilds', scatter = [{ name = 'oak', density = -1 }]", "`oak`: its density"),
    (
        "do = 'generate', name = 'w', scatter = [{ name = 'o', density = 0, mesh = 'o.obj' }]",
        "no model `o.obj`",
    ),
    ("do = 'unmount', name = 'isle'", "there is no mount `isle`"),
    ("do = 'mount', name = 'isle', pack = 'nowhere'", "relative to the script"),
];

#[test]
fn each_mistake_is_one_error_with_its_line_and_nothing_plays() {
    let mut steps = vec!["do = 'source', name = 'player', at = [0, 0, 0]", "do = 'report'"];
    steps.extend(MISTAKES.iter().map(|(step, _)| step));
    let ran = Sandbox::cooked().play(&steps, "--json").exits(1).says(&format!("{} mistakes", MISTAKES.len()));
    assert_eq!(ran.out, "");
    let errors: Vec<_> = ran.err.split("\n\n").collect();
    for (nth, (_, words)) in MISTAKES.iter().enumerate() {
        let (error, place) = (errors[nth], format!("script.toml:{}:", nth + 3));
        assert!(error.contains(words) && error.contains(&place), "{place} `{words}` is not in:\n{error}");
    }
}

#[test]
fn a_removed_source_is_unknown() {
    let remove = "do = 'remove_source', name = 'a'";
    let ran = Sandbox::cooked().play(&["do = 'source', name = 'a', at = [0, 0, 0]", remove, remove], "");
    ran.exits(1).says("script.toml:3:").says("found 1 mistake");
}

#[test]
fn the_frame_limit_covers_the_whole_script() {
    let ran = Sandbox::cooked().play(&["do = 'frames', count = 3_000_000"; 2], "");
    ran.exits(1).says("script.toml:2:").says("found 1 mistake");
}

#[test]
fn an_empty_script_draws_a_warning() {
    let sandbox = Sandbox::cooked();
    sandbox.write("empty.toml", "");
    sandbox.run("run pack --script empty.toml").exits(0).says("empty.toml").says("has no steps");
}
