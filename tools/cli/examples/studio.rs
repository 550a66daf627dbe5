//! A studio's own `cellstream`: every command, with one more transformer and one more builder.
//!
//! ```text
//! cargo run --release --example studio -- cook WORLD -o PACK
//! ```

use std::process::ExitCode;

use cellstream_cook::{BuildError, Builder, CellEdit, CellView, Cooker, Transformer};

/// Keeps the designers' placeholders out of the game.
struct StripBlockouts;

impl Transformer for StripBlockouts {
    fn name(&self) -> &str {
        "strip_blockouts"
    }

    fn transform(&self, cell: &mut CellEdit<'_>) -> Result<(), BuildError> {
        cell.strip(|actor| actor.tags().any(|tag| tag == "blockout"));
        Ok(())
    }
}

/// Gives each cell a list of its actors.
struct Roster;

impl Builder for Roster {
    fn name(&self) -> &str {
        "roster"
    }

    fn version(&self) -> u32 {
        1
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        Ok(Vec::from_iter(cell.actors().map(|actor| actor.id())).join("\n").into())
    }
}

fn extend(cooker: Cooker<'_>) -> Cooker<'_> {
    cooker.transformer(StripBlockouts).builder(Roster)
}

fn main() -> ExitCode {
    cellstream_cli::run(std::env::args_os(), extend)
}

#[test]
fn its_cook_strips_blockouts_and_attaches_rosters() {
    use cellstream::pack::{AssetId, Kind};

    let folder = tempfile::tempdir().unwrap();
    let [world, pack] = ["world", "pack"].map(|name| folder.path().join(name).display().to_string());
    std::fs::create_dir_all(format!("{world}/actors")).unwrap();
    std::fs::write(format!("{world}/world.toml"), "").unwrap();
    let actors = "actor = [{ id = 'well' }, { id = 'box', tags = ['blockout'] }]";
    std::fs::write(format!("{world}/actors/all.toml"), actors).unwrap();
    assert_eq!(cellstream_cli::run(["studio", "cook", &world, "-o", &pack], extend), ExitCode::SUCCESS);

    let jobs = cellstream::jobs::Scheduler::builder().build().unwrap();
    let mut game = cellstream::World::builder(&jobs).mount(pack).unwrap();
    game.add_source(cellstream::Source::at([0.0; 3])).unwrap();
    game.settle(|_, _| {});
    let (cell, _) = game.cells().next().unwrap();
    let name = format!("{}#roster", game.cell(cell).name(game.settings()));
    assert_eq!(game.asset(AssetId::of(Kind::File, &name)).unwrap().bytes(), b"well");
}
