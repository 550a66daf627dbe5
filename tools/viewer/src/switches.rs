//! Turns layers and schedules on and off.

use std::time::Duration;

use cellstream::gameplay::Policy;
use cellstream::pack::LayerId;
use cellstream::{State, World};

use crate::{Error, Options};

#[derive(Debug)]
pub(crate) struct Switches {
    /// Each layer's own state. The world tells only what its parents and schedules make of that.
    layers: Vec<State>,
}

impl Switches {
    /// Sets the layers and plays the schedules that `options` name.
    pub(crate) fn new(world: &mut World, options: &Options) -> Result<Self, Error> {
        let mut layers: Vec<_> = world.settings().layers.iter().map(|layer| layer.initial).collect();
        for (name, state) in &options.layers {
            let known = world.settings().layers.iter().map(|layer| &layer.name);
            let layer =
                world.settings().find_layer(name).ok_or_else(|| Error::unknown("layer", name, known))?;
            layers[layer.index()] = *state;
            world.set_layer(layer, *state);
        }
        // The calendar has its turn first, so that a standard schedule replaces the calendar's.
        world.update(Duration::ZERO);
        for (nth, name) in options.schedules.iter().enumerate() {
            world.schedule(name, if nth == 0 { Policy::Standard } else { Policy::Additive }).map_err(
                |_| {
                    Error::unknown(
                        "schedule",
                        name,
                        world.settings().gameplay.schedules.iter().map(|it| &it.name),
                    )
                },
            )?;
        }
        Ok(Self { layers })
    }

    /// Does nothing if the world has fewer layers.
    pub(crate) fn toggle_layer(&mut self, world: &mut World, nth: usize) {
        let Some(state) = self.layers.get_mut(nth) else { return };
        *state = if *state == State::Activated { State::Unloaded } else { State::Activated };
        world.set_layer(LayerId(nth as u32), *state);
    }
}

/// Ends a schedule that is played, or else plays it as an additive. Does nothing if the world has fewer.
pub(crate) fn toggle_schedule(world: &mut World, nth: usize) -> Result<(), Error> {
    let gameplay = world.settings().gameplay.clone();
    if let Some(schedule) = gameplay.schedules.get(nth)
        && !world.end_schedule(&schedule.name)?
    {
        world.schedule(&schedule.name, Policy::Additive)?;
    }
    Ok(())
}
