//! What `world.toml` declares.

use cellstream::pack::{ComponentId, Layer, LayerId, LayerLogic, Settings, State, Value};

use super::read;

const DOOR: &str = "[component.door]\npersist = true\nfields = { open = 'bool', hp = 'f32', age = 'u32' }\n";

#[test]
fn an_empty_world_has_the_default_settings() {
    assert_eq!(read(&[]).says(&[]).settings, Settings::default());
}

#[test]
fn the_unload_margin_defaults_to_a_quarter_of_a_cell() {
    let text = "layer_logic = 'and'\ngrid = [{ name = 'inside', cell_size = 0x10, loading_range = 2_0.5 }]";
    let settings = read(&[("world.toml", text)]).says(&[]).settings;
    let [grid] = &settings.grids[..] else { panic!() };
    assert_eq!((grid.cell_size, grid.loading_range, grid.unload_margin), (16.0, 20.5, 4.0));
    assert_eq!(settings.layer_logic, LayerLogic::And);
}

#[test]
fn a_grid_with_a_bad_number_still_exists() {
    for number in ["0", "-1", "0.001", "inf", "nan", "1e999", "'64'"] {
        let text = format!("[[grid]]\nname = 'far'\ncell_size = {number}\nloading_range = 9");
        let files = [("world.toml", &*text), ("actors/a.toml", "id = 'a'\ngrid = 'far'")];
        read(&files).says(&["world.toml:3: `cell_size` takes"]);
    }
}

#[test]
fn grids_past_the_limit_are_one_error() {
    let text: String =
        (0..70).map(|n| format!("[[grid]]\nname='g{n}'\ncell_size=1\nloading_range=1\n")).collect();
    let files = [("world.toml", &*text), ("actors/a.toml", "id = 'a'\ngrid = 'g69'")];
    let world = read(&files).says(&["the grid `g64` is over the limit of 64"]);
    assert_eq!(world.settings.grids.len(), Settings::MAX_GRIDS);
}

#[test]
fn layers_follow_their_parents_and_editor_layers_are_dropped() {
    let text = "layer = [{ name = 'market', parent = 'town' }, { name = 'draft', kind = 'editor' },
                         { name = 'town', parent = 'draft', initial = 'loaded' }]";
    let actor = "id = 'a'\nlayers = ['market', 'draft', 'town', 'market']";
    let world = read(&[("world.toml", text), ("actors/a.toml", actor)]).says(&[]);
    let town = Layer::default().name("town".into()).initial(State::Loaded);
    let market = Layer::default().name("market".into()).parent(Some(0));
    assert_eq!(world.settings.layers, [town, market]);
    assert_eq!(world.actors[0].layers, [LayerId(0), LayerId(1)]);
}

#[test]
fn every_fault_in_the_layer_tree_is_reported() {
    let text = "layer = [{ name = 'a', parent = 'b' },
                         { name = 'b', parent = 'a' },
                         { name = 'notes', parent = 'a', kind = 'editor' },
                         { name = 'c', parent = 'ntoes' },
                         { name = 'c' },
                         { name = 'd', initial = 'actived' }]";
    read(&[("world.toml", text)]).says(&[
        "world.toml:2 world.toml:1: the layer `a` is its own ancestor",
        "world.toml:3 world.toml:1: the editor layer `notes` is under the runtime layer `a`",
        "world.toml:4: unknown layer `ntoes` (did you mean `notes`?)",
        "world.toml:5 world.toml:4: the layer `c` is declared twice",
        "world.toml:6: `initial` cannot be `actived` (did you mean `activated`?)",
    ]);
}

#[test]
fn fields_keep_their_declared_order_and_default_to_zero() {
    let text = format!("{DOOR}[component.big]\nfields = {{ n = 'u64', label = 'string' }}");
    let actor =
        "id = 'a'\n[components.door]\nhp = 100\nopen = true\n[components.big]\nn = 18446744073709551615";
    let world = read(&[("world.toml", &text), ("actors/a.toml", actor)]).says(&[]);
    let big = vec![Value::U64(u64::MAX), Value::String(String::new())];
    let door = vec![Value::Bool(true), Value::F32(100.0), Value::U32(0)];
    assert_eq!(world.actors[0].components, [(ComponentId(0), big), (ComponentId(1), door)]);
    assert!(world.settings.components[1].persist && !world.settings.components[1].replicate);
}

#[test]
fn component_values_are_checked_against_their_fields() {
    let actor = "id = 'a'\n[components.door]\nage = -1\nhp = 1e39\nopen = 1\nopne = true\n[components.dor]";
    read(&[("world.toml", DOOR), ("actors/a.toml", actor)]).says(&[
        "a.toml:3: `age` takes a whole number that fits `u32`, not `-1`",
        "a.toml:4: `hp` takes a number that fits `f32`, not `1e39`",
        "a.toml:5: `open` takes `true` or `false`, not `1`",
        "a.toml:6: unknown `door` field `opne` (did you mean `open`?)",
        "a.toml:7: unknown component `dor` (did you mean `door`?)",
    ]);
}

#[test]
fn one_mistake_in_the_settings_is_not_blamed_on_actors() {
    let good = format!("[[layer]]\nname = 'town'\n[[layer]]\nname = 'inn'\nparent = 'town'\n{DOOR}");
    let actor = "id = 'a'\nlayers = ['town']\ncomponents.door.hp = 1";
    let slips = [
        ("name = 'town'", "nmae = 'town'"),
        ("[[layer]]", "[[layers]]"),
        ("[component.", "[components."),
        ("fields", "field"),
        ("'f32'", "'float'"),
        ("true", "yes"),
    ];
    for (right, wrong) in slips {
        read(&[("world.toml", &good.replace(right, wrong)), ("actors/a.toml", actor)])
            .says(&["Error world.toml"]);
    }
}

#[test]
fn schedules_are_checked() {
    let text =
        "[[schedule]]\nname = 'day'\ninherits = ['day']\n[[schedule]]\nname = 'night'\nlayers = ['lamps']";
    read(&[("world.toml", text)]).says(&[
        "Error world.toml:3: the schedule `day` inherits from itself",
        "Error world.toml:6: unknown layer `lamps`",
    ]);
}

#[test]
fn a_mistake_in_navigation_is_told_where_it_is_written() {
    for (text, expected) in [
        ("max_slope = 100", "Error world.toml:2: `max_slope` is 100, and must be from 0 to 85"),
        ("agent_climb = 3", "Error world.toml:2: `agent_climb` is 3, and must be from 0 to 1.9"),
        ("[[nav.size]]\nname = 'ship'\nagent_radius = 50", "Error world.toml:4: `agent_radius` is 50"),
        ("[[nav.size]]\nname = 'default'", "Error world.toml:3 world.toml:1: the agent size `default`"),
        ("[[nav.area]]\nname = 'mud'\ncost = 0", "Error world.toml:4: `cost` is 0"),
        (
            "[[nav.area]]\nname = 'blocking'",
            "Error world.toml:3 world.toml:1: the surface or area `blocking`",
        ),
    ] {
        read(&[("world.toml", &format!("[nav]\n{text}"))]).says(&[expected]);
    }
    read(&[("world.toml", "[nav]\ncell_size = 0.02")]).says(&[]);
    read(&[("world.toml", "[nav]"), ("actors/a.toml", "id = 'a'\nnav = 'mud'")])
        .says(&["Error a.toml:2: unknown surface or area `mud`"]);
}
