//! Reads `[[mount]]`, and where a pack is to be mounted.

use cellstream::pack::NestedPack;
use glam::{DAffine3, DQuat, EulerRot};

use super::files::read_path;
use super::limits::{MAX_METRES, MAX_MOUNTS};
use super::names::{Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::Diagnostics;

/// Reads `position` and `rotation`, as an actor has them.
pub fn read_placement(table: &mut Table<'_>) -> DAffine3 {
    let position = table.optional("position").and_then(|item| item.vector_in(-MAX_METRES..=MAX_METRES));
    let turn = table.optional("rotation").and_then(Item::vector).unwrap_or_default().map(f64::to_radians);
    let turn = DQuat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z);
    DAffine3::from_rotation_translation(turn, position.unwrap_or_default())
}

/// The packs are not opened: they need only exist when the game runs.
pub(super) fn read(list: Item<'_>, diagnostics: &Diagnostics) -> Vec<NestedPack> {
    let written = list.tables(|table| {
        let (name, pack) =
            (table.required("name").and_then(Name::read), table.required("pack").and_then(read_path));
        let at = read_placement(table);
        Some((name?, (pack?.text, at)))
    });
    let distinct = Names::new("mount", diagnostics).declare_all(written, MAX_MOUNTS, drop);
    distinct
        .into_iter()
        .map(|(name, (pack, at))| NestedPack::default().name(name.text).pack(pack).at(at))
        .collect()
}
