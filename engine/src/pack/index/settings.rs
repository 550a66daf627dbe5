//! [`Settings`] as the index stores them.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use super::{components, navigation, sets};
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};
use crate::pack::stored::Stored;
use crate::pack::{
    Coverage, Grid, GridSet, Layer, LayerLogic, NestedPack, Preset, Rename, Settings, Shape, State,
};

const LOGICS: &[LayerLogic] = &[LayerLogic::Or, LayerLogic::And];
const STATES: &[State] = &[State::Unloaded, State::Loaded, State::Activated];
const NO_PARENT: u32 = u32::MAX;
const NO_RANGE: f64 = -1.0;

/// The world: its name and the code of its layer logic.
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
    space: Span,
    cell_size: f64,
    loading_range: f64,
    unload_margin: f64,
    origin: DVec3,
    proxy_of: u64,
    priority: i32,
    /// Whether it is 3D, blocking, client-only and a proxy layer.
    flags: [u8; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerRecord {
    name: Span,
    parent: u32,
    initial: u32,
    priority: i32,
    blocking: u32,
    renamed_from: Span,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PresetRecord {
    name: Span,
    shapes: Span,
    grids: u64,
    proxies: u64,
    range: f64,
    range_scale: f64,
    priority: i32,
    state: u16,
    /// Whether it is blocking, and names its proxy layers.
    flags: [u8; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShapeRecord {
    offset: DVec3,
    yaw: f64,
    angle: f64,
    range: f64,
    range_scale: f64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MountRecord {
    name: Span,
    pack: Span,
    at: [f64; 12],
}

fn code<T: PartialEq>(all: &[T], value: T) -> u32 {
    all.iter().position(|each| *each == value).expect("the list has every variant") as u32
}

fn variant<T: Copy>(all: &[T], code: u32) -> Result<T, Malformed> {
    all.get(code as usize).copied().ok_or(Malformed("a setting has an unknown value"))
}

pub(super) fn encode(settings: &Settings) -> Vec<u8> {
    let (mut text, mut shapes) = (Vec::new(), Vec::new());
    let mut name = |name: &str| Span::append(&mut text, name.bytes());
    let world = Coded { name: name(&settings.name), code: code(LOGICS, settings.layer_logic) };
    let grids = Vec::from_iter(settings.grids.iter().map(|grid| {
        let Grid { cell_size, loading_range, unload_margin, origin, priority, .. } = *grid;
        let flags = [grid.is_3d, grid.blocking, grid.client_only, grid.is_proxy()].map(u8::from);
        let (name, space, proxy_of) =
            (name(&grid.name), name(&grid.space), grid.proxy_of.unwrap_or_default().0);
        GridRecord { name, space, cell_size, loading_range, unload_margin, origin, proxy_of, priority, flags }
    }));
    let mut old_layers = Vec::new();
    let layers = Vec::from_iter(settings.layers.iter().map(|layer| LayerRecord {
        name: name(&layer.name),
        parent: layer.parent.map_or(NO_PARENT, |parent| parent as u32),
        initial: code(STATES, layer.initial),
        priority: layer.priority,
        blocking: layer.blocking.into(),
        renamed_from: Span::append(&mut old_layers, layer.renamed_from.iter().map(|old| name(old))),
    }));
    let shape = |&Shape { offset, yaw, angle, range, range_scale }| ShapeRecord {
        offset,
        yaw,
        angle,
        range: range.unwrap_or(NO_RANGE),
        range_scale,
    };
    let presets =
        Vec::from_iter(settings.presets.iter().map(|Preset { name: own, coverage }| PresetRecord {
            name: name(own),
            shapes: Span::append(&mut shapes, coverage.shapes.iter().map(shape)),
            grids: coverage.grids.0,
            proxies: coverage.proxies.unwrap_or_default().0,
            range: coverage.range.unwrap_or(NO_RANGE),
            range_scale: coverage.range_scale,
            priority: coverage.priority,
            state: code(STATES, coverage.state) as u16,
            flags: [coverage.blocking, coverage.proxies.is_some()].map(u8::from),
        }));
    let mount = |it: &NestedPack| MountRecord {
        name: name(&it.name),
        pack: name(&it.pack),
        at: it.at.to_cols_array(),
    };
    let mounts = Vec::from_iter(settings.mounts.iter().map(mount));
    let classes = Vec::from_iter(settings.classes.iter().map(|class| name(class)));
    let renames = Vec::from_iter(settings.renames.iter().map(|it| [name(&it.from), name(&it.to)]));
    let mut writer = SectionWriter::new(16);
    writer
        .push(&[world])
        .push(&grids)
        .push(&layers)
        .push(&components::encode(&settings.components))
        .push(&text);
    writer.push(&presets).push(&shapes).push(&mounts).push(&sets::encode(&settings.sets));
    writer.push(&classes).push(&settings.left_out).push(&old_layers).push(&renames);
    writer
        .push(&settings.base_actors)
        .push(&navigation::encode(settings))
        .push(&settings.gameplay.to_bytes());
    writer.finish()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Settings, Malformed> {
    let sections = Sections::open(bytes)?;
    let (world, text) = (sections.record::<Coded>(0)?, sections.array(4)?);
    // Names lie in the order that they are read. If they could overlap, a small index could fill memory.
    let read = std::cell::Cell::new(0);
    let name = |span: Span| {
        require(read.replace(span.range().end) == span.range().start, "names overlap")?;
        span.text(text).map(String::from)
    };
    let grid = |grid: &GridRecord| {
        let GridRecord { cell_size, loading_range, unload_margin, origin, priority, .. } = *grid;
        let [is_3d, blocking, client_only, is_proxy] = grid.flags.map(|flag| flag != 0);
        Ok(Grid {
            name: name(grid.name)?,
            space: name(grid.space)?,
            cell_size,
            loading_range,
            unload_margin,
            origin,
            is_3d,
            priority,
            blocking,
            client_only,
            proxy_of: is_proxy.then_some(GridSet(grid.proxy_of)),
        })
    };
    let layer = |layer: &LayerRecord| {
        let parent = (layer.parent != NO_PARENT).then_some(layer.parent as usize);
        let (initial, blocking) = (variant(STATES, layer.initial)?, layer.blocking != 0);
        let (own_name, old_names) = (name(layer.name)?, layer.renamed_from.of(sections.array(11)?)?);
        let renamed_from = old_names.iter().copied().map(name).collect::<Result<_, _>>()?;
        Ok(Layer { name: own_name, parent, initial, priority: layer.priority, blocking, renamed_from })
    };
    let optional = |range: f64| (range != NO_RANGE).then_some(range);
    let shape = |&ShapeRecord { offset, yaw, angle, range, range_scale }| Shape {
        offset,
        yaw,
        angle,
        range: optional(range),
        range_scale,
    };
    let preset = |preset: &PresetRecord| {
        let [blocking, names_proxies] = preset.flags.map(|flag| flag != 0);
        let coverage = Coverage {
            state: variant(STATES, preset.state.into())?,
            priority: preset.priority,
            grids: GridSet(preset.grids),
            proxies: names_proxies.then_some(GridSet(preset.proxies)),
            range: optional(preset.range),
            range_scale: preset.range_scale,
            blocking,
            shapes: preset.shapes.of(sections.array(6)?)?.iter().map(shape).collect(),
        };
        Ok(Preset { name: name(preset.name)?, coverage })
    };
    let mount = |it: &MountRecord| {
        Ok(NestedPack { name: name(it.name)?, pack: name(it.pack)?, at: DAffine3::from_cols_array(&it.at) })
    };
    let rename = |&[from, to]: &[Span; 2]| Ok(Rename { from: name(from)?, to: name(to)? });
    let layers = sections.array::<LayerRecord>(2)?;
    require(Span::are_consecutive(layers.iter().map(|layer| layer.renamed_from)), "names overlap")?;
    let presets = sections.array::<PresetRecord>(5)?;
    require(Span::are_consecutive(presets.iter().map(|preset| preset.shapes)), "shapes overlap")?;
    let (nav, nav_grid, solid_grids) = navigation::decode(sections.array(14)?)?;
    Ok(Settings {
        nav,
        nav_grid,
        solid_grids,
        gameplay: Stored::from_bytes(sections.array(15)?)?,
        name: name(world.name)?,
        layer_logic: variant(LOGICS, world.code)?,
        grids: sections.array(1)?.iter().map(grid).collect::<Result<_, _>>()?,
        layers: layers.iter().map(layer).collect::<Result<_, _>>()?,
        components: components::decode(sections.array(3)?)?,
        presets: presets.iter().map(preset).collect::<Result<_, _>>()?,
        mounts: sections.array(7)?.iter().map(mount).collect::<Result<_, _>>()?,
        sets: sets::decode(sections.array(8)?)?,
        classes: sections.array(9)?.iter().copied().map(name).collect::<Result<_, _>>()?,
        left_out: sections.array(10)?.to_vec(),
        base_actors: sections.array(13)?.to_vec(),
        renames: sections.array(12)?.iter().map(rename).collect::<Result<_, _>>()?,
    })
}
