//! Reads the steps that use or change a navmesh.

use cellstream::glam::DVec2;
use cellstream::nav::{AreaId, Link, LinkId, NavError, NavSettings, Obstacle, SizeId, Surface};
use cellstream::{ActorId, ObstacleId};
use cellstream_cook::table::{Item, Table};

use super::{COORDINATES, Reader};
use crate::options::MAX_METRES;
use crate::script::Step;
use crate::script::navigation::Errand;
use crate::script::state::Part;
use cellstream::entity::Placement;

/// In metres a second.
const WALK: f64 = 1.4;

impl Reader<'_> {
    pub(super) fn path(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let settings = self.nav_settings(step)?;
        let [from, to] =
            ["from", "to"].map(|key| step.required(key).and_then(|it| it.vector_in(COORDINATES)));
        let (size, approaches) =
            (self.size(step, settings), step.optional("approach").and_then(Item::boolean));
        let avoids = step
            .optional("avoid")
            .map(|list| list.list(|item| self.area(item, settings)))
            .unwrap_or_default();
        Some(Step::Nav(Errand::Path {
            size: size?,
            ends: [from?, to?],
            approaches: approaches == Some(true),
            avoids,
        }))
    }

    /// With no shape, it removes the obstacle.
    pub(super) fn obstacle(&mut self, step: &mut Table<'_>) -> Option<Step> {
        self.nav_settings(step)?;
        let (id, shapes) = (named(step), ["box", "radius", "outline"].map(|key| step.optional(key)));
        if let Some(second) = shapes.into_iter().flatten().nth(1) {
            step.ignore_other_keys();
            second.error("an obstacle has one of `box`, `radius` and `outline`").help("write two steps");
            return None;
        }
        let Some(shape) = shapes.into_iter().flatten().next() else {
            return Some(Step::Nav(Errand::Obstacle(ObstacleId(id?), None)));
        };
        let (at, length) = (step.required("at").and_then(|it| it.vector_in(COORDINATES)), |it: Item<'_>| {
            it.number_in(0.0..=MAX_METRES)
        });
        let obstacle = match shapes {
            [Some(half_size), ..] => {
                let turn = step.optional("rotation").and_then(Item::vector).unwrap_or_default();
                let half_size = half_size.vector_in(0.0..=MAX_METRES);
                Obstacle::cuboid(Part::Rotation.set(Placement::at(at?), turn).into(), half_size?)
            }
            [_, Some(radius), _] => {
                let (radius, height) = (length(radius), step.required("height").and_then(length));
                Obstacle::cylinder(at?, radius?, height?)
            }
            _ => {
                let corner = |it: Item<'_>| it.pair("two numbers, `[x, z]`", |it| it.number_in(COORDINATES));
                let (corners, height, at) =
                    (shape.list(corner), step.required("height").and_then(length), at?);
                let outline =
                    Vec::from_iter(corners.into_iter().map(|it| DVec2::from(it) + DVec2::new(at.x, at.z)));
                Obstacle::prism(&outline, at.y, at.y + height?)
            }
        };
        let obstacle = obstacle.inspect_err(|error| _ = shape.error(error.to_string())).ok()?;
        Some(Step::Nav(Errand::Obstacle(ObstacleId(id?), Some(obstacle))))
    }

    /// With no ends, it removes the link.
    pub(super) fn link(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (settings, id) = (self.nav_settings(step)?, named(step));
        if step.optional("from").or(step.optional("to")).is_none() {
            return Some(Step::Nav(Errand::Link(LinkId(id?), None)));
        }
        let [from, to] =
            ["from", "to"].map(|key| step.required(key).and_then(|it| it.vector_in(COORDINATES)));
        let [is_one_way, is_open] = ["one_way", "open"].map(|key| step.optional(key).and_then(Item::boolean));
        let area = step.optional("area").map_or(Some(AreaId(0)), |item| self.area(item, settings));
        let link =
            if is_one_way == Some(true) { Link::one_way(from?, to?) } else { Link::two_way(from?, to?) };
        Some(Step::Nav(Errand::Link(LinkId(id?), Some(link.area(area?).open(is_open != Some(false))))))
    }

    pub(super) fn walk(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let settings = self.nav_settings(step)?;
        let (actor, owner) =
            (step.required("actor").and_then(Item::name), step.optional("owner").and_then(Item::name));
        let (size, target) =
            (self.size(step, settings), step.optional("to").and_then(|it| it.vector_in(COORDINATES)));
        let speed = step.optional("speed").map_or(Some(WALK), |it| it.number_in(1e-3..=1e3));
        let actor = (actor?.into(), ActorId::owned(owner.unwrap_or_default(), actor?));
        Some(Step::Nav(Errand::Walk { actor, size: size?, speed: speed?, target }))
    }

    fn nav_settings(&self, step: &mut Table<'_>) -> Option<&NavSettings> {
        let settings = self.scratch.settings().nav.as_ref();
        if settings.is_none() {
            step.ignore_other_keys();
            self.diagnostics.error(step.location(), NavError::NoNavigation.to_string());
        }
        settings
    }

    fn size(&self, step: &mut Table<'_>, settings: &NavSettings) -> Option<SizeId> {
        let known = settings.sizes.iter().map(|size| &*size.name);
        step.optional("size").map_or(Some(SizeId(0)), |item| {
            self.resolve(item, "there is no agent size", |it| settings.find_size(it), known)
        })
    }

    /// As an actor's key `nav` has it.
    pub(super) fn surface(&self, item: Item<'_>) -> Option<Surface> {
        let areas = self.scratch.settings().nav.iter().flat_map(|nav| &nav.areas).zip((0..).map(AreaId));
        let words = [
            ("walkable", Surface::default()),
            ("blocking", Surface::Blocking),
            ("ignored", Surface::Ignored),
        ];
        item.choice(&Vec::from_iter(
            words.into_iter().chain(areas.map(|(area, id)| (&*area.name, Surface::Walkable(id)))),
        ))
    }

    fn area(&self, item: Item<'_>, settings: &NavSettings) -> Option<AreaId> {
        self.resolve(
            item,
            "there is no area",
            |it| settings.find_area(it),
            settings.areas.iter().map(|area| &*area.name),
        )
    }
}

/// A number for a step's `name`.
fn named(step: &mut Table<'_>) -> Option<u64> {
    step.required("name").and_then(Item::name).map(|name| ActorId::named(name).into())
}
