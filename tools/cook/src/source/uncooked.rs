//! Checks `[[schedule]]`, which a world may declare and a pack does not carry.

use super::layers::Layers;
use super::names::{Name, Names};
use super::order::{Node, dependencies_first};
use super::table::Item;
use crate::diagnostic::Diagnostics;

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
