//! Colliders that come and go with their cells, in `rapier3d`. The world is 8,000 km from zero, where an `f32` counts in half
//! metres, so physics has an origin of its own, which follows the ball.
//!
//! ```text
//! cargo run --release --example physics
//! ```

use std::collections::HashMap;
use std::error::Error;
use std::fs;
use std::time::Duration;

use cellstream::entity::{Actor, Entity};
use cellstream::glam::DVec3;
use cellstream::jobs::Scheduler;
use cellstream::pack::ColliderShape;
use cellstream::{Event, Source, World};
use cellstream_cook::Cooker;
use rapier3d::prelude::*;

const START: DVec3 = DVec3::new(8e6, 0.0, -8e6);
/// How far the ball gets from the origin of physics before that is moved, in metres.
const LEASH: f32 = 100.0;

struct Physics {
    world: PhysicsWorld,
    origin: DVec3,
    colliders: HashMap<Entity, Vec<ColliderHandle>>,
}

fn narrow(vector: DVec3) -> Vector {
    Vector::from_array(vector.as_vec3().into())
}

fn wide(vector: Vector) -> DVec3 {
    DVec3::from(vector.to_array().map(f64::from))
}

impl Physics {
    fn hear(&mut self, world: &World, event: Event) {
        match event {
            Event::BeginPlay(batch) => {
                for (entity, actor) in world.entities_of(batch).zip(world.actors(batch).iter()) {
                    let shapes = Vec::from_iter(self.shapes(world, actor));
                    self.colliders.insert(
                        entity,
                        shapes.into_iter().map(|shape| self.world.colliders.insert(shape)).collect(),
                    );
                }
            }
            Event::EndPlay(batch, _) => {
                for handle in
                    world.entities_of(batch).filter_map(|entity| self.colliders.remove(&entity)).flatten()
                {
                    self.world.remove_collider(handle);
                }
            }
            _ => {}
        }
    }

    /// One for each copy, with its turn and its scale worked into its corners.
    fn shapes<'a>(&self, world: &'a World, actor: Actor<'a>) -> impl Iterator<Item = ColliderBuilder> {
        let collider = actor.collider().and_then(|id| world.asset(id)?.collider());
        actor.copies().filter_map(move |copy| {
            let corners =
                collider?.positions().iter().map(|&corner| narrow(copy.transform_vector3(corner.into())));
            let shape = match collider?.shape() {
                ColliderShape::Box | ColliderShape::Hull => {
                    ColliderBuilder::convex_hull(&Vec::from_iter(corners))?
                }
                _ => ColliderBuilder::trimesh(corners.collect(), collider?.triangles().into()).ok()?,
            };
            Some(shape.translation(narrow(copy.translation - self.origin)))
        })
    }

    fn shift_origin(&mut self, by: Vector) {
        self.origin += wide(by);
        self.world
            .bodies
            .iter_mut()
            .for_each(|(_, body)| body.set_translation(body.translation() - by, false));
        for (_, fixed) in self.world.colliders.iter_mut().filter(|(_, collider)| collider.parent().is_none())
        {
            fixed.set_translation(fixed.translation() - by);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (jobs, folder) = (Scheduler::builder().build()?, tempfile::tempdir()?);
    let (source, pack) = (folder.path().join("world"), folder.path().join("pack"));
    let slab = |nth: u32| {
        let position = (START + DVec3::new(f64::from(nth) * 50.0, -1.0, 0.0)).to_array();
        format!(
            "[[actor]]\nid = 'slab {nth}'\nposition = {position:?}\nextent = [26, 1, 26]\ncollider = 'box'\n"
        )
    };
    fs::create_dir_all(source.join("actors"))?;
    fs::write(source.join("world.toml"), "")?;
    fs::write(source.join("actors/road.toml"), String::from_iter((0..40).map(slab)))?;
    Cooker::new(&jobs).cook(&source, &pack)?;

    let mut world = World::builder(&jobs).mount(pack)?;
    let mut physics = Physics { world: PhysicsWorld::new(), origin: START, colliders: HashMap::new() };
    let thrown = RigidBodyBuilder::dynamic().translation(Vector::Y).linvel(Vector::X * 40.0);
    let (ball, _) = physics.world.insert(thrown, ColliderBuilder::ball(0.5));
    let source = world.add_source(Source::at(START).blocking(true))?;
    world.settle(|world, event| physics.hear(world, event));

    let mut position = START;
    for _ in 0..1800 {
        physics.world.step();
        let local = physics.world.bodies[ball].translation();
        position = physics.origin + wide(local);
        if local.length() > LEASH {
            physics.shift_origin(local.round());
        }
        world.move_source(source, position)?;
        world.update(Duration::from_secs(1) / 60);
        while let Some(event) = world.next_event() {
            physics.hear(&world, event);
        }
        // These frames take no time, so the ball could outrun the disk.
        world.catch_up(|world, event| physics.hear(world, event));
    }
    let (rolled, colliders) = (position - START, physics.world.colliders.len());
    println!(
        "the ball has rolled {:.0} m, is at a height of {:.2} m, and has {colliders} colliders around it",
        rolled.x, rolled.y
    );
    assert!(rolled.x > 500.0 && rolled.y > 0.4 && colliders < 15);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
