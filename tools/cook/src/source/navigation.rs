//! Reads `[nav]`, and the key `nav` of actors. `docs/navigation.md` is the manual.

use cellstream::nav::Scale;
use cellstream::pack::{AgentSize, Area, AreaId, Grid, GridId, NavSettings, Settings, Surface};
use glam::DVec3;

use super::base::Base;
use super::grids::Grids;
use super::limits::{MAX_METRES, MIN_CELL_SIZE};
use super::names::{Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, Location, quoted};

/// No grid of an author's is likely to have it.
const GRID: &str = "[nav]";
const SURFACES: [(&str, Surface); 3] = [
    ("walkable", Surface::Walkable(AreaId(0))),
    ("blocking", Surface::Blocking),
    ("ignored", Surface::Ignored),
];

#[derive(Debug)]
pub(super) struct Navigation<'d> {
    pub settings: Option<NavSettings>,
    /// An add-on has none: its geometry is baked as the game runs.
    pub grid: Option<GridId>,
    /// The areas, and the words that are not areas.
    pub surfaces: Names<'d, Surface>,
}

/// Each number that is written, by the name that [`NavSettings::check`] knows it by.
type Numbers<'a> = Vec<(&'static str, Option<usize>, Item<'a>)>;

impl<'d> Navigation<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        Self { settings: None, grid: None, surfaces: Names::new("surface or area", diagnostics) }
    }

    /// Also adds the grid of the cooked tiles, so it comes before the proxy layers.
    pub(super) fn declare(
        &mut self,
        top: &mut Table<'_>,
        grids: &mut Grids<'_>,
        base: Option<&Base>,
        diagnostics: &Diagnostics,
    ) {
        SURFACES
            .into_iter()
            .for_each(|(word, surface)| _ = self.surfaces.declare(word, top.location(), surface));
        match (top.optional("nav"), base) {
            (written, Some(base)) => {
                if let Some(written) = written {
                    written.table(Table::ignore_other_keys);
                    written
                        .error("an add-on cannot have a `[nav]` of its own")
                        .help("remove it: the base pack's applies");
                }
                self.settings = base.settings().nav.clone();
                for (id, area) in (0..).map(AreaId).zip(self.settings.iter().flat_map(|it| &it.areas)) {
                    self.surfaces.declare(&area.name, base.at, Surface::Walkable(id));
                }
            }
            (Some(written), None) => _ = written.table(|table| self.read(table, grids, diagnostics)),
            (None, None) => {}
        }
    }

    fn read(&mut self, table: &mut Table<'_>, grids: &mut Grids<'_>, diagnostics: &Diagnostics) {
        let (mut settings, mut numbers) = (NavSettings::default(), Numbers::new());
        let NavSettings { cell_size, cell_height, tile_size, min_island, sizes, .. } = &mut settings;
        let own = [
            ("cell_size", &mut *cell_size),
            ("cell_height", cell_height),
            ("tile_size", &mut *tile_size),
            ("min_island", min_island),
        ];
        own.into_iter().for_each(|(key, value)| read_number(table, (key, key, None), value, &mut numbers));
        if !numbers.iter().any(|it| it.0 == "tile_size") {
            *tile_size = tile_size.min(512.0 * *cell_size).max(8.0 * *cell_size);
        }
        read_size(table, 0, &mut sizes[0], &mut numbers);

        let mut names = Names::new("agent size", diagnostics);
        names.declare(&sizes[0].name, table.location(), ());
        table.optional("size").into_iter().for_each(|list| {
            list.tables(|table| {
                let (name, mut size) = (table.required("name").and_then(Name::read), sizes[0].clone());
                read_size(table, sizes.len(), &mut size, &mut numbers);
                let name = name.filter(|name| names.declare(&name.text, name.at, ()))?;
                sizes.push(size.name(name.text));
                Some(())
            });
        });
        self.read_areas(table, &mut settings.areas, &mut numbers);

        if let Err(fault) = settings.check() {
            let written = numbers.iter().rfind(|it| (it.0, it.1) == (fault.key, fault.within));
            let message =
                fault.to_string().replacen(fault.key, written.map_or(fault.key, |it| it.2.key()), 1);
            diagnostics.error(written.map_or(table.location(), |it| it.2.location()), message);
            settings = NavSettings::default().areas(settings.areas);
        }
        let range =
            table.optional("loading_range").and_then(|item| item.number_in(MIN_CELL_SIZE..=MAX_METRES));
        self.add_grid((&settings, range), grids, (diagnostics, table.location()));
        self.settings = Some(settings);
    }

    /// The default area may be listed too, for its cost.
    fn read_areas<'a>(&mut self, table: &mut Table<'a>, areas: &mut Vec<Area>, numbers: &mut Numbers<'a>) {
        table.optional("area").into_iter().for_each(|list| {
            list.tables(|table| {
                let name = table.required("name").and_then(Name::read);
                let at = if name.as_ref().is_some_and(|name| name.text == areas[0].name) {
                    0
                } else {
                    areas.len()
                };
                let mut cost = 1.0;
                read_number(table, ("cost", "cost", Some(at)), &mut cost, numbers);
                let name = name.filter(|name| {
                    self.surfaces.declare(&name.text, name.at, Surface::Walkable(AreaId(at as u8)))
                })?;
                areas.splice(at..areas.len().min(at + 1), [Area::default().name(name.text).cost(cost)]);
                Some(())
            });
        });
        if self.surfaces.get(&areas[0].name).is_none() {
            self.surfaces.declare(&areas[0].name, table.location(), Surface::default());
        }
    }

    fn add_grid(
        &mut self,
        (settings, range): (&NavSettings, Option<f64>),
        grids: &mut Grids<'_>,
        (diagnostics, at): (&Diagnostics, Location),
    ) {
        if grids.list.len() == Settings::MAX_GRIDS || grids.names.get(GRID).is_some() {
            diagnostics
                .error(at, format!("the navmesh needs a grid of its own, named {}", quoted(GRID)))
                .help(format!("declare fewer than {} grids, and none of that name", Settings::MAX_GRIDS));
            return;
        }
        let (scale, first) = (Scale::of(settings), &grids.list[0]);
        let grid = Grid::default()
            .name(GRID.into())
            .cell_size(scale.patch_size())
            .origin(scale.patch_bounds(Default::default()).min * DVec3::new(1.0, 0.0, 1.0))
            .loading_range(range.unwrap_or(first.loading_range))
            .unload_margin(first.unload_margin)
            .priority(first.priority);
        self.grid = Some(GridId(grids.list.len() as u32));
        grids.list.push(grid);
    }

    /// Reads a word, an area's name, or `false`.
    pub(super) fn read_surface(&self, item: Item<'_>) -> Option<Surface> {
        match item.is_boolean() {
            true => Some(if item.boolean()? { Surface::default() } else { Surface::Ignored }),
            false => self.surfaces.read(item),
        }
    }
}

fn read_size<'a>(table: &mut Table<'a>, at: usize, size: &mut AgentSize, numbers: &mut Numbers<'a>) {
    let AgentSize { height, radius, climb, max_slope, .. } = size;
    let keys = [
        ("agent_height", "height", height),
        ("agent_radius", "radius", radius),
        ("agent_climb", "climb", climb),
    ];
    for (key, field, value) in keys.into_iter().chain([("max_slope", "max_slope", max_slope)]) {
        read_number(table, (key, field, Some(at)), value, numbers);
    }
}

fn read_number<'a>(
    table: &mut Table<'a>,
    (key, field, within): (&'static str, &'static str, Option<usize>),
    value: &mut f64,
    numbers: &mut Numbers<'a>,
) {
    if let Some((item, number)) = table.optional(key).and_then(|item| Some((item, item.number()?))) {
        *value = number;
        numbers.push((field, within, item));
    }
}
