//! A cook with an importer and a builder of the studio's own, and a game that reads what they make.
//!
//! ```text
//! cargo run --release --example pipeline
//! ```

use std::error::Error;
use std::fs;
use std::path::Path;

use cellstream::jobs::Scheduler;
use cellstream::pack::Kind;
use cellstream::{AssetId, Source, World};
use cellstream_cook::graph::{Content, Importer, Objects};
use cellstream_cook::{BuildError, Builder, CellView, Cooker};

/// Makes an asset of each line `id: text` of `signs.txt`.
struct Signs;

impl Importer for Signs {
    fn name(&self) -> &str {
        "signs"
    }

    fn version(&self) -> u32 {
        1
    }

    fn import(&self, world: &Path, objects: &mut Objects<'_>) -> Result<(), BuildError> {
        for line in fs::read_to_string(world.join("signs.txt"))?.lines() {
            let (id, text) = line.split_once(':').ok_or_else(|| format!("`{line}` has no colon"))?;
            objects.add(id, Content::bytes(text.trim().to_uppercase()));
        }
        Ok(())
    }
}

/// Gives each cell a list of its actors, which loads with it.
struct Roster;

impl Builder for Roster {
    fn name(&self) -> &str {
        "roster"
    }

    fn version(&self) -> u32 {
        1
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        Ok(Vec::from_iter(cell.actors().map(|actor| actor.id())).join(", ").into())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (jobs, folder) = (Scheduler::builder().build()?, tempfile::tempdir()?);
    let (source, pack) = (folder.path().join("world"), folder.path().join("pack"));
    fs::create_dir_all(source.join("actors"))?;
    fs::write(source.join("world.toml"), "")?;
    fs::write(source.join("signs.txt"), "north: to the mill\nsouth: to the sea")?;
    fs::write(source.join("actors/post.toml"), "id = 'post'\nassets = ['north']")?;
    Cooker::new(&jobs).importer(Signs).builder(Roster).cook(&source, &pack)?;

    let mut world = World::builder(&jobs).mount(pack)?;
    world.add_source(Source::at([0.0; 3]))?;
    world.settle(|_, _| {});
    let (cell, _) = world.cells().next().ok_or("no cell has loaded")?;
    let text = |id| world.asset(id).map(|asset| String::from_utf8_lossy(asset.bytes()));
    let roster = AssetId::of(Kind::File, &format!("{}#roster", world.cell_name(cell)));
    let read = [AssetId::named("north"), AssetId::named("south"), roster].map(text);
    println!("the sign that is placed, the one that is not, and the cell's roster: {read:?}");
    assert_eq!(read, [Some("TO THE MILL".into()), None, Some("post".into())]);
    Ok(())
}

#[test]
fn it_runs() -> Result<(), Box<dyn Error>> {
    main()
}
