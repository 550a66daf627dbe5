//! `cellstream nav`.

mod export;
mod picture;

use std::path::PathBuf;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::nav::{Mesh, NavError, Request, SizeId, Tile};
use cellstream::pack::{Bounds, Pack};
use cellstream::{Source, World};
use clap::value_parser;
use export::Export;
use serde::Serialize;

use crate::console::{Format, Outcome, counted, row};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::options::{Streaming, Threads, coordinates};
use crate::script::{self, Player, Stage, Way};

/// How far around the middle of a pack is loaded at most, unless the command says, in metres.
const RANGE: f64 = 512.0;

/// Export or draw a pack's navmesh, try a path on it, or ask why a place has none
///
/// It loads the mesh around a point as a game would, and prints how much there is.
#[derive(Debug, clap::Args)]
pub(crate) struct Nav {
    /// A folder that `cook` has written, from a world with a [nav] table
    pack: PathBuf,
    /// Write the mesh to a file that ends in .obj, .gltf or .glb
    #[arg(long, value_name = "FILE", value_parser = Export::parse)]
    export: Option<Export>,
    /// Draw the mesh from above, with a colour for each island, and the path
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The longer side of that picture, in pixels
    #[arg(long, value_name = "N", default_value_t = 1600, value_parser = value_parser!(u32).range(64..=8192))]
    pixels: u32,
    /// Find a path from this point
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "to")]
    from: Option<DVec3>,
    /// To this one
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<DVec3>,
    /// Say why this point is on the mesh or is not
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    why: Option<DVec3>,
    /// Load around this point [default: that of --why, the path's middle, or the pack's]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    at: Option<DVec3>,
    /// And this far, in metres [default: 512, or as far as the path's ends and 128 more]
    #[arg(long, value_name = "METRES", value_parser = value_parser!(u32).range(1..=100_000))]
    range: Option<u32>,
    /// The size of agent [default: the first]
    #[arg(long, value_name = "NAME")]
    size: Option<String>,
    /// Play this script first, for its layers, obstacles, links and generated land
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    #[command(flatten)]
    streaming: Streaming,
    #[command(flatten)]
    threads: Threads,
}

fn point(text: &str) -> std::result::Result<DVec3, &'static str> {
    let numbers = coordinates(text).and_then(|numbers| <[f64; 3]>::try_from(numbers).ok());
    numbers.map(DVec3::from).ok_or("write three numbers with commas between them, such as `120,0,-40.5`")
}

impl Nav {
    pub(super) fn run(self, format: Format) -> Result {
        let (jobs, pack) = (self.threads.for_streaming()?, std::sync::Arc::new(Pack::open(&self.pack)?));
        let settings = pack.settings().nav.as_ref().ok_or(NavError::NoNavigation)?;
        let known = || settings.sizes.iter().map(|size| &*size.name);
        let find = |name: &String| {
            settings.find_size(name).ok_or_else(|| Error::unknown("there is no agent size", name, known()))
        };
        let (size, source) = (self.size.as_ref().map_or(Ok(SizeId(0)), find)?, self.source(pack.bounds()));

        let steps = script::read(self.script.as_deref(), &Stage::Packed(pack.clone()))?;
        let mut player = Player::new(Host::new(self.streaming.world(&jobs).build(pack)?, jobs), format);
        player.play(steps)?;
        player.host.world.add_source(source).expect("its coordinates have been checked");
        player.host.settle();

        let (world, mesh) = (&player.host.world, player.host.world.navmesh(size)?);
        let path = self.from.zip(self.to).map(|(from, to)| Way::find(mesh, &Request::new(from, to)));
        self.export.iter().try_for_each(|export| export.write(mesh))?;
        self.png.iter().try_for_each(|file| picture::draw(mesh, path.as_ref(), self.pixels, file))?;
        let why = self.why.map(|point| why(world, size, point)).transpose()?;
        format.print(&Survey::of(mesh, world, path, why))?;
        player.host.finish()
    }

    fn source(&self, pack: Bounds) -> Source {
        let ends = self.from.zip(self.to);
        let middle = ends.map(|(from, to)| from.midpoint(to)).or((!pack.is_empty()).then(|| pack.centre()));
        let at = self.at.or(self.why).or(middle).unwrap_or_default();
        let needed =
            [self.from, self.to, self.why].into_iter().flatten().map(|it| it.xz().distance(at.xz()) + 128.0);
        Source::at(at).range(self.range.map_or(needed.fold(RANGE, f64::max), f64::from))
    }
}

fn why(world: &World, size: SizeId, point: DVec3) -> Result<String> {
    let verdict = world.explain_navmesh(size, point)?;
    Ok(verdict.map_or("the ground there is not loaded".into(), |verdict| verdict.to_string()))
}

#[derive(Debug, Serialize)]
struct Survey {
    tiles: usize,
    polygons: usize,
    islands: usize,
    square_metres: f64,
    shortfall_bytes: usize,
    path: Option<Way>,
    why: Option<String>,
}

impl Survey {
    fn of(mesh: &Mesh, world: &World, path: Option<Way>, why: Option<String>) -> Self {
        Self {
            tiles: mesh.tiles().filter(|tile| !tile.is_empty()).count(),
            polygons: mesh.polygons().count(),
            islands: mesh.polygons().map(|polygon| polygon.island() as usize + 1).max().unwrap_or(0),
            square_metres: mesh.tiles().map(Tile::walkable_area).fold(0.0, |sum, area| sum + area),
            shortfall_bytes: world.stats().shortfall_bytes,
            path,
            why,
        }
    }
}

impl Outcome for Survey {
    fn lines(&self) -> Vec<String> {
        let [tiles, polygons, islands] =
            [(self.tiles, "tile"), (self.polygons, "polygon"), (self.islands, "island")]
                .map(|(n, what)| counted(n, what));
        let mut lines = vec![row(
            "navmesh",
            format_args!("{:.0} m² in {islands}, {polygons} and {tiles}", self.square_metres),
        )];
        lines.extend(
            (self.shortfall_bytes > 0)
                .then(|| row("left out", "some of it; raise `--memory`, or lower `--range`")),
        );
        lines.extend(self.path.iter().flat_map(Way::lines).chain(self.why.iter().map(|why| row("why", why))));
        lines
    }
}
