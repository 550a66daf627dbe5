//! Actors, assets and the references between them.

use glam::DVec3;

use super::{Folder, read};
use crate::source::{AssetIndex, ModelIndex};

const WORLD: (&str, &str) = (
    "world.toml",
    "grid = [{ name = 'main', cell_size = 8, loading_range = 8 }, { name = 'far', cell_size = 8, loading_range = 8 }]
     layer = [{ name = 'night' }, { name = 'draft', kind = 'editor' }]",
);

#[test]
fn an_actor_is_scaled_then_turned_about_z_x_and_y_then_moved() {
    let text = "id = 'a'\nposition = [10_000_000.25, 0, 0]\nrotation = [90, 90, 90]\nscale = [2, 3, 4]";
    let transform = read(&[("actors/a.toml", text)]).says(&[]).actors[0].transform;
    assert!(transform.transform_point3(DVec3::X).abs_diff_eq(DVec3::X * 10_000_002.25, 1e-6));
    assert!(transform.transform_vector3(DVec3::Z).abs_diff_eq(DVec3::NEG_Y * 4.0, 1e-9));
}

#[test]
fn each_mistake_is_one_error_and_its_actor_can_still_be_named() {
    let cases = [
        ("postion = [0, 0, 0]", "unknown key `postion` (did you mean `position`?)"),
        ("position = [nan, 0, 0]", "`position` takes a finite number, not `nan`"),
        ("position = [0, 2e9, 0]", "`position` takes a number from -1000000000 to 1000000000, not `2e9`"),
        ("position = [1, 2]", "`position` takes three numbers, `[x, y, z]`, not `[1, 2]`"),
        ("position = [1, 2", "invalid TOML"),
        ("extent = [1, -1, 1]", "`extent` takes a number from 0"),
        ("scale = inf", "`scale` takes a finite number, not `inf`"),
        ("grid = 'mian'", "unknown grid `mian` (did you mean `main`?)"),
        ("layers = ['nigth']", "unknown layer `nigth` (did you mean `night`?)"),
        ("layers = 'night'", "`layers` takes a list in `[ ]`, not `'night'`"),
        ("assets = ['silence']", "unknown asset `silence`"),
        ("references = ['wlel']", "unknown actor `wlel` (did you mean `well`?)"),
        ("prefab = 'mill'", "unknown prefab `mill`"),
        ("mesh = 'gone.glb'", "the file `gone.glb` does not exist"),
        ("mesh = \"models\\door.glb\"", "(write `/` in paths"),
        ("mesh = \"models\\tree.glb\"", "the path `models\\tree.glb` has a control character"),
        ("tags = ['']", "`tags` takes a name of 1 to 1024 bytes"),
    ];
    for (line, expected) in cases {
        let well = ("actors/well.toml", "id = 'well'\nreferences = ['x']");
        let outcome = read(&[WORLD, well, ("actors/x.toml", &format!("id = 'x'\n{line}"))]);
        assert!(outcome.said[0].starts_with("Error x.toml:2: "), "{:?}", outcome.said);
        outcome.says(&[expected]);
    }
}

#[test]
fn a_misspelt_id_key_is_one_error() {
    let text = "[[actor]]\nID = 'a'\n[[actor]]\nid = 'b'\nreferences = ['a']\n[[actor]]\nscale = 2";
    read(&[("actors/a.toml", text)])
        .says(&["a.toml:2: unknown key `ID` (did you mean `id`?)", "a.toml:6: the key `id` is missing"]);
}

#[test]
fn a_syntax_error_hides_nothing_in_other_entries() {
    let text = "[[actor]]\nid = a\n[[actor]]\nid = 'b'\nreferences = ['a', 'ghost']\n[[actor]]\nid = 'c\n";
    let expected =
        ["a.toml:2: invalid TOML at `a`", "a.toml:5: unknown actor `ghost`", "a.toml:7: invalid TOML"];
    assert_eq!(read(&[("actors/a.toml", text)]).says(&expected).ids(), ["b"]);
}

#[test]
fn a_header_inside_a_string_is_text() {
    let text = "[[actor]]\nid = 'a'\n[[actor]]\nid = '''b\n[[actor]]\n'''";
    assert_eq!(read(&[("actors/a.toml", text)]).says(&[]).ids(), ["a", "b\n[[actor]]\n"]);
}

#[test]
fn a_wrong_header_is_explained() {
    let cases = [
        ("[actor]\nid = 'a'", "(head each entry with `[[actor]]`, in double brackets)"),
        ("[actor]\nid = 'a'\n[actor]\nid = 'b'", "(to declare several, head each with `[[actor]]`)"),
        ("[[actors]]\nid = 'a'", "unknown key `actors` (did you mean `actor`?)"),
        ("[[actor]]\nid = 'a'\n[components.door]", "write `[actor.components.NAME]`"),
        ("id = 'a'\n[[actor]]\nid = 'b'", "a.toml:1: unknown key `id`"),
    ];
    for (text, expected) in cases {
        read(&[("actors/a.toml", text), ("actors/z.toml", "id = 'z'\nreferences = ['a']")]).says(&[expected]);
    }
}

#[test]
fn a_duplicate_id_names_both_files() {
    read(&[("actors/a.toml", "id = 'well'"), ("actors/b.toml", "\nid = 'well'\neditor_only = true")])
        .says(&["b.toml:2 a.toml:1: the actor `well` is declared twice"]);
}

#[test]
fn a_hard_reference_needs_a_target_that_streams_alike_or_is_always_loaded() {
    let cases = [
        ("", "layers = ['draft']", None),
        ("layers = ['night']\ngrid = 'far'", "spatial = false", None),
        ("grid = 'far'", "", Some("they differ in `grid`")),
        ("spatial = false", "", Some("they differ in `spatial`")),
        ("", "spatial = false\nlayers = ['night']", Some("they differ in `layers` and `spatial`")),
        ("", "editor_only = true", Some("Error a.toml:2 b.toml:1: `b` is editor-only")),
    ];
    for (from, to, error) in cases {
        let (a, b) = (format!("id = 'a'\nreferences = ['b']\n{from}"), format!("id = 'b'\n{to}"));
        let world = read(&[WORLD, ("actors/a.toml", &a), ("actors/b.toml", &b)]).says(error.as_slice());
        assert_eq!(world.references_of("a"), if error.is_none() { vec!["b"] } else { vec![] });
    }
}

#[test]
fn a_misspelt_layer_does_not_also_break_a_reference() {
    let a = ("actors/a.toml", "id = 'a'\nlayers = ['night']\nreferences = ['b']");
    read(&[WORLD, a, ("actors/b.toml", "id = 'b'\nlayers = ['nigth']")]).says(&["unknown layer `nigth`"]);
}

#[test]
fn a_soft_reference_to_nobody_is_a_warning_and_is_kept() {
    let world = read(&[("actors/a.toml", "id = 'a'\nsoft_references = ['miller']")])
        .says(&["Warning a.toml:2: unknown actor `miller`"]);
    assert_eq!(world.actors[0].soft_references, ["miller"]);
}

#[test]
fn editor_only_actors_and_their_models_are_left_out() {
    let text = "actor = [{ id = 'note', editor_only = true, mesh = 'note.glb', references = ['a'] },
                         { id = 'a', mesh = 'a.glb', references = ['b'] }, { id = 'b', mesh = 'a.glb' }]";
    let world = read(&[("actors/a.toml", text), ("note.glb", ""), ("a.glb", "abc")]).says(&[]);
    assert_eq!((world.ids(), world.references_of("a")), (vec!["a", "b"], vec!["b"]));
    assert_eq!(world.models.iter().map(|file| (&*file.name, file.len)).collect::<Vec<_>>(), [("a.glb", 3)]);
    assert!(world.actors.iter().all(|actor| actor.model == Some(ModelIndex(0))));
}

#[test]
fn asset_links_resolve_around_assets_at_fault() {
    let text = "asset = [{ id = 'lost', file = 'gone' },
                         { id = 'creak', file = 'x', root = true, links = ['tail', 'lost'] },
                         { id = 'creak', file = 'x' },
                         { id = 'tail', file = 'x', links = ['creak'], streaming_links = ['tail'] },
                         { id = 'notes', file = 'x', debug_links = ['craek'] }]";
    let actor = ("actors/a.toml", "id = 'a'\nassets = ['tail', 'lost']");
    let world = read(&[("assets/a.toml", text), actor, ("x", "")]).says(&[
        "a.toml:1: the file `gone` does not exist",
        "a.toml:3 a.toml:2: the asset `creak` is declared twice",
        "a.toml:5: unknown asset `craek`, which `notes` links to (did you mean `creak`?)",
    ]);
    let [creak, tail, _] = &world.assets[..] else { panic!() };
    assert_eq!((creak.root, &creak.links[..]), (true, &[AssetIndex(1)][..]));
    assert_eq!((&tail.links[..], &tail.streaming_links[..]), (&[AssetIndex(0)][..], &[AssetIndex(1)][..]));
    assert_eq!(world.actors[0].assets, [AssetIndex(1)]);
}

#[test]
fn the_result_is_the_same_on_any_number_of_workers() {
    let folder = Folder::with(&[]);
    for file in 0..4 {
        let actor = |n| format!("[[actor]]\nid = 'a{}'\nreferences = ['a{}']\n", file * 490 + n, n * 7);
        folder.write(&format!("actors/{file}.toml"), (0..500).map(actor).collect::<String>());
    }
    let (alone, together) = (folder.read_on(0), folder.read_on(3));
    assert_eq!(alone.world.actors.len(), 1970);
    assert_eq!(format!("{:?}", alone.world), format!("{:?}", together.world));
    assert_eq!(alone.said, together.said);
}

#[test]
fn a_file_cut_or_damaged_anywhere_never_panics() {
    let text = "[[actor]]\r\nid = \"é\"\nscale = [1, 2.5, 3]\n[[actor]]\nid = 'b'\nlayers = ['night']\n[actor.components.x]";
    let folder = Folder::with(&[WORLD]);
    for (at, _) in text.char_indices() {
        let (head, tail) = text.split_at(at);
        folder.write(&format!("actors/cut{at}.toml"), head);
        for (n, insert) in ["\"", "[", "\0", "\r", "\\", "剣", "{", "."].iter().enumerate() {
            folder.write(&format!("actors/{at}_{n}.toml"), [head, insert, tail].concat());
        }
    }
    assert!(folder.read().said.len() > text.len());
}
