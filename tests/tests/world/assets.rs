//! Models and files: what a host can follow, and what is stored and loaded only once or not at all.

use cellstream::pack::model::Semantic;
use cellstream::pack::{Kind, Pack};
use cellstream::{ActorId, AssetId, Event, Source};
use cellstream_tests::{Host, inline_jobs, noise};

use crate::site;

const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 1.0]];

/// Two meshes, each with a material and an image. The scene draws only `wall`.
const KIT: &str = r#"{
    "asset": { "version": "2.0" },
    "scene": 0,
    "scenes": [{ "nodes": [0] }],
    "nodes": [{ "mesh": 1, "translation": [0, 5, 0] }],
    "meshes": [
        { "name": "roof", "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] },
        { "name": "wall", "primitives": [{ "attributes": { "POSITION": 0 }, "material": 1 }] }
    ],
    "materials": [
        { "name": "slate", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } },
        { "name": "brick", "pbrMetallicRoughness": { "baseColorTexture": { "index": 1 } } }
    ],
    "textures": [{ "source": 0 }, { "source": 1 }],
    "images": [{ "uri": "textures/slate.png" }, { "uri": "textures%2Fbrick.png" }],
    "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
    "buffers": [{ "uri": "kit.bin", "byteLength": 36 }]
}"#;

fn stored(pack: &Pack, kind: Kind) -> Vec<String> {
    let names = pack.scan(&inline_jobs(), |_, objects| {
        Vec::from_iter(
            objects.iter().filter(|object| object.kind == kind).map(|object| object.name.to_owned()),
        )
    });
    let mut names = names.unwrap().concat();
    names.sort_unstable();
    names
}

#[test]
fn a_host_follows_a_model_to_its_image_and_an_unused_mesh_is_never_stored() {
    let (site, brick) = (site(), [&b"\x89PNG\r\n\x1a\n"[..], &noise(1, 5000)].concat());
    site.write("textures/brick.png", &brick);
    site.write("textures/slate.png", &brick[..100]);
    site.write("kit.gltf", KIT);
    site.write("kit.bin", bytemuck::bytes_of(&CORNERS));
    site.write(
        "shed.obj",
        "mtllib shed.mtl\nv 0 0 0\nv 2 0 0\nv 0 3 1\nvt 0 0\nusemtl brick\nf 1/1 2/1 3/1\n",
    );
    site.write("shed.mtl", "newmtl brick\nmap_Kd textures/brick.png\n");
    site.actor("house", 10.0, "mesh = 'kit.gltf'");
    site.actor("shed", 20.0, "mesh = 'shed.obj'");
    let pack = site.cook();
    assert_eq!(stored(&pack, Kind::Image), ["textures/brick.png"]);
    for (kind, part) in [(Kind::Mesh, "kit.gltf#mesh/wall"), (Kind::Material, "kit.gltf#material/brick")] {
        assert_eq!(Vec::from_iter(stored(&pack, kind).iter().filter(|name| name.starts_with("kit"))), [part]);
    }

    let mut host = Host::plain(&site);
    host.add(Source::at([0.0; 3]));
    host.settle();
    let actors = host.world.actors_in(host.world.cells().next().unwrap().0);
    for (name, height) in [("house", 5.0), ("shed", 0.0)] {
        let model = host.world.asset(actors.find(ActorId::named(name)).unwrap().model().unwrap()).unwrap();
        let [instance] = model.model().unwrap().instances() else { panic!("{name} draws one mesh") };
        let mesh = model.link(instance.mesh).unwrap();
        let primitive = mesh.mesh().unwrap().primitives().next().unwrap();
        let material = mesh.link(primitive.material().unwrap()).unwrap();
        let image = material.link(material.material().unwrap().textures().next().unwrap().image).unwrap();

        let positions = primitive.attributes().get(Semantic::Position).unwrap().as_slice::<f32, 3>().unwrap();
        assert_eq!(
            Vec::from_iter(primitive.indices().iter().map(|index| positions[index as usize])),
            CORNERS
        );
        assert_eq!(
            (instance.transform.translation.y, image.kind(), image.bytes()),
            (height, Kind::Image, &*brick)
        );
        assert!(image.mesh().is_none() && mesh.model().is_none() && model.material().is_none());
    }
    host.unload();
}

#[test]
fn a_shared_asset_is_stored_once_and_loaded_once() {
    const LEN: usize = 1 << 20;
    let (site, wind) = (site(), noise(1, LEN));
    site.asset("wind", &wind, "");
    site.write("assets/alias.toml", "[[asset]]\nid = 'breeze'\nfile = 'files/wind'");
    for nth in 0..8 {
        let shared = ["wind", "breeze"][nth % 2];
        site.asset(&format!("mill{nth}"), [nth as u8], &format!("root = true\nlinks = ['{shared}']"));
        site.actor(&format!("mill{nth}"), nth as f64 * 100.0, &format!("assets = ['mill{nth}']"));
    }
    assert!(site.cook().segments().map(|(_, len)| len as usize).sum::<usize>() < LEN + LEN / 8);

    let (mut host, file) = (Host::plain(&site), AssetId::of(Kind::File, "files/wind"));
    let (camera, mut events) = (host.add(Source::at([0.0; 3])), Vec::new());
    host.request("mill3");
    for step in 0..8 {
        host.world.move_source(camera, [f64::from(step) * 100.0, 0.0, 0.0]).unwrap();
        events.extend(host.settle());
    }
    assert_eq!(
        events.iter().filter(|event| matches!(event, Event::AssetReady(id) if *id == file)).count(),
        1
    );
    let stats = host.world.stats();
    assert!(stats.peak_bytes < LEN + LEN / 8 && (stats.bytes_read as usize) < LEN + LEN / 2, "{stats:?}");
    let [one, other] = ["wind", "breeze"].map(|name| host.world.asset(AssetId::named(name)).unwrap());
    assert!(one.bytes() == wind && std::ptr::eq(one.bytes(), other.bytes()) && one.content().id() == file);
    host.unload();
}
