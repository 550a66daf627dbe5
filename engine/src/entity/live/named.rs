//! Fields by name: for tools and scripts, which have no Rust type for a component.

use super::{Entities, Entity, Pool, TableId};
use crate::pack::{ComponentSchema, FieldSchema, Value};

/// Why a field cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it all")]
pub enum FieldError {
    #[error("the entity's actor has been unloaded or destroyed")]
    Gone,
    #[error("there is no component `{component}`; declare it in world.toml")]
    UnknownComponent { component: String },
    #[error("component `{component}` has no field `{field}`")]
    UnknownField { component: String, field: String },
    #[error("the actor has no component `{component}`")]
    Absent { component: String },
    #[error("`{component}.{field}` takes {expected}, not {value}")]
    Type { component: String, field: String, expected: String, value: String },
    #[error("the strings and lists of loaded actors would take over {} bytes", Pool::MAX_BYTES)]
    Full,
}

impl FieldError {
    /// The declarations of a component and of one of its fields.
    pub(crate) fn resolve<'a>(
        settings: &'a crate::pack::Settings,
        component: &str,
        field: &str,
    ) -> Result<(&'a ComponentSchema, &'a FieldSchema), Self> {
        let id = settings
            .find_component(component)
            .ok_or_else(|| Self::UnknownComponent { component: component.into() })?;
        let schema = &settings.components[id.index()];
        Ok((schema, find_field(schema, field)?.0))
    }

    /// `value` does not [convert](Value::convert) to `field`.
    pub(crate) fn mismatch(component: &str, field: &FieldSchema, value: &Value) -> Self {
        let expected = match &field.variants[..] {
            [] => format!("`{field}`"),
            names if field.is_list => format!("a list of {names:?}"),
            names => format!("one of {names:?}"),
        };
        Self::Type {
            component: component.into(),
            field: field.name.clone(),
            expected,
            value: value.to_string(),
        }
    }
}

/// Fields by name.
impl Entities {
    /// One field of one of an entity's components.
    pub fn field(&self, entity: Entity, component: &str, field: &str) -> Result<Value, FieldError> {
        let (id, row) = self.locate(entity, component)?;
        let table = self.table(id);
        let (field, offset) = find_field(&table.schema, field)?;
        Ok(self.pool.view().read(field, &table.rows[table.range(row)][offset..]))
    }

    /// Sets a field to any value that [converts](Value::convert) to its type.
    pub fn set_field(
        &mut self,
        entity: Entity,
        component: &str,
        field: &str,
        value: &Value,
    ) -> Result<(), FieldError> {
        let (id, row) = self.locate(entity, component)?;
        let table = &mut self.tables[id.index()];
        let (field, offset) = find_field(&table.schema, field)?;
        let converted = match value.fits(field) {
            true => None,
            false => Some(value.convert(field).ok_or_else(|| FieldError::mismatch(component, field, value))?),
        };
        let (value, slot) = (converted.as_ref().unwrap_or(value), table.range(row).start + offset);
        if field.is_pooled() {
            self.pool.admit(pooled_bytes(value, field))?;
        }
        self.pool.content.write(field, value, &mut table.rows[slot..]);
        table.touch(row);
        Ok(())
    }

    /// The components that an entity has.
    pub fn components(&self, entity: Entity) -> impl Iterator<Item = &ComponentSchema> {
        self.roster.components(entity).map(|(id, _)| &self.table(id).schema)
    }

    fn locate(&self, entity: Entity, component: &str) -> Result<(TableId, usize), FieldError> {
        let unknown = || FieldError::UnknownComponent { component: component.into() };
        let id = TableId::from(*self.components.get(component).ok_or_else(unknown)?);
        match self.roster.row(entity, id) {
            Some(row) => Ok((id, row)),
            None if self.contains(entity) => Err(FieldError::Absent { component: component.into() }),
            None => Err(FieldError::Gone),
        }
    }
}

fn find_field<'a>(schema: &'a ComponentSchema, name: &str) -> Result<(&'a FieldSchema, usize), FieldError> {
    let unknown = || FieldError::UnknownField { component: schema.name.clone(), field: name.into() };
    schema.layout().find(|(field, _)| field.name == name).ok_or_else(unknown)
}

fn pooled_bytes(value: &Value, field: &FieldSchema) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::List(items) => items.iter().map(|item| field.ty.size() + pooled_bytes(item, field)).sum(),
        _ => 0,
    }
}
