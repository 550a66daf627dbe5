//! Places the shapes of actors for a patch. A shape that spans many patches is sorted among them once.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use cellstream::nav::{Geometry, PatchKey, Scale};
use cellstream::pack::{Bounds, Collider, ColliderShape, Kind};
use foldhash::HashMap;
use glam::{DAffine3, Vec3};

use crate::BuildError;
use crate::build::with_object;
use crate::import::Imported;
use crate::source::{Actor, Solid};

/// The bytes of a collider below which reading all of it for each patch costs less than baking one.
const LARGE: u64 = 256 << 10;
/// A triangle that spans more patches than this each way is given to them all.
const WIDE: i32 = 8;

/// The corners of a shape's triangles, by patch; and under `None`, those of the wide ones.
type Sorted = HashMap<Option<PatchKey>, Vec<Vec3>>;
/// The first job to want a shape sorts it.
type Sorting = OnceLock<Result<Sorted, String>>;

#[derive(Debug, Default)]
pub(super) struct Shapes {
    /// By the id of their actor.
    sorted: Mutex<HashMap<String, Arc<Sorting>>>,
}

impl Shapes {
    pub(super) fn geometry<'a>(
        &self,
        mut actors: Vec<&'a Actor>,
        (patch, scale): (PatchKey, &Scale),
        world: &Imported,
    ) -> Result<Geometry<'a>, BuildError> {
        let mut geometry = Geometry::within(scale.with_margin(scale.patch_bounds(patch)));
        let is_vast = |actor: &mut &Actor| {
            let large = world
                .footing(actor)
                .filter(|solid| actor.instances.is_empty() && world.colliders[solid].len > LARGE);
            large.is_some_and(|solid| {
                world.collider_bounds(solid).transformed(&actor.transform).size().max_element()
                    > 2.0 * scale.patch_size()
            })
        };
        for actor in actors.extract_if(.., is_vast) {
            let slot = Arc::clone(
                self.sorted
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .entry(actor.id.clone())
                    .or_default(),
            );
            let sort = || {
                read(world.footing(actor), world, |it| Ok(sort(it, &actor.transform, scale)))
                    .map_err(|it| it.to_string())
            };
            let sorted = slot.get_or_init(sort).as_ref().map_err(String::clone)?;
            for corners in [Some(patch), None].iter().filter_map(|key| sorted.get(key)) {
                let triangles =
                    Vec::from_iter((0..corners.len() as u32 / 3).map(|nth| [0, 1, 2].map(|it| 3 * nth + it)));
                geometry.add_triangles(corners, &triangles, &actor.transform, actor.surface)?;
            }
        }
        for actor in actors.extract_if(.., |actor| actor.terrain.is_some()) {
            let ground = actor.terrain.as_ref().map(|tile| tile.heightfield());
            ground.map(|it| geometry.add_heightfield(it, &DAffine3::IDENTITY, actor.surface)).transpose()?;
        }
        actors.sort_by_key(|actor| world.footing(actor));
        for alike in actors.chunk_by(|one, other| world.footing(one) == world.footing(other)) {
            read(world.footing(alike[0]), world, |collider| {
                let mut copies =
                    alike.iter().flat_map(|actor| actor.placements().map(|copy| (copy, actor.surface)));
                Ok(copies.try_for_each(|(copy, surface)| geometry.add_collider(collider, &copy, surface))?)
            })?;
        }
        Ok(geometry)
    }
}

fn read<T>(
    solid: Option<Solid>,
    world: &Imported,
    work: impl FnOnce(Collider<'_>) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let bytes = world.collider(solid.ok_or("an actor has no shape")?)?;
    with_object(Kind::Collider, &bytes, 0, |object| work(object.collider().ok_or("a collider is damaged")?))
}

fn sort(collider: Collider<'_>, transform: &DAffine3, scale: &Scale) -> Sorted {
    debug_assert_eq!(collider.shape(), ColliderShape::Mesh, "no solid is this large");
    let mut sorted = Sorted::default();
    for corners in
        collider.triangles().iter().map(|it| it.map(|corner| collider.positions()[corner as usize]))
    {
        let [first, last] = scale.patches_near(
            corners.iter().map(|&it| Bounds::point(transform.transform_point3(it.into()))).collect(),
        );
        if (last.x - first.x).max(last.z - first.z) > WIDE {
            sorted.entry(None).or_default().extend(corners);
            continue;
        }
        for key in (first.z..=last.z).flat_map(|z| (first.x..=last.x).map(move |x| PatchKey { x, z })) {
            sorted.entry(Some(key)).or_default().extend(corners);
        }
    }
    sorted
}
