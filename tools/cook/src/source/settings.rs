//! Reads `world.toml`, and keeps the names that it declares for actors to use.

use cellstream::pack::{Grid, GridId, LayerLogic, Settings};

use super::components::Components;
use super::layers::Layers;
use super::limits::{MAX_METRES, MIN_CELL_SIZE};
use super::names::{Lost, Name, Names};
use super::table::{self, Item, Table};
use super::uncooked;
use crate::diagnostic::{Diagnostics, Location};

/// What `world.toml` declares.
#[derive(Debug)]
pub(super) struct Declared<'d> {
    name: String,
    layer_logic: LayerLogic,
    grids: Vec<Grid>,
    pub grid_names: Names<'d, GridId>,
    pub layers: Layers<'d>,
    pub components: Components<'d>,
}

impl<'d> Declared<'d> {
    /// `text` is `None` if the file could not be read.
    pub(super) fn read(text: Option<Location>, diagnostics: &'d Diagnostics) -> Self {
        let defaults = Settings::default();
        let mut declared = Self {
            name: defaults.name,
            layer_logic: defaults.layer_logic,
            grids: defaults.grids,
            grid_names: Names::new("grid", diagnostics),
            layers: Layers::new(diagnostics),
            components: Components::new(diagnostics),
        };
        let mut lost = Lost::everything();
        if let Some(text) = text {
            let sound = table::read(diagnostics, text, |top| {
                lost = Lost::default();
                declared.read_keys(top, diagnostics);
            });
            if sound.is_none() {
                lost.add_values_in(diagnostics.text(text));
                declared.components.doubt();
            }
        } else {
            declared.components.doubt();
        }
        declared.grid_names.lost.merge(lost.clone());
        declared.layers.names.lost.merge(lost);
        declared
    }

    pub(super) fn into_settings(self) -> Settings {
        Settings {
            name: self.name,
            layer_logic: self.layer_logic,
            grids: self.grids,
            layers: self.layers.runtime,
            components: self.components.schemas,
        }
    }

    fn read_keys(&mut self, top: &mut Table<'_>, diagnostics: &'d Diagnostics) {
        const LOGICS: &[(&str, LayerLogic)] = &[("or", LayerLogic::Or), ("and", LayerLogic::And)];
        self.name = top.optional("name").and_then(Item::text).unwrap_or_default().into();
        self.layer_logic =
            top.optional("layer_logic").and_then(|item| item.choice(LOGICS)).unwrap_or_default();

        let grids = top.optional("grid").map(|item| item.tables(read_grid)).unwrap_or_default();
        let grids = self.grid_names.declare_all(grids, Settings::MAX_GRIDS, GridId);
        if grids.is_empty() {
            self.grid_names.declare(&self.grids[0].name, top.location(), GridId(0));
        } else {
            self.grids = grids.into_iter().map(|(_, grid)| grid).collect();
        }

        if let Some(layers) = top.optional("layer") {
            self.layers.declare(layers, diagnostics);
        }
        if let Some(components) = top.optional("component") {
            self.components.declare(components, diagnostics);
        }
        if let Some(schedules) = top.optional("schedule") {
            uncooked::check_schedules(schedules, &self.layers, diagnostics);
        }
        if let Some(nav) = top.optional("nav") {
            uncooked::check_nav(nav, diagnostics);
        }
    }
}

fn read_grid(table: &mut Table<'_>) -> Option<(Name, Grid)> {
    let name = table.required("name").and_then(Name::read);
    let length = |item: Item<'_>| item.number_in(MIN_CELL_SIZE..=MAX_METRES);
    let cell_size = table.required("cell_size").and_then(length);
    let loading_range = table.required("loading_range").and_then(length);
    let unload_margin = table.optional("unload_margin").and_then(|item| item.number_in(0.0..=MAX_METRES));

    let (name, stand_in) = (name?, &Settings::default().grids[0]);
    let cell_size = cell_size.unwrap_or(stand_in.cell_size);
    let grid = Grid {
        name: name.text.clone(),
        cell_size,
        loading_range: loading_range.unwrap_or(stand_in.loading_range),
        unload_margin: unload_margin.unwrap_or(cell_size / 4.0),
    };
    Some((name, grid))
}
