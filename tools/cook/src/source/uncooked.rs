//! Checks `[nav]` and `[[schedule]]`, which a world may declare and a pack does not carry.

use super::layers::Layers;
use super::limits::{MAX_METRES, MIN_CELL_SIZE};
use super::names::{Name, Names};
use super::order::{Node, dependencies_first};
use super::table::Item;
use crate::diagnostic::Diagnostics;

pub(super) fn check_nav(nav: Item<'_>, diagnostics: &Diagnostics) {
    let ranges = [
        ("agent_height", MIN_CELL_SIZE..=MAX_METRES),
        ("agent_radius", 0.0..=MAX_METRES),
        ("agent_climb", 0.0..=MAX_METRES),
        ("max_slope", 0.0..=90.0),
        ("cell_size", MIN_CELL_SIZE..=MAX_METRES),
        ("cell_height", MIN_CELL_SIZE..=MAX_METRES),
        ("tile_size", MIN_CELL_SIZE..=MAX_METRES),
    ];
    nav.table(|table| {
        for (key, range) in ranges {
            table.optional(key).and_then(|item| item.number_in(range));
        }
    });
    diagnostics.warning(nav.key_location(), "this version does not cook `[nav]`: the pack has no navmesh");
}

pub(super) fn check_schedules(schedules: Item<'_>, layers: &Layers<'_>, diagnostics: &Diagnostics) {
    let written = schedules.tables(|table| {
        let name = table.required("name").and_then(Name::read);
        let inherits = Name::list(table.optional("inherits"));
        table.optional("layers").map(|list| layers.read(list));
        table.optional("persistent").and_then(Item::boolean);
        Some((name?, inherits))
    });
    let mut names = Names::new("schedule", diagnostics);
    let written = names.declare_all(written, usize::MAX, |place| place as usize);
    let link = |parent: &Name| Some((names.resolve(&parent.text, parent.at)?, parent.at));
    let nodes: Vec<_> = written
        .iter()
        .map(|(name, inherits)| Node { name: &name.text, needs: inherits.iter().filter_map(link).collect() })
        .collect();
    dependencies_first(&nodes, "schedule", "inherits from itself", diagnostics);
    if let Some((first, _)) = written.first() {
        diagnostics.warning(first.at, "this version does not cook `[[schedule]]`: the pack has no schedules");
    }
}
