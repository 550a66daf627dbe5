//! Which groups a cook of some sets leaves out.
//!
//! The world is still grouped as a whole, so a demo's groups are the full game's, and a sync can add to them.

use cellstream::pack::{AssetId, GroupId};
use foldhash::HashSet;

use super::{Plan, Selection};
use crate::diagnostic::{Diagnostics, Location, quoted, suggestion};

impl Plan {
    /// The groups that neither the sets nor the roots of `selection` need, in order. With no set, there are none.
    pub(super) fn outside(
        &self,
        selection: &Selection,
        (diagnostics, at): (&Diagnostics, Location),
    ) -> Vec<GroupId> {
        if selection.sets.is_empty() || diagnostics.has_errors() {
            return Vec::new();
        }
        let (settings, mut is_wanted) = (&self.works.world().settings, vec![false; self.groups().len()]);
        let named = selection.roots.iter().flatten();
        let mut roots: HashSet<_> =
            named.flat_map(|name| [AssetId::named(name), AssetId::prefab(name)]).collect();
        for name in &selection.sets {
            let Some(set) = settings.find_set(name) else {
                let known = Vec::from_iter(settings.sets.iter().map(|set| &*set.name));
                let help =
                    suggestion(name, &known).unwrap_or("declare it as a `[[set]]` in world.toml".into());
                diagnostics.error(at, format!("the world has no set {}", quoted(name))).help(help);
                continue;
            };
            roots.extend(set.root_ids(settings));
            let cells = self.cells().map(|cell| self.cell(cell)).filter(set.cell_filter(settings));
            cells.for_each(|cell| is_wanted[cell.group.index()] = true);
        }
        self.roots()
            .filter(|root| roots.contains(&root.id))
            .for_each(|root| is_wanted[root.group.index()] = true);
        for group in (0..is_wanted.len() as u32).rev().map(GroupId) {
            if is_wanted[group.index()] {
                self.needs(group).into_iter().for_each(|need| is_wanted[need.index()] = true);
            }
        }
        for level in self.level_groups() {
            is_wanted[level.index()] = self.needs(level).iter().all(|need| is_wanted[need.index()]);
        }
        is_wanted[self.first_page_group().index()..].fill(true);
        self.groups().filter(|group| !is_wanted[group.index()]).collect()
    }

    /// Whether a group is built and stored.
    pub(crate) fn is_cooked(&self, group: GroupId) -> bool {
        self.left_out.binary_search(&group).is_err()
    }
}
