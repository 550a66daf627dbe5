//! Loads one root asset by id, and lists all that came with it.
//!
//! ```text
//! cargo run --release --example request -- PACK ID
//! ```

use std::error::Error;

use cellstream::jobs::Scheduler;
use cellstream::{AssetId, Event, World};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (pack, name) = arguments.next().zip(arguments.next()).ok_or("name a pack and a root asset")?;
    let mut world = World::builder(&Scheduler::builder().build()?).mount(pack)?;

    let root = AssetId::named(&name);
    world.request(root)?;
    world.settle(|world, event| {
        if let Event::AssetReady(id) = event
            && let Some(asset) = world.asset(id)
        {
            println!("{:>10} {}", asset.bytes().len(), asset.name());
        }
    });
    if let Some(failure) = world.failures().next() {
        return Err(failure.to_string().into());
    }
    println!("`{name}` is ready, with {} bytes resident in all", world.stats().resident_bytes);
    Ok(())
}
