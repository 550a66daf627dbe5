//! A host with an ECS of its own, `hecs`. An actor is there while it is in play, and what the game has done to it goes back as
//! that ends, so that it outlives its cell.
//!
//! ```text
//! cargo run --release --example own_ecs
//! ```

use std::collections::HashMap;
use std::error::Error;
use std::fs;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{Binding, Entity};
use cellstream::jobs::Scheduler;
use cellstream::{Event, Source, World};
use cellstream_cook::Cooker;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Health {
    hp: f32,
}

cellstream::component!(Health = "health" { hp });

struct Game {
    ecs: hecs::World,
    twins: HashMap<Entity, hecs::Entity>,
    health: Binding<Health>,
}

impl Game {
    fn hear(&mut self, world: &mut World, event: Event) {
        match event {
            Event::BeginPlay(batch) => {
                for entity in world.entities_of(batch) {
                    let (place, health) =
                        (world.entities().placement(entity), world.entities().get(entity, self.health));
                    self.twins.extend(
                        place.zip(health).map(|(&place, &health)| (entity, self.ecs.spawn((place, health)))),
                    );
                }
            }
            Event::EndPlay(batch, _) => {
                for entity in Vec::from_iter(world.entities_of(batch)) {
                    let Some(twin) = self.twins.remove(&entity) else { continue };
                    if let (Ok(last), Some(kept)) =
                        (self.ecs.remove_one(twin), world.entities_mut().get_mut(entity, self.health))
                    {
                        *kept = last;
                    }
                    self.ecs.despawn(twin).expect("it has been spawned");
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (jobs, folder) = (Scheduler::builder().build()?, tempfile::tempdir()?);
    let (source, pack) = (folder.path().join("world"), folder.path().join("pack"));
    fs::create_dir_all(source.join("actors"))?;
    fs::write(source.join("world.toml"), "component.health = { persist = true, fields.hp = 'f32' }")?;
    fs::write(source.join("actors/troll.toml"), "id = 'troll'\ncomponents.health.hp = 100")?;
    Cooker::new(&jobs).cook(&source, &pack)?;

    let mut world = World::builder(&jobs).mount(pack)?;
    let mut game = Game { ecs: hecs::World::new(), twins: HashMap::new(), health: world.bind()? };
    let (player, mut met) = (world.add_source(Source::at([0.0; 3]))?, Vec::new());
    for x in [0.0, 5000.0, 0.0] {
        world.move_source(player, [x, 0.0, 0.0])?;
        world.settle(|world, event| game.hear(world, event));
        for health in game.ecs.query_mut::<&mut Health>() {
            println!("at {x} m there is a troll with {} hp, which takes a blow", health.hp);
            met.push(health.hp);
            health.hp -= 30.0;
        }
    }
    assert_eq!(met, [100.0, 70.0]);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
