//! The built-in generator: terrain, and things scattered on it.

mod relief;
mod scatter;

use std::ops::RangeInclusive;

use foldhash::HashSet;
use glam::{DVec3, Vec3Swizzles};
pub use relief::Relief;
use scatter::Form;
pub use scatter::Scatter;

use super::ground::Ground;
use super::{Fault, Generator, Layout, Site, Survey, Tile, TileError, TileId};
use crate::pack::Bounds;

/// Endless hills with scatters on them.
///
/// ```
/// use cellstream::procgen::{Blueprint, Landscape, Layout, Scatter};
///
/// let wilds = Landscape::new(Layout::named("wilds").survey_range(Some(2000.0)))
///     .scatter(Scatter::new("oak", Blueprint::new().with("tree"), 0.004).slope(0.0..=25.0))
///     .scatter(Scatter::new("farm", Blueprint::new().prefab("farm"), 2e-6).surveyed(1000.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Landscape {
    layout: Layout,
    relief: Relief,
    scatters: Vec<Scatter>,
    reserved: Vec<Bounds>,
}

impl Landscape {
    /// Bare hills. It adds its scatters' prefabs to the layout, and its settings to the version.
    pub fn new(layout: Layout) -> Self {
        Self { layout, relief: Relief::default(), scatters: Vec::new(), reserved: Vec::new() }
    }

    /// Sets the shape of the ground.
    pub fn relief(self, relief: Relief) -> Self {
        Self { relief, ..self }
    }

    /// Adds a scatter, which changes no other.
    pub fn scatter(mut self, scatter: Scatter) -> Self {
        self.scatters.push(scatter);
        self
    }

    /// Leaves out the tiles that overlap an area in x and z, for authored cells to fill.
    pub fn reserve(mut self, area: Bounds) -> Self {
        self.reserved.push(area);
        self
    }

    /// The other copies of a scatter within `range` of one in `site`, each by its tile and its name there.
    fn neighbours(
        &self,
        scatter: &Scatter,
        (site, nth): (Site, u32),
        position: DVec3,
        range: f64,
    ) -> Result<Vec<(TileId, String)>, TileError> {
        let (tiles, mut found) = ((range / f64::from(site.size)).ceil() as i32, Vec::new());
        let around = (-tiles..=tiles).flat_map(|z| (-tiles..=tiles).map(move |x| site.offset(x, z)));
        for other in around.filter(|&other| self.covers(other)) {
            let near = scatter.copies(other, &self.relief)?.filter(|&(copy, placement)| {
                (other, copy) != (site, nth) && placement.position.xz().distance(position.xz()) <= range
            });
            found.extend(near.map(|(copy, _)| (other.tile, scatter.name_of(copy))));
        }
        Ok(found)
    }
}

impl Generator for Landscape {
    fn layout(&self) -> Layout {
        let settings = blake3::hash(format!("{self:?}").as_bytes());
        let version = u64::from_le_bytes(*settings.as_bytes().first_chunk().expect("a hash has 32 bytes"));
        let mut layout = Layout { version, ..self.layout.clone() };
        layout.prefabs.extend(self.scatters.iter().filter_map(|scatter| scatter.blueprint.prefab.clone()));
        layout
    }

    fn check(&self) -> Result<(), Fault> {
        let site = Site { seed: 0, tile: TileId::new(0, 0), size: self.layout.tile_size };
        Ground::new(site, self.relief.squares, &self.relief.heights)?;
        self.relief.check()?;
        let mut names = HashSet::from_iter([Tile::GROUND]);
        self.scatters.iter().try_for_each(|scatter| {
            require(names.insert(&scatter.name), "its name is taken")
                .and_then(|()| scatter.check(site.size.into()))
                .map_err(|fault| format!("the scatter `{}`: {fault}", scatter.name).into())
        })
    }

    fn covers(&self, site: Site) -> bool {
        let (near, far) = (site.corner(), site.corner() + f64::from(site.size));
        !self.reserved.iter().any(|area| area.min.xz().cmplt(far).all() && area.max.xz().cmpgt(near).all())
    }

    fn heights(&self, _: Site) -> RangeInclusive<f64> {
        self.relief.heights.clone()
    }

    fn survey(&self, survey: &mut Survey) -> Result<(), Fault> {
        let site = survey.site();
        for scatter in &self.scatters {
            let Form::Landmarks { tie_range } = scatter.form else { continue };
            for (nth, placement) in scatter.copies(site, &self.relief)? {
                let others = self.neighbours(scatter, (site, nth), placement.position, tie_range)?;
                let ties = others.iter().map(|(tile, name)| (&*scatter.name, *tile, &**name));
                survey.register(&scatter.name_of(nth), &scatter.name, placement.position, ties)?;
            }
        }
        Ok(())
    }

    fn build(&self, tile: &mut Tile<'_>) -> Result<(), Fault> {
        let (site, relief) = (tile.site(), &self.relief);
        tile.ground(relief.squares, relief.heights.clone(), relief.surface(site.seed))?;
        for scatter @ Scatter { name, blueprint, form, .. } in &self.scatters {
            let mut copies = scatter.copies(site, relief)?;
            match form {
                Form::Batch => tile.batch(name, copies.map(|(_, copy)| copy), blueprint)?,
                _ => copies.try_for_each(|(nth, copy)| tile.place(&scatter.name_of(nth), copy, blueprint))?,
            }
        }
        Ok(())
    }
}

fn require(holds: bool, rule: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(rule.into()) }
}
