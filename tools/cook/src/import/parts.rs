//! Finds what the world names in its model files: whole scenes, nodes, meshes and clips.

use std::sync::OnceLock;

use foldhash::HashMap;
use glam::DAffine3;

use super::Placeable;
use crate::diagnostic::{Diagnostics, Dictionary, quoted};
use crate::model::{ModelFile, split_part};
use crate::source::NamedFile;
use crate::store::Digest;

/// A clip that an actor or an entry names.
#[derive(Debug)]
pub(crate) struct NamedClip {
    pub name: String,
    /// A position in [`Imported::files`](super::Imported::files).
    pub file: usize,
    /// A position among the clips of that file; `None` if it is in the base pack, or is at fault.
    pub clip: Option<usize>,
}

/// The distinct files of `named`, and the position among them of each. What is in a base pack stands alone.
pub(super) fn files_of<'a>(named: impl Iterator<Item = &'a NamedFile>) -> (Vec<NamedFile>, Vec<usize>) {
    let (mut files, mut known) = (Vec::new(), HashMap::default());
    let places = named.map(|file| {
        let name = if file.in_base { &file.name } else { split_part(&file.name).0 };
        *known.entry(name).or_insert_with(|| {
            files.push(NamedFile { name: name.into(), ..file.clone() });
            files.len() - 1
        })
    });
    let places = places.collect();
    (files, places)
}

/// The positions of the items of one list, by name.
struct Listing<'a> {
    places: HashMap<&'a str, usize>,
    dictionary: OnceLock<Dictionary>,
}

impl<'a> Listing<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        Self { places: names.map(|name| &**name).zip(0..).collect(), dictionary: OnceLock::new() }
    }
}

/// What can be named in one file.
pub(super) struct Parts<'a> {
    file: usize,
    content: &'a ModelFile<Digest>,
    /// Its import has failed, which is the one error to report.
    is_lost: bool,
    nodes: OnceLock<Listing<'a>>,
    meshes: OnceLock<Listing<'a>>,
    clips: OnceLock<Listing<'a>>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(file: usize, content: &'a ModelFile<Digest>) -> Self {
        let (nodes, meshes, clips) = Default::default();
        Self { file, content, is_lost: *content == ModelFile::default(), nodes, meshes, clips }
    }

    /// One that is not there is reported, and draws nothing.
    pub(super) fn model(&self, named: &NamedFile, diagnostics: &Diagnostics) -> Placeable {
        let (name, content) = (named.name.clone(), self.content);
        let Some(part) = split_part(&named.name).1.filter(|_| !named.in_base) else {
            return Placeable::of_nodes(name, (self.file, content), 0..content.scene.tree.len(), false);
        };
        if let Some(mesh) = part.strip_prefix("mesh/") {
            let meshes = self.meshes.get_or_init(|| Listing::of(content.meshes.iter().map(|it| &it.name)));
            let found = self.find(meshes, ("mesh", mesh), named, diagnostics);
            return Placeable::new(
                name,
                (self.file, content),
                Vec::from_iter(found.map(|it| (it, DAffine3::IDENTITY))),
            );
        }
        let (tree, alone) = (&content.scene.tree, part.strip_prefix("node/"));
        let nodes = self.nodes.get_or_init(|| Listing::of(tree.iter().map(|it| &it.name)));
        let found = self.find(nodes, ("node", alone.unwrap_or(part)), named, diagnostics);
        let nodes = found.map(|root| root..if alone.is_some() { root + 1 } else { tree[root].end });
        let model = Placeable::of_nodes(name, (self.file, content), nodes.unwrap_or_default(), true);
        let branches = &tree[model.nodes.clone()];
        if branches.iter().all(|it| it.drawn.or(it.light).is_none())
            && let Some(lod) = branches.iter().find(|it| it.is_lod)
        {
            let (model, lod) = (quoted(&model.name), quoted(&lod.name));
            diagnostics
                .error(named.origin, format!("{model} draws nothing, because {lod} is a LOD of another node"))
                .help("name the node of the full mesh, which brings its LODs");
        }
        model
    }

    pub(super) fn clip(&self, named: &NamedFile, diagnostics: &Diagnostics) -> NamedClip {
        let name =
            split_part(&named.name).1.and_then(|part| part.strip_prefix("clip/")).filter(|_| !named.in_base);
        let clips =
            self.clips.get_or_init(|| Listing::of(self.content.scene.clips.iter().map(|it| &it.name)));
        let clip = name.and_then(|name| self.find(clips, ("clip", name), named, diagnostics));
        NamedClip { name: named.name.clone(), file: self.file, clip }
    }

    fn find(
        &self,
        among: &Listing<'_>,
        (sort, name): (&str, &str),
        named: &NamedFile,
        diagnostics: &Diagnostics,
    ) -> Option<usize> {
        let found = among.places.get(name).copied();
        if found.is_none() && !self.is_lost {
            let dictionary =
                among.dictionary.get_or_init(|| Dictionary::new(among.places.keys().map(|&it| it.into())));
            let file = quoted(split_part(&named.name).0);
            diagnostics
                .error(named.origin, format!("{file} has no {sort} {}", quoted(name)))
                .maybe_help(dictionary.suggestion(name));
        }
        found
    }
}
