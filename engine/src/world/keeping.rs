//! What a [`World`] keeps beside its actors, and taking all of it into a save and out again.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{PopulationError, World};
use crate::gameplay::{Director, Remembered};
use crate::pack::{LayerId, State};
use crate::persist::{BadSave, Facts, Ownerless, Save};

/// Why a world refuses a save that is sound as a whole: it cannot read one of its sections.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum LoadError {
    #[error(transparent)]
    Population(#[from] PopulationError),
    #[error("the section `gameplay`: {0}")]
    Gameplay(BadSave),
}

/// The state that belongs to no actor.
#[derive(Debug, Default)]
pub(super) struct Kept {
    pub clock: Duration,
    pub facts: Facts,
    /// What the last save had for layers that no mounted pack declares.
    layers: BTreeMap<String, State>,
}

/// Facts, the clock and saves.
impl World {
    /// Named values that belong to the whole world.
    pub fn facts(&self) -> &Facts {
        &self.kept.facts
    }

    /// The same, to change. [`Event::FactChanged`](crate::Event::FactChanged) follows each change.
    pub fn facts_mut(&mut self) -> &mut Facts {
        &mut self.kept.facts
    }

    /// The game's time: the sum of what each [update](Self::update) was given, at the speed and from the start of the
    /// world's [calendar](crate::pack::gameplay::Calendar). It is zero as a Monday begins.
    pub fn clock(&self) -> Duration {
        self.kept.clock
    }

    /// Lets time pass with no frame, as when the player sleeps.
    pub fn advance_clock(&mut self, by: Duration) {
        self.kept.clock = self.kept.clock.saturating_add(by);
        self.director.keep_time(self.kept.clock, self.state.is_replica());
    }

    pub(crate) fn in_game_time(&self, elapsed: Duration) -> Duration {
        let speed = self.settings().gameplay.calendar.speed;
        let scaled = || Duration::try_from_secs_f64(elapsed.as_secs_f64() * speed).unwrap_or(Duration::MAX);
        if speed == 1.0 { elapsed } else { scaled() }
    }

    /// All that a save holds, as it is now. It shares its memory with the world, so this takes time in proportion to the
    /// loaded actors alone.
    pub fn snapshot(&mut self) -> Save {
        let mut layers = self.kept.layers.clone();
        let declared = (0..).map(LayerId).zip(&self.settings().layers);
        layers.extend(declared.map(|(id, layer)| (layer.name.clone(), self.streamer.layers.own(id))));
        let mut sections = self.populations.snapshot(&self.state);
        self.direct(Director::snapshot).put_into(&mut sections);
        Save {
            seed: self.seed(),
            clock: self.kept.clock,
            layers,
            facts: self.kept.facts.snapshot(),
            blocks: self.saving.blocks.clone(),
            sections,
            actors: self.state.snapshot(&mut self.streamer),
        }
    }

    /// Replaces all saved state, and returns what of `save` nothing in the world takes. That is kept for later saves,
    /// and for a pack that is mounted later.
    ///
    /// Every loaded actor ends its play, leaves, and arrives again as the save has it; cells and assets stay. Sources and
    /// requests are not in a save. This takes time in proportion to the save, and reads the packs' tables of actors.
    ///
    /// If a section cannot be read, such as a [population's](Self::add_population), the save is refused and nothing changes.
    pub fn load(&mut self, mut save: Save) -> Result<Vec<Ownerless>, LoadError> {
        let remembered = Remembered::take_from(&mut save.sections).map_err(LoadError::Gameplay)?;
        let populations = self.populations.read(&save)?;
        self.close_saves();
        self.direct(Director::close);
        self.saving.blocks = save.blocks;
        self.reseed(save.seed);
        self.state.load(save.actors, &mut self.streamer);
        self.populations.load(populations, &self.state);
        self.kept.facts.replace(&save.facts);
        (self.kept.clock, self.kept.layers) = (save.clock, save.layers);
        for (id, layer) in (0..).map(LayerId).zip(&self.streamer.catalog.settings.layers) {
            self.streamer.layers.set(id, layer.initial);
        }
        self.claim_layers();
        let schedules = self.direct(|director, scene| director.load(remembered, scene));
        let layers = self.kept.layers.keys().map(|name| Ownerless::Layer { name: name.clone() });
        Ok(self
            .state
            .ownerless(&self.streamer)
            .into_iter()
            .chain(layers)
            .chain(schedules)
            .chain(self.populations.ownerless())
            .collect())
    }

    /// Hands kept state to a pack or a generator that has come, and takes that of one that has gone.
    pub(super) fn owners_changed(&mut self) {
        self.state.owners_changed(&mut self.streamer);
        self.claim_layers();
        self.direct(Director::open_books);
    }

    fn claim_layers(&mut self) {
        for (id, layer) in (0..).map(LayerId).zip(&self.streamer.catalog.settings.layers) {
            // The present name comes last, and so counts.
            for state in
                layer.renamed_from.iter().chain([&layer.name]).filter_map(|it| self.kept.layers.remove(it))
            {
                self.streamer.layers.set(id, state);
            }
        }
    }
}
