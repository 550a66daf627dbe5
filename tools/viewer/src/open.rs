//! Starts a world on a pack or an unpacked folder, and finds a first view of it.

use std::sync::Arc;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::jobs::Scheduler;
use cellstream::pack::{Bounds, CellInfo, NestedPack, Pack, PackError};
use cellstream::{CellId, Provider, World};
use cellstream_cook::Cooker;

use crate::camera::Camera;
use crate::{Error, Options};

/// Where `cellstream cook` keeps its work, within a world folder.
const CACHE: &str = ".cellstream-cache";
/// The farthest that the camera starts from what it looks at, in metres.
const FARTHEST: f64 = 80.0;

pub(crate) fn open(options: &Options) -> Result<(World, Camera), Error> {
    let (path, jobs) = (&options.world, Scheduler::builder().build().map_err(Error::Threads)?);
    let cooker = if path.join("world.toml").exists() {
        Cooker::new(&jobs).cache(path.join(CACHE))
    } else if path.is_file() {
        Cooker::new(&jobs)
    } else {
        return start(options, &jobs, Arc::new(Pack::open(path)?), Pack::open_nested);
    };
    let unpacked = cooker.live(path)?.current();
    unpacked.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    start(options, &jobs, unpacked, |unpacked, nested| unpacked.open_nested(nested))
}

fn start<P: Provider + 'static>(
    options: &Options,
    jobs: &Scheduler,
    base: Arc<P>,
    open_nested: impl Fn(&P, &NestedPack) -> Result<Pack, PackError>,
) -> Result<(World, Camera), Error> {
    let builder = World::builder(jobs).memory_budget(options.memory).device_budget(options.gpu_memory);
    let mut world = builder.build(base.clone())?;
    for nested in &base.settings().mounts {
        world.mount_as(&nested.name, open_nested(&base, nested)?, nested.at)?;
    }
    let (eye, target) = options.at.map_or_else(|| overlook(&*base), |eye| (eye, eye + DVec3::NEG_Z));
    Ok((world, Camera::looking(eye, options.look.unwrap_or(target))))
}

/// An eye, and the point that it looks at: the whole of a small world, or else the cell that is nearest to the middle.
/// The middle itself may be empty.
fn overlook(base: &impl Provider) -> (DVec3, DVec3) {
    let cells = (0..base.counts().cells as u32).map(|cell| base.cell(CellId(cell)));
    let cells = cells.filter(|cell| !cell.bounds.is_empty());
    let whole: Bounds = cells.clone().map(|cell| cell.bounds).collect();
    let rank = |cell: &CellInfo<'_>| {
        let is_on_first_grid = cell.place.is_some_and(|place| place.grid.index() == 0);
        (!is_on_first_grid, cell.bounds.centre().xz().distance(whole.centre().xz()) as u64)
    };
    let focus = match cells.min_by_key(rank) {
        None => Bounds::point(DVec3::ZERO),
        Some(_) if whole.size().length() < FARTHEST => whole,
        Some(cell) => cell.bounds,
    };
    let distance = focus.size().length().clamp(1.0, FARTHEST);
    (focus.centre().with_y(focus.max.y) + DVec3::new(0.0, 0.25, 1.0) * distance, focus.centre())
}
