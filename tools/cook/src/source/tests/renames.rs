use super::{Authored, read};

fn renames(world: &Authored) -> Vec<String> {
    world.settings.renames.iter().map(|it| format!("{} > {}", it.from, it.to)).collect()
}

#[test]
fn every_old_name_of_an_instance_goes_with_every_name_of_its_children() {
    let world = read(&[
        (
            "prefabs/barn.toml",
            "actor = [{ id = 'gate', renamed_from = 'door' }, { id = 'hay' }, { id = 'note', editor_only = true }]",
        ),
        ("actors/a.toml", "id = 'east'\nprefab = 'barn'\nrenamed_from = 'old'"),
        ("actors/b.toml", "id = 'west'\nprefab = 'barn'\noverrides.hay.remove = true"),
        ("actors/c.toml", "id = 'well'\nrenamed_from = ['pump', 'hole', 'pump']"),
    ]);
    let expected = [
        "east/door > east/gate",
        "hole > well",
        "old > east",
        "old/door > east/gate",
        "old/gate > east/gate",
        "old/hay > east/hay",
        "pump > well",
        "west/door > west/gate",
    ];
    assert_eq!(renames(&world.says(&[])), expected);
}

#[test]
fn a_packed_instance_renames_its_batches_and_not_what_is_merged_into_them() {
    let world = read(&[
        ("rock.obj", ""),
        ("prefabs/heap.toml", "packed = true\nactor = [{ id = 'a', mesh = 'rock.obj', renamed_from = 'b' }]"),
        ("actors/a.toml", "id = 'new'\nprefab = 'heap'\nrenamed_from = 'old'"),
    ]);
    assert_eq!(renames(&world.says(&[])), ["old > new", "old/#rock.obj > new/#rock.obj"]);
}

#[test]
fn an_old_name_that_could_mean_two_things_is_one_error() {
    let barn = ("prefabs/barn.toml", "actor = [{ id = 'gate' }, { id = 'hay' }]");
    let new = ("actors/b.toml", "id = 'new'\nprefab = 'barn'\nrenamed_from = 'old'");
    for (other, said) in [
        (
            "id = 'old'\nprefab = 'barn'",
            "b.toml:3 a.toml:1: `new` is renamed from the actor `old`, which still exists",
        ),
        ("id = 'old/hay'", "b.toml:3 a.toml:1: `new/hay` is renamed from the actor `old/hay`"),
        (
            "id = 'a'\nprefab = 'barn'\nrenamed_from = 'old'",
            "b.toml:3 a.toml:3: both `a` and `new` are renamed from",
        ),
        ("id = 'a'\nrenamed_from = 'a'", "a.toml:2 a.toml:1: `a` is renamed from the actor `a`"),
        ("id = 'a'\nrenamed_from = 7", "a.toml:2: `renamed_from` takes text"),
        (
            "id = 'a'\nprefab = 'barn'\noverrides.hay.renamed_from = 'b'",
            "an override cannot set `renamed_from`",
        ),
    ] {
        read(&[barn, ("actors/a.toml", other), new]).says(&[said]);
    }
}

#[test]
fn old_ids_that_multiply_past_the_limit_are_refused() {
    let names = Vec::from_iter((0..1001).map(|nth| nth.to_string()));
    let (child, instance) = (
        format!("id = 'a'\nrenamed_from = {names:?}"),
        format!("id = 'b'\nprefab = 'p'\nrenamed_from = {names:?}"),
    );
    read(&[("prefabs/p.toml", &child), ("actors/b.toml", &instance)])
        .says(&["p.toml:2: this `renamed_from` takes the world over"]);
}

#[test]
fn layers_are_renamed_by_the_same_rules() {
    let layers = |other: &str| {
        read(&[(
            "world.toml",
            &format!("[[layer]]\nname = 'fair'\nrenamed_from = ['mart', 'bazaar']\n[[layer]]\n{other}"),
        )])
    };
    let world = layers("name = 'war'\nrenamed_from = 'feud'").says(&[]);
    let old = Vec::from_iter(world.settings.layers.iter().map(|layer| layer.renamed_from.join(" ")));
    assert_eq!(old, ["bazaar mart", "feud"]);
    layers("name = 'mart'").says(&["world.toml:3 world.toml:5: `fair` is renamed from the layer `mart`"]);
    layers("name = 'war'\nrenamed_from = 'mart'").says(&["world.toml:6 world.toml:3: both `fair` and `war`"]);
}
