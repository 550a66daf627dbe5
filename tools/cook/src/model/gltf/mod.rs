//! glTF 2.0, as JSON or in a GLB container.
//!
//! The import starts at the default scene and follows its references, decoding each thing once.

mod accessor;
mod animation;
mod buffers;
mod container;
mod draco;
mod json;
mod light;
mod lods;
mod material;
mod mesh;
mod meshopt;
pub(super) mod outline;
mod scene;
mod schema;
mod skin;
mod texture;
mod topology;
mod tree;
mod uri;

use std::path::Path;

use cellstream::pack::model::LinkIndex;
use foldhash::HashMap;

use super::draft::{Draft, unique_names};
use super::error::{ModelError, Result, invalid};
use super::lods::Lods;
use buffers::Buffers;
use container::Container;
use json::Json;
use schema::{Document, Header};

/// What a file may require, beside the `KHR_materials_` family.
const EXTENSIONS: [&str; 12] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_lod",
    "MSFT_texture_dds",
];

/// Imports the glTF or GLB file that holds `bytes` and lies in `folder`.
pub(super) fn parse(bytes: &[u8], folder: &Path) -> Result<Draft> {
    let container = Container::open(bytes)?;
    let json = Json::new(container.json)?;
    // Another version, or an extension, may change the rest of the schema.
    check_support(json.parse()?)?;
    let document: Document = json.parse()?;
    drop(json);
    let buffers = Buffers::new(&document, container, folder);
    let importer = Importer {
        document: &document,
        buffers: &buffers,
        folder,
        draft: Draft::default(),
        lods: lods::find(&document),
        meshes: Imported::new(document.meshes.iter().map(|mesh| mesh.name.as_deref())),
        materials: Imported::new(document.materials.iter().map(|material| material["name"].as_str())),
        images: Imported::new(document.images.iter().map(|image| image.name.as_deref())),
        lights: Imported::new(document.extensions.punctual.lights.iter().map(|light| light.name.as_deref())),
        skins: Imported::new(document.skins.iter().map(|skin| skin.name.as_deref())),
        skeletons_of: HashMap::default(),
        joints_needed: HashMap::default(),
    };
    let mut draft = importer.default_scene()?;
    let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    for uri in uris.filter(|uri| !uri::is_embedded(uri)) {
        if let Ok(uri::Resource::File(path)) = uri::resolve(uri, folder) {
            draft.companions.push(path);
        }
    }
    Ok(draft)
}

fn check_support(Header { asset, extensions_required }: Header) -> Result<()> {
    let version = asset.version;
    if !version.starts_with("2.") {
        return Err(invalid!("the file is glTF {version}, and only glTF 2 is read"));
    }
    let is_known = |name: &str| EXTENSIONS.contains(&name) || name.starts_with("KHR_materials_");
    match extensions_required.iter().find(|name| !is_known(name)) {
        Some(name) => Err(ModelError::Unsupported(format!("the required extension `{name}`"))),
        None => Ok(()),
    }
}

struct Importer<'a> {
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    folder: &'a Path,
    draft: Draft,
    lods: Lods,
    meshes: Imported<Option<usize>>,
    materials: Imported<LinkIndex>,
    images: Imported<Option<LinkIndex>>,
    lights: Imported<usize>,
    skins: Imported<Option<usize>>,
    /// By node: the skeletons that it is a joint of.
    skeletons_of: HashMap<usize, Vec<usize>>,
    /// By mesh of the draft: how many joints its skins must have.
    joints_needed: HashMap<usize, usize>,
}

/// For one list of the document: the unique name of each item, and where in the draft it has gone.
struct Imported<T> {
    names: Vec<String>,
    done: HashMap<usize, T>,
}

impl<T> Imported<T> {
    fn new<'a>(names: impl Iterator<Item = Option<&'a str>> + Clone) -> Self {
        let names = unique_names(names.map(Option::unwrap_or_default));
        Self { names, done: HashMap::default() }
    }
}

/// Runs `read` on item `index` of a list of `kind`, and names that item in any error.
fn with_item<'a, T, R>(
    kind: &str,
    list: &'a [T],
    index: usize,
    read: impl FnOnce(&'a T) -> Result<R>,
) -> Result<R> {
    let item = list.get(index).ok_or_else(|| invalid!("{kind} {index} does not exist"))?;
    read(item).map_err(|fault| fault.within(kind, index))
}
