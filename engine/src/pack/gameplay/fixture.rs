//! The actors that gameplay knows of while their cells are not loaded.

use std::sync::Arc;
use std::time::Duration;

use derive_setters::Setters;
use glam::{DAffine3, DVec3};

use super::{Condition, Data};
use crate::pack::stored::stored;
use crate::pack::{GridId, LayerId, Value};

/// An actor that is a marker, a spawner, a smart object or an end of a portal, as it was cooked.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Fixture {
    /// Its id.
    pub actor: String,
    /// From its space to its pack's.
    pub transform: DAffine3,
    /// Its grid, which gives it its space even if it is not spatial.
    pub grid: GridId,
    /// Its `spatial`.
    pub is_spatial: bool,
    /// Its runtime layers.
    pub layers: Vec<LayerId>,
    /// Its tags.
    pub tags: Vec<String>,
    /// Its `marker`.
    pub marker: Option<Arc<MarkerDefinition>>,
    /// Its `spawner`.
    pub spawner: Option<Arc<SpawnerDefinition>>,
    /// The name of its [definition](super::ObjectDefinition).
    pub smart_object: Option<String>,
    /// Where it leads.
    pub portal: Option<Portal>,
}

impl Fixture {
    /// The most in a pack.
    pub const MAX: usize = 1_000_000;
}

/// What a map shows for an actor.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
#[non_exhaustive]
pub struct MarkerDefinition {
    /// For the game to show. It may be empty.
    pub label: String,
    /// What it is found by, beside its actor's.
    pub tags: Vec<String>,
    /// Where it is in its actor's space.
    pub offset: DVec3,
    /// It is hidden unless this holds.
    pub when: Option<Condition>,
    /// For the game.
    pub data: Data,
}

/// What makes a *character* appear at an actor.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct SpawnerDefinition {
    /// The character's id. Spawners that share one are its appointments.
    pub character: String,
    /// A spawnable prefab.
    pub prefab: String,
    /// The actor of that which is the character. The others are its children.
    pub lead: String,
    /// From the character's space to the spawner's.
    pub offset: DAffine3,
    /// What replaces the prefab's own in the character.
    pub values: Vec<SpawnValue>,
    /// It spawns nothing unless this holds.
    pub when: Option<Condition>,
    /// Of a character's appointments that hold, the highest is kept.
    pub priority: i32,
    /// For how much game time a kill is remembered, if not for good.
    pub respawn: Option<Duration>,
    /// One that follows the character.
    pub marker: Option<Arc<MarkerDefinition>>,
}

/// Some fields of a component, by name. A character whose prefab lacks the component is given it.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnValue {
    /// The component's name.
    pub component: String,
    /// Each field's name and value.
    pub fields: Vec<(String, Value)>,
}

/// A way from an actor to one in another space.
#[derive(Clone, Debug, Default, PartialEq, Eq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Portal {
    /// The id of the actor where it comes out.
    pub to: String,
    /// Whether there is no way back through it.
    pub is_one_way: bool,
}

impl Portal {
    /// The most in a pack. A search for the way through them takes up to the square of this.
    pub const MAX: usize = 1024;
}

stored! {
    Fixture { actor, transform, grid, is_spatial, layers, tags, marker, spawner, smart_object, portal }
    MarkerDefinition { label, tags, offset, when, data }
    SpawnerDefinition { character, prefab, lead, offset, values, when, priority, respawn, marker }
    SpawnValue { component, fields }
    Portal { to, is_one_way }
}
