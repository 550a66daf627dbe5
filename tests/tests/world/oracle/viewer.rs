//! What a source reaches, worked out with other geometry than the engine's.

use cellstream::glam::{DAffine3, DQuat, DVec2, DVec3, Vec3Swizzles};
use cellstream::pack::{Bounds, Grid, GridId, Settings};
use cellstream::{Shape, Source, State};

/// A source's settings, where the oracle can read them.
#[derive(Clone, Debug)]
pub(crate) struct Viewer {
    pub at: DVec3,
    /// Where cells are ranked from.
    pub anchor: DVec3,
    /// In degrees to the left of -z.
    pub yaw: f64,
    pub enabled: bool,
    pub range: Option<f64>,
    pub range_scale: f64,
    pub state: State,
    pub priority: i32,
    pub resolution: f64,
    pub only_grid: Option<GridId>,
    pub only_proxies: Option<Vec<GridId>>,
    pub lobes: Vec<Lobe>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lobe {
    pub angle: f64,
    pub yaw: f64,
    pub offset: DVec3,
    pub range_scale: f64,
}

const SPHERE: Lobe = Lobe { angle: 360.0, yaw: 0.0, offset: DVec3::ZERO, range_scale: 1.0 };

fn turn(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

impl Viewer {
    /// A viewer with the defaults of a source.
    pub(crate) fn at(at: DVec3) -> Self {
        Self {
            at,
            anchor: at,
            yaw: 0.0,
            enabled: true,
            range: None,
            range_scale: 1.0,
            state: State::Activated,
            priority: 0,
            resolution: 935.0,
            only_grid: None,
            only_proxies: None,
            lobes: Vec::new(),
        }
    }

    pub(crate) fn source(&self) -> Source {
        let shape =
            |it: &Lobe| Shape::sector(it.angle).yaw(it.yaw).offset(it.offset).range_scale(it.range_scale);
        let source = Source::at(self.at).facing(turn(self.yaw) * DVec3::NEG_Z).enabled(self.enabled);
        let source = source.resolution(self.resolution);
        let source = source.state(self.state).priority(self.priority).range_scale(self.range_scale);
        let source = self.range.into_iter().fold(source, Source::range).shapes(self.lobes.iter().map(shape));
        let source = self.only_proxies.clone().into_iter().fold(source, Source::proxies);
        self.only_grid.into_iter().fold(source, |source, grid| source.grids([grid]))
    }

    /// Whether it streams a grid of `pack`, in a world of these settings.
    pub(super) fn streams(&self, grid: &Grid, pack: &Settings, world: &Settings) -> bool {
        let id = world.find_grid(&grid.name).unwrap();
        let chosen = match (grid.proxy_of, &self.only_proxies, self.only_grid) {
            (Some(_), Some(proxies), _) => proxies.contains(&id),
            (_, _, None) => grid.proxy_of != Some(Default::default()),
            (Some(of), None, Some(only)) => {
                pack.find_grid(&world.grids[only.index()].name).is_some_and(|own| of.contains(own))
            }
            (None, _, Some(only)) => only == id,
        };
        chosen && self.enabled && self.state > State::Unloaded
    }

    /// Whether it reaches a box of a pack with `slack` to spare, which widens a sphere or, for a sector, the box.
    pub(super) fn reaches(&self, bounds: Bounds, grid: &Grid, to_pack: DAffine3, slack: f64) -> bool {
        let range = self.range.unwrap_or(grid.loading_range);
        let range = self.range_scale * if grid.is_proxy() { range.max(grid.loading_range) } else { range };
        if self.lobes.is_empty() { &[SPHERE] } else { &self.lobes[..] }.iter().any(|lobe| {
            let (centre, radius) =
                (to_pack.transform_point3(self.at + turn(self.yaw) * lobe.offset), range * lobe.range_scale);
            if lobe.angle == 360.0 {
                return grid.flatten(centre.clamp(bounds.min, bounds.max) - centre).length()
                    <= radius + slack;
            }
            let (min, max) = (bounds.min - slack - centre, bounds.max + slack - centre);
            let height = grid.flatten(DVec3::ZERO.clamp(min, max)).y;
            let facing = to_pack.transform_vector3(turn(self.yaw + lobe.yaw) * DVec3::NEG_Z);
            distance_within_sector(min.xz(), max.xz(), facing.xz(), lobe.angle).hypot(height) <= radius
        })
    }
}

/// From the origin to the part of a box that lies within a sector.
fn distance_within_sector(min: DVec2, max: DVec2, facing: DVec2, angle: f64) -> f64 {
    if DVec2::ZERO.clamp(min, max) == DVec2::ZERO {
        return 0.0;
    }
    let corners = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
    // Each half of a sector is convex, so two cuts leave the part of the box that lies within it.
    let halves = [1.0, -1.0].map(|side: f64| {
        let edge = DVec2::from_angle(side * angle.to_radians() / 2.0).rotate(facing);
        cut(&cut(&corners, facing.perp() * side), edge.perp() * -side)
    });
    let distances = halves.iter().flat_map(|half| sides(half)).map(|(from, to)| {
        let along = (-from.dot(to - from) / from.distance_squared(to).max(1e-30)).clamp(0.0, 1.0);
        from.lerp(to, along).length()
    });
    distances.fold(f64::INFINITY, f64::min)
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The part of a convex polygon on the side of the origin that `normal` points to.
fn cut(polygon: &[DVec2], normal: DVec2) -> Vec<DVec2> {
    let kept = sides(polygon).flat_map(|(from, to)| {
        let (start, end) = (from.dot(normal), to.dot(normal));
        let crossing = ((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end)));
        [(start >= 0.0).then_some(from), crossing]
    });
    kept.flatten().collect()
}
