//! Reads the steps that get at actors, facts and saves.

use cellstream::entity::Placement;
use cellstream::pack::{FieldSchema, Value};
use cellstream_cook::table::{Item, Table};

use super::{COORDINATES, Reader};
use crate::console::suggestion;
use crate::script::Step;
use crate::script::state::{Change, Named, Part, Property};

const PARTS: [(&str, Part); 3] =
    [("position", Part::Position), ("rotation", Part::Rotation), ("scale", Part::Scale)];

impl Reader<'_> {
    pub(super) fn get(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (actor, property) = (self.named(step), step.required("field").and_then(|it| self.property(it)));
        Some(Step::State(Change::Get(actor?, property?.0)))
    }

    pub(super) fn set(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (actor, property) = (self.named(step), step.required("field").and_then(|it| self.property(it)));
        let (item, (property, declared)) = step.required("value").zip(property)?;
        let value = match (&property, declared) {
            (_, Some(declared)) => typed(item, declared)?,
            (Property::Transform(Part::Scale), _) if !matches!(item.value()?, Value::List(_)) => {
                Value::DVec3([item.number_in(COORDINATES)?; 3])
            }
            _ => Value::DVec3(item.vector_in(COORDINATES)?.into()),
        };
        Some(Step::State(Change::Set(actor?, property, value)))
    }

    pub(super) fn spawn(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (actor, at) = (self.named(step), step.required("at").and_then(|at| at.vector_in(COORDINATES)));
        let prefab = step.optional("prefab").map(|prefab| prefab.name().map(String::from));
        let rotation = step.optional("rotation").and_then(Item::vector).unwrap_or_default();
        let placement = Part::Rotation.set(Placement::at(at?), rotation);
        Some(Step::State(Change::Spawn(actor?, prefab.map_or(Some(None), |it| it.map(Some))?, placement)))
    }

    pub(super) fn destroy(&mut self, step: &mut Table<'_>) -> Option<Step> {
        self.named(step).map(Change::Destroy).map(Step::State)
    }

    pub(super) fn reset(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (tag, components) =
            (step.required("tag").and_then(Item::name), &self.scratch.settings().components);
        let only = step.optional("only").map(|only| {
            let known = || components.iter().map(|component| &*component.name).chain(["place"]);
            self.resolve(only, "there is no component", |name| known().find(|it| *it == name), known())
        });
        Some(Step::State(Change::Reset {
            tag: tag?.into(),
            only: only.map_or(Some(None), |it| it.map(Some))?.map(String::from),
        }))
    }

    /// With no `value`, it prints the fact.
    pub(super) fn fact(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (name, item) = (step.required("name").and_then(Item::name), step.optional("value"));
        let value = item.map_or(Some(None), |item| item.value().map(Some))?;
        Some(Step::State(Change::Fact(name?.into(), value)))
    }

    pub(super) fn file(&self, step: &mut Table<'_>) -> Option<std::path::PathBuf> {
        step.required("file")?.name().map(|file| self.folder.join(file))
    }

    /// Whether it exists depends on the saves that have been loaded, so that is found out as the step plays.
    pub(super) fn named(&self, step: &mut Table<'_>) -> Option<Named> {
        let (name, owner) = (step.required("actor").and_then(Item::name), step.optional("owner"));
        Some(Named { owner: owner.map_or(Some(""), Item::name)?.into(), name: name?.into() })
    }

    /// With the declaration of a component's field.
    fn property(&self, item: Item<'_>) -> Option<(Property, Option<&FieldSchema>)> {
        let (name, components) = (item.name()?, &self.scratch.settings().components);
        if let Some(&(_, part)) = PARTS.iter().find(|(known, _)| *known == name) {
            return Some((Property::Transform(part), None));
        }
        let fields = || components.iter().flat_map(|it| it.fields.iter().map(move |field| (&it.name, field)));
        let names = Vec::from_iter(fields().map(|(component, field)| format!("{component}.{}", field.name)));
        let known = names.iter().map(String::as_str).chain(PARTS.map(|(name, _)| name));
        let find = |name| fields().nth(names.iter().position(|it| it == name)?);
        let (component, field) = self.resolve(item, "there is no field", find, known)?;
        Some((Property::Field { component: component.clone(), field: field.name.clone() }, Some(field)))
    }
}

fn typed(item: Item<'_>, declared: &FieldSchema) -> Option<Value> {
    let written = item.value()?;
    let value = written.convert(declared);
    if value.is_none() {
        let variants = declared.variants.iter().map(String::as_str);
        item.error(format!("`{}` takes `{declared}`, not {written}", declared.name))
            .maybe_help(if let Value::String(name) = &written { suggestion(name, variants) } else { None });
    }
    value
}
