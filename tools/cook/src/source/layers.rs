//! Reads the `[[layer]]` tree, and keeps its runtime layers with each after its parent.

use cellstream::pack::{Layer, LayerId, State};

use super::base::Base;
use super::coverage::STATES;
use super::limits::MAX_LAYERS;
use super::names::{Lost, Name, Names, distinct};
use super::order::{Node, dependencies_first};
use super::table::{self, Item, Table};
use crate::diagnostic::{Diagnostics, Location, quoted};

#[derive(Debug)]
pub(super) struct Layers<'d> {
    /// Each layer's place among those written.
    pub names: Names<'d, usize>,
    /// For each layer written, its place in `runtime`; `None` for an editor layer.
    cooked: Vec<Option<LayerId>>,
    pub runtime: Vec<Layer>,
    /// How many of those written are an add-on's base's. They come first.
    inherited: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Runtime,
    Editor,
}

struct Written {
    parent: Option<Name>,
    /// `None` if at fault.
    kind: Option<Kind>,
    initial: State,
    priority: i32,
    blocking: bool,
    renamed_from: Vec<Name>,
}

impl<'d> Layers<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        Self {
            names: Names::new("layer", diagnostics),
            cooked: Vec::new(),
            runtime: Vec::new(),
            inherited: 0,
        }
    }

    /// Declares the layers of an add-on's base, of the `shared` files, and then the world's own.
    pub(super) fn declare(
        &mut self,
        base: Option<&Base>,
        shared: &[Option<Location>],
        own: Option<Item<'_>>,
        diagnostics: &Diagnostics,
    ) {
        let mut written = Vec::new();
        for text in shared {
            let read = |top: &mut Table<'_>| written.extend(self.read_list(top.optional("layer")));
            if text.and_then(|text| table::read(diagnostics, text, read)).is_none() {
                self.names.lost = Lost::everything();
            }
        }
        // The base may have been cooked with the same files.
        written.retain(|(name, _)| base.is_none_or(|base| base.settings().find_layer(&name.text).is_none()));
        self.inherited = base.map_or(0, |base| base.settings().layers.len());
        written.splice(0..0, base.into_iter().flat_map(inherit));
        written.extend(self.read_list(own));
        let written = self.names.declare_all(written, MAX_LAYERS, |place| place as usize);
        let renames = written
            .iter()
            .flat_map(|(name, layer)| layer.renamed_from.iter().map(|old| (old.clone(), name.text.clone())));
        self.names.check_renames(renames.collect());
        let link = |parent: &Name| Some((self.names.resolve(&parent.text, parent.at)?, parent.at));
        let nodes: Vec<_> = written
            .iter()
            .map(|(name, layer)| Node {
                name: &name.text,
                needs: layer.parent.iter().filter_map(link).collect(),
            })
            .collect();

        self.cooked = vec![None; written.len()];
        for place in dependencies_first(&nodes, "layer", "is its own ancestor", diagnostics) {
            let ((name, layer), parent) = (&written[place], nodes[place].needs.first());
            if layer.kind != Some(Kind::Editor) {
                let parent = parent.and_then(|&(parent, _)| self.cooked[parent]).map(LayerId::index);
                self.cooked[place] = Some(LayerId(self.runtime.len() as u32));
                let Written { initial, priority, blocking, .. } = *layer;
                let renamed_from = distinct(layer.renamed_from.iter().map(|old| old.text.clone()).collect());
                self.runtime.push(
                    Layer::default()
                        .name(name.text.clone())
                        .parent(parent)
                        .initial(initial)
                        .priority(priority)
                        .blocking(blocking)
                        .renamed_from(renamed_from),
                );
            } else if let Some(&(parent, at)) = parent
                && let (parent, Written { kind: Some(Kind::Runtime), .. }) = &written[parent]
            {
                let (child, above) = (quoted(&name.text), quoted(&parent.text));
                diagnostics
                    .error(at, format!("the editor layer {child} is under the runtime layer {above}"))
                    .also(parent.at, "a runtime layer")
                    .help("an editor layer filters nothing: make it a runtime layer, or remove `parent`");
            }
        }
    }

    /// Reads a table of the states in which this world's layers start.
    pub(super) fn set_initial_states(&mut self, states: Item<'_>) {
        for item in states.table(Table::entries).into_iter().flatten() {
            let place = self.names.resolve(item.key(), item.key_location());
            let Some((place, state)) = place.zip(item.choice(STATES)) else { continue };
            match self.cooked[place] {
                Some(_) if place < self.inherited => {
                    item.error(format!(
                        "the layer {} is the base pack's, and so is its state",
                        quoted(item.key())
                    ))
                    .help("remove this line, or put the add-on's actors on a layer of their own");
                }
                Some(layer) => self.runtime[layer.index()].initial = state,
                None => {
                    item.error(format!("the editor layer {} has no state", quoted(item.key())))
                        .help("remove this line, or make it a runtime layer");
                }
            }
        }
    }

    fn read_list(&mut self, layers: Option<Item<'_>>) -> Vec<(Name, Written)> {
        let read = |table: &mut Table<'_>| {
            let layer = read_layer(table);
            if layer.is_none() {
                self.names.lost = Lost::everything();
            }
            layer
        };
        layers.map(|layers| layers.tables(read)).unwrap_or_default()
    }

    /// What the layer at this place among those written has become; `None` for an editor layer.
    pub(super) fn cooked(&self, place: usize) -> Option<LayerId> {
        self.cooked[place]
    }

    /// Reads a list of layers' names, and returns the runtime ones, sorted and distinct.
    pub(super) fn read(&self, list: Item<'_>) -> Vec<LayerId> {
        distinct(list.list(|item| self.cooked[self.names.read(item)?]))
    }

    /// The same where an editor layer would do nothing, and so is a mistake.
    pub(super) fn read_runtime(&self, list: Item<'_>) -> Vec<LayerId> {
        distinct(list.list(|item| {
            self.cooked[self.names.read(item)?].or_else(|| {
                item.error("this is an editor layer, which has no state in the game")
                    .help("name a runtime layer");
                None
            })
        }))
    }
}

fn inherit(base: &Base) -> impl Iterator<Item = (Name, Written)> {
    let layers = &base.settings().layers;
    layers.iter().map(|&Layer { ref name, parent, initial, priority, blocking, ref renamed_from, .. }| {
        let parent = parent.map(|parent| base.name(&layers[parent].name));
        let renamed_from = renamed_from.iter().map(|old| base.name(old)).collect();
        (
            base.name(name),
            Written { parent, kind: Some(Kind::Runtime), initial, priority, blocking, renamed_from },
        )
    })
}

fn read_layer(table: &mut Table<'_>) -> Option<(Name, Written)> {
    const KINDS: &[(&str, Kind)] = &[("runtime", Kind::Runtime), ("editor", Kind::Editor)];

    let name = table.required("name").and_then(Name::read);
    let layer = Written {
        parent: table.optional("parent").and_then(Name::read),
        kind: table.optional("kind").map_or(Some(Kind::Runtime), |item| item.choice(KINDS)),
        initial: table.optional("initial").and_then(|item| item.choice(STATES)).unwrap_or_default(),
        priority: table.optional("priority").and_then(Item::integer).unwrap_or_default(),
        blocking: table.optional("blocking").and_then(Item::boolean).unwrap_or_default(),
        renamed_from: Name::old_names(table),
    };
    Some((name?, layer))
}
