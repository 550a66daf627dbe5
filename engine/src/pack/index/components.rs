//! The schemas of components as the index stores them: sections of their own, inside those of the settings.

use bytemuck::{Pod, Zeroable};

use crate::pack::pool::{Pool, PoolChecker, PoolView};
use crate::pack::sections::{Malformed, SectionWriter, Sections, Span, require};
use crate::pack::{ComponentSchema, FieldSchema, FieldType};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ComponentRecord {
    /// Its name, then its former ones.
    names: u32,
    fields: u32,
    persist: u32,
    replicate: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FieldRecord {
    names: u32,
    variants: u32,
    ty: u32,
    is_list: u32,
    /// As a row would hold it.
    default: [u8; 24],
}

/// Records hold counts: each takes the next fields and names, so nothing is shared.
pub(super) fn encode(schemas: &[ComponentSchema]) -> Vec<u8> {
    let (mut components, mut fields, mut names, mut text) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut pool = Pool::default();
    let mut store = |own: Option<&String>, others: &[String]| {
        let spans = own.into_iter().chain(others).map(|name| Span::append(&mut text, name.bytes()).len);
        Span::append(&mut names, spans).len
    };
    for schema in schemas {
        components.push(ComponentRecord {
            names: store(Some(&schema.name), &schema.renamed_from),
            fields: schema.fields.len() as u32,
            persist: schema.persist.into(),
            replicate: schema.replicate.into(),
        });
        for field in &schema.fields {
            assert!(field.default.fits(field), "`{}.{}` cannot hold its default", schema.name, field.name);
            let mut default = [0; 24];
            pool.write(field, &field.default, &mut default);
            fields.push(FieldRecord {
                names: store(Some(&field.name), &field.renamed_from),
                variants: store(None, &field.variants),
                ty: field.ty as u32,
                is_list: field.is_list.into(),
                default,
            });
        }
    }
    let mut writer = SectionWriter::new(5);
    writer.push(&components).push(&fields).push(&names).push(&text).push(&pool.0);
    writer.finish()
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<ComponentSchema>, Malformed> {
    let sections = Sections::open(bytes)?;
    let (mut fields, pool) = (sections.array::<FieldRecord>(1)?, PoolView(sections.array(4)?));
    let mut names = Names { lengths: sections.array(2)?, text: sections.array(3)? };
    let mut checker = PoolChecker::new(pool);
    let mut field = |record: &FieldRecord, names: &mut Names<'_>| {
        let ty = *FieldType::ALL.get(record.ty as usize).ok_or(Malformed("a field has an unknown type"))?;
        let ((name, renamed_from), variants) =
            (names.own_and_former(record.names)?, names.some(record.variants)?);
        let is_small = |len: usize| len <= FieldSchema::MAX_VARIANTS;
        require(
            is_small(variants.len()) && variants.iter().all(|name| is_small(name.len())),
            "an enum is too large",
        )?;
        require(variants.is_empty() != (ty == FieldType::Enum), "a field's variants do not suit its type")?;
        let field = FieldSchema {
            is_list: record.is_list != 0,
            variants,
            renamed_from,
            ..FieldSchema::new(name, ty)
        };
        checker.check(&field, &record.default)?;
        Ok(FieldSchema { default: pool.read(&field, &record.default), ..field })
    };
    let component = |record: &ComponentRecord| {
        let (name, renamed_from) = names.own_and_former(record.names)?;
        let own = take(&mut fields, record.fields)?.iter().map(|record| field(record, &mut names));
        let (persist, replicate) = (record.persist != 0, record.replicate != 0);
        Ok(ComponentSchema { name, persist, replicate, fields: own.collect::<Result<_, _>>()?, renamed_from })
    };
    sections.array(0)?.iter().map(component).collect()
}

/// The names that are yet to be read.
struct Names<'a> {
    lengths: &'a [u32],
    text: &'a [u8],
}

impl Names<'_> {
    fn some(&mut self, count: u32) -> Result<Vec<String>, Malformed> {
        let name = |&len| Span { start: 0, len }.text(take(&mut self.text, len)?).map(String::from);
        take(&mut self.lengths, count)?.iter().map(name).collect()
    }

    fn own_and_former(&mut self, count: u32) -> Result<(String, Vec<String>), Malformed> {
        let mut names = self.some(count)?.into_iter();
        Ok((names.next().ok_or(Malformed("a component or a field has no name"))?, names.collect()))
    }
}

fn take<'a, T>(rest: &mut &'a [T], count: u32) -> Result<&'a [T], Malformed> {
    rest.split_off(..count as usize).ok_or(Malformed("a range runs past its array"))
}
