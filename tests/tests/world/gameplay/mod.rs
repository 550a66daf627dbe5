//! Schedules, spawners, markers and smart objects.

mod markers;
mod model;
mod objects;
mod packs;
mod schedules;
mod spawners;

use cellstream::entity::{Entity, Placement};
use cellstream::gameplay::Policy;
use cellstream::pack::Value;
use cellstream::persist::Save;
use cellstream::{ActorId, Event, Source, SourceId, State};
use cellstream_tests::{Host, Site};

use crate::{play, site};

const FAR: f64 = 5000.0;
const SETTINGS: &str = "
conditions = ['wanted']
layer = [{ name = 'day' }, { name = 'night' }, { name = 'open', initial = 'activated' }]
component.person = { persist = true, fields = { hp = 'u32', task = 'string' } }
component.loot = { persist = true, fields = { item = 'asset', keeper = 'soft_actor' } }
schedule = [{ name = 'day', layers = ['day'] }, { name = 'night', layers = ['night'] }]
";

/// With these further `settings`, and the prefab `guard`, which has a hat.
fn town(settings: &str) -> Site {
    let site = site();
    site.write("world.toml", format!("{SETTINGS}{settings}"));
    site.asset("armour", "armour", "");
    let body = "id = 'body', tags = ['person'], assets = ['armour'], components.person.hp = 100";
    let hat = "id = 'hat', position = [0, 2, 0], components.person.hp = 1";
    site.write("prefabs/guard.toml", format!("spawnable = true\nactor = [{{ {body} }}, {{ {hat} }}]"));
    site
}

/// The actors that are activated once the world has settled.
fn cast(host: &mut Host) -> Vec<String> {
    host.settle();
    host.actors(State::Activated)
}

fn visit(host: &mut Host, player: SourceId, x: f64) -> Vec<String> {
    host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
    cast(host)
}

fn standard(host: &mut Host, name: &str) -> Vec<String> {
    host.world.schedule(name, Policy::Standard).unwrap();
    cast(host)
}

fn at(x: f64) -> Placement {
    Placement::at([x, 0.0, 0.0])
}

fn entity(host: &Host, name: &str) -> Entity {
    host.world.entities().find(ActorId::named(name)).unwrap_or_else(|| panic!("`{name}` is not loaded"))
}

/// Moves a loaded actor through its column.
fn push(host: &mut Host, name: &str, x: f64) {
    let entity = entity(host, name);
    *host.world.entities_mut().placement_mut(entity).unwrap() = at(x);
}

fn x_of(host: &Host, name: &str) -> f64 {
    host.world.placement(name).unwrap().position.x
}

fn hp(host: &mut Host, name: &str) -> Value {
    let recall = host.world.recall([name]);
    host.world.wait_for_recalls();
    let hp = host.world.field(name, "person", "hp").unwrap();
    host.world.end_recall(recall);
    hp
}

fn set_hp(host: &mut Host, name: &str, hp: u32) {
    host.world.set_field(name, "person", "hp", &Value::U32(hp)).unwrap();
}

fn saved(host: &mut Host) -> Save {
    Save::from_bytes(&host.world.snapshot().to_bytes()).unwrap()
}

/// Another run of the game, which has loaded what this one would save and has not settled yet.
fn resumed(host: &mut Host, site: &Site, x: f64) -> (Host, SourceId) {
    let mut again = Host::plain(site).changing();
    assert_eq!(again.world.load(saved(host)).unwrap(), []);
    let player = again.add(Source::at([x, 0.0, 0.0]));
    (again, player)
}
