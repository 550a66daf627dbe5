//! A kinematic character: a capsule that floats a step's height over a ray to the ground.
//!
//! It never moves by more than half its radius at once, so its axis never meets a triangle, and the closest points of the two
//! always say which way is out.

use glam::{DVec3, Vec3Swizzles};
use parry3d_f64::math::Pose;
use parry3d_f64::query::{ClosestPoints, Ray, RayCast, closest_points};
use parry3d_f64::shape::{Segment, Triangle};

use super::solids::{Solids, Surroundings, vector};
use super::{Body, Input, Movement, Stance};
use crate::entity::Entity;
use crate::pack::Bounds;
use crate::{ActorId, Event, World};

/// In metres a second. It bounds the work of a step.
const TOP_SPEED: f64 = 80.0;
/// A smaller overlap or gap is left alone, so that a body comes to rest. In metres.
const SLOP: f64 = 1e-4;
/// How many overlaps are undone after each part of a step.
const PUSHES: usize = 4;
/// The share of its height to which water has to reach for a character to swim.
const DRAUGHT: f64 = 0.7;
/// A body that is placed under the terrain is lifted onto it, unless it has a floor within this many metres.
const CELLAR: f64 = 8.0;

/// Walks, jumps, crouches and swims over terrain and colliders. Lengths are in metres, and times in seconds.
///
/// A collider whose actor has the tag `water` is a pool as large as its box.
#[derive(Debug)]
pub struct Character {
    /// 0.35 by default. It counts as at least 0.05.
    pub radius: f64,
    /// 1.8 by default.
    pub height: f64,
    /// 1.2 by default.
    pub crouched_height: f64,
    /// The highest ledge that it walks up: 0.4 by default.
    pub step_height: f64,
    /// The steepest ground that it stands on, in degrees: 45 by default.
    pub max_slope: f64,
    /// 5 by default. Crouched or swimming, it goes half as fast.
    pub speed: f64,
    /// 40 by default. In the air or in water, it has a quarter of that.
    pub acceleration: f64,
    /// 1 by default.
    pub jump_height: f64,
    /// 20 by default.
    pub gravity: f64,
    /// The height under which all is water, if there is one.
    pub sea_level: Option<f64>,
    solids: Solids,
    around: Surroundings,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            radius: 0.35,
            height: 1.8,
            crouched_height: 1.2,
            step_height: 0.4,
            max_slope: 45.0,
            speed: 5.0,
            acceleration: 40.0,
            jump_height: 1.0,
            gravity: 20.0,
            sea_level: None,
            solids: Solids::default(),
            around: Surroundings::default(),
        }
    }
}

impl Movement for Character {
    fn step(&mut self, world: &World, pawn: ActorId, body: &mut Body, input: &Input) {
        let Some(entity) = world.entities().find(pawn) else { return };
        let seconds = Body::STEP.as_secs_f64();
        if body.stance == Stance::Placed {
            self.survey(world, entity, body.position, CELLAR);
            let is_buried =
                |&surface: &f64| surface > body.position.y && self.floor(DVec3::ZERO, CELLAR).is_none();
            body.position.y =
                world.terrain_height(body.position).filter(is_buried).unwrap_or(body.position.y);
            body.stance = Stance::Falling;
        }
        let reach = (body.velocity.length().min(TOP_SPEED) + self.speed + self.take_off()) * seconds
            + self.step_height;
        self.survey(world, entity, body.position, reach);
        body.heading = input.heading.unwrap_or(body.heading);
        body.is_crouched = input.crouch || body.is_crouched && self.is_under_a_roof();
        self.accelerate(body, input, seconds);

        let parts = (body.velocity.length() * seconds / (self.radius() / 2.0)).ceil().max(1.0);
        let mut feet = DVec3::ZERO;
        for _ in 0..parts as u32 {
            feet += body.velocity * (seconds / parts);
            self.collide(&mut feet, body);
        }
        body.position += feet;
    }

    fn hear(&mut self, world: &World, event: &Event) {
        self.solids.hear(world, event);
    }

    fn follow(&mut self, world: &World) {
        self.solids.follow(world);
    }
}

/// Positions are from where the step began.
impl Character {
    fn radius(&self) -> f64 {
        self.radius.max(0.05)
    }

    fn take_off(&self) -> f64 {
        (2.0 * self.gravity * self.jump_height).sqrt()
    }

    fn is_walkable(&self, normal: DVec3) -> bool {
        normal.y >= libm::cos(self.max_slope.to_radians()) - 1e-6
    }

    fn survey(&mut self, world: &World, pawn: Entity, feet: DVec3, reach: f64) {
        let half = DVec3::new(self.radius(), self.height / 2.0, self.radius()) + reach;
        self.solids.gather(
            world,
            pawn,
            (feet, Bounds::around(feet + DVec3::Y * self.height / 2.0, half)),
            &mut self.around,
        );
    }

    fn accelerate(&self, body: &mut Body, input: &Input, seconds: f64) {
        let surface = self.around.water.into_iter().chain(self.sea_level).reduce(f64::max);
        let depth =
            surface.map_or(f64::NEG_INFINITY, |surface| surface - body.position.y - self.height * DRAUGHT);
        let (stride, is_leaping) = (input.stride.as_dvec3(), body.velocity.y > self.speed / 2.0 + SLOP);
        if depth > -SLOP && !is_leaping {
            let wish = (stride + DVec3::Y * f64::from(input.jump)).clamp_length_max(1.0) * (self.speed / 2.0);
            body.velocity = body.velocity.move_towards(wish, self.acceleration / 4.0 * seconds);
            // Water breaks a fall, and nobody swims out of it.
            body.velocity.y = body.velocity.y.max(-self.speed).min(depth.max(0.0) / seconds);
            body.stance = Stance::Swimming;
            if input.jump && depth < SLOP {
                (body.velocity.y, body.stance) = (self.take_off(), Stance::Falling);
            }
            return;
        }
        let is_walking = body.stance == Stance::Walking;
        let wish = stride.xz() * if body.is_crouched { self.speed / 2.0 } else { self.speed };
        let along = body
            .velocity
            .xz()
            .move_towards(wish, self.acceleration * seconds / if is_walking { 1.0 } else { 4.0 });
        let rise = match is_walking {
            true if input.jump && !body.is_crouched => self.take_off(),
            true => body.velocity.y.max(0.0),
            false => body.velocity.y - self.gravity * seconds,
        };
        body.velocity = DVec3::new(along.x, rise, along.y).clamp_length_max(TOP_SPEED);
        body.stance = if is_walking && rise == 0.0 { Stance::Walking } else { Stance::Falling };
    }

    fn collide(&self, feet: &mut DVec3, body: &mut Body) {
        let (height, mut is_carried) =
            (if body.is_crouched { self.crouched_height } else { self.height }, false);
        for _ in 0..PUSHES {
            let Some((normal, depth)) = self.overlap(*feet, height) else { break };
            is_carried |= self.is_walkable(normal);
            self.push(feet, body, normal, depth);
        }
        let snap = if body.stance == Stance::Walking { self.step_height } else { 0.0 };
        match self.floor(*feet, snap) {
            // One that jumps up a slope is lifted, and flies on.
            Some((rise, normal)) if self.is_walkable(normal) => {
                feet.y += if rise.abs() > SLOP { rise } else { 0.0 };
                is_carried = true;
            }
            Some((rise, normal)) if rise > SLOP => self.push(feet, body, normal, rise * normal.y),
            _ => {}
        }
        if is_carried && body.velocity.y <= 0.0 {
            body.velocity.y = 0.0;
        }
        if body.stance != Stance::Swimming {
            body.stance =
                if is_carried && body.velocity.y == 0.0 { Stance::Walking } else { Stance::Falling };
        }
    }

    /// Undoes an overlap. What is too steep to stand on pushes only sideways, so that it cannot be climbed.
    fn push(&self, feet: &mut DVec3, body: &mut Body, normal: DVec3, depth: f64) {
        let is_steep = normal.y > 0.0 && !self.is_walkable(normal);
        let way = if is_steep { normal.with_y(0.0).normalize_or(normal) } else { normal };
        *feet += way * (depth / way.dot(normal));
        let into = body.velocity.dot(way).min(0.0);
        body.velocity -= way * into;
        if way.y > 0.0 {
            body.velocity.y = body.velocity.y.min(0.0);
        }
    }

    /// The way out of the triangle that the capsule overlaps most, and how far that is.
    fn overlap(&self, feet: DVec3, height: f64) -> Option<(DVec3, f64)> {
        let (radius, here) = (self.radius(), Pose::IDENTITY);
        let (low, high) = (self.step_height + radius, height - radius);
        let axis = Segment::new(vector(feet + DVec3::Y * low.min(high)), vector(feet + DVec3::Y * high));
        let (lowest, highest) = (feet + DVec3::Y * low.min(high) - radius, feet + DVec3::Y * high + radius);
        let is_near = |[a, b, c]: &&[DVec3; 3]| {
            a.min(*b).min(*c).cmple(highest).all() && a.max(*b).max(*c).cmpge(lowest).all()
        };
        let overlaps = self.around.triangles.iter().filter(is_near).filter_map(|&corners| {
            let ClosestPoints::WithinMargin(own, other) =
                closest_points(&here, &axis, &here, &shape(corners), radius).ok()?
            else {
                return None;
            };
            let apart = DVec3::from_array((own - other).to_array());
            Some((apart.try_normalize()?, radius - apart.length()))
        });
        overlaps.filter(|&(_, depth)| depth > SLOP).max_by(|one, other| one.1.total_cmp(&other.1))
    }

    /// The highest surface from a step above the feet to `below` under them: its height over the feet, and its normal.
    fn floor(&self, feet: DVec3, below: f64) -> Option<(f64, DVec3)> {
        let top = self.step_height + SLOP;
        let ray = Ray::new(vector(feet + DVec3::Y * top), vector(DVec3::NEG_Y));
        let cast = |&corners| shape(corners).cast_local_ray_and_get_normal(&ray, top + below + SLOP, true);
        let hits = self.around.triangles.iter().filter_map(cast);
        let hit = hits.min_by(|one, other| one.time_of_impact.total_cmp(&other.time_of_impact))?;
        Some((top - hit.time_of_impact, DVec3::from_array(hit.normal.to_array())))
    }

    /// Whether a crouched body has no room to stand.
    fn is_under_a_roof(&self) -> bool {
        let mut heights = (1..=4)
            .map(|nth| self.crouched_height + (self.height - self.crouched_height) * f64::from(nth) / 4.0);
        heights.any(|height| self.overlap(DVec3::ZERO, height).is_some_and(|(normal, _)| normal.y < -0.1))
    }
}

fn shape(corners: [DVec3; 3]) -> Triangle {
    let [a, b, c] = corners.map(vector);
    Triangle::new(a, b, c)
}
