//! Layers that several worlds share.

use cellstream::pack::State;

use super::{Outcome, read};

const SHARED: &str = "[[layer]]\nname = 'town'\ninitial = 'loaded'\n[[layer]]\nname = 'night'\npriority = 4
    [[layer]]\nname = 'notes'\nkind = 'editor'";

fn with_shared(shared: &str, settings: &str) -> Outcome {
    read(&[
        ("../story.toml", shared),
        ("world.toml", settings),
        ("actors/a.toml", "id = 'a'\nlayers = ['night']"),
    ])
}

#[test]
fn each_world_sets_its_own_initial_states() {
    let states = |keys: &str| {
        let settings =
            format!("layer_files = ['../story.toml']\nlayer = [{{ name = 'inn', parent = 'town' }}]\n{keys}");
        let layers = with_shared(SHARED, &settings).says(&[]).settings.layers;
        assert_eq!((layers[1].priority, layers[2].parent), (4, Some(0)));
        Vec::from_iter(layers.iter().map(|layer| layer.initial))
    };
    assert_eq!(states(""), [State::Loaded, State::Unloaded, State::Unloaded]);
    let own = "[initial_states]\ntown = 'unloaded'\nnight = 'activated'";
    assert_eq!(states(own), [State::Unloaded, State::Activated, State::Unloaded]);
}

#[test]
fn each_mistake_is_one_error_and_is_not_blamed_on_actors() {
    let good = "layer_files = ['../story.toml']\n";
    let cases = [
        ("layer_files = ['../stroy.toml']".into(), "does not exist (did you mean `../story.toml`?)"),
        ("layer_files = '../story.toml'".into(), "`layer_files` takes a list"),
        ("layer_files = ['../story.toml', '.././story.toml']".into(), "`../story.toml` is listed twice"),
        ("layer_files = ['../story.toml'".into(), "world.toml:1: invalid TOML"),
        (
            format!("{good}[[layer]]\nname = 'town'"),
            "world.toml:3 story.toml:2: the layer `town` is declared twice",
        ),
        (format!("{good}initial_states.nihgt = 'loaded'"), "unknown layer `nihgt` (did you mean `night`?)"),
        (format!("{good}initial_states.night = 'on'"), "`night` cannot be `on`"),
        (format!("{good}initial_states.notes = 'loaded'"), "the editor layer `notes` has no state"),
    ];
    for (settings, expected) in cases {
        with_shared(SHARED, &settings).says(&[expected]);
    }
    with_shared("[[layer]\nname = 'night'", good).says(&["story.toml:1: invalid TOML"]);
    with_shared(&format!("{SHARED}\n[[grid]]"), good).says(&["story.toml:10: unknown key `grid`"]);
}
