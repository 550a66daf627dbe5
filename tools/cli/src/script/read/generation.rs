//! Reads the step that adds generated land.

use std::ops::RangeInclusive;

use cellstream::AssetId;
use cellstream::pack::Kind;
use cellstream::procgen::{Blueprint, Landscape, Layout, Relief, Scatter};
use cellstream_cook::table::{Item, Table};

use super::{COORDINATES, Reader};
use crate::script::Step;

impl Reader<'_> {
    /// The scratch world judges the values.
    pub(super) fn generate(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let named = step.required("name").and_then(|item| Some((item, item.name()?)));
        let usual = Layout::named(named.map_or("", |(_, name)| name));
        let tile_size = step.optional("tile_size").and_then(Item::integer).unwrap_or(usual.tile_size);
        let layout = usual
            .tile_size(tile_size)
            .grid(step.optional("grid").and_then(Item::name).map(String::from))
            .layers(names(step.optional("layers")).map(String::from).collect());
        let usual = Relief::default();
        let relief = Relief::default()
            .heights(step.optional("heights").and_then(interval).unwrap_or(usual.heights))
            .wavelength(step.optional("wavelength").and_then(Item::number).unwrap_or(usual.wavelength))
            .octaves(step.optional("octaves").and_then(Item::integer).unwrap_or(usual.octaves))
            .roughness(step.optional("roughness").and_then(Item::number).unwrap_or(usual.roughness))
            .squares(step.optional("squares").and_then(Item::integer).unwrap_or(usual.squares));
        let scatters = step.optional("scatter").map(|all| all.tables(|scatter| self.scatter(scatter)));
        let reserved = step.optional("reserve").map(|all| all.list(super::queries::region));
        let landscape = Landscape::new(layout).relief(relief);
        let landscape = scatters.into_iter().flatten().fold(landscape, Landscape::scatter);
        let landscape = reserved.into_iter().flatten().fold(landscape, Landscape::reserve);

        let (item, _) = named?;
        self.scratch
            .add_generator(landscape.clone())
            .inspect_err(|error| _ = item.error(error.to_string()))
            .ok()?;
        Some(Step::Generate(landscape.into()))
    }

    fn scatter(&self, table: &mut Table<'_>) -> Option<Scatter> {
        let (name, density) = (table.required("name").and_then(Item::name), table.required("density"));
        let declared = || self.scratch.settings().components.iter().map(|component| &*component.name);
        let component = |item| {
            self.resolve(item, "there is no component", |name| declared().find(|it| *it == name), declared())
        };
        let components = table.optional("components").map(|all| all.list(component));

        let mut blueprint = names(table.optional("tags")).fold(Blueprint::new(), Blueprint::tag);
        blueprint = components.into_iter().flatten().fold(blueprint, Blueprint::with);
        blueprint = table
            .optional("mesh")
            .and_then(|it| self.model(it))
            .into_iter()
            .fold(blueprint, Blueprint::model);
        blueprint =
            table.optional("prefab").and_then(Item::name).into_iter().fold(blueprint, Blueprint::prefab);

        blueprint = table
            .optional("nav")
            .and_then(|it| self.surface(it))
            .into_iter()
            .fold(blueprint, Blueprint::surface);

        let mut scatter =
            Scatter::new(name.unwrap_or_default(), blueprint, density.and_then(Item::number).unwrap_or(0.0));
        scatter = table.optional("slope").and_then(interval).into_iter().fold(scatter, Scatter::slope);
        scatter = table.optional("height").and_then(interval).into_iter().fold(scatter, Scatter::height);
        scatter = table.optional("scale").and_then(interval).into_iter().fold(scatter, Scatter::scale);
        for (key, set) in [("align", Scatter::aligned as fn(_) -> _), ("batch", Scatter::batched)] {
            if table.optional(key).and_then(Item::boolean) == Some(true) {
                scatter = set(scatter);
            }
        }
        name.map(|_| scatter)
    }

    /// One of the base pack's.
    fn model(&self, item: Item<'_>) -> Option<AssetId> {
        let (path, base) = (item.name()?, self.mounts[0].actors.stage.provider());
        let id = AssetId::of(Kind::Model, path);
        // A pack that is cooked for a server has no models, and its actors name them all the same.
        if base.find_home(id).is_none() && base.settings().left_out.is_empty() {
            item.error(format!("the pack has no model `{path}`"))
                .help("name it in a spawnable prefab and cook again");
        }
        Some(id)
    }
}

fn names<'a>(list: Option<Item<'a>>) -> impl Iterator<Item = &'a str> {
    list.into_iter().flat_map(|list| list.list(Item::name))
}

fn interval(item: Item<'_>) -> Option<RangeInclusive<f64>> {
    item.pair("two numbers, `[low, high]`", |end| end.number_in(COORDINATES)).map(|[low, high]| low..=high)
}
