//! A studio's own `cellstream`: every command, with one more transformer.
//!
//! ```text
//! cargo run --release --example studio -- cook WORLD -o PACK
//! ```

use std::process::ExitCode;

use cellstream_cook::{BuildError, CellEdit, Cooker, Transformer};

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

fn extend(cooker: Cooker<'_>) -> Cooker<'_> {
    cooker.transformer(StripBlockouts)
}

fn main() -> ExitCode {
    cellstream_cli::run(std::env::args_os(), extend)
}

#[test]
fn its_cook_strips_blockouts() {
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
    assert_eq!(game.entities().ids(), [cellstream::ActorId::named("well")]);
}
