//! Meshes come with their coarsest LOD, authored or generated, and all else that cooks them sees the finest.

use std::fmt::Write;

use cellstream::pack::model::Semantic;
use cellstream::pack::{Kind, Pack};
use cellstream::{AssetId, Source};
use cellstream_cook::Cooker;
use cellstream_tests::{Host, Site, dds, inline_jobs};

use crate::site;
use crate::textures::{refusal, showings, stored};

/// A hill 8 m wide and 1 m high, of `2 * cuts²` triangles, as an object of an OBJ file.
fn hill(name: &str, material: &str, cuts: i32) -> String {
    let (mut text, side) = (format!("o {name}\nusemtl {material}\n"), cuts + 1);
    for at in 0..side * side {
        let [u, v] = [at % side, at / side].map(|step| f64::from(step) / f64::from(cuts));
        let height = 16.0 * u * (1.0 - u) * v * (1.0 - v);
        writeln!(text, "v {} {height} {}\nvt {u} {v}", 8.0 * u, 8.0 * v).unwrap();
    }
    for at in (0..side * cuts).filter(|at| at % side < cuts).map(|at| at - side * side) {
        let [a, b, c, d] = [at, at + side, at + side + 1, at + 1];
        writeln!(text, "f {a}/{a} {b}/{b} {c}/{c}\nf {a}/{a} {c}/{c} {d}/{d}").unwrap();
    }
    text
}

fn hills(objects: &[String]) -> Site {
    let site = site();
    site.write("hill.obj", format!("mtllib hill.mtl\n{}", objects.concat()));
    site.write("hill.mtl", "newmtl turf\nmap_Kd turf.dds\nnewmtl flat\n");
    site.write("turf.dds", dds(128, 1));
    site.actor("hill", 10.0, "mesh = 'hill.obj'");
    site
}

/// For the asset and each level: its triangles, and the name of its first material.
fn levels(site: &Site, mesh: AssetId) -> Vec<(usize, String)> {
    let mut host = Host::plain(site);
    host.add(Source::at([0.0; 3]));
    let count = host.world.request_detail(mesh, u8::MAX);
    host.settle();
    let describe = |level| {
        let asset = host.world.asset(mesh.detail(level)).unwrap();
        let primitive = asset.mesh().unwrap().primitives().next().unwrap();
        let material = primitive.material().map(|it| asset.link(it).unwrap().material().unwrap().name());
        assert!(primitive.attributes().get(Semantic::Position).is_some());
        (primitive.indices().count() / 3, material.unwrap_or_default().to_owned())
    };
    (0..=count).map(describe).collect()
}

fn errors(pack: &Pack, mesh: AssetId) -> Vec<f32> {
    pack.verify(&inline_jobs(), |_| ()).unwrap();
    pack.levels(mesh).iter().map(|level| level.coarseness).collect()
}

#[test]
fn objects_named_as_lods_become_levels_with_their_own_materials_and_measured_errors() {
    let site = hills(&[hill("hill_LOD2", "flat", 1), hill("hill", "turf", 16), hill("hill_LOD1", "turf", 4)]);
    site.write("world.toml", "[detail]\nlods = 5");
    let (pack, mesh) = (site.cook(), AssetId::of(Kind::Mesh, "hill.obj#mesh/hill"));
    assert_eq!(levels(&site, mesh), [(2, "flat".into()), (32, "turf".into()), (512, "turf".into())]);
    assert_eq!(pack.totals().triangles, 512);
    // The coarsest is the ground under the summit. The next is flat at two corners, under 0.19 m of hill.
    let [flat, rough] = errors(&pack, mesh)[..] else { panic!("there are two levels") };
    assert!((1.0..1.25).contains(&flat) && (0.18..0.23).contains(&rough), "{flat} and {rough}");
    assert_eq!((showings(&pack)[0].asset, showings(&pack)[0].coarseness), (mesh, flat));
}

#[test]
fn msft_lod_lists_the_levels_and_a_bad_list_is_refused() {
    let kit = |ids: &str| {
        let accessor = |count| {
            format!(r#"{{ "bufferView": 0, "componentType": 5126, "count": {count}, "type": "VEC3" }}"#)
        };
        let mesh = |nth| {
            format!(r#"{{ "name": "m{nth}", "primitives": [{{ "attributes": {{ "POSITION": {nth} }} }}] }}"#)
        };
        format!(
            r#"{{ "asset": {{ "version": "2.0" }}, "extensionsRequired": ["MSFT_lod"], "scenes": [{{ "nodes": [0] }}],
            "nodes": [{{ "mesh": 0, "extensions": {{ "MSFT_lod": {{ "ids": {ids} }} }} }}, {{ "mesh": 2 }}, {{ "mesh": 1 }}],
            "meshes": [{}], "accessors": [{}], "bufferViews": [{{ "buffer": 0, "byteLength": 108 }}],
            "buffers": [{{ "uri": "kit.bin", "byteLength": 108 }}] }}"#,
            [0, 1, 2].map(mesh).join(","),
            [9, 6, 3].map(accessor).join(",")
        )
    };
    let (site, mesh) = (site(), AssetId::of(Kind::Mesh, "kit.gltf#mesh/m0"));
    site.write("kit.bin", bytemuck::cast_slice(&Vec::from_iter((0..27).map(|at| (at * at % 11) as f32))));
    site.write("kit.gltf", kit("[2, 1]"));
    site.actor("kit", 0.0, "mesh = 'kit.gltf'");
    assert_eq!(errors(&site.cook(), mesh).len(), 2);
    assert_eq!(Vec::from_iter(levels(&site, mesh).iter().map(|level| level.0)), [1, 2, 3]);
    for (ids, fault) in [("[7]", "LOD node 7 does not exist"), ("[0]", "it is among its own LODs")] {
        site.write("kit.gltf", kit(ids));
        assert!(refusal(&site).contains(fault), "{}", refusal(&site));
    }
}

#[test]
fn lods_are_generated_only_when_asked_and_end_with_the_full_mesh() {
    let (site, mesh) = (hills(&[hill("hill", "turf", 32)]), AssetId::of(Kind::Mesh, "hill.obj#mesh/hill"));
    assert!(site.cook().levels(mesh).is_empty());
    let full = stored(&site.cook(), Kind::Mesh);
    site.write("world.toml", "[detail]\nlods = 8");
    let pack = site.cook();
    let (errors, counts) = (errors(&pack, mesh), Vec::from_iter(levels(&site, mesh).iter().map(|it| it.0)));
    assert!(matches!(counts[..], [100..=128, 450..=512, 2048]), "{counts:?}");
    assert!(errors[0] > errors[1] && errors[1] > 0.0 && errors[0] < 1.0, "{errors:?}");
    assert_eq!(stored(&pack, Kind::Mesh).last(), full.last());
}

#[test]
fn a_texture_that_only_a_lod_has_is_shown_too_and_so_in_an_add_on() {
    let base = hills(&[hill("hill", "flat", 8), hill("hill_LOD1", "turf", 2), hill("hill_LOD2", "flat", 1)]);
    let (shown, add_on) = (showings(&base.cook()), site());
    let turf = shown.iter().find(|it| it.asset == AssetId::of(Kind::Mips, "turf.dds")).unwrap();
    assert!((8.0..9.0).contains(&turf.scale), "{turf:?}");
    add_on.write("world.toml", "name = 'more'");
    add_on.actor("another", 10.0, "mesh = 'hill.obj'");
    Cooker::new(&inline_jobs()).base(base.pack()).cook(add_on.world(), add_on.pack()).unwrap();
    assert_eq!(showings(&Pack::open(add_on.pack()).unwrap()), shown);
}

#[test]
fn an_add_on_measures_the_full_mesh_of_its_base_and_shows_its_levels() {
    let base = hills(&[hill("hill_LOD0", "turf", 8), hill("hill_LOD1", "turf", 1)]);
    let (of_base, add_on) = (showings(&base.cook()), site());
    add_on.write("world.toml", "name = 'more'");
    add_on.actor("another", 10.0, "mesh = 'hill.obj'");
    Cooker::new(&inline_jobs()).base(base.pack()).cook(add_on.world(), add_on.pack()).unwrap();
    let pack = Pack::open(add_on.pack()).unwrap();
    assert_eq!((pack.totals().triangles, pack.details().len(), of_base.len()), (128, 0, 2));
    assert_eq!(showings(&pack), of_base);
}
