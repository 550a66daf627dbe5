//! `nav`, and the steps that use a navmesh.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{PLAYER, SETTLE, Sandbox};

const PATH: &str = "do = 'path', from = [-15, 0, 0], to = [15, 0, 0]";
const FENCE: &str =
    "do = 'obstacle', name = 'fence', at = [0, 1, 0], box = [30, 1, 0.5], rotation = [0, 90, 0]";

/// A floor of 40 m by 40 m, and a guard.
fn yard() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "yard/world.toml",
        "[nav]\nsize = [{ name = 'cart', agent_radius = 2 }]\narea = [{ name = 'rope' }]",
    );
    sandbox.write("yard/floor.obj", "v -20 0 -20\nv -20 0 20\nv 20 0 20\nv 20 0 -20\nf 1 2 3 4");
    sandbox.write("yard/actors/all.toml", "actor = [{ id = 'floor', mesh = 'floor.obj' }, { id = 'guard' }]");
    sandbox.run("cook yard -o pack").exits(0);
    sandbox
}

fn outcome(path: &Value) -> (&str, f64) {
    (path["status"].as_str().unwrap(), path["length"].as_f64().unwrap().round())
}

#[test]
fn a_script_changes_the_mesh_and_prints_what_becomes_of_a_path() {
    let link = "do = 'link', name = 'rope', from = [-3, 0, 0], to = [3, 0, 0], area = 'rope'";
    let (approach, avoid) = (format!("{PATH}, approach = true"), format!("{PATH}, avoid = ['rope']"));
    let post = "do = 'obstacle', name = 'fence', at = [0, 0, 0], radius = 5, height = 2";
    let steps = [
        &[PATH, PLAYER, SETTLE, PATH][..],
        &[FENCE, SETTLE, PATH, &approach],
        &[link, SETTLE, PATH, &avoid],
        &["do = 'link', name = 'rope'", post, SETTLE, PATH],
        &["do = 'obstacle', name = 'fence'", SETTLE, PATH],
    ];
    let paths: [Value; 8] = yard().play(&steps.concat(), "--json").exits(0).json();
    let (direct, none) = (("complete", 30.0), ("unreachable", 0.0));
    let expected =
        [("not_loaded", 0.0), direct, none, ("partial", 14.0), direct, none, ("complete", 32.0), direct];
    assert_eq!(paths.each_ref().map(outcome), expected);
}

#[test]
fn a_script_has_an_actor_walk() {
    let walk = "do = 'walk', actor = 'guard', to = [6, 0, 8], speed = 5";
    let steps = [
        PLAYER,
        SETTLE,
        walk,
        "do = 'frames', count = 180",
        "do = 'get', actor = 'guard', field = 'position'",
    ];
    let sandbox = yard();
    let [position] = sandbox.play(&steps, "--json").exits(0).json();
    assert_eq!([0, 2].map(|axis| position["value"][axis].as_f64().unwrap().round()), [6.0, 8.0]);
    sandbox.play(&[walk], "").exits(1).says("guard");
}

#[test]
fn mistakes_name_their_cause() {
    let sandbox = yard();
    sandbox.play(&[&format!("{PATH}, size = 'car'")], "").exits(1).says("cart");
    sandbox.play(&[&format!("{PATH}, avoid = ['mud']")], "").exits(1).says("there is no area");
    sandbox.play(&[&format!("{FENCE}, radius = 1")], "").exits(1).says("one of `box`");
    let dented = "do = 'obstacle', name = 'u', at = [0, 0, 0], height = 2, outline = [[0, 0], [9, 0], [9, 9], [5, 2], [0, 9]]";
    sandbox.play(&[dented], "").exits(1).says("not convex");
    sandbox.play(&[&dented.replace("[5, 2]", "[5, 9]")], "").exits(0);
    sandbox.run("nav pack --size car").exits(1).says("cart");
    sandbox.run("nav pack --export mesh.fbx").exits(2).says("`.glb`");
    sandbox.run("nav pack --png nowhere/nav.png").exits(1).says("nowhere");
    let plain = Sandbox::cooked();
    plain.run("nav pack").exits(1).says("`[nav]`");
    plain.play(&[PATH], "").exits(1).says("`[nav]`");
}

#[test]
fn each_export_is_a_model_that_cooks_to_the_same_triangles_and_bounds() {
    let sandbox = yard();
    let models = ["obj", "gltf", "glb"].map(|suffix| {
        sandbox.run(&format!("nav pack --export mesh.{suffix}")).exits(0);
        let [model] = sandbox.run(&format!("cook mesh.{suffix} -o {suffix} --json")).exits(0).json();
        assert!((model["bounds"][1][0].as_f64().unwrap() - 19.3).abs() < 0.25, "{model}");
        model["triangles"].as_u64().unwrap()
    });
    assert!(models[0] >= 32 && models == [models[0]; 3], "{models:?}");
}

#[test]
fn nav_draws_a_path_and_says_why_a_place_has_no_mesh() {
    let sandbox = yard();
    let pictures = ["", "--from -15,0,0 --to 15,0,0"].map(|path| {
        sandbox.run(&format!("nav pack --png nav.png --pixels 200 {path}")).exits(0);
        fs::read(sandbox.path("nav.png")).unwrap()
    });
    assert!(pictures[0].starts_with(b"\x89PNG") && pictures[0] != pictures[1]);

    sandbox.write("fence.toml", format!("step = [{{ {FENCE} }}]"));
    for (flags, islands, why) in [
        ("--why 0,0,0", 1, "on the mesh"),
        ("--why 0,0,0 --script fence.toml", 2, "obstacle"),
        ("--why 19,0,0 --size cart", 1, "`agent_radius`"),
        ("--why 25,0,0", 1, "no ground"),
    ] {
        let [survey] = sandbox.run(&format!("nav pack --json {flags}")).exits(0).json();
        assert!(
            survey["islands"] == json!(islands) && survey["why"].as_str().unwrap().contains(why),
            "{survey}"
        );
    }
}
