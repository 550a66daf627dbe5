use std::fs;

use cellstream::pack::Kind;
use cellstream::{AssetId, Source, World};
use cellstream_cook::{BuildError, Builder, CellView, Cooker, Output};

use crate::site::{Site, counts, jobs};

const ACTORS: &str = "id = 'a', mesh = 'mat.obj', position = [20, 0, 20]
id = 'b', mesh = 'rock.obj', position = [900, 0, 20]";

/// Counts triangles. It has a version and a setting.
struct Tally(u32, &'static str);

impl Builder for Tally {
    fn name(&self) -> &str {
        "tally"
    }

    fn version(&self) -> u32 {
        self.0
    }

    fn settings(&self) -> Vec<u8> {
        self.1.into()
    }

    fn build(&self, cell: CellView<'_>) -> Result<Vec<u8>, BuildError> {
        let mut count = 0;
        cell.actors().try_for_each(|actor| actor.triangles(|_| count += 1))?;
        if self.1.is_empty() { Err("no unit".into()) } else { Ok(format!("{count}{}", self.1).into()) }
    }

    fn outputs(&self) -> Vec<Output> {
        vec![Output::new("tallies")]
    }

    fn finish(
        &self,
        _: &str,
        results: &mut dyn Iterator<Item = (CellView<'_>, Vec<u8>)>,
    ) -> Result<Vec<u8>, BuildError> {
        Ok(results.flat_map(|(_, bytes)| bytes).collect())
    }
}

#[test]
fn a_game_reads_attachments_with_their_cells_and_outputs_as_roots() {
    let (site, jobs) = (Site::new("", ACTORS), jobs(0));
    let (_, pack) = site.cook_with(Cooker::new(&jobs).builder(Tally(1, ";")));
    let mut world = World::builder(&jobs).build(pack).unwrap();
    world.add_source(Source::at([0.0; 3])).unwrap();
    world.request(AssetId::named("tallies")).unwrap();
    world.settle(|_, _| {});
    let read = |name| world.asset(AssetId::of(Kind::File, name)).map(|asset| asset.bytes());
    assert_eq!((read("main/L0/0,0#tally"), read("main/L0/14,0#tally")), (Some(&b"2;"[..]), None));
    assert_eq!(world.asset(AssetId::named("tallies")).unwrap().bytes(), b"2;4096;");
}

#[test]
fn a_cell_is_built_again_when_any_input_changes() {
    let (site, jobs) = (Site::new("", ACTORS), jobs(0));
    let cook =
        |tally| counts(&site.cook_with(Cooker::new(&jobs).builder(tally).cache(site.path("cache"))).0)[0];
    assert_eq!([cook(Tally(1, ";")), cook(Tally(1, ";"))], [(2, 0), (0, 2)]);
    assert_eq!([cook(Tally(2, ";")), cook(Tally(1, ","))], [(2, 0), (2, 0)]);
    site.actors(&format!("{ACTORS}, tags = ['new']"));
    assert_eq!(cook(Tally(1, ";")), (1, 1));
    site.paint([9, 9, 9]);
    assert_eq!(cook(Tally(1, ";")), (1, 1));
}

#[test]
fn neither_the_cache_nor_the_job_count_changes_a_byte() {
    let settings = "grid = [{ name = 'main', cell_size = 64, loading_range = 100, proxy = 'near' }]
        proxy_layer = [{ name = 'near', cell_size = 128, loading_range = 900, parent = 'far' },
        { name = 'far', cell_size = 2048, loading_range = 2000, style = 'approximated' }]
        minimap = {}";
    let site = Site::new(settings, ACTORS);
    let cook = |workers, cache: &str| {
        let (cooked, _) =
            site.cook_with(Cooker::new(&jobs(workers)).builder(Tally(1, ";")).cache(site.path(cache)));
        let warned = cooked.warnings.iter().any(|warning| warning.message.contains("cache"));
        (site.index(), counts(&cooked).iter().map(|count| count.1).sum::<usize>(), warned)
    };
    site.cook_with(Cooker::new(&jobs(0)).builder(Tally(1, ";")));
    let clean = site.index();
    assert!(cook(3, "cache") == (clean.clone(), 0, false), "cold");
    assert!(cook(1, "cache") == (clean.clone(), 7, false), "warm");

    let entries = walkdir::WalkDir::new(site.path("cache")).into_iter().flatten();
    let entries = Vec::from_iter(entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()));
    for (nth, path) in entries.iter().enumerate() {
        let mut bytes = fs::read(path).unwrap();
        match nth % 3 {
            0 => bytes[0] ^= 1,
            1 => bytes.truncate(nth),
            _ => bytes = fs::read(&entries[(nth + 1) % entries.len()]).unwrap(),
        }
        fs::write(path, bytes).unwrap();
    }
    assert!(cook(2, "cache") == (clean.clone(), 0, false), "damaged");
    assert!(cook(0, "cache") == (clean.clone(), 7, false), "mended");
    assert!(cook(0, "world/all.mtl") == (clean.clone(), 0, true), "unwritable");
    assert!(cook(0, "pack/cache") == (clean, 0, true), "in the pack");
}

#[test]
fn failures_name_the_builder_and_the_cell() {
    let (site, jobs) = (Site::new("", ACTORS), jobs(0));
    let with = |unit| Cooker::new(&jobs).builder(Tally(1, unit));
    site.refuses(with(""), "`tally` failed on the cell `main/L0/0,0`: no unit (and 1 more failed)");
    site.refuses(with(";").builder(Tally(2, ";")), "two builders are named `tally`");
    site.write("assets/all.toml", "asset = [{ id = 'tallies', file = 'all.mtl' }]");
    site.refuses(with(";"), "that id is taken");
}
