//! The colliders and terrain that are in play, found by place.

use foldhash::HashMap;
use glam::{DAffine3, DVec3, UVec2, Vec3Swizzles};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use crate::entity::Entity;
use crate::pack::{Bounds, Collider, Heightfield};
use crate::{AssetId, Event, World};

/// The tag of an actor whose collider is swum in, and not bumped into.
const WATER: &str = "water";
/// A collider with more triangles gets a tree of them, once a pawn comes near it.
const FEW: usize = 32;
/// Anything that reaches further is left out.
const REACH: f64 = 1e15;

/// One copy of a shape.
#[derive(Debug)]
struct Solid {
    entity: Entity,
    shape: AssetId,
    to_world: DAffine3,
    /// For water, the height of its surface.
    surface: Option<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Solids {
    /// How many entities are known to be in play. `None` until a pawn has stepped, so that a game with none pays nothing.
    playing: Option<usize>,
    tree: Bvh,
    /// By leaf.
    solids: Vec<Option<Solid>>,
    free: Vec<u32>,
    leaves: HashMap<Entity, Vec<u32>>,
    meshes: HashMap<AssetId, Bvh>,
}

/// What is around a pawn, from where it stands.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    pub triangles: Vec<[DVec3; 3]>,
    /// The highest surface of the water that it is in or over, in the world.
    pub water: Option<f64>,
}

pub(super) fn vector(vector: DVec3) -> Vector {
    Vector::from_array(vector.to_array())
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(vector(bounds.min), vector(bounds.max))
}

fn bounds_of(corners: [DVec3; 3]) -> Bounds {
    corners.into_iter().map(Bounds::point).collect()
}

impl Solids {
    pub(super) fn hear(&mut self, world: &World, event: &Event) {
        let Some(playing) = self.playing else { return };
        match *event {
            Event::BeginPlay(batch) => {
                self.playing = Some(playing + batch.rows().len());
                world.entities_of(batch).for_each(|entity| self.add(entity, world));
            }
            Event::EndPlay(batch, _) => {
                self.playing = Some(playing.saturating_sub(batch.rows().len()));
                world.entities_of(batch).for_each(|entity| _ = self.remove(entity));
            }
            Event::AssetReleased(asset) => _ = self.meshes.remove(&asset),
            _ => {}
        }
    }

    pub(super) fn follow(&mut self, world: &World) {
        for &entity in if self.leaves.is_empty() { &[] } else { world.entities().moved() } {
            if self.remove(entity) {
                self.add(entity, world);
            }
        }
    }

    /// Finds what touches `region`, but for `pawn` and the children that it was spawned with.
    pub(super) fn gather(
        &mut self,
        world: &World,
        pawn: Entity,
        (origin, region): (DVec3, Bounds),
        found: &mut Surroundings,
    ) {
        // The host may have taken some events itself.
        if self.playing != Some(world.entities().ids().len()) {
            *self = Self { playing: Some(world.entities().ids().len()), ..Self::default() };
            world.entities().placements().owners().iter().for_each(|&entity| self.add(entity, world));
        }
        found.triangles.clear();
        found.water = None;
        let own = world.cell_with(pawn).filter(|&cell| world.is_loose(cell));
        for leaf in self.tree.intersect_aabb(&aabb(region)) {
            let Some(Solid { entity, shape, to_world, surface }) = &self.solids[leaf as usize] else {
                continue;
            };
            let is_own = *entity == pawn || own.is_some() && world.cell_with(*entity) == own;
            let Some(asset) = world.asset(*shape).filter(|_| !is_own) else { continue };
            let near = region.transformed(&to_world.inverse());
            let mut keep = |corners: [DVec3; 3]| {
                let corners = corners.map(|corner| to_world.transform_point3(corner));
                let Bounds { min, max } = bounds_of(corners);
                if min.cmple(region.max).all() && max.cmpge(region.min).all() {
                    found.triangles.push(corners.map(|corner| corner - origin));
                }
            };
            match (surface, asset.collider(), asset.heightfield()) {
                (Some(surface), ..) if covers(&asset.collider(), to_world, origin) => {
                    found.water = Some(found.water.map_or(*surface, |other| other.max(*surface)));
                }
                (Some(_), ..) => {}
                (_, Some(collider), _) if collider.triangles().len() <= FEW => {
                    (0..collider.triangles().len()).for_each(|nth| keep(triangle(collider, nth)));
                }
                (_, Some(collider), _) => {
                    let tree = self.meshes.entry(*shape).or_insert_with(|| tree_of(collider));
                    tree.intersect_aabb(&aabb(near)).for_each(|nth| keep(triangle(collider, nth as usize)));
                }
                (.., Some(ground)) => squares(ground, near).flatten().for_each(keep),
                _ => {}
            }
        }
    }

    fn add(&mut self, entity: Entity, world: &World) {
        let Some((actor, &placement)) = world.actor(entity).zip(world.entities().placement(entity)) else {
            return;
        };
        let Some((shape, asset)) = actor.collider().and_then(|id| Some((id, world.asset(id)?))) else {
            return;
        };
        let is_water = actor.tags().any(|tag| tag == WATER);
        let mut put = |bounds: Bounds, to_world: DAffine3| {
            let bounds = bounds.transformed(&to_world);
            if bounds.clamped(REACH) != bounds || !to_world.inverse().is_finite() {
                return;
            }
            let leaf = self.free.pop().unwrap_or(self.solids.len() as u32);
            self.solids.resize_with(self.solids.len().max(leaf as usize + 1), || None);
            self.solids[leaf as usize] =
                Some(Solid { entity, shape, to_world, surface: is_water.then_some(bounds.max.y) });
            self.tree.insert(aabb(bounds), leaf);
            self.leaves.entry(entity).or_default().push(leaf);
        };
        match (asset.collider(), asset.heightfield()) {
            (Some(collider), _) if actor.is_batch() => {
                let moved = DAffine3::from(placement) * actor.transform().inverse();
                actor.copies().for_each(|copy| put(collider.bounds(), moved * copy));
            }
            (Some(collider), _) => put(collider.bounds(), placement.into()),
            (_, Some(ground)) => put(ground.extent(), *actor.alone().mount()),
            _ => {}
        }
    }

    /// Returns whether it had any solid.
    fn remove(&mut self, entity: Entity) -> bool {
        let Some(leaves) = self.leaves.remove(&entity) else { return false };
        for &leaf in &leaves {
            self.tree.remove(leaf);
            self.solids[leaf as usize] = None;
        }
        self.free.extend(leaves);
        true
    }
}

/// Whether a point is over, in or under a collider's box.
fn covers(collider: &Option<Collider<'_>>, to_world: &DAffine3, point: DVec3) -> bool {
    let at = Bounds::point(to_world.inverse().transform_point3(point));
    collider.is_some_and(|collider| collider.bounds().overlaps_in_plan(&at))
}

fn triangle(collider: Collider<'_>, nth: usize) -> [DVec3; 3] {
    collider.triangles()[nth].map(|corner| collider.positions()[corner as usize].into())
}

fn tree_of(collider: Collider<'_>) -> Bvh {
    let leaves = (0..collider.triangles().len()).map(|nth| (nth, aabb(bounds_of(triangle(collider, nth)))));
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
}

/// The two triangles of each square of terrain that is over or under `region`.
fn squares(ground: Heightfield<'_>, region: Bounds) -> impl Iterator<Item = [[DVec3; 3]; 2]> {
    let lattice = ground.lattice();
    let [first, last] = [region.min, region.max]
        .map(|it| ((it - lattice.origin).xz() / lattice.step.xz()).as_uvec2().min(lattice.size - 2));
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| UVec2::new(x, z))).map(move |at| {
        let [first, right, opposite, ahead] =
            [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y].map(|to| ground.vertex(at + to));
        [[first, opposite, right], [first, ahead, opposite]]
    })
}
