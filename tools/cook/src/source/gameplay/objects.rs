//! Reads `[[smart_object]]`.

use cellstream::pack::gameplay::{ObjectDefinition, SlotDefinition};

use super::keys::read_offset;
use super::{Rules, declare, inherited, read_data, read_names};
use crate::diagnostic::quoted;
use crate::source::base::Base;
use crate::source::names::{Name, Names};
use crate::source::table::{Item, Table};

impl Rules<'_> {
    pub(super) fn declare_objects(&mut self, list: Option<Item<'_>>, base: Option<&Base>) {
        let own = list.map(|list| list.tables(|table| self.read_object(table))).unwrap_or_default();
        let own = declare(&mut self.objects, inherited(base, |it| &it.smart_objects, |it| &it.name), own);
        self.own.smart_objects = own.into_iter().map(|(_, object)| object).collect();
    }

    fn read_object(&self, table: &mut Table<'_>) -> Option<(Name, ObjectDefinition)> {
        let name = table.required("name").and_then(Name::read);
        let (tags, data) = (read_names(table.optional("tags")), read_data(table.optional("data")));
        let (common, mut count) = (self.read_filter(table, &SlotDefinition::default()), 0);
        let read = |table: &mut Table<'_>| {
            count += 1;
            let numbered = Name { text: count.to_string(), at: table.location() };
            let name = table.optional("name").and_then(Name::read).unwrap_or(numbered);
            let (tags, data) = (read_names(table.optional("tags")), read_data(table.optional("data")));
            let (offset, filter) = (read_offset(table), self.read_filter(table, &common));
            Some((name.clone(), filter.name(name.text).offset(offset).tags(tags).data(data)))
        };
        let slots = table.optional("slot").map(|list| list.tables(read)).unwrap_or_default();
        let slots =
            Names::new("slot", self.diagnostics).declare_all(slots, ObjectDefinition::MAX_SLOTS, drop);
        let mut slots = Vec::from_iter(slots.into_iter().map(|(_, slot)| slot));
        if slots.is_empty() {
            slots.push(common.name("1".into()));
        }
        name.map(|name| {
            (name.clone(), ObjectDefinition::default().name(name.text).tags(tags).data(data).slots(slots))
        })
    }

    /// Reads the keys that both an object and a slot have, and adds them to `common`.
    fn read_filter(&self, table: &mut Table<'_>, common: &SlotDefinition) -> SlotDefinition {
        let items @ [requires, forbids] = ["requires", "forbids"].map(|key| table.optional(key));
        let (requires, forbids) = (
            [&common.requires[..], &read_names(requires)].concat(),
            [&common.forbids[..], &read_names(forbids)].concat(),
        );
        let forbidden = foldhash::HashSet::from_iter(&forbids);
        if let Some((tag, item)) =
            requires.iter().find(|tag| forbidden.contains(tag)).zip(items.into_iter().flatten().last())
        {
            item.error(format!("no one can use a slot that both requires and forbids {}", quoted(tag)));
        }
        let when = self.read_when(table, common.when.as_ref());
        let behaviour =
            table.optional("behaviour").and_then(Item::name).map(String::from).or(common.behaviour.clone());
        SlotDefinition::default().requires(requires).forbids(forbids).when(when).behaviour(behaviour)
    }
}
