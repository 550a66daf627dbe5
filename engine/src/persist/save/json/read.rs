//! Reads a save from JSON. Only `version` and an actor's `name` are required.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use glam::Mat3;

use super::node::{Node, Result, or_default};
use super::{STATES, float, value};
use crate::entity::Placement;
use crate::pack::State;
use crate::persist::save::{BYTE_ORDER_MARK, BadSave, Save, Section, VERSION};
use crate::persist::{Changes, Fate, FieldChange, Origin};

pub(in crate::persist::save) fn decode(bytes: &[u8]) -> Result<Save> {
    let root = Node::root(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes))?;
    // The version comes first, since a newer save may have other keys.
    let version = root.map(Ok)?.remove("version");
    let version =
        version.ok_or_else(|| root.mistake(format_args!("a save needs `\"version\": {VERSION}`")))?;
    match version.parse::<std::num::NonZero<u32>>("a version")?.get() {
        VERSION => {}
        found => return Err(BadSave::Newer { found }),
    }
    let [_, seed, clock, layers, facts, blocks, sections, actors] =
        root.keys(["version", "seed", "clock", "layers", "facts", "blocks", "sections", "actors"])?;
    let read_section = |node| Ok(Arc::new(read_bytes(node)?) as Arc<dyn Section>);
    let mut save = Save {
        seed: or_default(seed, |seed| seed.parse("a u64"))?,
        clock: or_default(clock, read_clock)?,
        layers: or_default(layers, |layers| layers.map(read_state))?,
        blocks: or_default(blocks, |blocks| blocks.map(|node| read_bytes(node).map(Arc::from)))?,
        sections: or_default(sections, |sections| sections.map(read_section))?,
        ..Save::default()
    };
    for (name, value) in or_default(facts, |facts| facts.map(value::read))? {
        save.facts.set(&name, value).expect("no list of lists is read");
    }
    let mut seen = HashSet::default();
    for node in actors.map(Node::items).transpose()?.into_iter().flatten() {
        let changes = read_actor(node)?;
        if !seen.insert(changes.id()) {
            return Err(node.mistake(format_args!("the actor `{}` is listed twice", changes.name)));
        }
        save.set_actor(&changes)
            .map_err(|fault| node.mistake(format_args!("`{}`: {fault}", changes.name)))?;
    }
    Ok(save)
}

/// Plain decimals are exact, as an `f64` would not be after a hundred days.
fn read_clock(node: Node<'_>) -> Result<Duration> {
    let (whole, fraction) = node.text.split_once('.').unwrap_or((node.text, ""));
    match (whole.parse(), format!("{fraction:0<9}").parse()) {
        (Ok(seconds), Ok(nanoseconds)) if fraction.len() <= 9 => Ok(Duration::new(seconds, nanoseconds)),
        _ => {
            Duration::try_from_secs_f64(node.parse("seconds")?).map_err(|_| node.is_not("seconds from 0 up"))
        }
    }
}

fn read_state(node: Node<'_>) -> Result<State> {
    let word = node.string()?;
    let found = STATES.iter().find(|(known, _)| *known == word);
    Ok(found.ok_or_else(|| node.is_not(r#""unloaded", "loaded" or "activated""#))?.1)
}

fn read_bytes(node: Node<'_>) -> Result<Vec<u8>> {
    if !node.text.starts_with('{') {
        return Ok(node.string()?.into());
    }
    let [digits] = node.keys(["hex"])?;
    or_default(digits, |it| hex::decode(it.string()?).map_err(|_| it.is_not("pairs of hexadecimal digits")))
}

fn read_actor(node: Node<'_>) -> Result<Changes> {
    let [name, owner, tags, spawned, prefab, child, position, basis, destroyed, components] = node.keys([
        "name",
        "owner",
        "tags",
        "spawned",
        "prefab",
        "child",
        "position",
        "basis",
        "destroyed",
        "components",
    ])?;
    let text = |node: Option<Node<'_>>| node.map(Node::string).transpose();
    let flag = |node: Option<Node<'_>>| node.map(|node| node.parse("true or false")).transpose();
    let origin = match (flag(spawned)?, text(prefab)?, text(child)?) {
        (None | Some(false), None, None) => Origin::Listed,
        (None | Some(true), prefab, None) => Origin::Spawned { prefab },
        (None | Some(true), Some(prefab), Some(child)) => Origin::Child { prefab, child },
        (_, None, Some(_)) => return Err(node.mistake("`child` needs `prefab`")),
        (Some(false), Some(_), _) => return Err(node.mistake("only what is spawned has a `prefab`")),
    };
    let fate = match (flag(destroyed)?, position, basis) {
        (_, None, Some(basis)) => return Err(basis.mistake("`basis` needs `position`")),
        (Some(true), Some(position), _) => {
            return Err(position.mistake("a destroyed actor has no `position`"));
        }
        (Some(true), None, None) => Fate::Destroyed,
        (_, None, None) => Fate::InPlace,
        (_, Some(position), basis) => {
            let axes = basis.map(|basis| basis.array(|axis| axis.array(float::read))).transpose()?;
            let basis = axes.as_ref().map_or(Mat3::IDENTITY, Mat3::from_cols_array_2d);
            Fate::Moved(Placement::new(position.array::<f64, 3>(float::read)?, basis))
        }
    };
    let components = or_default(components, |all| all.map(|fields| fields.map(value::read)))?;
    let fields = components.into_iter().flat_map(|(component, fields)| {
        fields.into_iter().map(move |(field, value)| FieldChange {
            component: component.clone(),
            field,
            value,
        })
    });
    Ok(Changes {
        owner: or_default(owner, Node::string)?,
        name: text(name)?.ok_or_else(|| node.mistake("an actor needs a `name`"))?,
        tags: tags.map(|tags| tags.items()?.map(Node::string).collect()).transpose()?,
        origin,
        fate,
        fields: fields.collect(),
    })
}
