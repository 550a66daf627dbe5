//! Reads `[[transformer]]`.

use crate::diagnostic::{Location, nearest};
use crate::source::table::{Item, Table};

/// One place in the stack of transformers.
#[derive(Debug)]
pub(crate) enum Step {
    Batch(Batching),
    /// One that the cooker must have been given.
    Registered(String, Location),
}

/// Which actors the built-in transformer merges.
#[derive(Debug)]
pub(crate) struct Batching {
    pub min_count: usize,
    /// Paths of models, or of folders of them.
    pub allow: Option<Vec<(String, Location)>>,
    pub deny: Vec<(String, Location)>,
    pub allow_tags: Option<Vec<String>>,
    pub deny_tags: Vec<String>,
}

impl Step {
    pub(super) fn read(table: &mut Table<'_>) -> Option<Self> {
        let kind = table.required("kind").and_then(|item| Some((item.name()?, item.location())));
        if kind.is_some_and(|(kind, _)| kind == Batching::KIND) {
            return Some(Self::Batch(Batching::read(table)));
        }
        if kind.is_none_or(|(kind, _)| nearest(kind, [Batching::KIND]).is_some()) {
            table.ignore_other_keys();
        }
        kind.map(|(kind, at)| Self::Registered(kind.into(), at))
    }
}

impl Batching {
    pub(crate) const KIND: &str = "batch";

    fn read(table: &mut Table<'_>) -> Self {
        let paths = |list: Item<'_>| list.list(|item| Some((item.name()?.into(), item.location())));
        let tags = |list: Item<'_>| list.list(|item| item.name().map(String::from));
        let min_count = table.optional("min_count").and_then(|item| {
            item.integer::<i64>()?;
            item.number_in(2.0..=f64::from(u32::MAX))
        });
        Self {
            min_count: min_count.map_or(2, |count| count as usize),
            allow: table.optional("allow").map(paths),
            deny: table.optional("deny").map(paths).unwrap_or_default(),
            allow_tags: table.optional("allow_tags").map(tags),
            deny_tags: table.optional("deny_tags").map(tags).unwrap_or_default(),
        }
    }
}
