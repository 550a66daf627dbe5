//! `cellstream find`.

use serde_json::{Value, json};

use crate::sandbox::{PLAYER, SETTLE, Sandbox};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1";
const GLTF: &str = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "uri": "vane.bin", "byteLength": 36 }] }"#;
const FILES: &[(&str, &str)] = &[
    (
        "world.toml",
        "layer = [{ name = 'fair' }]\ntransformer = [{ kind = 'batch', min_count = 2, allow = ['rock.obj'] }]",
    ),
    ("rock.obj", TRIANGLE),
    ("wall.mtl", "newmtl brick\nmap_Kd brick.png\nmap_Ke gone.png"),
    ("brick.png", "not decoded"),
    ("vane.gltf", GLTF),
    ("vane.bin", "000011112222333344445555666677778888"),
    ("hills.r16", "aabbccdd"),
    ("ding.ogg", "ding"),
    ("prefabs/mill.toml", "actor = [\n{ id = 'door', tags = ['door'] },\n{ id = 'top', prefab = 'roof' }]"),
    ("prefabs/roof.toml", "id = 'vane'\nmesh = 'vane.gltf'"),
    ("prefabs/fort.toml", "packed = true\nactor = [{ id = 'side', prefab = 'side' }]"),
    ("prefabs/side.toml", "packed = true\nid = 'wall'\nmesh = 'wall.obj'"),
    ("actors/mill.toml", "id = 'mill'\nprefab = 'mill'\nposition = [-100, 0, 0]\nlayers = ['fair']"),
    ("actors/sign.toml", "id = 'sign'\nparent = 'mill/door'\nassets = ['bell']"),
    ("actors/fort.toml", "id = 'fort'\nprefab = 'fort'\nposition = [200, 0, 0]"),
    ("actors/note.toml", "id = 'note'\neditor_only = true"),
    ("actors/one.toml", "id = 'one'\nmesh = 'rock.obj'"),
    ("actors/two.toml", "id = 'two'\nmesh = 'rock.obj'\nposition = [3, 50, 0]"),
    ("actors/hills.toml", "terrain = [{ id = 'hills', heightmap = 'hills.r16', height_range = [0, 1] }]"),
    (
        "actors/scree.toml",
        "scatter = [{ id = 'scree', mesh = 'vane.gltf', terrain = 'hills', list = [[1, 0, 1]] }]",
    ),
    ("assets/bell.toml", "asset = [{ id = 'bell', file = 'brick.png', links = ['ding'] }]"),
    ("assets/ding.toml", "asset = [{ id = 'ding', file = 'ding.ogg' }]"),
];

fn town() -> Sandbox {
    let sandbox = Sandbox::new();
    FILES.iter().for_each(|(name, text)| sandbox.write(&format!("town/{name}"), text));
    sandbox.write("town/wall.obj", format!("mtllib wall.mtl\nusemtl brick\n{TRIANGLE}"));
    sandbox
}

#[track_caller]
fn ids(sandbox: &Sandbox, arguments: &str) -> String {
    let out = sandbox.run(&format!("find town --json {arguments}")).exits(0).out;
    let id = |line| serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().to_owned();
    Vec::from_iter(out.lines().map(id)).join(" ")
}

#[test]
fn an_id_leads_to_its_file_line_and_cell() {
    let sandbox = town();
    let [door] = sandbox.run("find town mill/door --json").exits(0).json();
    let expected = json!({
        "id": "mill/door", "file": door["file"], "line": 2, "cell": "main/L0/-2,0+fair", "fate": "cooked",
        "batch": null, "instance": "mill", "bounds": [[-100.0, 0.0, 0.0], [-100.0, 0.0, 0.0]],
        "layers": ["fair"], "tags": ["door"],
    });
    assert_eq!(door, expected);
    let text = sandbox.run("find town mill/door two note fort/side/wall hills scree").exits(0).out;
    let expected = "\
        town/prefabs/side.toml:2: fort/side/wall is merged into fort/#wall.obj in main/L0/3,0\n\
        town/actors/hills.toml:1: hills/0,0 is in main/L0/0,0\n\
        town/prefabs/mill.toml:2: mill/door is in main/L0/-2,0+fair\n\
        town/actors/note.toml:1: note is editor-only\n\
        town/actors/scree.toml:1: scree/0,0 is in main/L0/0,0\n\
        town/actors/two.toml:1: two is merged into batch:one in main/L0/0,0\n";
    assert_eq!(text.replace('\\', "/"), expected);
}

#[test]
fn each_cell_is_the_one_that_a_run_explains() {
    let sandbox = town();
    sandbox.run("cook town -o pack").exits(0);
    let found = sandbox.run("find town --json").exits(0).out;
    let found = Vec::from_iter(found.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let asked = Vec::from_iter(found.iter().map(|it| format!("do = 'explain', actor = {}", it["id"])));
    let steps = Vec::from_iter([PLAYER, SETTLE].into_iter().chain(asked.iter().map(String::as_str)));
    let answers: [_; 16] = sandbox.play(&steps, "--json").exits(0).json();
    for (found, answer) in found.iter().zip(answers) {
        assert_eq!(
            &answer["cell"],
            if found["fate"] == "cooked" { &found["cell"] } else { &Value::Null },
            "{found}"
        );
    }
}

#[test]
fn a_changed_file_leads_to_its_actors() {
    let sandbox = town();
    let walls = "fort/#wall.obj fort/side/#wall.obj fort/side/wall";
    for (file, expected) in [
        ("actors/mill.toml", "mill mill/door mill/top mill/top/vane sign"),
        ("town/prefabs/mill.toml", "mill/door mill/top mill/top/vane sign"),
        ("town/actors/../prefabs/roof.toml", "mill/top/vane"),
        ("prefabs/fort.toml", "fort/#wall.obj fort/side fort/side/#wall.obj fort/side/wall"),
        ("prefabs/side.toml", walls),
        ("actors/two.toml", "batch:one two"),
        ("actors/note.toml", "note"),
        ("wall.obj", walls),
        ("wall.mtl", walls),
        ("gone.png", walls),
        ("brick.png", &format!("{walls} sign")),
        ("vane.bin", "mill/top/vane scree/0,0"),
        ("ding.ogg", "sign"),
        ("assets", "sign"),
        ("hills.r16", "hills/0,0 scree/0,0"),
        ("actors/hills.toml", "hills/0,0 scree/0,0"),
        ("actors/scree.toml ding.ogg", "scree/0,0 sign"),
        ("world.toml", &ids(&sandbox, "")),
        ("world", ""),
    ] {
        assert_eq!(ids(&sandbox, &format!("--file {file}")), expected, "{file}");
    }
}

#[test]
fn filters_narrow_one_another() {
    let sandbox = town();
    for (arguments, expected) in [
        ("mill/top", "mill/top mill/top/vane"),
        ("--tag door", "mill/door"),
        ("--layer fair --file vane.gltf", "mill/top/vane"),
        ("--region 300,9,150,-9", "fort fort/#wall.obj"),
        ("--region -9,40,-9,9,60,9", "batch:one two"),
        ("fort --tag door", ""),
    ] {
        assert_eq!(ids(&sandbox, arguments), expected, "{arguments}");
    }
}

#[test]
fn mistakes_are_explained() {
    let sandbox = town();
    sandbox.run("find town mill/dor").exits(1).says("did you mean `mill/door`?");
    sandbox.run("find town --tag dor").exits(1).says("did you mean `door`?");
    sandbox.run("find town --layer fiar").exits(1).says("did you mean `fair`?");
    sandbox.run("find town --region 1,2,3").exits(2).says("X,Z,X,Z");
    sandbox.run("find town --file nothing.png").exits(0).says("does not exist").says("no actor matches");
    sandbox.write("town/actors/bad.toml", "id = 5");
    sandbox.run("find town mill").exits(1).says("bad.toml:1:");
}
