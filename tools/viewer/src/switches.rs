//! Turns layers and schedules on and off.

use std::time::Duration;

use cellstream::gameplay::Policy;
use cellstream::pack::LayerId;
use cellstream::{State, World};

use crate::{Error, Options};

/// Sets the layers and plays the schedules that `options` name.
pub(crate) fn start(world: &mut World, options: &Options) -> Result<(), Error> {
    for (name, state) in &options.layers {
        let known = world.settings().layers.iter().map(|layer| &layer.name);
        let layer = world.settings().find_layer(name).ok_or_else(|| Error::unknown("layer", name, known))?;
        world.set_layer(layer, *state);
    }
    // The calendar has its turn first, so that a standard schedule replaces the calendar's.
    world.update(Duration::ZERO);
    for (nth, name) in options.schedules.iter().enumerate() {
        let played = world.schedule(name, if nth == 0 { Policy::Standard } else { Policy::Additive });
        let known = world.settings().gameplay.schedules.iter().map(|schedule| &schedule.name);
        played.map_err(|_| Error::unknown("schedule", name, known))?;
    }
    Ok(())
}

/// Does nothing if the world has fewer layers.
pub(crate) fn toggle_layer(world: &mut World, nth: usize) {
    if nth < world.settings().layers.len() {
        let layer = LayerId(nth as u32);
        let is_on = world.own_layer_state(layer) == State::Activated;
        world.set_layer(layer, if is_on { State::Unloaded } else { State::Activated });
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
