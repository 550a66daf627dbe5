//! Reads the schemas in `[component.NAME]`, and the values that actors give for them.
//!
//! Components are sorted by name. Fields keep the order in which they are declared.

use cellstream::pack::{ComponentId, ComponentSchema, FieldSchema, FieldType, Value};

use super::base::Base;
use super::limits::{MAX_COMPONENTS, MAX_FIELDS, MAX_NAME_BYTES};
use super::names::{Lost, Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, quoted};

#[derive(Debug)]
pub(super) struct Components<'d> {
    names: Names<'d, ComponentId>,
    pub schemas: Vec<ComponentSchema>,
    /// For each schema, the places of its fields.
    fields: Vec<Names<'d, usize>>,
}

enum Declaration<'a, 'b> {
    Own(Item<'a>),
    Base(&'b ComponentSchema),
}

impl<'d> Components<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        Self { names: Names::new("component", diagnostics), schemas: Vec::new(), fields: Vec::new() }
    }

    /// Declares the world's own, and those of an add-on's base.
    pub(super) fn declare(
        &mut self,
        own: Option<Item<'_>>,
        base: Option<&Base>,
        diagnostics: &'d Diagnostics,
    ) {
        let inherited = base.into_iter().flat_map(|base| {
            base.settings()
                .components
                .iter()
                .map(|schema| (base.name(&schema.name), Declaration::Base(schema)))
        });
        let own = own.into_iter().flat_map(|table| named_entries(table, diagnostics));
        let mut written =
            Vec::from_iter(inherited.chain(own.map(|(name, item)| (name, Declaration::Own(item)))));
        written.sort_by(|(a, _), (b, _)| a.text.cmp(&b.text));
        for (name, declaration) in self.names.declare_all(written, MAX_COMPONENTS, ComponentId) {
            let mut names = Names::new(format!("{} field", quoted(&name.text)), diagnostics);
            self.schemas.push(match declaration {
                Declaration::Own(item) => read_schema(name, item, &mut names, diagnostics),
                Declaration::Base(schema) => {
                    for (place, field) in schema.fields.iter().enumerate() {
                        names.declare(&field.name, name.at, place);
                    }
                    schema.clone()
                }
            });
            self.fields.push(names);
        }
    }

    /// Learns that `world.toml` has an error, which may be why some list of names here is empty.
    pub(super) fn doubt(&mut self) {
        if self.schemas.is_empty() {
            self.names.lost = Lost::everything();
        }
        for (_, names) in
            self.schemas.iter().zip(&mut self.fields).filter(|(schema, _)| schema.fields.is_empty())
        {
            names.lost = Lost::everything();
        }
    }

    /// Reads an actor's `components` table. A field that it leaves out is `None`.
    pub(super) fn read(&self, components: Item<'_>) -> Vec<(ComponentId, Vec<Option<Value>>)> {
        let rows = components.table(Table::entries).into_iter().flatten().filter_map(|row| {
            let component = self.names.resolve(row.key(), row.key_location())?;
            Some((component, self.read_row(component, row)))
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|&(component, _)| component);
        rows
    }

    fn read_row(&self, component: ComponentId, row: Item<'_>) -> Vec<Option<Value>> {
        let (fields, names) = (&self.schemas[component.index()].fields, &self.fields[component.index()]);
        let mut values = vec![None; fields.len()];
        for item in row.table(Table::entries).into_iter().flatten() {
            if let Some(place) = names.resolve(item.key(), item.key_location()) {
                values[place] = item.field(fields[place].ty);
            }
        }
        values
    }
}

fn read_schema(
    name: Name,
    item: Item<'_>,
    fields: &mut Names<'_, usize>,
    diagnostics: &Diagnostics,
) -> ComponentSchema {
    let mut schema = ComponentSchema::new(name.text, []);
    item.table(|table| {
        schema.persist = table.optional("persist").and_then(Item::boolean).unwrap_or(false);
        schema.replicate = table.optional("replicate").and_then(Item::boolean).unwrap_or(false);
        if let Some(written) = table.optional("fields") {
            schema.fields = declare_fields(written, fields, diagnostics);
        }
    });
    schema
}

fn declare_fields(
    fields: Item<'_>,
    names: &mut Names<'_, usize>,
    diagnostics: &Diagnostics,
) -> Vec<FieldSchema> {
    let types: Vec<_> = FieldType::ALL[..8].iter().map(|&ty| (ty.name(), ty)).collect();
    let mut typed = Vec::new();
    for (name, item) in named_entries(fields, diagnostics) {
        match item.choice(&types) {
            Some(ty) => typed.push((name, ty)),
            None => names.lost.add(&name.text),
        }
    }
    let declared = names.declare_all(typed, MAX_FIELDS, |place| place as usize);
    declared.into_iter().map(|(name, ty)| FieldSchema::new(name.text, ty)).collect()
}

/// The entries of a table of components or fields. Their names must be fit for `component.field`.
fn named_entries<'a>(table: Item<'a>, diagnostics: &Diagnostics) -> Vec<(Name, Item<'a>)> {
    let entries = table.table(Table::entries).into_iter().flatten().map(|item| {
        let name = Name::of_key(item);
        if name.text.contains('.') || !(1..=MAX_NAME_BYTES).contains(&name.text.len()) {
            diagnostics
                .error(name.at, format!("{} cannot name a component or a field", quoted(&name.text)))
                .help(format!("use 1 to {MAX_NAME_BYTES} bytes and no `.`"));
        }
        (name, item)
    });
    entries.collect()
}
