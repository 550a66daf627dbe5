//! Writes each node of a scene as the TOML of an actor, for the reader of every other actor.

use std::path::Path;

use foldhash::HashMap;
use glam::{DAffine3, DVec3, EulerRot};

use super::fields::Fields;
use super::properties::{MARKS, Properties, Slip};
use crate::diagnostic::{Diagnostics, Location, quoted};
use crate::model::{Outline, decompose};
use crate::source::limits::MAX_NAME_BYTES;
use crate::source::names::splits;

/// What a node, or the scene, sets for all below it.
const INHERITED: [&str; 7] = ["collider", "editor_only", "grid", "layers", "nav", "proxy", "spatial"];
/// Inheritance down a long chain could otherwise take quadratic memory.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// A scene that is being written.
pub(super) struct Script<'a> {
    pub path: &'a Path,
    /// As the world names it.
    pub file: &'a str,
    /// For a level: its name, which its ids start with.
    pub level: Option<&'a str>,
    pub fields: &'a Fields,
    pub diagnostics: &'a mut Diagnostics,
}

struct Draft {
    id: Option<String>,
    is_actor: bool,
    keys: Properties,
    slips: Vec<Slip>,
}

impl Script<'_> {
    /// The texts of the scene's marks and of its actors; `None` if they are too long.
    pub(super) fn write(mut self, outline: &Outline) -> Option<Vec<Location>> {
        let (scene, slips) = Properties::read(&outline.extras);
        let marks = if self.level.is_some() { String::new() } else { scene.only(&MARKS).to_toml() };
        let mut texts = vec![self.diagnostics.add_part(self.path, None, marks)];
        self.report(slips, texts[0]);

        let drafts = Vec::from_iter(outline.nodes.iter().map(|node| {
            let (mut keys, slips) = Properties::read(&node.extras);
            keys.split_lists(self.fields);
            keys.default_to("id", &*node.name);
            let id = keys.text("id").map(String::from);
            let is_renamed = id.as_ref() != Some(&node.name);
            let is_actor =
                node.part.is_some() || !node.is_structure || is_renamed || !is_only_handing_down(&keys);
            Draft { id, is_actor, keys, slips }
        }));
        let ids = drafts
            .iter()
            .zip(&outline.nodes)
            .filter(|(draft, _)| draft.is_actor)
            .filter_map(|(draft, node)| Some((draft.id.clone()?, node.transform)));
        let ids: HashMap<_, _> = ids.collect();
        let (scene, mut handed_down, mut bytes) = (scene.only(&INHERITED), Vec::<Properties>::new(), 0);
        for (Draft { is_actor, mut keys, slips, .. }, node) in drafts.into_iter().zip(&outline.nodes) {
            let (has_own_mesh, has_own_collider) = (keys.has("mesh"), keys.has("collider"));
            keys.inherit(node.parent.map_or(&scene, |parent| &handed_down[parent]));
            handed_down.push(keys.only(&INHERITED));
            if let Some(part) = &node.part {
                keys.default_to("mesh", format!("{}#{part}", self.file));
            }
            // A collider is for the meshes below, unless this node has something to make one from.
            let is_solid = node.has_mesh || keys.has("extent") || has_own_mesh;
            if !is_solid && (node.is_structure || !has_own_collider) {
                // It is still handed down.
                bytes += keys.remove("collider").to_toml().len();
            }
            let named = keys.text("parent");
            let parent = named.and_then(|name| ids.get(name));
            // A prefab's own check reports a parent that is outside it.
            let unplaced =
                named.filter(|name| parent.is_none() && (self.level.is_some() || is_own(name, &ids)));
            let unplaced = unplaced.filter(|_| !keys.has("position")).map(String::from);
            let is_exact =
                place(&mut keys, parent.map_or(node.transform, |parent| parent.inverse() * node.transform));
            if let Some(level) = self.level {
                qualify(&mut keys, level, &ids, self.fields);
            }
            let text = keys.to_toml();
            bytes += text.len();
            if bytes > MAX_TEXT_BYTES {
                let message = format!("its actors take more than {} MiB to describe", MAX_TEXT_BYTES >> 20);
                self.diagnostics.error(texts[0], message).help("split the scene");
                return None;
            }
            let at = self.diagnostics.add_part(self.path, Some(&node.name), text);
            self.report(slips, at.part(0..0));
            if let Some(parent) = unplaced {
                let (node, parent) = (quoted(&node.name), quoted(&parent));
                self.diagnostics
                    .error(at.part(0..0), format!("the `parent` of {node}, {parent}, is none of this scene's actors, so its place is unknown"))
                    .help("name an actor of the scene, or set `position`, which is relative to the parent");
            }
            if is_actor && !is_exact {
                self.diagnostics
                    .warning(
                        at.part(0..0),
                        format!("{} is sheared, and its actor is not", quoted(&node.name)),
                    )
                    .help("apply the scale of the nodes above it");
            }
            texts.extend(is_actor.then_some(at));
        }
        Some(texts)
    }

    fn report(&mut self, slips: Vec<Slip>, at: Location) {
        for slip in slips {
            match slip {
                Slip::Misspelt { name, meant } => self
                    .diagnostics
                    .warning(
                        at,
                        format!("the property {} is not an actor's key, and is passed over", quoted(&name)),
                    )
                    .help(format!("did you mean `{meant}`?")),
                Slip::TooLong { start } => self
                    .diagnostics
                    .error(
                        at,
                        format!(
                            "the name of a property in {} is over the limit of {MAX_NAME_BYTES} bytes",
                            quoted(&start)
                        ),
                    )
                    .help("shorten it: the names of the properties that it is inside count too"),
            };
        }
    }
}

fn is_only_handing_down(keys: &Properties) -> bool {
    keys.is_within(&[&INHERITED[..], &["id"]].concat())
}

/// Sets the pose that properties do not. Returns whether that loses nothing of `transform`.
fn place(keys: &mut Properties, transform: DAffine3) -> bool {
    let (scale, rotation, position) = decompose(transform);
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    for (key, value) in
        [("position", position), ("rotation", DVec3::new(x, y, z).map(f64::to_degrees)), ("scale", scale)]
    {
        keys.default_to(key, value.to_array().to_vec());
    }
    let placed = DAffine3::from_scale_rotation_translation(scale, rotation, position);
    placed.matrix3.abs_diff_eq(transform.matrix3, 1e-3 * scale.abs().max_element())
}

/// Whether `name` is one of `ids`, or that of a child of one's prefab.
fn is_own(name: &str, ids: &HashMap<String, DAffine3>) -> bool {
    let mut holders = splits(name).map(|(instance, _)| instance).chain([name]);
    name.len() <= MAX_NAME_BYTES && holders.any(|it| ids.contains_key(it))
}

/// Puts the level's name before the id, the old ids that do not start with `/`, and each name of its own actors.
fn qualify(keys: &mut Properties, level: &str, ids: &HashMap<String, DAffine3>, fields: &Fields) {
    let qualify = |name: &mut String| *name = format!("{level}/{name}");
    keys.targets(fields).filter(|name| is_own(name, ids)).for_each(qualify);
    keys.names_in("id").for_each(qualify);
    for old in keys.names_in("renamed_from") {
        if old.starts_with('/') { _ = old.remove(0) } else { qualify(old) }
    }
}
