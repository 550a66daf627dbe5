//! Has villagers stroll about the demo's world, and about generated land beside it.

use std::fmt;

use cellstream::entity::Placement;
use cellstream::glam::DVec3;
use cellstream::nav::{Gait, Mesh, Progress, Searcher, SizeId, Walker};
use cellstream::pack::{Bounds, Kind};
use cellstream::procgen::{Blueprint, Landscape, Layout, Relief, Scatter};
use cellstream::{ActorId, AssetId, NavPolicy, SourceId};
use fastrand::Rng;
use serde::Serialize;

use crate::error::Result;
use crate::host::{FRAMES_PER_SECOND, Host};

const VILLAGERS: usize = 40;
const SECONDS: u32 = 15;
/// How far from the camera they start, and how far they go at a time, in metres.
const GREEN: f64 = 24.0;
const ERRAND: f64 = 12.0;
const SIZE: SizeId = SizeId(0);

/// What the villagers did at one place.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Stroll {
    metres: f64,
    arrivals: u32,
}

#[derive(Debug, Serialize)]
pub(crate) struct Strolls {
    villagers: usize,
    authored: Stroll,
    generated: Stroll,
}

impl Strolls {
    /// Takes the camera to the middle of the `land`, and then out of it. Frames do not keep to the clock.
    pub(crate) fn take(host: &mut Host, camera: SourceId, land: Bounds) -> Result<Self> {
        let authored = stroll(host, camera, land.centre(), "villager")?;
        let oak = Blueprint::new().model(AssetId::of(Kind::Model, "models/oak.obj"));
        let wilds = Landscape::new(Layout::named("wilds")).relief(Relief::default().heights(-30.0..=30.0));
        host.world.add_generator(wilds.scatter(Scatter::new("oak", oak, 0.01).batched()).reserve(land))?;
        host.world.set_nav_policies(&[NavPolicy::Window(camera, 80.0)])?;
        let generated = stroll(host, camera, land.centre().with_x(land.max.x + 500.0), "settler")?;
        Ok(Self { villagers: VILLAGERS, authored, generated })
    }
}

fn stroll(host: &mut Host, camera: SourceId, middle: DVec3, name: &str) -> Result<Stroll> {
    host.world.move_source(camera, middle).expect("the land is finite");
    host.settle();
    let (mut rng, mut searcher) = (Rng::with_seed(1), Searcher::default());
    let mut near = |mesh: &Mesh, point: DVec3, radius| {
        let from = mesh.nearest(point, [GREEN, 4.0, GREEN])?;
        searcher.random_point(mesh, (&from, radius), mesh.filter(), || rng.f64()).map(|spot| spot.position())
    };
    let middle = middle.with_y(host.world.terrain_height(middle).unwrap_or(middle.y));
    let mut villagers = Vec::<ActorId>::new();
    for nth in 0..VILLAGERS {
        let start = near(host.world.navmesh(SIZE)?, middle, GREEN).unwrap_or(middle);
        villagers.push(host.world.spawn(&format!("{name}{nth}"), Some("villager"), Placement::at(start))?);
    }
    host.settle();

    let mut stroll = Stroll::default();
    for _ in 0..SECONDS * FRAMES_PER_SECOND {
        for (nth, &villager) in villagers.iter().enumerate() {
            let world = &mut host.world;
            let Some(entity) = world.entities().find(villager) else { continue };
            let progress = world.walker(entity).map(Walker::progress);
            stroll.metres +=
                world.walker(entity).map_or(0.0, |it| it.velocity().length()) / f64::from(FRAMES_PER_SECOND);
            stroll.arrivals += u32::from(progress == Some(Progress::Arrived));
            if matches!(progress, None | Some(Progress::Arrived | Progress::Blocked)) {
                let from = world.entities().placement(entity).map_or(middle, |it| it.position);
                let target = near(world.navmesh(SIZE)?, from, ERRAND);
                world.walk(entity, (SIZE, Gait::new(1.1 + 0.02 * nth as f64)), target)?;
            }
        }
        host.frame();
    }
    Ok(stroll)
}

impl fmt::Display for Strolls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { villagers, authored, generated } = self;
        write!(
            f,
            "{villagers} walk {:.0} m on authored land and {:.0} m on generated land,",
            authored.metres, generated.metres
        )?;
        write!(f, " and arrive {} times", authored.arrivals + generated.arrivals)
    }
}
