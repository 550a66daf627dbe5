//! Reads one `[component.NAME]`: its flags, and each field's type, default and former names.

use cellstream::pack::{ComponentSchema, FieldSchema, FieldType};

use super::{named_entries, values};
use crate::diagnostic::{Diagnostics, quoted};
use crate::source::limits::MAX_FIELDS;
use crate::source::names::{Name, Names};
use crate::source::table::{Item, Table};

/// Declares its fields in `fields`. Also returns its former names, which only the whole list can check.
pub(super) fn read(
    name: Name,
    item: Item<'_>,
    fields: &mut Names<'_, usize>,
    diagnostics: &Diagnostics,
) -> (ComponentSchema, Vec<Name>) {
    let mut schema = ComponentSchema::new(name.text, []);
    let former = item.table(|table| {
        schema.persist = table.optional("persist").and_then(Item::boolean).unwrap_or(false);
        schema.replicate = table.optional("replicate").and_then(Item::boolean).unwrap_or(false);
        if let Some(written) = table.optional("fields") {
            schema.fields = declare_fields(written, fields, diagnostics);
        }
        Name::old_names(table)
    });
    let former = former.unwrap_or_default();
    schema.renamed_from = texts(&former);
    (schema, former)
}

fn declare_fields(
    fields: Item<'_>,
    names: &mut Names<'_, usize>,
    diagnostics: &Diagnostics,
) -> Vec<FieldSchema> {
    let (mut typed, mut renames) = (Vec::new(), Vec::new());
    for (name, item) in named_entries(fields, diagnostics) {
        let field = match item.is_table() {
            true => item.table(|table| read_field(&name.text, table, &mut renames, diagnostics)).flatten(),
            false => read_type(&name.text, Some(item), None, diagnostics),
        };
        match field {
            Some(field) => typed.push((name, field)),
            None => names.lost.add(&name.text),
        }
    }
    let declared = names.declare_all(typed, MAX_FIELDS, |place| place as usize);
    names.check_renames(renames);
    declared.into_iter().map(|(_, field)| field).collect()
}

fn read_field(
    name: &str,
    table: &mut Table<'_>,
    renames: &mut Vec<(Name, String)>,
    diagnostics: &Diagnostics,
) -> Option<FieldSchema> {
    let (variants, default, former) =
        (table.optional("enum"), table.optional("default"), Name::old_names(table));
    let ty = if variants.is_some() { table.optional("type") } else { Some(table.required("type")?) };
    let mut field = read_type(name, ty, variants, diagnostics)?.renamed_from(texts(&former));
    renames.extend(former.into_iter().map(|old| (old, name.to_owned())));
    match default {
        Some(item) if field.ty.is_actor() || field.ty == FieldType::Asset => {
            item.error(format!("{} is a reference, so it cannot have a default", quoted(name)))
                .help("set it in a prefab");
        }
        Some(item) => field.default = values::constant(item, &field).unwrap_or(field.default),
        None => {}
    }
    Some(field)
}

/// With no `ty` it is an enum.
fn read_type(
    name: &str,
    ty: Option<Item<'_>>,
    variants: Option<Item<'_>>,
    diagnostics: &Diagnostics,
) -> Option<FieldSchema> {
    let spellings = FieldType::ALL
        .iter()
        .flat_map(|&ty| [(ty.to_string(), (ty, false)), (format!("[{ty}]"), (ty, true))]);
    let spellings = Vec::from_iter(spellings);
    let choices = Vec::from_iter(spellings.iter().map(|(spelling, meaning)| (&**spelling, *meaning)));
    let (element, is_list) = ty.map_or(Some((FieldType::Enum, false)), |item| item.choice(&choices))?;
    let field = match (element, variants) {
        (FieldType::Enum, Some(list)) => FieldSchema::choice(name, read_variants(name, list, diagnostics)?),
        (FieldType::Enum, None) => {
            ty?.error(format!("the enum {} has no variants", quoted(name))).help(
                "list them beside the type, as in `{ type = \"[enum]\", enum = [\"calm\", \"angry\"] }`",
            );
            return None;
        }
        (_, Some(list)) => {
            list.error(format!("{} is a `{element}`, so it cannot have variants", quoted(name)))
                .help("remove `type`, or for a list make it `\"[enum]\"`");
            return None;
        }
        (_, None) => FieldSchema::new(name, element),
    };
    Some(if is_list { field.list() } else { field })
}

/// `None` if any is at fault, so that no value is blamed for it.
fn read_variants(field: &str, list: Item<'_>, diagnostics: &Diagnostics) -> Option<Vec<String>> {
    let written = list.list(|item| Some(Name::read(item).map(|name| (name, ()))));
    if written.is_empty() && list.is_list() {
        list.error(format!("the enum {} has no variants", quoted(field))).help("list at least one");
    }
    let (count, mut names) = (written.len(), Names::new(format!("{} variant", quoted(field)), diagnostics));
    let declared =
        names.declare_all(written.into_iter().flatten().collect(), FieldSchema::MAX_VARIANTS, drop);
    (count > 0 && declared.len() == count).then(|| declared.into_iter().map(|(name, ())| name.text).collect())
}

fn texts(names: &[Name]) -> Vec<String> {
    names.iter().map(|name| name.text.clone()).collect()
}
