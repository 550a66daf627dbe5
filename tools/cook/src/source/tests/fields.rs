use cellstream::pack::{ActorId, AssetId, Value};

use super::{Authored, read};

const SETTINGS: &str = "
[[layer]]
name = 'night'
[component.beast]
renamed_from = 'animal'
[component.beast.fields]
hp = { type = 'f32', default = 100, renamed_from = ['health', 'life'] }
mood = { enum = ['calm', 'angry'], default = 'angry' }
moods = { type = '[enum]', enum = ['calm', 'angry'] }
route = { type = '[vec2]', default = [[1, 2]] }
tint = 'vec4'
lair = 'dvec3'
[component.link]
fields = { hard = 'actor', soft = '[soft_actor]', sound = 'asset', loot = '[asset]' }";

const ASSETS: &str = "asset = [{ id = 'roar', file = 'world.toml' }, { id = 'bone', file = 'world.toml' }]";
const DEN: &str = "actor = [{ id = 'cub' }, { id = 'wolf', components.link = { hard = 'cub', soft = ['cub', 'moon'], sound = 'roar' } }]";

fn with(actors: &str) -> super::Outcome {
    read(&[
        ("world.toml", SETTINGS),
        ("assets/a.toml", ASSETS),
        ("prefabs/den.toml", DEN),
        ("actors/a.toml", actors),
    ])
}

fn values<'a>(world: &'a Authored, id: &str) -> &'a [Value] {
    &world.actor(id).components[0].1
}

fn actor(id: &str) -> Value {
    Value::Actor(Some(ActorId::named(id)))
}

#[test]
fn an_omitted_field_takes_its_default() {
    let world = with(
        "id = 'a'\n[components.beast]\nmoods = ['angry']\ntint = [1, 0, 0.5, 1]\nlair = [1e7, 0.001, 0]",
    )
    .says(&[]);
    let angry = Value::Enum("angry".into());
    let (moods, route) = (Value::List(vec![angry.clone()]), Value::List(vec![Value::Vec2([1.0, 2.0])]));
    let (tint, lair) = (Value::Vec4([1.0, 0.0, 0.5, 1.0]), Value::DVec3([1e7, 0.001, 0.0]));
    assert_eq!(values(&world, "a"), [Value::F32(100.0), angry, moods, route, tint, lair]);
    let beast = &world.settings.components[0];
    assert_eq!(beast.renamed_from, ["animal"]);
    assert_eq!(beast.fields[0].renamed_from, ["health", "life"]);
}

#[test]
fn a_reference_means_what_it_does_in_the_file_that_has_it() {
    let world = with(
        "[[actor]]\nid = 'moon'\n[[actor]]\nid = 'east'\nprefab = 'den'
         [[actor]]\nid = 'west'\nprefab = 'den'
         overrides.wolf.components.link = { hard = 'moon', sound = '', loot = ['bone', 'bone'] }",
    )
    .says(&[]);
    let [roar, bone] = ["roar", "bone"].map(|id| Value::Asset(Some(AssetId::named(id))));
    let soft = |cub| Value::List(vec![actor(cub), actor("moon")]);
    assert_eq!(values(&world, "east/wolf"), [actor("east/cub"), soft("east/cub"), roar, Value::List(vec![])]);
    assert_eq!(
        values(&world, "west/wolf"),
        [actor("moon"), soft("west/cub"), Value::Asset(None), Value::List(vec![bone; 2])]
    );

    assert_eq!(
        [world.references_of("east/wolf"), world.references_of("west/wolf")],
        [["east/cub"], ["moon"]]
    );
    assert_eq!(world.actor("east/wolf").soft_references, ["east/cub", "moon"]);
    let assets = |id| Vec::from_iter(world.actor(id).assets.iter().map(|it| &*world.assets[it.index()].id));
    assert_eq!([assets("east/wolf"), assets("west/wolf")], [["roar"], ["bone"]]);
}

#[test]
fn each_bad_value_is_reported_at_its_line() {
    with(
        "[[actor]]\nid = 'a'\n[actor.components.beast]
         mood = 'angyr'
         moods = 'calm'
         route = [[1, 2, 3]]
         tint = [1, 1e39, 1, 1]
         [actor.components.link]
         hard = 'bat'
         soft = ['nobody']
         loot = ['bnoe']
         [[actor]]\nid = 'bat'\nlayers = ['night']",
    )
    .says(&[
        "a.toml:4: `mood` cannot be `angyr` (did you mean `angry`?)",
        "a.toml:5: `moods` takes a list in `[ ]`",
        "a.toml:6: `route` takes two numbers",
        "a.toml:7: `tint` takes a number that fits `f32`",
        "Warning a.toml:10: unknown actor `nobody`",
        "a.toml:11: unknown asset `bnoe` (did you mean `bone`?)",
    ]);
    with("[[actor]]\nid = 'b'\ncomponents.link.hard = 'cat'\n[[actor]]\nid = 'cat'\nlayers = ['night']").says(&[
        "a.toml:3 a.toml:5: `b` cannot stream with `cat`: they differ in `layers` (make them agree, use a `soft_actor` field",
    ]);
    let den = "id = 'wolf'\ncomponents.link.hard = 'moon'";
    read(&[("world.toml", SETTINGS), ("prefabs/den.toml", den), ("actors/a.toml", "id = 'moon'")])
        .says(&["den.toml:2: the prefab `den` has no actor `moon` (a hard reference cannot leave a prefab"]);
}

#[test]
fn each_bad_declaration_is_reported_once() {
    let cases = [
        ("'[[u32]]'", "`a` cannot be `[[u32]]`"),
        ("'[vec]'", "`a` cannot be `[vec]` (did you mean `[vec"),
        ("'enum'", "the enum `a` has no variants"),
        ("{ enum = [] }", "the enum `a` has no variants"),
        ("{ enum = 'x' }", "`enum` takes a list"),
        ("{ enum = ['x', 'x'] }", "the `a` variant `x` is declared twice"),
        ("{ type = 'u32', enum = ['x'] }", "`a` is a `u32`, so it cannot have variants"),
        ("{ default = 1 }", "the key `type` is missing"),
        ("{ type = 'string', default = 1 }", "`default` takes text"),
        ("{ enum = ['x'], default = 'y' }", "`default` cannot be `y`"),
        ("{ type = 'soft_actor', default = 'x' }", "`a` is a reference, so it cannot have a default"),
        ("{ type = 'string', renamed_from = 'b' }", "which still exists"),
    ];
    for (declaration, said) in cases {
        let settings = format!("[component.c.fields]\nb = 'u32'\na = {declaration}");
        read(&[("world.toml", &settings), ("actors/a.toml", "id = 'x'\ncomponents.c.a = 'x'")]).says(&[said]);
    }
    read(&[("world.toml", "component = { a = { renamed_from = 'c' }, b = { renamed_from = 'c' } }")])
        .says(&["both `a` and `b` are renamed from the component `c`"]);
}

#[test]
fn defaults_count_towards_the_size_of_a_world() {
    let settings =
        format!("component.c.fields.a = {{ type = 'string', default = '{}' }}", "x".repeat(1 << 20));
    let many =
        |keys: &str| String::from_iter((0..100).map(|nth| format!("[[actor]]\nid = '{nth}'\n{keys}\n")));
    let (inner, outer) = (many("components.c = {}"), many("prefab = 'inner'"));
    read(&[("world.toml", &settings), ("prefabs/inner.toml", &inner), ("actors/a.toml", &outer)])
        .says(&["the world"]);
}
