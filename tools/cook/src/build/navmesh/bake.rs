//! Bakes the variants of one patch's tiles.

use std::collections::{BTreeMap, BTreeSet};

use cellstream::nav::{Geometry, Plot, SizeId, Swatch, TileKey};
use cellstream::pack::LayerId;

use super::{Navmesh, Patch};
use crate::BuildError;
use crate::import::Imported;
use crate::source::Actor;

/// A tile that more sets of layers touch than this is cooked only as the game starts, and is otherwise baked as it runs.
const MAX_TERMS: usize = 3;

/// The layers of some actors. They come and go together.
type Term<'a> = &'a [LayerId];

impl Navmesh {
    pub(super) fn bake(&self, patch: &Patch, world: &Imported) -> Result<Swatch, BuildError> {
        let mut by_term = BTreeMap::<Term<'_>, Vec<&Actor>>::new();
        for actor in patch.members.iter().map(|index| &world.actors[index.index()]) {
            by_term.entry(&actor.layers).or_default().push(actor);
        }
        let geometry_of = |actors: Vec<_>| self.shapes.geometry(actors, (patch.key, &self.scale), world);
        let base = geometry_of(by_term.remove(&[][..]).unwrap_or_default())?;
        let layered = by_term.into_iter().map(|(term, actors)| Ok((term, geometry_of(actors)?)));
        let layered = layered.collect::<Result<BTreeMap<_, _>, BuildError>>()?;

        let mut swatch = Swatch::default();
        for (size, baker) in (0..).map(SizeId).zip(&self.bakers) {
            let mut terms =
                BTreeMap::from_iter(self.scale.tiles_of(patch.key).map(|tile| (tile, Vec::new())));
            for (&term, geometry) in &layered {
                baker
                    .plots(geometry)?
                    .iter()
                    .for_each(|plot| _ = terms.get_mut(&plot.key()).map(|terms| terms.push(term)));
            }
            // Tiles that the same terms touch share the geometry of each variant.
            let mut alike = BTreeMap::<_, BTreeSet<TileKey>>::new();
            terms.into_iter().for_each(|(tile, terms)| _ = alike.entry(terms).or_default().insert(tile));
            for (terms, tiles) in alike {
                for conditions in variants(&terms, world) {
                    let mut geometry = std::borrow::Cow::<Geometry<'_>>::Borrowed(&base);
                    conditions
                        .iter()
                        .filter(|it| it.1)
                        .for_each(|(term, _)| geometry.to_mut().extend(&layered[term]));
                    let plots = baker.plots(&geometry)?;
                    for &key in &tiles {
                        let tile = plots
                            .iter()
                            .find(|plot| plot.key() == key)
                            .map_or_else(|| baker.empty(key), Plot::bake);
                        swatch.push(size, &tile, conditions.iter().copied());
                    }
                }
            }
        }
        Ok(swatch)
    }
}

/// Each says which of the terms are activated.
fn variants<'a>(terms: &[Term<'a>], world: &Imported) -> Vec<Vec<(Term<'a>, bool)>> {
    if terms.len() > MAX_TERMS {
        return vec![terms.iter().map(|&term| (term, world.settings.starts_activated(term))).collect()];
    }
    let variant =
        |bits: usize| terms.iter().enumerate().map(|(nth, &term)| (term, bits >> nth & 1 == 1)).collect();
    (0..1 << terms.len()).map(variant).collect()
}
