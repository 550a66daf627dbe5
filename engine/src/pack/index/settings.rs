//! [`Settings`] as the index stores them.

use bytemuck::{Pod, Zeroable};

use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};
use crate::pack::{ComponentSchema, FieldSchema, FieldType, Grid, Layer, LayerLogic, Settings, State};

const LOGICS: &[LayerLogic] = &[LayerLogic::Or, LayerLogic::And];
const STATES: &[State] = &[State::Unloaded, State::Loaded, State::Activated];
const NO_PARENT: u32 = u32::MAX;

/// The world, or a field: a name and the code of an enum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Coded {
    name: Span,
    code: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GridRecord {
    name: Span,
    cell_size: f64,
    loading_range: f64,
    unload_margin: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerRecord {
    name: Span,
    parent: u32,
    initial: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ComponentRecord {
    name: Span,
    fields: Span,
    persist: u32,
    replicate: u32,
}

fn code<T: PartialEq>(all: &[T], value: T) -> u32 {
    all.iter().position(|each| *each == value).expect("the list has every variant") as u32
}

fn variant<T: Copy>(all: &[T], code: u32) -> Result<T, Malformed> {
    all.get(code as usize).copied().ok_or(Malformed("a setting has an unknown value"))
}

pub(super) fn encode(settings: &Settings) -> Vec<u8> {
    let (mut text, mut fields) = (Vec::new(), Vec::new());
    let mut name = |name: &str| Span::append(&mut text, name.bytes());
    let world = Coded { name: name(&settings.name), code: code(LOGICS, settings.layer_logic) };
    let grids = Vec::from_iter(settings.grids.iter().map(|grid| {
        let Grid { cell_size, loading_range, unload_margin, .. } = *grid;
        GridRecord { name: name(&grid.name), cell_size, loading_range, unload_margin }
    }));
    let layers = Vec::from_iter(settings.layers.iter().map(|layer| LayerRecord {
        name: name(&layer.name),
        parent: layer.parent.map_or(NO_PARENT, |parent| parent as u32),
        initial: code(STATES, layer.initial),
    }));
    let components = Vec::from_iter(settings.components.iter().map(|component| {
        let own_name = name(&component.name);
        let field =
            |field: &FieldSchema| Coded { name: name(&field.name), code: code(FieldType::ALL, field.ty) };
        ComponentRecord {
            name: own_name,
            fields: Span::append(&mut fields, component.fields.iter().map(field)),
            persist: component.persist.into(),
            replicate: component.replicate.into(),
        }
    }));
    let mut writer = SectionWriter::new(6);
    writer.push(&[world]).push(&grids).push(&layers).push(&components).push(&fields).push(&text);
    writer.finish()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Settings, Malformed> {
    let sections = Sections::open(bytes)?;
    let (world, fields, text) =
        (sections.record::<Coded>(0)?, sections.array::<Coded>(4)?, sections.array(5)?);
    // Names lie in the order that they are read. If they could overlap, a small index could fill memory.
    let read = std::cell::Cell::new(0);
    let name = |span: Span| {
        require(read.replace(span.range().end) == span.range().start, "names overlap")?;
        span.text(text).map(String::from)
    };
    let grid = |grid: &GridRecord| {
        let GridRecord { cell_size, loading_range, unload_margin, .. } = *grid;
        Ok(Grid { name: name(grid.name)?, cell_size, loading_range, unload_margin })
    };
    let layer = |layer: &LayerRecord| {
        let parent = (layer.parent != NO_PARENT).then_some(layer.parent as usize);
        Ok(Layer { name: name(layer.name)?, parent, initial: variant(STATES, layer.initial)? })
    };
    let field =
        |field: &Coded| Ok(FieldSchema { name: name(field.name)?, ty: variant(FieldType::ALL, field.code)? });
    let component = |component: &ComponentRecord| {
        Ok(ComponentSchema {
            name: name(component.name)?,
            persist: component.persist != 0,
            replicate: component.replicate != 0,
            fields: component.fields.of(fields)?.iter().map(field).collect::<Result<_, _>>()?,
        })
    };
    let components = sections.array::<ComponentRecord>(3)?;
    require(Span::are_consecutive(components.iter().map(|component| component.fields)), "fields overlap")?;
    Ok(Settings {
        name: name(world.name)?,
        layer_logic: variant(LOGICS, world.code)?,
        grids: sections.array(1)?.iter().map(grid).collect::<Result<_, _>>()?,
        layers: sections.array(2)?.iter().map(layer).collect::<Result<_, _>>()?,
        components: components.iter().map(component).collect::<Result<_, _>>()?,
    })
}
