//! Resolves portals, and finds the spaces that none leads to.

use cellstream::pack::gameplay::Portal;

use super::keys::PortalKeys;
use super::resolve::Resolver;
use crate::diagnostic::{Severity, quoted};
use crate::source::descriptor::ActorIndex;
use crate::source::placement::Scope;

impl Resolver<'_, '_> {
    /// The actor where a portal comes out. This many have come before it.
    pub(super) fn exit_of(
        &mut self,
        door: ActorIndex,
        PortalKeys { to, .. }: &PortalKeys,
        scope: &Scope,
        before: usize,
    ) -> Option<ActorIndex> {
        let (ids, place) = (&self.world.ids, (to.at, scope));
        let Some((standing, origin)) = ids.get(&scope.qualify(&to.text)).or_else(|| ids.get(&to.text)) else {
            if !ids.is_lost(&scope.qualify(&to.text)) && self.reported.insert(to.at) {
                ids.resolve(&to.text, to.at);
            }
            return None;
        };
        let exit = match standing.index {
            Ok(exit) => exit,
            Err(absence) => {
                let (state, cause, remedy) = absence.explain(origin);
                self.report(Severity::Error, place, format!("{} {state}", quoted(&to.text)))?
                    .also(cause, "not cooked")
                    .help(remedy);
                return None;
            }
        };
        if self.space_of(door) == self.space_of(exit) && !standing.doubtful {
            let message =
                format!("both ends of this portal are in the space {}", quoted(self.space_of(door)));
            self.report(Severity::Error, place, message)?
                .also(origin, "its other end")
                .help("put one end on a `[[grid]]` that has another `space`");
        } else if before == Portal::MAX {
            self.report(Severity::Error, place, format!("this portal is over the limit of {}", Portal::MAX));
        }
        Some(exit)
    }

    /// Each of `portals` has its door, its exit, and whether it is one-way.
    pub(super) fn warn_of_closed_spaces(&self, portals: &[(ActorIndex, ActorIndex, bool)]) {
        let grids = &self.declared.grids;
        // The base has been checked with its own portals.
        let inherited = self.base.into_iter().flat_map(|base| &base.settings().grids);
        let mut open = Vec::from_iter(inherited.chain(&grids.list[..1]).map(|grid| &*grid.space));
        let ways = portals.iter().flat_map(|&(door, exit, is_one_way)| {
            [(door, exit), (exit, door)].into_iter().take(2 - usize::from(is_one_way))
        });
        let ways = Vec::from_iter(ways.map(|(from, to)| (self.space_of(from), self.space_of(to))));
        while let Some(&(_, to)) = ways.iter().find(|(from, to)| open.contains(from) && !open.contains(to)) {
            open.push(to);
        }
        for grid in &grids.list {
            if let Some((_, at)) = grids.names.get(&grid.name).filter(|_| !open.contains(&&*grid.space)) {
                let (space, first) = (quoted(&grid.space), quoted(&grids.list[0].space));
                self.diagnostics
                    .warning(at, format!("no portal leads from the space {first} to the space {space}"))
                    .help("give a door `portal = \"ID\"`, with the id of an actor there; until then its markers are shown only inside it");
                open.push(&grid.space);
            }
        }
    }

    fn space_of(&self, actor: ActorIndex) -> &str {
        &self.declared.grids.list[self.world.actors[actor.index()].grid.index()].space
    }
}
