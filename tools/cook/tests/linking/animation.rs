//! Nodes, skeletons, lights and clips reach a host as their files have them.

use std::fs;
use std::path::Path;

use cellstream::glam::{Affine3A, Mat4, Vec3};
use cellstream::pack::Kind;
use cellstream::pack::model::{Attributes, ColorSpace, Interpolation, LightKind, NodeId, Property, Semantic};
use cellstream::{Asset, AssetId, World};
use cellstream_cook::Cooker;
use gltf::animation::util::ReadOutputs;
use serde_json::{Value, json};

use crate::game::{Game, actor, settle};

/// A skinned and morphed triangle, a lamp, and the clips `Walk` and `Unused`. A child joint is listed before its
/// parent, and a node that is no joint lies between them.
fn rig() -> (Value, Vec<u8>) {
    let (mut buffer, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    let mut add = |bytes: &[u8], component: u32, shape: &str, count: usize| {
        accessors.push(json!({"bufferView": views.len(), "componentType": component, "type": shape, "count": count, "normalized": component == 5122}));
        views.push(json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": bytes.len()}));
        buffer.extend(bytes);
    };
    let floats = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes()));
    let ramp = |count: u8| floats(&Vec::from_iter((0..count).map(f32::from)));
    let binds = [Vec3::X, Vec3::Y].map(|at| Mat4::from_translation(-at).to_cols_array());
    add(&floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), 5126, "VEC3", 3);
    add(&[0, 1, 0, 0].repeat(3), 5121, "VEC4", 3);
    add(&floats(&[0.25, 0.75, 0.0, 0.0].repeat(3)), 5126, "VEC4", 3);
    add(&floats(binds.as_flattened()), 5126, "MAT4", 2);
    add(&ramp(2), 5126, "SCALAR", 2);
    add(&ramp(18), 5126, "VEC3", 6);
    add(bytemuck::cast_slice(&[0, 0, 0, i16::MAX, 0, -i16::MAX, 0, 0]), 5122, "VEC4", 2);
    add(&ramp(4), 5126, "SCALAR", 4);
    add(&floats(&[1.0, 0.0]), 5126, "SCALAR", 2);
    let channel = |sampler: u8, node: u8, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    let animation = |name: &str| {
        json!({
            "name": name,
            "channels": [channel(0, 1, "translation"), channel(1, 3, "rotation"), channel(2, 4, "weights")],
            "samplers": [
                {"input": 4, "output": 5, "interpolation": "CUBICSPLINE"},
                {"input": 4, "output": 6},
                {"input": 4, "output": 7, "interpolation": "STEP"},
            ],
        })
    };
    let primitive = json!({
        "attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2},
        "targets": [{"POSITION": 0}, {"POSITION": 0}],
        "material": 0,
    });
    let coat = json!({"clearcoatFactor": 0.5, "clearcoatNormalTexture": {"index": 0, "scale": 2}});
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 5]}],
        "nodes": [
            {"name": "Hero", "translation": [8, 0, 0], "children": [1, 4]},
            {"name": "Hip", "translation": [0, 1, 0], "children": [2]},
            {"name": "Strap", "translation": [0, 0, 3], "children": [3]},
            {"name": "Hand", "scale": [1, -1, 1]},
            {"name": "Body", "translation": [0, 2, 0], "mesh": 0, "skin": 0, "weights": [0.5, 0.25]},
            {"name": "Lamp", "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"emissiveTexture": {"index": 0}, "extensions": {"KHR_materials_clearcoat": coat}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "models/red.png"}],
        "skins": [{"joints": [3, 1], "inverseBindMatrices": 3}],
        "animations": [animation("Walk"), animation("Unused")],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 7, "spot": {"outerConeAngle": 0.5}}]}},
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "rig.bin", "byteLength": buffer.len()}],
    });
    (document, buffer)
}

fn write_rig(game: &Game, world: &str, edit: impl FnOnce(&mut Value)) {
    let (mut document, buffer) = rig();
    edit(&mut document);
    game.write(&format!("{world}/rig.gltf"), document.to_string());
    game.write(&format!("{world}/rig.bin"), buffer);
    game.write(&format!("{world}/models/red.png"), fs::read(game.path("base/models/red.png")).unwrap());
}

fn game_with(actors: &str) -> Game {
    let game = Game::new();
    write_rig(&game, "base", |_| {});
    game.write("base/actors/all.toml", actors);
    game
}

fn model_of<'a>(world: &'a World, id: &str) -> Asset<'a> {
    world.asset(actor(world, id).model().unwrap()).unwrap()
}

/// The name of an item whose own name, if any, is unique in its file.
fn name_of(name: Option<&str>, index: usize) -> String {
    name.map_or_else(|| format!("#{index}"), String::from)
}

/// Cooks `base/FILE` with all its clips, and compares what arrives with what the `gltf` crate reads.
/// Returns how many joints, morph targets and channels that was.
fn compare(game: &Game, file: &str) -> [usize; 3] {
    let path = game.path("base").join(file);
    let source = gltf::Gltf::from_slice_without_validation(&fs::read(&path).unwrap()).unwrap();
    let buffers = Vec::from_iter(source.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => source.blob.clone().unwrap(),
        gltf::buffer::Source::Uri(name) => fs::read(path.with_file_name(name)).unwrap(),
    }));
    let data = |buffer: gltf::Buffer<'_>| Some(&buffers[buffer.index()][..]);
    let clips = Vec::from_iter(source.animations().map(|it| name_of(it.name(), it.index())));
    game.write("base/actors/all.toml", format!("id = 'a'\nmesh = '{file}'\nclips = {clips:?}"));
    game.cook("base");
    let (world, mut counts) = (game.world(0.0), [0; 3]);
    let (asset, id) =
        (model_of(&world, "a"), |node: gltf::Node<'_>| NodeId::named(&name_of(node.name(), node.index())));
    let model = asset.model().unwrap();
    let nodes = Vec::from_iter(model.nodes());

    for theirs in source.nodes() {
        let Some(ours) = model.find_node(id(theirs.clone())).map(|at| &nodes[at]) else { continue };
        let local = Mat4::from(Affine3A::from(ours.pose));
        assert!(
            local.abs_diff_eq(Mat4::from_cols_array_2d(&theirs.transform().matrix()), 1e-4),
            "{file}: {}",
            ours.name
        );
        assert!(
            theirs
                .children()
                .all(|child| nodes[nodes[model.find_node(id(child)).unwrap()].parent.unwrap() as usize]
                    == *ours)
        );
        if let Some(skin) = theirs.skin() {
            let skeleton = asset.link(ours.skeleton.unwrap()).unwrap().skeleton().unwrap();
            assert!(skeleton.joints().map(|joint| joint.id).eq(skin.joints().map(id)), "{file}");
            let binds = skeleton.inverse_bind_matrices().iter().map(|&it| Mat4::from(it).to_cols_array_2d());
            assert!(binds.eq(skin.reader(data).read_inverse_bind_matrices().unwrap()), "{file}");
            counts[0] += skeleton.joints().len();
        }
        let Some(their_mesh) = theirs.mesh() else { continue };
        let mesh = asset.link(model.instances()[ours.instances.start].mesh).unwrap().mesh().unwrap();
        assert_eq!(mesh.morph_weights(), their_mesh.weights().unwrap_or_default());
        for (ours, theirs) in mesh.primitives().zip(their_mesh.primitives()) {
            let reader = theirs.reader(data);
            let floats = |all: Attributes<'_>, semantic| {
                all.get(semantic).map(|it| Vec::from_iter(it.floats().map(<[f32; 4]>::from)))
            };
            let joints =
                reader.read_joints(0).map(|it| it.into_u16().map(|joints| joints.map(f32::from)).collect());
            assert_eq!(floats(ours.attributes(), Semantic::Joints(0)), joints, "{file}");
            assert_eq!(
                floats(ours.attributes(), Semantic::Weights(0)),
                reader.read_weights(0).map(|it| it.into_f32().collect())
            );
            assert_eq!(ours.morph_targets().len(), theirs.morph_targets().len());
            // The `gltf` crate cannot read quantised positions.
            if source.extensions_required().all(|name| name != "KHR_mesh_quantization") {
                for (ours, (positions, ..)) in ours.morph_targets().zip(reader.read_morph_targets()) {
                    assert_eq!(
                        floats(ours, Semantic::Position),
                        positions.map(|it| it.map(|[x, y, z]| [x, y, z, 1.0]).collect())
                    );
                    counts[1] += 1;
                }
            }
        }
    }

    for (animation, name) in source.animations().zip(&clips) {
        let clip = world.asset(AssetId::clip(file, name)).unwrap().clip().unwrap();
        assert_eq!(clip.channels().len(), animation.channels().count());
        for (ours, theirs) in clip.channels().zip(animation.channels()) {
            let reader = theirs.reader(data);
            let (property, values): (_, Vec<f32>) = match reader.read_outputs().unwrap() {
                ReadOutputs::Translations(keys) => (Property::Translation, keys.flatten().collect()),
                ReadOutputs::Rotations(keys) => (Property::Rotation, keys.into_f32().flatten().collect()),
                ReadOutputs::Scales(keys) => (Property::Scale, keys.flatten().collect()),
                ReadOutputs::MorphTargetWeights(keys) => (Property::MorphWeights, keys.into_f32().collect()),
            };
            let interpolation = match theirs.sampler().interpolation() {
                gltf::animation::Interpolation::Step => Interpolation::Step,
                gltf::animation::Interpolation::Linear => Interpolation::Linear,
                gltf::animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
            };
            assert_eq!(
                (ours.node, ours.property, ours.interpolation),
                (id(theirs.target().node()), property, interpolation)
            );
            assert_eq!(ours.times, Vec::from_iter(reader.read_inputs().unwrap()), "{file}");
            // The `gltf` crate multiplies a quantised key by a reciprocal, which rounds twice.
            let slack = if theirs.sampler().output().normalized() { f32::EPSILON } else { 0.0 };
            assert_eq!(ours.values.len(), values.len());
            assert!(
                ours.values.iter().zip(values).all(|(ours, theirs)| (ours - theirs).abs() <= slack),
                "{file}"
            );
            counts[2] += 1;
        }
    }
    counts
}

#[test]
fn joints_weights_and_keys_are_those_that_the_gltf_crate_reads() {
    assert_eq!(compare(&game_with(""), "rig.gltf"), [2, 2, 6]);
}

#[test]
fn so_are_those_of_the_khronos_samples() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/gltf/khronos");
    if !samples.is_dir() {
        return eprintln!("skipped: there is no {}", samples.display());
    }
    for (folder, file, counts) in [
        ("RiggedSimple/glTF-Binary", "RiggedSimple.glb", [2, 0, 3]),
        ("SimpleSkin/glTF", "SimpleSkin.gltf", [2, 0, 1]),
        ("SimpleMorph/glTF", "SimpleMorph.gltf", [0, 2, 1]),
        ("AnimatedMorphCube/glTF-Binary", "AnimatedMorphCube.glb", [0, 2, 1]),
        ("AnimatedMorphCube/glTF-Quantized", "AnimatedMorphCube.gltf", [0, 0, 1]),
    ] {
        let game = Game::new();
        for entry in samples.join(folder).read_dir().unwrap().flatten() {
            game.write(&format!("base/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
        }
        assert_eq!(compare(&game, file), counts, "{file}");
    }
}

#[test]
fn a_model_has_its_lights_and_its_materials_parameters() {
    let game = game_with("id = 'a'\nmesh = 'rig.gltf'");
    game.cook("base");
    let world = game.world(0.0);
    let lamp = model_of(&world, "a").model().unwrap().nodes().last().unwrap();
    let light = model_of(&world, "a").link(lamp.light.unwrap()).unwrap().light().unwrap();
    assert_eq!(
        (lamp.name, light.kind, light.range, light.outer_cone_angle),
        ("Lamp", LightKind::Spot, 7.0, 0.5)
    );
    let material = world.assets().find_map(|asset| asset.material()).unwrap();
    assert_eq!(material.parameter("KHR_materials_clearcoat.clearcoatFactor"), Some(&[0.5][..]));
    assert_eq!(material.parameter("KHR_materials_clearcoat.clearcoatNormalTexture.scale"), Some(&[2.0][..]));
    assert!(material.textures().map(|it| it.color_space).eq([ColorSpace::Linear, ColorSpace::Srgb]));
}

#[test]
fn a_named_node_is_a_model_in_its_own_space() {
    let game =
        game_with("actor = [{ id = 'a', mesh = 'rig.gltf#Hero' }, { id = 'b', mesh = './rig.gltf#Body' }]");
    let stored = game.stored(&game.cook("base"));
    assert_eq!(
        stored.iter().filter(|it| it.contains("#mesh/") || it.contains("#light/")).count(),
        1,
        "{stored:?}"
    );
    let world = game.world(0.0);
    let [hero, body] = ["a", "b"].map(|id| model_of(&world, id).model().unwrap());
    assert!(hero.nodes().map(|it| it.name).eq(["Hero", "Hip", "Strap", "Hand", "Body"]));
    assert_eq!([hero, body].map(|it| it.instances()[0].transform.translation), [Vec3::Y * 2.0, Vec3::ZERO]);
    assert_eq!(body.scene_to_model().translation, Vec3::new(-8.0, -2.0, 0.0));
    let node = body.nodes().next().unwrap();
    assert_eq!(node.morph_weights, [0.5, 0.25]);
    let skeleton = model_of(&world, "b").link(node.skeleton.unwrap()).unwrap().skeleton().unwrap();
    let joints = skeleton.joints().map(|it| (it.name, it.parent, it.offset.translation));
    assert!(joints.eq([("Hand", Some(1), Vec3::Z * 3.0), ("Hip", None, Vec3::X * 8.0)]));
    assert_eq!(skeleton.parents_first(), [1, 0]);
}

#[test]
fn only_the_clips_that_are_named_are_stored_and_a_server_has_them() {
    let game = game_with("id = 'a'\nmesh = 'rig.gltf'");
    assert!(!game.stored(&game.cook("base")).iter().any(|name| name.contains("#clip/")));
    game.write("base/assets/walk.toml", "asset = [{ id = 'walk', clip = 'rig.gltf#Walk', root = true }]");
    let stored = game.stored(&game.cook("base"));
    assert!(stored.iter().filter(|name| name.contains("#clip/")).eq(["rig.gltf#clip/Walk"]));

    let mut server = World::builder(&game.jobs).without("render").mount(game.path("base.pack")).unwrap();
    server.request(AssetId::named("walk")).unwrap();
    assert_eq!(settle(&mut server), ["rig.gltf#clip/Walk", "rig.gltf#skeleton/#0"]);
    assert_eq!(server.asset(AssetId::named("walk")).unwrap().clip().unwrap().duration(), 1.0);
}

#[test]
fn an_add_on_uses_the_rigs_and_clips_of_its_base() {
    let keys = "mesh = 'rig.gltf#Hero'\nclips = ['Walk']";
    let game = game_with(&format!("id = 'a'\nposition = [900, 0, 0]\n{keys}"));
    game.cook("base");
    game.write("winter/actors/all.toml", format!("id = 'b'\n{keys}"));
    assert_eq!(game.stored(&game.cook("winter")), [""; 0]);
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    assert_eq!(world.asset(actor(&world, "b").assets()[0]).unwrap().kind(), Kind::Clip);
}

#[test]
fn an_add_on_mounts_in_a_base_that_was_cooked_without_its_clips() {
    let keys = "mesh = 'rig.gltf#Hero'\nclips = ['Walk']";
    let game = game_with(&format!("id = 'a'\n{keys}"));
    game.cook("base");
    game.write("winter/actors/all.toml", format!("id = 'b'\n{keys}"));
    game.cook("winter");
    game.cook_with(Cooker::new(&game.jobs).without("animation"), "base");
    let mut world = game.world(0.0);
    game.mount(&mut world).unwrap();
    settle(&mut world);
    let added = actor(&world, "b");
    assert!(world.asset(added.assets()[0]).is_none() && world.asset(added.model().unwrap()).is_some());
}

#[test]
fn an_animated_node_of_a_level_keeps_the_name_that_its_clip_knows() {
    let game = game_with("");
    game.write("base/world.toml", "levels = ['rig.gltf']");
    write_rig(&game, "base", |document| {
        document["nodes"][4] = json!({"name": "Body", "mesh": 0});
        document["nodes"][5] = json!({"name": "Still", "mesh": 0});
    });
    game.cook("base");
    let world = game.world(0.0);
    let names = ["rig/Body", "rig/Still"].map(|id| model_of(&world, id).name());
    assert_eq!(names, ["rig.gltf#node/Body", "rig.gltf#mesh/#0"]);
}

/// Adds `Body_LOD1`, node 6, which draws a copy of the mesh with a copy of the skin.
fn add_lod(document: &mut Value) {
    let mut push =
        |pointer, value| document.pointer_mut(pointer).unwrap().as_array_mut().unwrap().push(value);
    push("/nodes", json!({"name": "Body_LOD1", "mesh": 1, "skin": 1}));
    push("/nodes", json!({"name": "Lods", "children": [6]}));
    push("/scenes/0/nodes", json!(7));
    push("/meshes", rig().0["meshes"][0].take());
    push("/skins", rig().0["skins"][0].take());
    // Read as joints, the bytes of these floats reach 128.
    push(
        "/accessors",
        json!({"bufferView": 0, "byteOffset": 12, "componentType": 5121, "type": "VEC4", "count": 3}),
    );
}

#[test]
fn a_lod_has_to_suit_the_skin_and_the_morphs_of_its_node_and_cannot_be_named() {
    let game = Game::new();
    write_rig(&game, "winter", add_lod);
    for part in ["Body_LOD1", "node/Body_LOD1", "Lods"] {
        game.write("winter/actors/all.toml", format!("id = 'a'\nmesh = 'rig.gltf#{part}'"));
        game.says(&["all.toml:2", "`Body_LOD1` is a LOD of another node"]);
    }
    game.write("winter/actors/all.toml", "id = 'a'\nmesh = 'rig.gltf'");
    assert_eq!(game.cook("winter").details().len(), 1);
    for (pointer, value, words) in [
        ("/meshes/1/primitives/0/attributes/JOINTS_0", json!(9), "it has 2 joints, and the mesh needs 129"),
        (
            "/meshes/1/primitives/0/targets",
            json!([{"POSITION": 0}]),
            "it has 1 morph targets, and the full mesh has 2",
        ),
        ("/skins/1/joints", json!([1, 3]), "LOD node 6: its skin is not that of the full mesh"),
        ("/skins/1/inverseBindMatrices", json!(null), "its skin is not that of the full mesh"),
        ("/nodes/4/skin", json!(null), "its skin is not that of the full mesh"),
    ] {
        write_rig(&game, "winter", |document| {
            add_lod(document);
            *document.pointer_mut(pointer).unwrap() = value;
        });
        game.says(&[words]);
    }
}

#[test]
fn a_change_to_its_keys_affects_whatever_names_a_clip() {
    let game = game_with(
        "actor = [{ id = 'a', clips = ['rig.gltf#Walk'] }, { id = 'b', assets = ['walk'] }, { id = 'c' }]",
    );
    game.write("base/assets/walk.toml", "asset = [{ id = 'walk', clip = 'rig.gltf#Walk' }]");
    let atlas = Cooker::new(&game.jobs).atlas(game.path("base")).unwrap();
    assert!(atlas.affected_by(&[game.path("base/rig.bin")]).map(|it| it.id()).eq(["a", "b"]));
}

#[test]
fn each_mistake_is_one_error() {
    let game = Game::new();
    write_rig(&game, "winter", |_| {});
    for (keys, words) in [
        ("mesh = 'rig.gltf#Hreo'", ["`rig.gltf` has no node `Hreo`", "`Hero`"]),
        ("mesh = 'rig.gltf'\nclips = ['Wakl']", ["has no clip `Wakl`", "`Walk`"]),
        ("clips = ['Walk']", ["names no file", "FILE#NAME"]),
    ] {
        game.write("winter/actors/all.toml", format!("id = 'a'\n{keys}"));
        game.says(&words);
    }
    game.write("winter/actors/all.toml", "id = 'a'\nmesh = 'rig.gltf#Hero'\nclips = ['Walk']");
    for (pointer, value, words) in [
        ("/skins/0/joints", json!([3]), "it has 1 joints, and the mesh needs 2"),
        ("/skins/0/joints", json!([3, 3]), "lists a joint twice"),
        ("/skins/0/joints", json!([3, 9]), "node 9 does not exist"),
        ("/skins/0/joints", json!([3, 2, 1]), "fewer inverse bind matrices"),
        ("/skins/0/inverseBindMatrices", json!(0), "not a `MAT4`"),
        ("/animations/0/samplers/0/input", json!(8), "channel 0: its times are out of order"),
        ("/animations/0/samplers/1/output", json!(5), "its 18 numbers do not fit its 2 keys"),
        ("/animations/0/samplers/2/output", json!(4), "its 2 numbers do not fit its 2 keys"),
        ("/animations/0/channels/0/target/node", json!(9), "node 9 does not exist"),
    ] {
        write_rig(&game, "winter", |document| *document.pointer_mut(pointer).unwrap() = value);
        game.says(&[words]);
    }
}
