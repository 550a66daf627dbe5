//! Reads the schemas in `[component.NAME]`, and the values that actors give for them.
//!
//! Components are sorted by name. Fields keep the order in which they are declared.

mod schema;
mod values;

use cellstream::pack::{ComponentId, ComponentSchema};
pub(super) use values::{Given, gather};

use super::asset_ids::AssetIds;
use super::base::Base;
use super::limits::{MAX_COMPONENTS, MAX_NAME_BYTES};
use super::names::{Lost, Name, Names};
use super::table::{Item, Table};
use crate::diagnostic::{Diagnostics, quoted};

/// Sorted by component, each with a place for every field of its schema. A field that is left out is `None`.
pub(super) type Rows = Vec<(ComponentId, Vec<Option<Given>>)>;

/// Each name in the fields that name actors.
pub(super) fn actors_named(rows: &mut Rows) -> impl Iterator<Item = &mut Name> {
    let lists = rows.iter_mut().flat_map(|(_, row)| row).filter_map(|given| match given {
        Some(Given::Actors { names, .. }) => Some(names),
        _ => None,
    });
    lists.flatten()
}

#[derive(Debug)]
pub(super) struct Components<'d> {
    names: Names<'d, ComponentId>,
    pub schemas: Vec<ComponentSchema>,
    /// For each schema, the places of its fields.
    fields: Vec<Names<'d, usize>>,
    /// For each schema, the memory that a copy of its defaults takes in text and lists.
    default_bytes: Vec<usize>,
}

enum Declaration<'a, 'b> {
    Own(Item<'a>),
    Base(&'b ComponentSchema),
}

impl<'d> Components<'d> {
    pub(super) fn new(diagnostics: &'d Diagnostics) -> Self {
        let (schemas, fields, default_bytes) = Default::default();
        Self { names: Names::new("component", diagnostics), schemas, fields, default_bytes }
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
        let mut renames = Vec::new();
        for (name, declaration) in self.names.declare_all(written, MAX_COMPONENTS, ComponentId) {
            let mut names = Names::new(format!("{} field", quoted(&name.text)), diagnostics);
            let schema = match declaration {
                Declaration::Own(item) => {
                    let (schema, former) = schema::read(name, item, &mut names, diagnostics);
                    renames.extend(former.into_iter().map(|old| (old, schema.name.clone())));
                    schema
                }
                Declaration::Base(schema) => {
                    for (place, field) in schema.fields.iter().enumerate() {
                        names.declare(&field.name, name.at, place);
                    }
                    schema.clone()
                }
            };
            self.default_bytes
                .push(schema.fields.iter().map(|field| values::heap_bytes(&field.default)).sum());
            self.schemas.push(schema);
            self.fields.push(names);
        }
        self.names.check_renames(renames);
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

    /// Reads an actor's `components` table.
    pub(super) fn read(&self, components: Item<'_>, assets: &AssetIds<'_>) -> Rows {
        let rows = components.table(Table::entries).into_iter().flatten().filter_map(|row| {
            let component = self.names.resolve(row.key(), row.key_location())?;
            Some((component, self.read_row(component, row, assets)))
        });
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|&(component, _)| component);
        rows
    }

    /// The most memory that the defaults of these components can add to an actor.
    pub(super) fn default_bytes(&self, rows: &Rows) -> usize {
        rows.iter().map(|(component, _)| self.default_bytes[component.index()]).sum()
    }

    fn read_row(&self, component: ComponentId, row: Item<'_>, assets: &AssetIds<'_>) -> Vec<Option<Given>> {
        let (fields, names) = (&self.schemas[component.index()].fields, &self.fields[component.index()]);
        let mut values = vec![None; fields.len()];
        for item in row.table(Table::entries).into_iter().flatten() {
            if let Some(place) = names.resolve(item.key(), item.key_location()) {
                values[place] = Given::read(item, &fields[place], assets);
            }
        }
        values
    }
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
