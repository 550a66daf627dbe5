//! Streaming sources: the points around which cells are wanted.

mod gaze;
mod haunts;
mod probe;
mod roster;
mod wedge;

use std::time::Duration;

pub(super) use gaze::Gaze;
use glam::{DVec3, Vec3Swizzles};
pub(super) use probe::{Probe, Reach, Viewpoint};
pub use roster::SourceId;
pub(super) use roster::{Forecast, Sources};

use crate::pack::{ActorId, Coverage, GridId, GridSet, Preset, Shape, State};

/// A point, such as a player or a camera, that brings in the cells around it.
/// Each field has a method of its name that sets it.
///
/// ```
/// use cellstream::{Shape, Source, State};
///
/// let cutscene = Source::at([900.0, 0.0, -40.0]).range(50.0).state(State::Loaded).priority(-1);
/// // A scope that sees three times as far, and a small bubble round the player's feet.
/// let sniper = Source::at([0.0, 0.0, 0.0])
///     .facing([1.0, 0.0, 0.0])
///     .shapes([Shape::sector(20.0).range_scale(3.0), Shape::SPHERE.range(30.0)]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is documented on the method that sets it")]
pub struct Source {
    pub position: DVec3,
    pub velocity: DVec3,
    pub facing: Option<DVec3>,
    pub enabled: bool,
    pub follow: Option<ActorId>,
    pub goal: Option<DVec3>,
    pub lookahead: Duration,
    pub haunts: u8,
    pub resolution: f64,
    pub coverage: Coverage,
}

/// Where it is.
impl Source {
    /// A source at rest that activates the cells of every grid, out to that grid's loading range.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self {
            position: position.into(),
            velocity: DVec3::ZERO,
            facing: None,
            enabled: true,
            follow: None,
            goal: None,
            lookahead: Duration::from_secs(2),
            haunts: 2,
            resolution: 935.0,
            coverage: Coverage::default(),
        }
    }

    /// Puts it somewhere else.
    pub fn position(self, position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets its velocity, in metres a second. What it will reach sooner loads sooner.
    pub fn velocity(self, velocity: impl Into<DVec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// Turns it. What is ahead loads sooner, and its shapes turn with it about y. Unturned, they face -z.
    pub fn facing(self, direction: impl Into<DVec3>) -> Self {
        Self { facing: Some(direction.into()), ..self }
    }

    /// Switches it on or off. One that is off wants nothing.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Has it take the position of an actor, and face along that actor's +z, whenever the actor is loaded.
    /// [`ActorId::owned`] gives the id of a mount's actor.
    pub fn follow(self, actor: ActorId) -> Self {
        Self { follow: Some(actor), ..self }
    }
}

/// What it prefetches, into memory that nothing else wants.
impl Source {
    /// Names a place that it is heading for.
    pub fn goal(self, goal: impl Into<DVec3>) -> Self {
        Self { goal: Some(goal.into()), ..self }
    }

    /// Sets how far ahead of its velocity it looks. The default is two seconds.
    pub fn lookahead(self, lookahead: Duration) -> Self {
        Self { lookahead, ..self }
    }

    /// Sets how many of the places that it visits most often are kept ready. The default is two.
    pub fn haunts(self, haunts: u8) -> Self {
        Self { haunts, ..self }
    }
}

/// What it wants.
impl Source {
    /// Sets how many pixels a metre covers at a distance of one: the height of the view in pixels, over twice the
    /// tangent of half its angle. A level of detail is wanted where the one before would be out by a pixel.
    ///
    /// The default of 935 suits 1,080 pixels over 60°. Zero wants no detail.
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// Sets all that the methods below do.
    pub fn coverage(self, coverage: Coverage) -> Self {
        Self { coverage, ..self }
    }

    /// Takes the coverage of a preset, which [`Settings::find_preset`](crate::pack::Settings::find_preset) gives.
    pub fn preset(self, preset: &Preset) -> Self {
        self.coverage(preset.coverage.clone())
    }

    /// Sets how far it streams cells in. Where sources overlap, the highest state wins.
    pub fn state(mut self, state: State) -> Self {
        self.coverage.state = state;
        self
    }

    /// Cells of a source with a higher priority load first and are evicted last, at any distance.
    /// The default is zero.
    pub fn priority(mut self, priority: i32) -> Self {
        self.coverage.priority = priority;
        self
    }

    /// Replaces each grid's loading range, in metres. It never shortens that of a proxy layer.
    pub fn range(mut self, range: f64) -> Self {
        self.coverage.range = Some(range);
        self
    }

    /// Multiplies every range, those of proxy layers included.
    pub fn range_scale(mut self, scale: f64) -> Self {
        self.coverage.range_scale = scale;
        self
    }

    /// Keeps it to these grids, and to the proxy layers that stand for them.
    pub fn grids(mut self, grids: impl IntoIterator<Item = GridId>) -> Self {
        self.coverage.grids = GridSet::from_iter(grids);
        self
    }

    /// Keeps it off these grids.
    pub fn exclude_grids(mut self, grids: impl IntoIterator<Item = GridId>) -> Self {
        self.coverage.grids = self.coverage.grids & !GridSet::from_iter(grids);
        self
    }

    /// Has it stream exactly these proxy layers.
    pub fn proxies(mut self, layers: impl IntoIterator<Item = GridId>) -> Self {
        self.coverage.proxies = Some(GridSet::from_iter(layers));
        self
    }

    /// Has it reach what any of these shapes does, and not all round.
    pub fn shapes(mut self, shapes: impl IntoIterator<Item = Shape>) -> Self {
        self.coverage.shapes = Vec::from_iter(shapes);
        self
    }

    /// Sets whether a late cell close to it is a [`Lag::Blocking`](crate::Lag::Blocking).
    pub fn blocking(mut self, blocking: bool) -> Self {
        self.coverage.blocking = blocking;
        self
    }

    fn check(&self) -> Result<(), SourceError> {
        Motion { position: self.position, velocity: self.velocity, facing: self.facing }.check()?;
        if let Some(goal) = self.goal.filter(|goal| !goal.is_finite()) {
            return Err(SourceError::NotFinite(goal));
        }
        if !(0.0..=1e9).contains(&self.resolution) {
            return Err(SourceError::Coverage("a source's resolution must be from 0 to 10⁹"));
        }
        self.coverage.fault().map_or(Ok(()), |fault| Err(SourceError::Coverage(fault)))
    }

    /// The way that its shapes face: along the ground, and of length one.
    fn heading(&self) -> DVec3 {
        let ground = self.facing.and_then(|facing| facing.xz().try_normalize());
        ground.map_or(DVec3::NEG_Z, |ground| DVec3::new(ground.x, 0.0, ground.y))
    }
}

/// What changes of a source from frame to frame. A bare position converts to one at rest.
///
/// ```
/// # fn frame(world: &mut cellstream::World, player: cellstream::SourceId) -> Result<(), cellstream::SourceError> {
/// use cellstream::Motion;
///
/// world.move_source(player, Motion::to([12.0, 0.0, 5.0]).velocity([4.0, 0.0, 0.0]).facing([1.0, 0.0, 0.0]))
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Motion {
    position: DVec3,
    velocity: DVec3,
    facing: Option<DVec3>,
}

impl Motion {
    /// To rest at `position`, facing as before.
    pub fn to(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), velocity: DVec3::ZERO, facing: None }
    }

    /// As [`Source::velocity`].
    pub fn velocity(self, velocity: impl Into<DVec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// As [`Source::facing`].
    pub fn facing(self, direction: impl Into<DVec3>) -> Self {
        Self { facing: Some(direction.into()), ..self }
    }

    fn check(&self) -> Result<(), SourceError> {
        let mut vectors = [self.position, self.velocity].into_iter().chain(self.facing);
        match vectors.find(|vector| !vector.is_finite()) {
            Some(vector) => Err(SourceError::NotFinite(vector)),
            None if self.facing == Some(DVec3::ZERO) => Err(SourceError::NoDirection),
            None => Ok(()),
        }
    }
}

impl<P: Into<DVec3>> From<P> for Motion {
    fn from(position: P) -> Self {
        Self::to(position)
    }
}

/// Why a source was left as it was.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum SourceError {
    #[error("a source's position, velocity, facing and goal must be finite, not {0}")]
    NotFinite(DVec3),
    #[error("a source's facing must not be zero")]
    NoDirection,
    #[error("{0}")]
    Coverage(&'static str),
    #[error("the source has been removed, or belongs to another world")]
    Unknown,
    #[error("the source has no destination to commit to; prepare one first")]
    NotPrepared,
}
