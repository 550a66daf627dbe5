//! The sources of a world, and what is remembered of each.

use cellstream_jobs::memory::{Handle, Pool, Tag};
use glam::DVec3;

use super::haunts::Haunts;
use super::{Gaze, Motion, Source, SourceError, Viewpoint};
use crate::pack::{ActorId, Settings, State};

/// The most places along a source's velocity that are prefetched.
const MAX_STRIDES: f64 = 4.0;

/// Names a source of one world. Once the source is removed, the id misses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(Handle<Placed>);

/// A place where a source may soon be.
#[derive(Debug)]
pub(in crate::stream) struct Forecast<'a> {
    pub viewpoint: Viewpoint<'a>,
    /// Zero for the source's likeliest.
    pub order: u8,
    /// Whether it stays put, so that its cells are worth keeping after the source has left them.
    pub is_lasting: bool,
}

/// A source that has passed its checks.
#[derive(Debug)]
struct Placed {
    source: Source,
    /// Cells are ranked from here. It catches up only when it is a margin behind, so that pacing back and
    /// forth while short of memory does not reorder them.
    anchor: DVec3,
    gaze: Gaze,
    /// What it is to become.
    destination: Option<Source>,
    haunts: Haunts,
}

impl Placed {
    fn viewpoint(&self) -> Viewpoint<'_> {
        Viewpoint { anchor: self.anchor, ..Viewpoint::of(&self.source) }
    }

    /// A destination stays hidden until it is committed.
    fn warm_up(&self) -> Option<Viewpoint<'_>> {
        let whole = Viewpoint::of(self.destination.as_ref()?);
        Some(Viewpoint { state: whole.state.min(State::Loaded), ..whole })
    }

    fn forecasts(&self, scale: &Scale) -> impl Iterator<Item = Forecast<'_>> {
        let Source { position, velocity, lookahead, goal, haunts, .. } = self.source;
        let way = velocity * lookahead.as_secs_f64();
        let strides = (way.length() / scale.stride).ceil().min(MAX_STRIDES);
        let ahead = (1..=strides as u8).map(move |nth| (position + way * (f64::from(nth) / strides), false));
        let lasting =
            goal.into_iter().chain(self.haunts.favourites().take(haunts.into())).map(|place| (place, true));
        let places = ahead.chain(lasting).filter(|(place, _)| place.is_finite());
        (0..).zip(places).map(|(order, (position, is_lasting))| Forecast {
            viewpoint: Viewpoint { position, anchor: position, ..self.viewpoint() },
            order,
            is_lasting,
        })
    }

    /// Returns whether its gaze has moved.
    fn arrive(&mut self, scale: &Scale) -> bool {
        let position = self.source.position;
        if ((self.anchor - position) * scale.axes).length_squared() > scale.slack.powi(2) {
            self.anchor = position;
        }
        self.haunts.visit(position, scale.stride);
        self.gaze.follow(position)
    }
}

/// The distances that matter in a world, in metres.
#[derive(Debug)]
struct Scale {
    /// How far an anchor may fall behind, along the axes that some grid measures.
    slack: f64,
    axes: DVec3,
    /// How far apart two places are before they want different cells.
    stride: f64,
}

impl Scale {
    fn of(settings: &Settings) -> Self {
        let grids = &settings.grids;
        Self {
            slack: grids.iter().map(|grid| grid.unload_margin).fold(f64::INFINITY, f64::min),
            axes: grids.iter().map(|grid| grid.flatten(DVec3::ONE)).fold(DVec3::ZERO, DVec3::max),
            stride: grids[0].loading_range.max(grids[0].cell_size),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Sources {
    placed: Pool<Placed>,
    scale: Scale,
    /// Since these were last cleared: one has changed at all, and one has changed by more than a motion.
    pub(in crate::stream) changed: bool,
    pub(in crate::stream) replaced: bool,
    /// Since it was last cleared: other detail may be wanted.
    pub(in crate::stream) glanced: bool,
}

impl Sources {
    pub(in crate::stream) fn new(settings: &Settings) -> Self {
        let placed = Pool::with_capacity(Tag::new("sources"), 16);
        Self { placed, scale: Scale::of(settings), changed: false, replaced: false, glanced: false }
    }

    /// Takes in the grids of a pack that has been mounted.
    pub(in crate::stream) fn rescale(&mut self, settings: &Settings) {
        self.scale = Scale::of(settings);
        self.touch();
    }

    pub(crate) fn add(&mut self, source: Source) -> Result<SourceId, SourceError> {
        source.check()?;
        let (anchor, haunts) = (source.position, Haunts::default());
        let mut placed = Placed { source, anchor, gaze: Gaze::at(anchor), destination: None, haunts };
        placed.arrive(&self.scale);
        self.touch();
        Ok(SourceId(self.placed.insert(placed)))
    }

    pub(crate) fn get(&self, id: SourceId) -> Option<&Source> {
        self.placed.get(id.0).map(|placed| &placed.source)
    }

    pub(crate) fn replace(&mut self, id: SourceId, source: Source) -> Result<(), SourceError> {
        source.check()?;
        let placed = self.placed.get_mut(id.0).ok_or(SourceError::Unknown)?;
        if placed.source != source {
            placed.source = source;
            placed.arrive(&self.scale);
            self.touch();
        }
        Ok(())
    }

    pub(crate) fn apply(&mut self, id: SourceId, motion: Motion) -> Result<(), SourceError> {
        motion.check()?;
        let placed = self.placed.get_mut(id.0).ok_or(SourceError::Unknown)?;
        self.changed |= shift(placed, motion, &self.scale, &mut self.glanced);
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: SourceId) -> Option<Source> {
        self.touch();
        self.placed.remove(id.0).map(|placed| placed.source)
    }

    /// Sets what a source is to become, and returns what that was.
    pub(crate) fn prepare(
        &mut self,
        id: SourceId,
        next: Option<Source>,
    ) -> Result<Option<Source>, SourceError> {
        next.iter().try_for_each(Source::check)?;
        self.touch();
        Ok(std::mem::replace(&mut self.placed.get_mut(id.0).ok_or(SourceError::Unknown)?.destination, next))
    }

    /// Moves each source that follows an actor to where `find` says that it is.
    pub(crate) fn follow(&mut self, find: impl Fn(ActorId) -> Option<Motion>) {
        for placed in self.placed.values_mut() {
            if let Some(motion) = placed.source.follow.and_then(&find).filter(|motion| motion.check().is_ok())
            {
                self.changed |= shift(placed, motion, &self.scale, &mut self.glanced);
            }
        }
    }

    /// Each source, and each destination.
    pub(in crate::stream) fn viewpoints(&self) -> impl Iterator<Item = Viewpoint<'_>> {
        let all = self.placed.iter().flat_map(|(_, placed)| [Some(placed.viewpoint()), placed.warm_up()]);
        all.flatten().filter(|viewpoint| viewpoint.state > State::Unloaded)
    }

    /// Where each source is that activates cells.
    pub(crate) fn activating(&self) -> impl Iterator<Item = DVec3> {
        let all = self.placed.iter().map(|(_, placed)| placed.viewpoint());
        all.filter(|viewpoint| viewpoint.state == State::Activated).map(|viewpoint| viewpoint.position)
    }

    /// Those of the sources and destinations that want detail, each with its resolution.
    pub(in crate::stream) fn gazes(&self) -> impl Iterator<Item = (Gaze, f64)> {
        let all = self.placed.iter().flat_map(|(_, placed)| {
            let ahead = placed.warm_up().map(|viewpoint| (Gaze::at(viewpoint.position), viewpoint));
            [(placed.gaze, placed.viewpoint())].into_iter().chain(ahead)
        });
        let looking = all.filter(|(_, it)| it.state > State::Unloaded && it.source.resolution > 0.0);
        looking.map(|(gaze, viewpoint)| (gaze, viewpoint.source.resolution))
    }

    pub(in crate::stream) fn viewpoint(&self, id: SourceId) -> Option<Viewpoint<'_>> {
        self.placed.get(id.0).map(Placed::viewpoint)
    }

    pub(in crate::stream) fn destination(&self, id: SourceId) -> Option<Viewpoint<'_>> {
        self.placed.get(id.0)?.warm_up()
    }

    /// Where sources may soon be.
    pub(in crate::stream) fn forecasts(&self) -> impl Iterator<Item = Forecast<'_>> {
        let placed = self.placed.iter().map(|(_, placed)| placed);
        placed
            .filter(|it| it.viewpoint().state > State::Unloaded)
            .flat_map(|placed| placed.forecasts(&self.scale))
    }

    /// How far apart two places are before they want different cells.
    pub(in crate::stream) fn stride(&self) -> f64 {
        self.scale.stride
    }

    fn touch(&mut self) {
        (self.changed, self.replaced, self.glanced) = (true, true, true);
    }
}

/// Returns whether that is a change.
fn shift(placed: &mut Placed, motion: Motion, scale: &Scale, glanced: &mut bool) -> bool {
    let source = &mut placed.source;
    let before = (source.position, source.velocity, source.facing);
    let after = (motion.position, motion.velocity, motion.facing.or(source.facing));
    (source.position, source.velocity, source.facing) = after;
    *glanced |= placed.arrive(scale);
    before != after
}
