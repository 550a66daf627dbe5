//! State that outlives cells.

mod lives;
mod model;
mod patches;
mod rovers;
mod unloaded;

use bytemuck::{Pod, Zeroable};
use cellstream::entity::{Entity, Flag, Placement, Text};
use cellstream::pack::{Kind, Value};
use cellstream::persist::Save;
use cellstream::{ActorId, Source, SourceId, State};
use cellstream_tests::{Host, Site};

use crate::{play, site};

const SETTINGS: &str = "
layer = [{ name = 'night' }]
[component.door]
persist = true
fields = { open = 'bool', hp = 'f32', label = 'string' }
[component.mood]
fields = { anger = 'u32' }
";
const HP: &str = "components.door = { hp = 100 }\n";
const FAR: f64 = 5000.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Door {
    open: Flag,
    hp: f32,
    label: Text,
}
cellstream::component!(Door = "door" { open, hp, label });

/// A gate and a cart at the origin, a vault far away, and a wagon to spawn. Each has an asset of its own name.
fn village() -> Site {
    let site = site();
    site.write("world.toml", SETTINGS);
    for (name, x) in [("gate", 0.0), ("cart", 10.0), ("vault", FAR)] {
        site.asset(name, name, "");
        site.actor(
            name,
            x,
            &format!("assets = ['{name}']\ntags = ['{name}', 'all']\ncomponents.mood = {{}}\n{HP}"),
        );
    }
    site.asset("wheel", "wheel", "");
    let wheel = format!("id = 'wheel'\nposition = [1, 0, 0]\nassets = ['wheel']\ntags = ['all']\n{HP}");
    site.write(
        "prefabs/wagon.toml",
        format!("spawnable = true\n[[actor]]\n{wheel}\n[[actor]]\nid = 'seat'\n{HP}"),
    );
    site
}

/// Returns the actors that are activated there.
fn visit(host: &mut Host, player: SourceId, x: f64) -> Vec<String> {
    host.world.move_source(player, [x, 0.0, 0.0]).unwrap();
    host.settle();
    host.actors(State::Activated)
}

fn at(x: f64) -> Placement {
    Placement::at([x, 0.0, 0.0])
}

fn entity(host: &Host, name: &str) -> Entity {
    host.world.entities().find(ActorId::named(name)).unwrap_or_else(|| panic!("`{name}` is not loaded"))
}

fn hp(host: &Host, name: &str) -> f32 {
    let Ok(Value::F32(hp)) = host.world.field(name, "door", "hp") else {
        panic!("`{name}` has no hp at hand")
    };
    hp
}

fn set_hp(host: &mut Host, name: &str, hp: f32) {
    host.world.set_field(name, "door", "hp", &Value::F32(hp)).unwrap();
}

/// The names of the resident `[[asset]]` entries, sorted.
fn entries(host: &Host) -> Vec<&str> {
    let mut names =
        Vec::from_iter(host.world.assets().filter(|it| it.kind() == Kind::Entry).map(|it| it.name()));
    names.sort_unstable();
    names
}

/// What is left of the world's state once it has been through a file's bytes.
fn saved(host: &mut Host) -> Save {
    Save::from_bytes(&host.world.snapshot().to_bytes()).unwrap()
}
