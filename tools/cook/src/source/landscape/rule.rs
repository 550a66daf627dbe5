//! Scatters by rule.
//!
//! The plane is ruled into squares of one copy's area, counted from the world's origin. Each square offers
//! one place, drawn from the seed and the square's coordinates alone; the other keys only accept or refuse it.

use cellstream::pack::ActorId;
use glam::{DAffine3, DQuat, DVec2, DVec3, I64Vec2};

use super::ground::{Ground, Region};
use super::raster::Raster;
use super::scatter::Stance;
use super::{Heading, Site};
use crate::source::files::read_path;
use crate::source::limits::{MAX_DENSITY, MAX_METRES, MAX_SCALE, MIN_DENSITY};
use crate::source::names::Name;
use crate::source::table::{Item, Table};

/// Squares that one job tries.
const RUN: usize = 4096;

#[derive(Debug)]
pub(super) struct Rule {
    /// Copies a square metre.
    density: f64,
    region: Option<Region>,
    seed: Option<i64>,
    /// In degrees.
    slope: [f64; 2],
    height: [f64; 2],
    scale: [f64; 2],
    random_yaw: bool,
    pub mask: Option<Name>,
    mask_region: Option<Region>,
}

impl Rule {
    pub(super) const KEYS: [&str; 9] =
        ["density", "region", "seed", "slope", "height", "scale", "random_yaw", "mask", "mask_region"];

    pub(super) fn read(table: &mut Table<'_>, has_terrain: bool) -> Option<Self> {
        let density = table.required("density").and_then(|item| item.number_in(MIN_DENSITY..=MAX_DENSITY));
        let region = if has_terrain { table.optional("region") } else { table.required("region") };
        let region = region.map_or(has_terrain.then_some(None), |item| read_region(item).map(Some));
        let mut limits = |key, range| {
            let item = table.optional(key)?;
            if !has_terrain {
                item.error(format!("`{key}` limits the ground, and this scatter has no `terrain`"))
                    .help(format!("name a terrain, or remove `{key}`"));
                return None;
            }
            item.interval_in(range)
        };
        let (slope, height) = (limits("slope", 0.0..=90.0), limits("height", -MAX_METRES..=MAX_METRES));
        let scale = table.optional("scale").and_then(|item| {
            let range = 0.0..=MAX_SCALE;
            if item.is_list() { item.interval_in(range) } else { item.number_in(range).map(|both| [both; 2]) }
        });
        let seed = table.optional("seed").and_then(Item::integer);
        let random_yaw = table.optional("random_yaw").and_then(Item::boolean);
        let mask = table.optional("mask").and_then(read_path);
        let mask_region = table.optional("mask_region").and_then(read_region);
        Some(Self {
            density: density?,
            region: region?,
            seed,
            slope: slope.unwrap_or([0.0, 90.0]),
            height: height.unwrap_or([f64::MIN, f64::MAX]),
            scale: scale.unwrap_or([1.0; 2]),
            random_yaw: random_yaw.unwrap_or(true),
            mask,
            mask_region,
        })
    }

    /// The copies, row by row, in runs.
    pub(super) fn apply(
        &self,
        heading: &Heading,
        ground: Ground<'_>,
        stance: Stance,
        site: &mut Site<'_, '_>,
    ) -> Option<Vec<Vec<DAffine3>>> {
        let (wanted, covered) = (self.region.or(ground.region())?, ground.region().or(self.region)?);
        let region = Region { min: wanted.min.max(covered.min), max: wanted.max.min(covered.max) };
        if !region.min.cmplt(region.max).all() {
            return Some(Vec::new());
        }
        let side = self.density.sqrt().recip();
        let first = (region.min / side).floor();
        let count = (region.max / side).ceil() - first;
        site.scatter(heading, count.element_product())?;
        let mask = match &self.mask {
            Some(name) => Some((Raster::load(name, None, site)?, self.mask_region.unwrap_or(covered))),
            None => None,
        };

        let seed = self.seed.map_or_else(|| ActorId::named(&heading.id.text).into(), i64::cast_unsigned);
        let [flattest, steepest] = self.slope.map(|degrees| DVec2::from_angle(degrees.to_radians()).x);
        let copy_in = |square: I64Vec2| {
            let [x, z, chance, turn, size] = draw(seed, square);
            let at = (square.as_dvec2() + DVec2::new(x, z)) * side;
            let is_inside = at.cmpge(region.min).all() && at.cmplt(region.max).all();
            if !is_inside || mask.as_ref().is_some_and(|(mask, over)| chance >= shade(mask, *over, at)) {
                return None;
            }
            let footing = ground.footing(at).filter(|footing| {
                (steepest..=flattest).contains(&footing.normal.y)
                    && (self.height[0]..=self.height[1]).contains(&footing.height)
            })?;
            let copy = DAffine3::from_scale_rotation_translation(
                DVec3::splat(self.scale[0] + (self.scale[1] - self.scale[0]) * size),
                DQuat::from_rotation_y(if self.random_yaw { turn * std::f64::consts::TAU } else { 0.0 }),
                DVec3::new(at.x, 0.0, at.y),
            );
            Some(stance.stand(copy, footing))
        };

        let (first, count) = (first.as_i64vec2(), count.as_i64vec2());
        let total = count.element_product();
        Some(site.jobs.map(&Vec::from_iter((0..total).step_by(RUN)), |&start| {
            let squares =
                (start..total).take(RUN).map(|nth| first + I64Vec2::new(nth % count.x, nth / count.x));
            squares.filter_map(copy_in).collect()
        }))
    }
}

/// Reads two opposite corners.
fn read_region(item: Item<'_>) -> Option<Region> {
    const FORM: &str = "two corners, `[[x, z], [x, z]]`";
    let corner = |item: Item<'_>| item.pair(FORM, |item| item.number_in(-MAX_METRES..=MAX_METRES));
    if !item.is_list_of_lists() {
        item.error(format!("`{}` takes {FORM}", item.key()));
        return None;
    }
    let [one, other] = item.pair(FORM, corner)?.map(DVec2::from);
    Some(Region { min: one.min(other), max: one.max(other) })
}

/// From 0 for black to 1 for white: the pixel at `at` of a mask that lies over `over`. It is black outside.
fn shade(mask: &Raster, over: Region, at: DVec2) -> f64 {
    let along = (at - over.min) / (over.max - over.min);
    if !(along.cmpge(DVec2::ZERO).all() && along.cmple(DVec2::ONE).all()) {
        return 0.0;
    }
    let pixel = (along * mask.size.as_dvec2()).as_uvec2().min(mask.size - 1);
    f64::from(mask.samples[(pixel.y * mask.size.x + pixel.x) as usize]) / f64::from(u16::MAX)
}

/// Numbers from 0 up to 1 that depend on nothing else. This is SplitMix64, written out so that no update of
/// a library moves a tree.
fn draw<const N: usize>(seed: u64, square: I64Vec2) -> [f64; N] {
    let mix = |state: u64| {
        let bits = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ (bits >> 31)
    };
    let mut state = mix(mix(seed) ^ square.x.cast_unsigned()) ^ square.y.cast_unsigned();
    [(); N].map(|()| {
        state = mix(state);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    })
}
