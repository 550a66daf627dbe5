//! Reads a script, and follows it on paper so that every mistake shows before anything plays.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;

use cellstream::glam::{DVec3, Vec3Swizzles};
use cellstream::pack::{GridId, Pack};
use cellstream::{AssetId, Shape, Source, State};
use cellstream_cook::Diagnostics;
use cellstream_cook::table::{self, Item, Table, nearest};
use indicatif::HumanCount;

use super::Step;
use crate::console::{sample, tell};
use crate::error::{Error, Result};
use crate::host::FRAMES_PER_SECOND;

/// The most frames that a script's `frames` and `move` steps may take together: a day of game time.
const MAX_FRAMES: u32 = 24 * 60 * 60 * FRAMES_PER_SECOND;
const MAX_METRES: f64 = 1e9;
const COORDINATES: RangeInclusive<f64> = -MAX_METRES..=MAX_METRES;
const STATES: &[(&str, State)] =
    &[("unloaded", State::Unloaded), ("loaded", State::Loaded), ("activated", State::Activated)];

/// The steps of the script at `path`, or all its mistakes.
pub(crate) fn read(path: &Path, pack: &Pack) -> Result<Vec<Step>> {
    let mut diagnostics = Diagnostics::new();
    let steps = diagnostics.open(path).and_then(|text| {
        let (sources, requested) = Default::default();
        let mut reader =
            Reader { pack, diagnostics: &diagnostics, sources, requested, frames_left: MAX_FRAMES };
        table::read(&diagnostics, text, |script| {
            let Some(steps) = script.optional("step") else {
                diagnostics
                    .warning(script.location(), "the script has no steps")
                    .help("head each with `[[step]]`");
                return Vec::new();
            };
            steps.tables(|step| reader.step(step))
        })
    });
    let Some(steps) = steps else { return Err(Error::Mistakes(diagnostics)) };
    tell::diagnostics(&diagnostics);
    Ok(steps)
}

/// What the steps read so far leave behind.
struct Reader<'a> {
    pack: &'a Pack,
    diagnostics: &'a Diagnostics,
    /// Each source, with its position unless that was at fault.
    sources: HashMap<String, Option<DVec3>>,
    requested: HashSet<AssetId>,
    frames_left: u32,
}

/// Gives nothing for a step that is at fault, or that changes nothing.
type ReadStep<R> = fn(&mut R, &mut Table<'_>) -> Option<Step>;

impl Reader<'_> {
    fn step(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let readers: [(&str, ReadStep<Self>); _] = [
            ("source", Self::source),
            ("move", Self::travel),
            ("remove_source", Self::remove_source),
            ("request", Self::request),
            ("release", Self::release),
            ("layer", Self::layer),
            ("frames", Self::frames),
            ("settle", |_, _| Some(Step::Settle)),
            ("report", |_, _| Some(Step::Report)),
        ];
        let Some(read) = step.required("do").and_then(|kind| kind.choice(&readers)) else {
            step.ignore_other_keys();
            return None;
        };
        read(self, step)
    }

    fn source(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = step.required("name").and_then(Item::name);
        let at = step.required("at").and_then(|at| at.vector_in(COORDINATES));
        let range = step.optional("range").and_then(|range| range.number_in(0.0..=MAX_METRES));
        let state = step.optional("state").and_then(|state| state.choice(STATES));
        let grids = step.optional("grids").map(|grids| grids.list(|grid| self.grid(grid)));
        let priority = step.optional("priority").and_then(Item::integer);
        let sector = sector(step);
        self.sources.insert(name?.into(), at);

        let source = Source::at(at?);
        let source = range.into_iter().fold(source, Source::range);
        let source = state.into_iter().fold(source, Source::state);
        let source = grids.into_iter().fold(source, Source::grids);
        let source = priority.into_iter().fold(source, Source::priority);
        let source = sector.into_iter().fold(source, |it, (facing, shape)| it.facing(facing).shapes([shape]));
        Some(Step::Source { name: name?.into(), source })
    }

    fn travel(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = step.required("name").and_then(|name| self.known_source(name));
        let to = step.required("to").and_then(|to| to.vector_in(COORDINATES));
        let speed = step.required("speed").and_then(|item| Some((item, positive(item, "speed")?)));
        let from = self.sources.insert(name?.into(), to).flatten();

        let (from, to, (item, speed)) = (from?, to?, speed?);
        let frames = (from.distance(to) * f64::from(FRAMES_PER_SECOND) / speed).ceil();
        let frames =
            self.spend(frames as u64, item, "raise the speed, or jump there with a `source` step")?;
        Some(Step::Move { name: name?.into(), from, to, frames })
    }

    fn remove_source(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = self.known_source(step.required("name")?)?;
        self.sources.remove(name);
        Some(Step::RemoveSource { name: name.into() })
    }

    /// The world counts requests, but a script is one requester.
    fn request(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let root = self.root(step.required("asset")?)?;
        self.requested.insert(root).then_some(Step::Request(root))
    }

    fn release(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let item = step.required("asset")?;
        let root = self.root(item)?;
        if !self.requested.remove(&root) {
            self.diagnostics
                .warning(item.location(), "this root is not requested here, so nothing is released");
            return None;
        }
        Some(Step::Release(root))
    }

    fn layer(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (item, state) = (step.required("name"), step.required("state").and_then(|it| it.choice(STATES)));
        let settings = self.pack.settings();
        let known = settings.layers.iter().map(|layer| &*layer.name);
        let layer = resolve(item?, "the pack has no runtime layer", |name| settings.find_layer(name), known);
        Some(Step::Layer(layer?, state?))
    }

    fn frames(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let count = step.required("count")?;
        self.spend(count.integer()?, count, "use `settle` to wait until loading ends").map(Step::Frames)
    }

    fn spend(&mut self, frames: u64, cause: Item<'_>, remedy: &str) -> Option<u32> {
        let allowed = u32::try_from(frames).ok().filter(|&frames| frames <= self.frames_left);
        match allowed {
            Some(frames) => self.frames_left -= frames,
            None => {
                let limit = HumanCount(MAX_FRAMES.into());
                cause.error(format!("this takes the script past its limit of {limit} frames")).help(remedy);
            }
        }
        allowed
    }

    fn known_source<'t>(&self, item: Item<'t>) -> Option<&'t str> {
        let find = |name| self.sources.contains_key(name).then_some(name);
        resolve(item, "at this step there is no source", find, self.sources.keys().map(String::as_str))
    }

    fn grid(&self, item: Item<'_>) -> Option<GridId> {
        let settings = self.pack.settings();
        let known = settings.grids.iter().map(|grid| &*grid.name);
        resolve(item, "the pack has no grid", |name| settings.find_grid(name), known)
    }

    fn root(&self, item: Item<'_>) -> Option<AssetId> {
        let find = |name| Some(AssetId::named(name)).filter(|&id| self.pack.find_root(id).is_some());
        let known = self.pack.roots().map(|root| self.pack.root(root).name);
        resolve(item, "the pack has no root asset", find, known)
    }
}

/// What `find` makes of the name in `item`; or an error that starts with `lack` and draws on `known`.
fn resolve<'t, 'k, T>(
    item: Item<'t>,
    lack: &str,
    find: impl FnOnce(&'t str) -> Option<T>,
    known: impl Iterator<Item = &'k str>,
) -> Option<T> {
    let name = item.name()?;
    find(name).or_else(|| {
        let mut known: Vec<_> = known.collect();
        known.sort_unstable();
        let choices =
            || format!("the choices are {}", sample(known.iter().map(|known| format!("`{known}`"))));
        let meant = nearest(name, known.iter().copied()).map(|meant| format!("did you mean `{meant}`?"));
        item.error(format!("{lack} `{name}`"))
            .maybe_help(meant.or_else(|| (!known.is_empty()).then(choices)));
        None
    })
}

fn sector(step: &mut Table<'_>) -> Option<(DVec3, Shape)> {
    let (facing, angle) = (step.optional("facing"), step.optional("sector"));
    if let Some(alone) = facing.xor(angle) {
        alone
            .error("`facing` and `sector` go together")
            .help("give both a direction and the full angle, or neither");
    }
    let facing = facing.and_then(|item| {
        let facing =
            Some(item.vector_in(COORDINATES)?).filter(|facing| facing.xz().try_normalize().is_some());
        if facing.is_none() {
            item.error("`facing` has no direction along the ground").help("y is up, so give it an x or a z");
        }
        facing
    });
    let angle = angle.and_then(|item| item.number_in(0.0..=360.0).and_then(|_| positive(item, "sector")));
    Some((facing?, Shape::sector(angle?)))
}

fn positive(item: Item<'_>, key: &str) -> Option<f64> {
    let number = item.number()?;
    if number <= 0.0 {
        item.error(format!("`{key}` takes a number above 0, not `{number}`"));
        return None;
    }
    Some(number)
}
