//! Reads `world.toml`, and keeps the names that it declares for actors to use.

use cellstream::pack::{Coverage, LayerLogic, NestedPack, Preset, Settings, SizeId};

use super::base::{BASE, Base};
use super::components::Components;
use super::coverage::read_coverage;
use super::gameplay::Rules;
use super::grids::Grids;
use super::landscape::Feature;
use super::layer_files::LAYER_FILES;
use super::layers::Layers;
use super::limits::MAX_PRESETS;
use super::mounts;
use super::names::{Lost, Name, Names};
use super::navigation::Navigation;
use super::recipe::Recipe;
use super::scenes;
use super::sets::Sets;
use super::table::{self, Table};
use super::thresholds::Thresholds;
use crate::diagnostic::{Diagnostics, Location, quoted};

/// What `world.toml` declares.
#[derive(Debug)]
pub(super) struct Declared<'d> {
    name: String,
    layer_logic: LayerLogic,
    presets: Vec<Preset>,
    mounts: Vec<NestedPack>,
    recipe: Recipe,
    pub sets: Sets,
    pub classes: Vec<String>,
    pub thresholds: Thresholds,
    pub grids: Grids<'d>,
    pub navigation: Navigation<'d>,
    pub layers: Layers<'d>,
    pub components: Components<'d>,
    pub rules: Rules<'d>,
}

impl<'d> Declared<'d> {
    /// `text` is `None` if the file could not be read, and so is each of `layer_files`.
    pub(super) fn read(
        text: Option<Location>,
        layer_files: &[Option<Location>],
        base: Option<&Base>,
        diagnostics: &'d Diagnostics,
    ) -> Self {
        let defaults = Settings::default();
        let mut declared = Self {
            name: defaults.name,
            layer_logic: defaults.layer_logic,
            presets: defaults.presets,
            mounts: Vec::new(),
            recipe: Recipe::default(),
            sets: Sets::default(),
            classes: Vec::new(),
            thresholds: Thresholds::default(),
            grids: Grids::new(diagnostics),
            navigation: Navigation::new(diagnostics),
            layers: Layers::new(diagnostics),
            components: Components::new(diagnostics),
            rules: Rules::new(diagnostics),
        };
        let mut lost = Lost::everything();
        if let Some(text) = text {
            let sound = table::read(diagnostics, text, |top| {
                lost = Lost::default();
                declared.read_keys(top, layer_files, base, diagnostics);
            });
            if sound.is_none() {
                lost.add_values_in(diagnostics.text(text));
                declared.components.doubt();
            }
        } else {
            declared.components.doubt();
        }
        declared.grids.names.lost.merge(lost.clone());
        declared.grids.proxy_names.lost.merge(lost.clone());
        declared.navigation.surfaces.lost.merge(lost.clone());
        declared.rules.lose(&lost);
        declared.layers.names.lost.merge(lost);
        declared
    }

    /// The roots that the built-in builders will add.
    pub(super) fn built_roots(&self) -> Vec<String> {
        let nav = self.navigation.settings.iter().filter(|_| self.navigation.grid.is_some());
        let roads = nav.flat_map(|nav| (0..nav.sizes.len() as u8).map(|size| nav.roads_name(SizeId(size))));
        self.recipe.minimap.iter().map(|_| "minimap".into()).chain(roads).collect()
    }

    pub(super) fn into_settings(self) -> (Settings, Recipe) {
        let settings = Settings::default()
            .name(self.name)
            .layer_logic(self.layer_logic)
            .grids(self.grids.list)
            .layers(self.layers.runtime)
            .components(self.components.schemas)
            .presets(self.presets)
            .mounts(self.mounts)
            .sets(self.sets.list)
            .classes(self.classes)
            .left_out(Vec::new())
            .base_actors(Vec::new())
            .renames(Vec::new())
            .nav(self.navigation.settings)
            .nav_grid(self.navigation.grid)
            .solid_grids(cellstream::pack::GridSet::ALL)
            .gameplay(self.rules.own.into());
        (settings, self.recipe)
    }

    fn read_keys(
        &mut self,
        top: &mut Table<'_>,
        layer_files: &[Option<Location>],
        base: Option<&Base>,
        diagnostics: &'d Diagnostics,
    ) {
        const LOGICS: &[(&str, LayerLogic)] = &[("or", LayerLogic::Or), ("and", LayerLogic::And)];
        self.name = read_name(top, base, diagnostics).unwrap_or_default().into();
        let logic = top.optional("layer_logic").and_then(|item| item.choice(LOGICS));
        self.layer_logic = logic.or(base.map(|base| base.settings().layer_logic)).unwrap_or_default();

        self.classes = super::classes::declare(top, diagnostics);
        self.grids.declare(top, base);
        // Their values were read when the files were opened.
        top.optional(LAYER_FILES);
        top.optional(BASE);
        scenes::KEYS.into_iter().for_each(|key| _ = top.optional(key));
        self.layers.declare(base, layer_files, top.optional("layer"), diagnostics);
        if let Some(states) = top.optional("initial_states") {
            self.layers.set_initial_states(states);
        }
        self.components.declare(top.optional("component"), base, diagnostics);
        self.navigation.declare(top, &mut self.grids, base, diagnostics);
        self.recipe = Recipe::read(top, &mut self.grids, diagnostics);
        if let Some(presets) = top.optional("preset") {
            let written = presets.tables(|table| self.read_preset(table));
            let distinct = Names::new("preset", diagnostics).declare_all(written, MAX_PRESETS, drop);
            let is_taken =
                |name: &Name| base.is_some_and(|base| base.settings().find_preset(&name.text).is_some());
            for (name, _) in distinct.iter().filter(|(name, _)| is_taken(name)) {
                diagnostics
                    .warning(name.at, format!("the base pack's preset {} hides this one", quoted(&name.text)))
                    .help("rename it");
            }
            self.presets = distinct
                .into_iter()
                .map(|(name, coverage)| Preset::default().name(name.text).coverage(coverage))
                .collect();
        }
        self.mounts = top.optional("mount").map(|list| mounts::read(list, diagnostics)).unwrap_or_default();
        self.sets =
            top.optional("set").map(|list| Sets::read(list, &self.layers, diagnostics)).unwrap_or_default();
        self.rules.declare(top, &self.layers, base);
        self.thresholds =
            top.optional("check").and_then(|item| item.table(Thresholds::read)).unwrap_or_default();
        for key in Feature::KEYS {
            if top.keys().any(|written| written == key)
                && let Some(stray) = top.optional(key)
            {
                stray.error(format!("`[[{key}]]` is not a setting")).help("move it to a file in `actors/`");
            }
        }
    }

    fn read_preset(&self, table: &mut Table<'_>) -> Option<(Name, Coverage)> {
        let (name, Grids { names, proxy_names, .. }) =
            (table.required("name").and_then(Name::read), &self.grids);
        let coverage =
            read_coverage(table, Coverage::default(), |it| names.read(it), |it| proxy_names.read(it));
        Some((name?, coverage))
    }
}

/// An add-on's name sets its ids apart from those of every other pack.
fn read_name<'a>(top: &mut Table<'a>, base: Option<&Base>, diagnostics: &Diagnostics) -> Option<&'a str> {
    let (item, remedy) =
        (top.optional("name"), "give it one that no other pack has, as in `name = \"my_mod\"`");
    let Some(base) = base else { return item?.text() };
    let Some(item) = item else {
        diagnostics.error(top.location(), "an add-on needs a `name`").help(remedy);
        return None;
    };
    let name = item.name()?;
    if name == base.settings().name {
        item.error(format!("the add-on has the name of its base pack, {}", quoted(name))).help(remedy);
    }
    Some(name)
}
