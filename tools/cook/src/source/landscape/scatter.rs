//! Reads `[[scatter]]`, and stands its copies on the ground.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use super::batches::split;
use super::ground::{Footing, Ground};
use super::list::read_csv;
use super::rule::Rule;
use super::{Heading, Site};
use crate::diagnostic::{Location, quoted};
use crate::source::collider::ColliderKey;
use crate::source::descriptor::Tile;
use crate::source::files::{read_model_path, read_path};
use crate::source::keys::Pose;
use crate::source::limits::{MAX_METRES, MAX_SCATTERED};
use crate::source::names::Name;
use crate::source::table::{Item, Table};

#[derive(Debug)]
pub(super) struct Scatter {
    mesh: Name,
    collider: Option<ColliderKey>,
    pub terrain: Option<Name>,
    stance: Stance,
    copies: Copies,
}

/// How a copy meets the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    /// Metres above it.
    offset: f64,
    /// Whether it leans with the slope.
    align: bool,
}

#[derive(Debug)]
enum Copies {
    Rule(Box<Rule>),
    Inline(Vec<(Pose, Location)>),
    File(Name),
}

impl Stance {
    /// Puts `copy`, whose height is that above the ground, on `footing`.
    pub(super) fn stand(self, mut copy: DAffine3, footing: Footing) -> DAffine3 {
        copy.translation.y += footing.height + self.offset;
        if self.align {
            copy.matrix3 = glam::DMat3::from_quat(footing.lean()) * copy.matrix3;
        }
        copy
    }
}

impl Scatter {
    pub(super) fn read(table: &mut Table<'_>) -> Option<Self> {
        let mesh = table.required("mesh").and_then(read_model_path);
        let collider = table.optional("collider").and_then(ColliderKey::read);
        let terrain = table.optional("terrain").map(Name::read);
        let offset = table.optional("offset").and_then(|item| item.number_in(-MAX_METRES..=MAX_METRES));
        let align = table.optional("align").and_then(Item::boolean);
        let copies = match table.optional("list") {
            None => Rule::read(table, terrain.is_some()).map(|rule| Copies::Rule(Box::new(rule))),
            Some(list) => {
                for stray in Rule::KEYS.into_iter().filter_map(|key| table.optional(key)) {
                    stray
                        .error(format!(
                            "{} belongs to a rule, and this scatter has a `list`",
                            quoted(stray.key())
                        ))
                        .help("remove one of them, or write two scatters");
                }
                if list.is_list() {
                    Some(Copies::Inline(list.list(read_copy)))
                } else {
                    read_path(list).map(Copies::File)
                }
            }
        };
        let stance = Stance { offset: offset.unwrap_or(0.0), align: align.unwrap_or(false) };
        Some(Self {
            mesh: mesh?,
            collider,
            terrain: terrain.map_or(Some(None), |name| name.map(Some))?,
            stance,
            copies: copies?,
        })
    }

    /// Its mask or its list, if that is a file.
    pub(super) fn file(&self) -> Option<&Name> {
        match &self.copies {
            Copies::Rule(rule) => rule.mask.as_ref(),
            Copies::File(list) => Some(list),
            Copies::Inline(_) => None,
        }
    }

    /// Adds the batches to the site.
    pub(super) fn build<'a>(
        &self,
        heading: &Heading,
        terrains: impl Fn(&Name) -> Option<&'a Tile>,
        site: &mut Site<'_, '_>,
    ) -> Option<()> {
        let model = site.files.model(self.mesh.clone());
        let collider = self.collider.clone().and_then(|mut key| {
            key.find_model(site.files);
            key.solid(model, None).ok()?
        });
        let ground = match &self.terrain {
            Some(name) => Ground(Some(terrains(name)?.heightfield())),
            None => Ground(None),
        };
        let stand = |pose: Pose| {
            let copy = pose.transform();
            Some(self.stance.stand(copy, ground.footing(copy.translation.xz())?))
        };
        let copies = match &self.copies {
            Copies::Rule(rule) => rule.apply(heading, ground, self.stance, site)?,
            Copies::File(name) => vec![read_csv(name, stand, site)?],
            Copies::Inline(list) => {
                site.scatter(heading, list.len() as f64)?;
                let stood = list.iter().filter_map(|&(pose, at)| {
                    stand(pose).or_else(|| {
                        site.diagnostics.error(at, "this place is off the terrain").help(OFF_THE_TERRAIN);
                        None
                    })
                });
                vec![stood.collect()]
            }
        };
        if copies.iter().all(Vec::is_empty)
            && !matches!(&self.copies, Copies::Inline(list) if !list.is_empty())
        {
            site.diagnostics
                .warning(heading.id.at, format!("the scatter {} places nothing", quoted(&heading.id.text)))
                .help("check its `list`, or its `region`, `density`, `slope`, `height` and `mask`");
        }
        split(copies, (model?, collider), heading, site)
    }
}

/// The remedy for a listed place that its terrain does not cover.
pub(super) const OFF_THE_TERRAIN: &str =
    "give x and z in the world's space, or remove the scatter's `terrain`";

impl Site<'_, '_> {
    /// Counts `places` towards the world's limit, unless they would pass it.
    pub(super) fn scatter(&mut self, heading: &Heading, places: f64) -> Option<()> {
        if places > self.scattered_left as f64 {
            let id = quoted(&heading.id.text);
            let message =
                format!("{id} has {places} places, which takes the world over the limit of {MAX_SCATTERED}");
            self.diagnostics
                .error(heading.id.at, message)
                .help("lower `density`, which counts copies a square metre, or shrink `region`");
            return None;
        }
        self.scattered_left -= places as u64;
        Some(())
    }
}

/// Reads `[x, y, z]`, or a table of `position`, `rotation` and `scale`.
fn read_copy(item: Item<'_>) -> Option<(Pose, Location)> {
    let at = |position: DVec3| Pose { position: Some(position), ..Pose::default() };
    let pose = if item.is_list() {
        item.vector_in(-MAX_METRES..=MAX_METRES).map(at)
    } else {
        item.table(Pose::read)
    };
    Some((pose?, item.location()))
}
