//! A small pack with one of everything, whose bytes the fuzzer starts from.

use std::fs;

use cellstream::glam::{DAffine3, DVec3, Vec3};
use cellstream::pack::model::{
    AttributeDescription, Channel, Clip, ColorSpace, Instance, Interpolation, Joint, Light, LightKind,
    LinkIndex, MaterialDescription, MeshDescription, ModelDescription, Node, NodeId, Pose,
    PrimitiveDescription, Property, ScalarType, SkeletonDescription, TexelFormat, Texture, TextureShape,
    Topology, VertexFormat,
};
use cellstream::pack::write::{
    ActorDescription, ActorTable, Contents, PackWriter, SegmentWriter, encode_cell,
};
use cellstream::pack::{
    Bounds, CellId, CellInfo, CellPlace, Collider, ColliderShape, ComponentId, ComponentSchema, Coverage,
    FieldSchema, FieldType, Grid, GridId, GridSet, GroupId, Heightfield, Import, InstallSet, Kind, Lattice,
    Layer, LayerId, Object, Pack, Preset, Rename, RootInfo, Settings, Shape, StandIn, Value,
};
use cellstream::{ActorId, AssetId, State};
use tempfile::TempDir;

pub(crate) const INDEX: &str = "pack.index";
pub(crate) const ROOT: &str = "song";
const BOUNDS: Bounds = Bounds { min: DVec3::ZERO, max: DVec3::ONE };

/// Inputs that the harnesses accept.
#[derive(Debug)]
pub struct Sample {
    /// An index, without its header.
    pub index: Vec<u8>,
    /// A group with a cell and every kind of asset.
    pub group: Vec<u8>,
    /// The index's header, without its checksum.
    pub(crate) preamble: Vec<u8>,
}

impl Sample {
    /// Writes the pack, and reads its bytes back.
    pub fn write() -> Self {
        let folder = TempDir::new().unwrap();
        let writer = PackWriter::new(folder.path()).unwrap();
        let segments = [whole_group(), small_groups()].map(|segment| writer.write(segment).unwrap());
        let (settings, root) = (settings(), |name, group| RootInfo { id: AssetId::named(name), name, group });
        let contents = Contents {
            cells: cells(&settings),
            stand_ins: vec![StandIn { cell: CellId(1), proxy: CellId(3) }],
            roots: vec![root(ROOT, GroupId(0)), root("other", GroupId(2))],
            imports: vec![Import { id: AssetId::named("theirs"), name: "theirs", group: GroupId(1) }],
            pages: Vec::from_iter((0..2).map(|page| table().info(page, GroupId(page as u32 + 1)))),
            ..Contents::empty(&settings)
        };
        writer.commit(&segments, &contents).unwrap();

        let pack = Pack::open(folder.path()).unwrap();
        let (len, stored) =
            (pack.group(GroupId(0)).len, fs::read(pack.segments().next().unwrap().0).unwrap());
        let group = if stored.len() == len { stored } else { lz4_flex::decompress(&stored, len).unwrap() };
        let index = fs::read(folder.path().join(INDEX)).unwrap();
        Self { index: index[16..].into(), group, preamble: index[..12].into() }
    }
}

pub(crate) fn settings() -> Settings {
    use FieldType::{Asset, Bool, F32, F64, I32, I64, String, U32, U64};
    let component = |name: &str, fields: &[(&str, FieldType)]| {
        let fields = fields.iter().map(|&(name, ty)| FieldSchema::new(name, ty));
        ComponentSchema::new(name, fields).persist(true)
    };
    let lists = [FieldSchema::new("words", String), FieldSchema::new("loot", Asset)].map(FieldSchema::list);
    let name = FieldSchema::new("name", String).default(Value::String("é".into()));
    let others = [FieldSchema::choice("mood", ["calm", "angry"]), name];
    let layer = |name: &str, parent| Layer::default().name(name.into()).parent(parent).initial(State::Loaded);
    let mut settings = Settings::default()
        .name("sample".into())
        .layers(vec![layer("town", None), layer("market", Some(0))])
        .components(vec![
            component("door", &[("key", U64), ("open", Bool), ("hp", F32), ("label", String)]),
            component("marker", &[]),
            component("numbers", &[("a", I32), ("b", I64), ("c", U32), ("d", F64)]),
            ComponentSchema::new("pooled", lists.into_iter().chain(others)),
        ]);
    settings.grids.push(
        Grid::default().name("far".into()).is_3d(true).space("far".into()).proxy_of(Some(GridSet::ALL)),
    );
    let coverage = Coverage::default().shapes(vec![Shape::sector(90.0)]);
    settings.presets.push(Preset::default().name("narrow".into()).coverage(coverage));
    let (roots, layers) = (vec!["menu".into()], Some(vec![LayerId(0)]));
    settings
        .sets
        .push(InstallSet::default().name("demo".into()).roots(roots).regions(vec![BOUNDS]).layers(layers));
    settings.layers[1].renamed_from = vec!["bazaar".into(), "fair".into()];
    settings.renames = ["x", "y"].map(|from| Rename { from: from.into(), to: "a".into() }).into();
    settings.gameplay = crate::gameplay::sample().into();
    settings
}

/// It has two pages.
fn table() -> ActorTable {
    let (settings, ids) = (settings(), [1_u64, 2, 1 << 20].map(bytemuck::cast));
    ActorTable::new(ids.into_iter().zip((0..).map(CellId)).collect(), cells(&settings).into_iter(), &settings)
}

fn cells(settings: &Settings) -> Vec<CellInfo<'static>> {
    let placed = |grid, x, size| {
        let bounds = Bounds::around(DVec3::new(x, 0.0, -x), DVec3::splat(size));
        let place = Some(CellPlace::of(&bounds, GridId(grid), settings));
        CellInfo {
            place,
            layers: &[LayerId(0), LayerId(1)],
            bounds,
            group: GroupId(grid),
            client_only: false,
        }
    };
    let always = CellInfo { place: None, layers: &[], bounds: BOUNDS, group: GroupId(0), client_only: true };
    let mut cells = vec![always, placed(0, 5.0, 1.0), placed(0, 90.0, 9.0), placed(1, -300.0, 100.0)];
    cells.sort_by_key(|cell| cell.place);
    cells
}

fn object<'a>(kind: Kind, name: &'a str, links: &'a [AssetId], bytes: &'a [u8]) -> Object<'a> {
    Object { id: AssetId::of(kind, name), kind, name, links, bytes }
}

fn whole_group() -> SegmentWriter {
    let [file, image, material, mesh, model] =
        [Kind::File, Kind::Image, Kind::Material, Kind::Mesh, Kind::Model]
            .map(|kind| [AssetId::of(kind, if kind == Kind::File { "song.ogg" } else { "é" })]);
    let instances = vec![Instance { transform: DAffine3::IDENTITY.into(), mesh: LinkIndex(0) }];
    let mut segment = SegmentWriter::default();
    let node = |name, parent, instances| Node {
        id: NodeId::named(name),
        name,
        parent,
        pose: Pose::IDENTITY,
        instances,
        skeleton: Some(LinkIndex(1)),
        light: parent.map(|_| LinkIndex(2)),
        morph_weights: &[0.5],
    };
    let nodes = vec![node("hip", None, 0..1), node("é", Some(0), 1..1)];
    let placed = ModelDescription { nodes, ..ModelDescription::new(BOUNDS, instances) }.encode();
    let parts = [mesh[0], AssetId::of(Kind::Skeleton, "é"), AssetId::of(Kind::Light, "é")];
    let [skeleton, clip, light] = rig_bytes();
    let collider = Collider::encode(ColliderShape::Mesh, &Vec3::AXES, &[[0, 1, 2], [2, 1, 0]]);
    let (actors, surface, geometry) = (cell_bytes(model[0]), material_bytes(), mesh_bytes());
    let lattice = Lattice { origin: DVec3::ZERO, step: DVec3::ONE, size: [2, 3].into() };
    let heights = Heightfield::new(&lattice, &[1, 2, 3, 4, 5, 6]).unwrap().encode();
    let format = TexelFormat::from_dxgi(71).unwrap();
    let mips = TextureShape { format, size: [9, 5, 1].into(), layers: 2, faces: 1, mips: 4 }
        .encode(1, &[[7; 16]; 3]);
    let page = table().encode(0);
    let objects = [
        object(Kind::Cell, "", &model, &actors),
        object(Kind::File, "song.ogg", &[], b"la la la"),
        object(Kind::Entry, ROOT, &file, &[]),
        object(Kind::Image, "é", &[], b"PNG"),
        object(Kind::Mips, "é", &[], &mips),
        object(Kind::Material, "é", &image, &surface),
        object(Kind::Mesh, "é", &material, &geometry),
        object(Kind::Skeleton, "é", &[], &skeleton),
        object(Kind::Clip, "é", &parts[1..2], &clip),
        object(Kind::Light, "é", &[], &light),
        object(Kind::Model, "é", &parts, &placed),
        object(Kind::Collider, "é", &[], &collider),
        object(Kind::Heightfield, "é", &[], &heights),
        object(Kind::Page, "é", &[], &page),
    ];
    segment.push(&objects, &[]).unwrap();
    segment
}

/// One of them has two blocks.
fn small_groups() -> SegmentWriter {
    let mut segment = SegmentWriter::default();
    for (len, needs) in [(300_000, &[GroupId(0)][..]), (1, &[GroupId(0), GroupId(1)])] {
        let zeros = vec![0; len];
        let file = object(Kind::File, "zeros", &[], &zeros);
        segment.push(&[file, object(Kind::Entry, &len.to_string(), &[file.id], &[])], needs).unwrap();
    }
    segment
}

fn cell_bytes(model: AssetId) -> Vec<u8> {
    let door = [Value::U64(7), Value::Bool(true), Value::F32(1.5), Value::String("café".into())];
    let numbers = [Value::I32(-1), Value::I64(-2), Value::U32(3), Value::F64(4.0)];
    let (word, loot) = (Value::String("é".into()), Value::Asset(Some(AssetId::named(ROOT))));
    let pooled =
        [Value::List(vec![word.clone(); 2]), Value::List(vec![loot]), Value::Enum("angry".into()), word];
    let (components, tags) = ([&door[..], &[], &numbers, &pooled], ["red".to_owned()]);
    let actor = |(nth, name): (usize, _)| ActorDescription {
        name,
        // So far from the origin, the cell stores residuals.
        transform: DAffine3::from_translation(DVec3::splat(123_456.789)),
        model: (nth > 0).then_some(model),
        collider: (nth == 1).then(|| AssetId::of(Kind::Collider, "é")),
        footing: None,
        instances: &[DAffine3::IDENTITY; 2][..nth],
        assets: vec![AssetId::named(ROOT)],
        references: vec![ActorId::named("a")],
        soft_references: vec![ActorId::named("elsewhere")],
        tags: &tags,
        components: (0..).map(ComponentId).zip(components).take(nth * nth + 1).collect(),
    };
    encode_cell(&settings(), DVec3::ZERO, &[(0, "a"), (1, "b"), (2, "c")].map(actor))
}

/// A skeleton, a clip and a light.
fn rig_bytes() -> [Vec<u8>; 3] {
    let (offset, node) = (DAffine3::IDENTITY.into(), NodeId::named("hip"));
    let joint = |name, parent| Joint { id: NodeId::named(name), name, parent, pose: Pose::IDENTITY, offset };
    let joints = vec![joint("é", Some(1)), joint("hip", None)];
    let skeleton =
        SkeletonDescription { joints, inverse_bind_matrices: vec![offset; 2], parents_first: vec![1, 0] };
    let (property, interpolation) = (Property::Scale, Interpolation::Step);
    let scale = Channel { node, property, interpolation, times: &[0.0, 2.0], values: &[1.0; 6] };
    let weights =
        Channel { property: Property::MorphWeights, interpolation: Interpolation::CubicSpline, ..scale };
    let [intensity, range, inner_cone_angle, outer_cone_angle] = [9.0, 8.0, 0.1, 0.2];
    let light = Light {
        kind: LightKind::Spot,
        color: [1.0; 3],
        intensity,
        range,
        inner_cone_angle,
        outer_cone_angle,
    };
    [skeleton.encode(), Clip::encode(&[scale, weights]), light.encode()]
}

fn material_bytes() -> Vec<u8> {
    let texture = |slot: &str| Texture {
        slot: slot.into(),
        image: LinkIndex(0),
        uv_set: 0,
        color_space: ColorSpace::of_slot(slot),
        sampler: Default::default(),
        transform: Default::default(),
    };
    let textures = ["baseColorTexture", "normalTexture"].map(texture).into();
    let parameters = vec![("KHR_a".into(), Vec::new()), ("KHR_a.b".into(), vec![1.0, 2.0])];
    MaterialDescription { name: "bark".into(), textures, parameters, ..Default::default() }.encode()
}

fn mesh_bytes() -> Vec<u8> {
    let attribute = |name: &str, format: VertexFormat| AttributeDescription {
        name: name.into(),
        format,
        bytes: vec![1; 3 * format.stride()],
    };
    let positions = attribute("POSITION", VertexFormat::floats(3));
    let bytes = VertexFormat { scalar: ScalarType::I8, components: 3, normalized: true };
    let triangle = PrimitiveDescription {
        topology: Topology::Triangles,
        material: Some(LinkIndex(0)),
        vertex_count: 3,
        indices: vec![2, 0, 1],
        attributes: vec![positions.clone(), attribute("COLOR_0", bytes)],
        morph_targets: vec![vec![positions]],
    };
    let line = PrimitiveDescription { topology: Topology::Lines, indices: vec![0, 2], ..triangle.clone() };
    MeshDescription { bounds: BOUNDS, primitives: vec![triangle, line], morph_weights: vec![0.5] }.encode()
}
