//! Plays the steps that get at actors, facts and saves.

use std::path::PathBuf;

use cellstream::World;
use cellstream::entity::Placement;
use cellstream::glam::{DAffine3, DQuat, DVec3, EulerRot};
use cellstream::pack::Value;
use cellstream::persist::{ActorName, Reset, StateError};
use serde::Serialize;

use crate::console::{Format, Outcome, Plain, row, tell};
use crate::error::Result;

#[derive(Debug)]
pub(crate) enum Change {
    Get(Named, Property),
    Set(Named, Property, Value),
    /// With its prefab.
    Spawn(Named, Option<String>, Placement),
    Destroy(Named),
    Reset {
        tag: String,
        only: Option<String>,
    },
    /// With no value, it is printed.
    Fact(String, Option<Value>),
    Save(PathBuf),
    Load(PathBuf),
}

#[derive(Debug)]
pub(crate) struct Named {
    pub owner: String,
    pub name: String,
}

#[derive(Debug)]
pub(crate) enum Property {
    Transform(Part),
    Field { component: String, field: String },
}

/// As an actor's file has it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Position,
    Rotation,
    Scale,
}

impl Part {
    fn get(self, placement: Placement) -> DVec3 {
        let (scale, rotation, position) = DAffine3::from(placement).to_scale_rotation_translation();
        let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
        // The axes are `f32`, and their last digits are noise.
        let tidied = |vector: DVec3| (vector * 1e4).round() / 1e4 + 0.0;
        match self {
            Self::Position => position,
            Self::Rotation => tidied(DVec3::new(x, y, z).map(f64::to_degrees)),
            Self::Scale => tidied(scale),
        }
    }

    pub(super) fn set(self, placement: Placement, to: DVec3) -> Placement {
        let (scale, rotation, position) = DAffine3::from(placement).to_scale_rotation_translation();
        let turn = to.map(f64::to_radians);
        let (scale, rotation) = match self {
            Self::Position => return Placement::new(to, placement.basis),
            Self::Rotation => (scale, DQuat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z)),
            Self::Scale => (to, rotation.normalize()),
        };
        DAffine3::from_scale_rotation_translation(scale, rotation, position).into()
    }
}

impl Change {
    pub(super) fn play(self, world: &mut World, format: Format) -> Result {
        match self {
            Self::Get(actor, property) => {
                let value = actor.recalled(world, |world, actor| match &property {
                    Property::Transform(part) => Ok(Value::DVec3(part.get(world.placement(actor)?).into())),
                    Property::Field { component, field } => world.field(actor, component, field),
                })?;
                format.print(&Reading { of: actor.name, value: Some(Plain(value)) })?;
            }
            Self::Set(actor, property, value) => {
                actor.recalled(world, |world, actor| match (&property, &value) {
                    (Property::Field { component, field }, _) => {
                        world.set_field(actor, component, field, &value)
                    }
                    (Property::Transform(part), &Value::DVec3(to)) => {
                        world.place(actor, part.set(world.placement(actor)?, to.into()))
                    }
                    _ => unreachable!("a part of a transform was read as a vector"),
                })?;
            }
            Self::Spawn(actor, prefab, at) => {
                _ = actor.recalled(world, |world, it| world.spawn(it, prefab.as_deref(), at))?;
            }
            Self::Destroy(actor) => actor.recalled(world, |world, actor| world.destroy(actor))?,
            Self::Reset { tag, only } => match only.as_deref() {
                None => world.reset(&tag, Reset::All),
                Some("place") => world.reset(&tag, Reset::Place),
                Some(component) => world.reset(&tag, Reset::Component(component)),
            },
            Self::Fact(name, Some(value)) => _ = world.facts_mut().set(&name, value)?,
            Self::Fact(name, None) => {
                format.print(&Reading { value: world.facts().get(&name).cloned().map(Plain), of: name })?;
            }
            Self::Save(path) => world.save_now(path)?,
            Self::Load(path) => {
                for ownerless in world.load_file(&path)? {
                    tell::note(format_args!(
                        "`{}` has state for {ownerless}, which is not here; it is kept",
                        path.display()
                    ));
                }
            }
        }
        Ok(())
    }
}

impl Named {
    pub(super) fn borrowed(&self) -> ActorName<'_> {
        ActorName::owned(&self.owner, &self.name)
    }

    /// Does `act` with the actor at hand, so that one that does not exist is an error.
    fn recalled<R>(
        &self,
        world: &mut World,
        act: impl FnOnce(&mut World, ActorName<'_>) -> std::result::Result<R, StateError>,
    ) -> Result<R> {
        let actor = self.borrowed();
        let recall = world.entities().find(actor.id()).is_none().then(|| world.recall([actor]));
        world.wait_for_recalls();
        let outcome = act(world, actor);
        recall.into_iter().for_each(|recall| _ = world.end_recall(recall));
        Ok(outcome?)
    }
}

/// What `get` and `fact` print.
#[derive(Debug, Serialize)]
struct Reading {
    of: String,
    value: Option<Plain>,
}

impl Outcome for Reading {
    fn lines(&self) -> Vec<String> {
        let value = self.value.as_ref().map_or("not set".into(), |value| value.0.to_string());
        vec![row("value", format_args!("{}: {value}", self.of))]
    }
}
