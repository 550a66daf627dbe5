//! Each mistake in an add-on gives one diagnostic.

use std::fs;

use cellstream_cook::Cooker;

use crate::game::{ADD_ON, Game};

#[test]
fn in_its_settings() {
    let game = Game::new();
    game.write("winter/actors/all.toml", "id = 'sled'\nassets = ['creak']\nlayers = ['town']");
    let with = |more: &str| format!("{ADD_ON}{more}");
    for (settings, words) in [
        ("base = '../base.pack'".into(), "an add-on needs a `name`"),
        (ADD_ON.replace("winter", "harbour"), "has the name of its base pack, `harbour`"),
        (ADD_ON.replace("base.pack", "nowhere"), "cannot use the base pack"),
        (ADD_ON.replace("base.pack", "base"), "name the folder that `cook` wrote"),
        (with("oops"), "invalid TOML"),
        (with("grid = [{ name = 'main', cell_size = 5 }]"), "`cell_size` cannot be set"),
        (with("layer = [{ name = 'town' }]"), "the layer `town` is declared twice"),
        (with("component.door = {}"), "the component `door` is declared twice"),
        (with("initial_states.war = 'loaded'"), "`war` is the base pack's"),
        (with("preset = [{ name = 'indoors' }]"), "warning: the base pack's preset `indoors` hides"),
    ] {
        game.write("winter/world.toml", settings);
        game.says(&[words, "world.toml:"]);
    }
}

#[test]
fn in_its_actors() {
    let game = Game::new();
    for (keys, words) in [
        ("id = 'a'\nassets = ['craek']", ["neither the add-on nor its base", "did you mean `creak`?"]),
        (
            "id = 'a'\nmesh = 'models/matt.obj'",
            ["neither the add-on nor its base", "did you mean `models/mat.obj`?"],
        ),
        ("id = 'a'\nlayers = ['tonw']", ["unknown layer", "did you mean `town`?"]),
        ("id = 'a'\nreferences = ['mill']", ["error: `mill` is in the base pack", "`soft_references`"]),
        ("\nid = 'mill'", ["warning: the base pack has an actor `mill` too", "rename"]),
    ] {
        game.write("winter/actors/all.toml", keys);
        game.says(&[words[0], words[1], "all.toml:2:"]);
    }
}

#[test]
fn a_streaming_link_into_the_base_needs_a_root_there() {
    let game = Game::new();
    let entry = |to| {
        format!("asset = [{{ id = 'a', file = 'world.toml', root = true, streaming_links = ['{to}'] }}]")
    };
    game.write("winter/assets/all.toml", entry("boss"));
    let pack = game.cook("winter");
    assert_eq!((pack.roots().len(), pack.imports().len()), (1, 0));
    game.write("winter/assets/all.toml", entry("creak"));
    game.says(&["`creak` is not a root of the base pack"]);
}

#[test]
fn a_layer_file_may_be_shared_with_the_base() {
    let game = Game::new();
    game.write("story.toml", "layer = [{ name = 'war' }, { name = 'siege', parent = 'war' }]");
    game.write("winter/world.toml", format!("{ADD_ON}layer_files = ['../story.toml']"));
    assert_eq!(
        Vec::from_iter(game.cook("winter").settings().layers.iter().map(|it| &it.name)),
        ["war", "siege"]
    );
}

#[test]
fn the_base_is_never_replaced_damaged_or_an_add_on() {
    let game = Game::new();
    let refusal = Cooker::new(&game.jobs).cook(game.path("winter"), game.path("base.pack")).unwrap_err();
    assert!(refusal.to_string().contains("would replace its base pack"), "{refusal}");

    game.write("winter/actors/all.toml", "id = 'sled'\nassets = ['creak']");
    game.cook("winter");
    game.write("winter/world.toml", "name = 'thaw'\nbase = '../winter.pack'");
    game.says(&["`winter` is an add-on"]);

    game.write("winter/world.toml", ADD_ON);
    game.cook("base").segments().for_each(|(path, len)| fs::write(path, vec![0; len as usize]).unwrap());
    game.says(&["cannot use the base pack", ".segment"]);
}
