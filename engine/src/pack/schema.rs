//! What `world.toml` declares, as a pack carries it: grids, layers and components.

use std::fmt;

use super::{ComponentId, GridId, LayerId};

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
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The world's name.
    pub name: String,
    /// How an actor's layers combine.
    pub layer_logic: LayerLogic,
    /// At least one and at most [`Settings::MAX_GRIDS`]; the first is the default.
    pub grids: Vec<Grid>,
    /// The runtime layers, each after its parent. Editor layers filter nothing and are not cooked.
    pub layers: Vec<Layer>,
    /// The components, sorted by name.
    pub components: Vec<ComponentSchema>,
}

impl Settings {
    /// The most grids that a world may have.
    pub const MAX_GRIDS: usize = 64;

    /// The grid of this name.
    pub fn find_grid(&self, name: &str) -> Option<GridId> {
        self.grids.iter().position(|grid| grid.name == name).map(|at| GridId(at as u32))
    }

    /// The runtime layer of this name.
    pub fn find_layer(&self, name: &str) -> Option<LayerId> {
        self.layers.iter().position(|layer| layer.name == name).map(|at| LayerId(at as u32))
    }

    /// The component of this name.
    pub fn find_component(&self, name: &str) -> Option<ComponentId> {
        self.components.iter().position(|component| component.name == name).map(|at| ComponentId(at as u32))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: String::new(),
            layer_logic: LayerLogic::Or,
            grids: vec![Grid {
                name: "main".into(),
                cell_size: 64.0,
                loading_range: 192.0,
                unload_margin: 16.0,
            }],
            layers: Vec::new(),
            components: Vec::new(),
        }
    }
}

/// A partition of the ground plane into square cells. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The name by which actors and sources choose the grid.
    pub name: String,
    /// The side of a cell at level 0. Each level doubles it.
    pub cell_size: f64,
    /// How far a source reaches, in x and z.
    pub loading_range: f64,
    /// How far beyond a source's reach a cell stays wanted, once it is.
    pub unload_margin: f64,
}

/// A set of actors that the game switches on and off together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    /// The name by which actors and the game choose the layer.
    pub name: String,
    /// The place in [`Settings::layers`] of the layer that caps this one's state.
    pub parent: Option<usize>,
    /// The state when a world starts.
    pub initial: State,
}

/// How the states of an actor's layers combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LayerLogic {
    /// The highest state wins.
    #[default]
    Or,
    /// The lowest state wins.
    And,
}

/// A component's fields. A row holds them in order, laid out like a `#[repr(C)]` struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComponentSchema {
    /// The name in `[component.NAME]`.
    pub name: String,
    /// Whether the component is declared to be kept in saves.
    pub persist: bool,
    /// Whether the component is declared to be sent to clients.
    pub replicate: bool,
    /// The fields, as declared.
    pub fields: Vec<FieldSchema>,
}

impl ComponentSchema {
    /// Each field with its offset in a row, in bytes.
    pub fn layout(&self) -> impl Iterator<Item = (&FieldSchema, usize)> {
        self.fields.iter().scan(0_usize, |end, field| {
            let offset = end.next_multiple_of(field.ty.align());
            *end = offset + field.ty.size();
            Some((field, offset))
        })
    }

    /// The size of a row in bytes, padding included.
    pub fn row_size(&self) -> usize {
        let end = self.layout().last().map_or(0, |(field, offset)| offset + field.ty.size());
        end.next_multiple_of(self.fields.iter().map(|field| field.ty.align()).max().unwrap_or(1))
    }
}

/// One field of a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldSchema {
    /// The field's name.
    pub name: String,
    /// What it holds.
    pub ty: FieldType,
}

/// What a field holds. Every type takes a multiple of four bytes, so rows seldom need padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum FieldType {
    Bool,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    String,
}

impl FieldType {
    /// Every type, in the order of their codes in the index.
    pub const ALL: &[Self] =
        &[Self::Bool, Self::I32, Self::U32, Self::I64, Self::U64, Self::F32, Self::F64, Self::String];

    /// The type's name in `world.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::String => "string",
        }
    }

    pub(crate) fn size(self) -> usize {
        match self {
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::String => 8,
        }
    }

    fn align(self) -> usize {
        if self == Self::String { 4 } else { self.size() }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The value of a field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each holds a value of the `FieldType` of that name")]
pub enum Value {
    Bool(bool),
    I32(i32),
    U32(u32),
    I64(i64),
    U64(u64),
    F32(f32),
    F64(f64),
    String(String),
}

impl Value {
    /// What a field holds when its actor omits it.
    pub fn zero(ty: FieldType) -> Self {
        match ty {
            FieldType::Bool => Self::Bool(false),
            FieldType::I32 => Self::I32(0),
            FieldType::U32 => Self::U32(0),
            FieldType::I64 => Self::I64(0),
            FieldType::U64 => Self::U64(0),
            FieldType::F32 => Self::F32(0.0),
            FieldType::F64 => Self::F64(0.0),
            FieldType::String => Self::String(String::new()),
        }
    }
}
