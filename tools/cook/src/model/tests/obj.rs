use cellstream::pack::model::{AlphaMode, PrimitiveDescription, Surface, Topology, Wrap};
use glam::{Affine2, Vec2, Vec3};

use super::fixture::*;
use crate::model::draft::Draft;
use crate::model::{Image, ModelError, import};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\n";

/// Imports `statements`, after the three vertices of [`TRIANGLE`].
fn read(statements: &str) -> Result<Draft, ModelError> {
    Folder::new().read("model.obj", format!("{VERTICES}{statements}"))
}

fn primitives(statements: &str) -> Vec<PrimitiveDescription> {
    read(statements).unwrap().meshes.remove(0).1.primitives
}

#[test]
fn every_spelling_gives_the_same_objects() {
    let folder = Folder::new();
    let plain = import(&folder.write("plain.obj", format!("{VERTICES}f 1 2 3\n"))).unwrap();
    let spellings = [
        "\u{feff}v 0 0 0\r\nv 1 0 0\r\nv 0 2 0\r\n\r\nf 1 2 3".as_bytes(),
        b"# caf\xe9 C:\\\n  v\t0 0 0 1\nv +1. 0 0 # right\nv 0 .2E1 0\ng part\ns off\nf -3 -2 -1 \n",
        b"v 0 0 0\rv 1 0 0\rv 0 2 0\rf 1 2 3\r",
        b"v 0 0 0\nv 1 0 0\nv 0 2 0\nusemtl (null)\nf 1// 2// \\\r\n 3//\n",
    ];
    for text in spellings {
        assert_eq!(import(&folder.write("other.OBJ", text)).unwrap(), plain);
    }
}

#[test]
fn corners_are_welded_and_uvs_count_from_the_top() {
    let [primitive] =
        &primitives("vt 0 0.25\nvt 1 1\nvn 0 0 2\nf 1/1/1 2/1/1 3/1/1\nf 3/1/1 2/1/1 1/2/1")[..]
    else {
        panic!("the faces are of one kind");
    };
    assert_eq!(primitive.indices, [0, 1, 2, 2, 1, 3]);
    assert_eq!(corners(primitive, "POSITION")[..3], TRIANGLE);
    assert_eq!(corners(primitive, "TEXCOORD_0")[4..], [[0.0, 0.75], [1.0, 0.0]]);
    assert_eq!(corners(primitive, "NORMAL"), [[0.0, 0.0, 1.0]; 6]);
}

#[test]
fn a_vertex_without_a_colour_is_white() {
    let colors = corners(&primitives("v 1 1 1 0.5 0 1\nf 1 2 4")[0], "COLOR_0");
    assert_eq!(colors, [[1.0; 3], [1.0; 3], [0.5, 0.0, 1.0]]);
}

#[test]
fn polygons_keep_their_area_and_their_side() {
    let ell = "v 2 0 0\nv 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\n";
    for (face, area) in
        [("1 4 5 6 7 8", -3.0), ("5 6 7 8 1 4", -3.0), ("7 6 5 4 1 8", 3.0), ("1 4 5 8", -3.0)]
    {
        let corners = corners(&primitives(&format!("{ell}f {face}"))[0], "POSITION");
        let triangles = corners.as_chunks().0.iter().map(|triangle| triangle.map(Vec3::from));
        let areas: Vec<f32> = triangles.map(|[a, b, c]| (b - a).cross(c - a).y / 2.0).collect();
        assert_eq!(areas.iter().sum::<f32>(), area, "{face}");
        assert!(areas.iter().all(|part| part * area >= 0.0), "{face} folds over");
    }
}

#[test]
fn objects_are_nodes_and_each_kind_of_shape_is_a_primitive() {
    let draft =
        read("o empty\no left door\nf 1 2 3\nl 1 2 3\np 1\nusemtl a\nf 1 2 3\no right\nf 3 2 1").unwrap();
    assert!(draft.nodes.iter().map(|node| node.name.as_deref()).eq([Some("left door"), Some("right")]));
    let shapes = draft.meshes[0].1.primitives.iter().map(|it| (it.topology, it.indices.len()));
    let triangle = (Topology::Triangles, 3);
    assert!(shapes.eq([(Topology::Points, 1), (Topology::Lines, 4), triangle, triangle]));
    assert!(
        draft
            .encode()
            .meshes
            .iter()
            .map(|mesh| (mesh.triangles, &mesh.materials[..]))
            .eq([(2, &[0][..]), (1, &[0])])
    );
}

#[test]
fn a_library_saved_on_windows_gives_factors_and_textures() {
    let folder = Folder::new();
    let path = folder.write("art/maps/old oak.png", "png");
    let library = "\u{feff}newmtl unused\r\nmap_Kd gone.png\r\nnewmtl Material #25\r\nKd 0.5\r\nd 0.25\r\nNs 250\r\n\
                   map_Ks .\r\nmap_Kd -bm 1 -s 2 4 1 -o 0 0.5 -clamp on maps\\old oak.png\r\n";
    folder.write("art/my kit.mtl", library);
    let text = format!("mtllib art\\my kit.mtl\n{VERTICES}usemtl Material #25\nf 1 2 3");
    let draft = folder.read("model.obj", text).unwrap();
    assert_eq!((draft.images, draft.warnings), (vec![Image::File { path, len: 3 }], vec![]));

    let [(name, material)] = &draft.materials[..] else { panic!("one material is used") };
    let (base_color, alpha_mode) = ([0.5, 0.5, 0.5, 0.25], AlphaMode::Blend);
    let surface = Surface { base_color, alpha_mode, metallic: 0.0, roughness: 0.5, ..Surface::default() };
    assert_eq!((name.as_str(), material.surface), ("Material #25", surface));
    let [texture] = &material.textures[..] else { panic!("one map names a file") };
    assert_eq!((texture.slot.as_str(), texture.sampler.wrap_u), ("baseColorTexture", Wrap::Clamp));
    let bottom_right = Affine2::from(texture.transform).transform_point2(Vec2::ONE);
    assert_eq!(bottom_right, Vec2::new(2.0, 0.5));
}

#[test]
fn what_is_missing_or_not_imported_is_one_warning() {
    let cases = [
        ("mtllib gone.mtl", "gone.mtl` is missing"),
        ("mtllib .", "is missing"),
        ("", "no material library defines `oak`"),
    ];
    for (library, expected) in cases {
        let draft = read(&format!("{library}\nusemtl oak\nf 1 2 3")).unwrap();
        assert_eq!(draft.materials[0].1.name, "oak");
        assert!(matches!(&draft.warnings[..], [warning] if warning.contains(expected)));
    }
    let warnings = read("f 1 2 3\ncurv 0 1 1 2\nend").unwrap().warnings;
    assert_eq!(warnings, ["statements such as `curv` are not imported"]);
}

#[test]
fn each_fault_is_refused_with_its_line() {
    let faults = [
        ("f 1 2 4", "line 4: `4` is not an index of the 3 `v` lines above"),
        ("f 0 1 2", "line 4: `0` is not an index"),
        ("f 1 2 -4", "line 4: `-4` is not an index"),
        ("f 1/1 2/1 3/1", "line 4: `1` is not an index of the 0 `vt` lines above"),
        ("\nf 1 2", "line 5: `f` has 2 of its 3 corners"),
        ("v 1 2", "line 4: `v` has 2 of its 3 numbers"),
        ("v nan 0 0", "line 4: `nan` is not a finite number"),
        ("v 1,5 0 0", "line 4: `1,5` is not a finite number"),
        ("vn 0 up 0", "line 4: `up` is not a finite number"),
        ("", "the file has no faces"),
    ];
    for (statements, cause) in faults {
        assert_refused(read(statements), cause);
    }
}

#[test]
fn a_fault_in_a_library_names_it() {
    let folder = Folder::new();
    folder.write("kit.mtl", "newmtl oak\nKd brown");
    assert_refused(folder.read("model.obj", "mtllib kit.mtl"), "kit.mtl`: line 2: `brown`");
}

#[test]
fn a_huge_concave_polygon_is_refused() {
    assert_refused(read(&format!("f {} 1 3 2", "1 2 3 ".repeat(6000))), "over the limit of 4096 corners");
}

#[test]
fn a_normal_or_uv_that_the_exporter_could_not_compute_is_zero() {
    for undefined in ["nan", "-nan(ind)", "-1.#IND00", "Inf"] {
        let primitive =
            primitives(&format!("vt {undefined} 0\nvn 0 1 {undefined}\nf 1/1/1 2/1/1 3/1/1")).remove(0);
        assert_eq!(corners(&primitive, "NORMAL"), [[0.0; 3]; 3]);
        assert_eq!(corners(&primitive, "TEXCOORD_0"), [[0.0, 1.0]; 3]);
    }
}

#[test]
fn an_absolute_path_stands_for_the_file_beside_the_library() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    let path = folder.write("oak.png", "png");
    let existing = elsewhere.write("oak.png", "another").display().to_string();
    for absolute in ["C:\\Users\\me\\oak.png", "\\art\\oak.png", &existing] {
        folder.write("kit.mtl", format!("newmtl oak\nKd spectral oak.rfl\nd -halo 0.5\nmap_Kd {absolute}"));
        let draft =
            folder.read("model.obj", format!("mtllib kit.mtl\n{VERTICES}usemtl oak\nf 1 2 3")).unwrap();
        assert_eq!(draft.images, [Image::File { path: path.clone(), len: 3 }], "{absolute}");
    }
}

#[test]
fn a_flood_of_corners_or_materials_is_refused() {
    assert_refused(read(&format!("f {}", "1 ".repeat(23_000_000))), "over the limit of 4096 MiB");
    let materials: String = (0..=65_536).map(|nth| format!("usemtl {nth}\n")).collect();
    assert_refused(read(&materials), "over the limit of 65536 materials");
}
