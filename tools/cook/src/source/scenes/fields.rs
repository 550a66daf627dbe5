//! What a scene has to know of components: which fields hold lists, and which name actors.

use std::path::Path;

use cellstream::pack::FieldSchema;
use foldhash::HashMap;

use crate::diagnostic::{Diagnostics, Location};
use crate::source::base::Base;
use crate::source::components::Components;
use crate::source::table;

/// By component, then by name.
#[derive(Debug, Default)]
pub(super) struct Fields(HashMap<String, HashMap<String, FieldSchema>>);

impl Fields {
    /// Reports nothing: the settings are read again later, with everything else that they declare.
    pub(super) fn read(settings: Option<Location>, base: Option<&Base>, diagnostics: &Diagnostics) -> Self {
        let mut silent = Diagnostics::new();
        let text = silent.add_text(Path::new(""), Ok(settings.map_or("", |it| diagnostics.text(it)).into()));
        let mut own = Components::new(&silent);
        text.and_then(|text| {
            table::read(&silent, text, |top| {
                top.ignore_other_keys();
                own.declare(top.optional("component"), None, &silent);
            })
        });
        let schemas =
            own.schemas.into_iter().chain(base.into_iter().flat_map(|it| it.settings().components.clone()));
        let by_name =
            |fields: Vec<FieldSchema>| fields.into_iter().map(|field| (field.name.clone(), field)).collect();
        Self(schemas.map(|schema| (schema.name, by_name(schema.fields))).collect())
    }

    /// The field that the key of a property sets, in an override or not.
    pub(super) fn of(&self, key: &[String]) -> Option<&FieldSchema> {
        let own = if key.first()? == "overrides" { key.get(2..)? } else { key };
        let [first, component, field] = own else { return None };
        self.0.get(component).filter(|_| first == "components")?.get(field)
    }
}
