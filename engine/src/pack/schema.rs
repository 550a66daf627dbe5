//! What `world.toml` declares, as a pack carries it: grids, layers, components, presets, mounts, sets and gameplay.

use std::sync::Arc;

use derive_setters::Setters;
use glam::DAffine3;

use super::gameplay::Gameplay;
use super::{ComponentId, ComponentSchema, Grid, GridId, InstallSet, LayerId, Preset, SpaceId};

/// How far a cell, an actor or a layer is streamed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// Not in memory.
    #[default]
    Unloaded,
    /// In memory with its assets, and hidden.
    Loaded,
    /// In memory and part of the game.
    Activated,
}

/// The declarations of a world.
#[derive(Clone, Debug, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Settings {
    /// The world's name.
    pub name: String,
    /// How an actor's layers combine.
    pub layer_logic: LayerLogic,
    /// At least one and at most [`Settings::MAX_GRIDS`]; the first is the default. Proxy layers are among them.
    pub grids: Vec<Grid>,
    /// The runtime layers, each after its parent. Editor layers filter nothing and are not cooked.
    pub layers: Vec<Layer>,
    /// The components, sorted by name.
    pub components: Vec<ComponentSchema>,
    /// The named settings for sources.
    pub presets: Vec<Preset>,
    /// The packs that [`WorldBuilder::mount`](crate::WorldBuilder::mount) mounts in this one.
    pub mounts: Vec<NestedPack>,
    /// The parts of the world that can be cooked or installed without the rest.
    pub sets: Vec<InstallSet>,
    /// The names of the game's own [classes](super::ClassId) of assets.
    pub classes: Vec<String>,
    /// The classes that the cook left out. Links to their objects lead nowhere.
    pub left_out: Vec<super::ClassId>,
    /// For an add-on: the actors of its base pack that it refers to, in ascending order. A mount leaves their ids
    /// as they are.
    pub base_actors: Vec<super::ActorId>,
    /// The ids that actors had before, sorted by the old id. None of those is an actor's now, or comes twice.
    pub renames: Vec<Rename>,
    /// How navmeshes are baked, if the world has any.
    pub nav: Option<super::NavSettings>,
    /// The grid whose cells hold the cooked tiles of those, and no actors.
    pub nav_grid: Option<GridId>,
    /// The grids whose cells may have anything to walk on or round. A tile that is baked in play waits for those.
    pub solid_grids: super::GridSet,
    /// Its own schedules, spawners, markers and smart objects. A mount does not add to these.
    pub gameplay: Arc<Gameplay>,
}

impl Settings {
    /// The most grids that a world may have.
    pub const MAX_GRIDS: usize = 64;

    /// The grid of this name.
    pub fn find_grid(&self, name: &str) -> Option<GridId> {
        self.grids.iter().position(|grid| grid.name == name).map(|at| GridId(at as u32))
    }

    /// The [space](Grid::space) of this name.
    pub fn find_space(&self, name: &str) -> Option<SpaceId> {
        self.grids.iter().position(|grid| grid.space == name).map(|at| SpaceId(at as u32))
    }

    /// The space of one of its grids.
    pub fn space_of(&self, grid: GridId) -> SpaceId {
        self.find_space(&self.grids[grid.index()].space).expect("that grid is in it")
    }

    /// The name of one of its spaces.
    pub fn space_name(&self, space: SpaceId) -> &str {
        &self.grids[space.index()].space
    }

    /// The runtime layer of this name.
    pub fn find_layer(&self, name: &str) -> Option<LayerId> {
        self.layers.iter().position(|layer| layer.name == name).map(|at| LayerId(at as u32))
    }

    /// Whether the actors on these layers are activated when a world starts.
    pub fn starts_activated(&self, layers: &[LayerId]) -> bool {
        let is_on = |layer: &LayerId| {
            let mut line = std::iter::successors(Some(layer.index()), |&at| self.layers[at].parent);
            line.all(|at| self.layers[at].initial == State::Activated)
        };
        self.layer_logic.combine(layers.iter().map(is_on))
    }

    /// The component of this name.
    pub fn find_component(&self, name: &str) -> Option<ComponentId> {
        self.components.iter().position(|component| component.name == name).map(|at| ComponentId(at as u32))
    }

    /// The preset of this name.
    pub fn find_preset(&self, name: &str) -> Option<&Preset> {
        self.presets.iter().find(|preset| preset.name == name)
    }

    /// The set of this name.
    pub fn find_set(&self, name: &str) -> Option<&InstallSet> {
        self.sets.iter().find(|set| set.name == name)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            layer_logic: LayerLogic::Or,
            grids: vec![Grid::default()],
            layers: Vec::new(),
            components: Vec::new(),
            presets: Vec::new(),
            mounts: Vec::new(),
            sets: Vec::new(),
            classes: Vec::new(),
            left_out: Vec::new(),
            base_actors: Vec::new(),
            renames: Vec::new(),
            nav: None,
            nav_grid: None,
            solid_grids: super::GridSet::ALL,
            gameplay: Arc::default(),
        }
    }
}

/// An actor's `renamed_from`: what a save holds for `from` belongs to `to`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rename {
    /// The id that it had, with any prefab prefixes.
    pub from: String,
    /// The id that it has.
    pub to: String,
}

/// Another pack that a world starts with.
#[derive(Clone, Debug, Default, PartialEq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct NestedPack {
    /// The name by which the game and scripts know the mount.
    pub name: String,
    /// Its folder, relative to the one that holds this pack's.
    pub pack: String,
    /// From its space to the world's.
    pub at: DAffine3,
}

/// A set of actors that the game switches on and off together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Setters)]
#[must_use]
#[non_exhaustive]
pub struct Layer {
    /// The name by which actors and the game choose the layer.
    pub name: String,
    /// The place in [`Settings::layers`] of the layer that caps this one's state.
    pub parent: Option<usize>,
    /// The state when a world starts.
    pub initial: State,
    /// Added to the priority of its cells' grid. A cell on several layers takes the highest.
    pub priority: i32,
    /// Whether the game should wait for its cells when they are late.
    pub blocking: bool,
    /// The names that it had before, and that saves may still use.
    pub renamed_from: Vec<String>,
}

/// How the states of an actor's layers combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerLogic {
    /// The highest state wins.
    #[default]
    Or,
    /// The lowest state wins.
    And,
}

impl LayerLogic {
    /// Whether an actor is activated, given whether each of its layers is.
    pub(crate) fn combine(self, mut layers: impl ExactSizeIterator<Item = bool>) -> bool {
        if self == Self::Or && layers.len() > 0 {
            layers.any(|is_on| is_on)
        } else {
            layers.all(|is_on| is_on)
        }
    }
}
