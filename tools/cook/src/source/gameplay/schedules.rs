//! Reads `[[schedule]]`.

use cellstream::pack::Value;
use cellstream::pack::gameplay::{Data, Schedule, Times};

use super::times::{DAY, read_minutes, read_windows};
use super::{Rules, inherited};
use crate::source::base::Base;
use crate::source::layers::Layers;
use crate::source::limits::MAX_DEFINITIONS;
use crate::source::names::Name;
use crate::source::order::{Node, dependencies_first};
use crate::source::table::{Item, Table};

impl Rules<'_> {
    pub(super) fn declare_schedules(
        &mut self,
        list: Option<Item<'_>>,
        layers: &Layers<'_>,
        base: Option<&Base>,
    ) {
        let of_base = base.into_iter().flat_map(|base| {
            let parents = |it: &Schedule| Vec::from_iter(it.inherits.iter().map(|name| base.name(name)));
            base.settings().gameplay.schedules.iter().map(move |it| (parents(it), None))
        });
        let mut written =
            Vec::from_iter(inherited(base, |it| &it.schedules, |it| &it.name).into_iter().zip(of_base));
        let limit = written.len() + MAX_DEFINITIONS;
        written.extend(list.into_iter().flat_map(|list| list.tables(|table| read(table, layers))));
        let written = self.schedules.declare_all(written, limit, |place| place as usize);

        let link = |parent: &Name| Some((self.schedules.resolve(&parent.text, parent.at)?, parent.at));
        let nodes = written.iter().map(|(name, (inherits, _))| Node {
            name: &name.text,
            needs: inherits.iter().filter_map(link).collect(),
        });
        let nodes = Vec::from_iter(nodes);
        dependencies_first(&nodes, "schedule", "inherits from itself", self.diagnostics);
        self.inherits =
            nodes.iter().map(|node| node.needs.iter().map(|&(parent, _)| parent).collect()).collect();
        self.own.schedules = written.into_iter().filter_map(|(_, (_, own))| own).collect();
    }
}

/// The schedules that one inherits; and itself, unless it is the base's.
type Written = (Vec<Name>, Option<Schedule>);

fn read(table: &mut Table<'_>, layers: &Layers<'_>) -> Option<(Name, Written)> {
    let (name, inherits) =
        (table.required("name").and_then(Name::read), Name::list(table.optional("inherits")));
    let [activated, preload] = ["layers", "preload"].map(|key| {
        let ids = table.optional(key).map(|list| layers.read_runtime(list)).unwrap_or_default();
        ids.into_iter().map(|layer| layers.runtime[layer.index()].name.clone()).collect()
    });
    let (times, policy) = (table.optional("times"), table.optional("policy"));
    if let (None, Some(policy)) = (times, policy) {
        policy
            .error("`policy` says how the calendar plays a schedule, and this one has no `times`")
            .help("add `times`, or remove `policy` and give one when the game plays it");
    }
    let schedule = Schedule::default()
        .layers(activated)
        .preload(preload)
        .inherits(inherits.iter().map(|parent| parent.text.clone()).collect())
        .persistent(table.optional("persistent").and_then(Item::boolean).unwrap_or(false))
        .environment(read_environment(table.optional("environment")))
        .times(times.and_then(read_times))
        .is_additive(
            policy.and_then(|it| it.choice(&[("standard", false), ("additive", true)])).unwrap_or(false),
        );
    name.map(|name| (name.clone(), (inherits, Some(schedule.name(name.text)))))
}

fn read_times(item: Item<'_>) -> Option<Times> {
    let windows = item.one_or_more(|it| {
        let windows = it.table(read_windows);
        if let Some(None) = windows {
            it.error("these `times` have none of `days`, `from` and `to`");
        }
        Some(windows.flatten().flatten())
    });
    let windows = windows.into_iter().collect::<Option<Vec<_>>>()?.concat();
    if windows.is_empty() {
        item.error("these `times` never come").help("list a day, or remove `times`");
    }
    Some(Times::new(windows))
}

fn read_environment(table: Option<Item<'_>>) -> Data {
    let value = |item: Item<'_>| match item.key() {
        Schedule::TIME_OF_DAY => Some(Value::F64(f64::from(read_minutes(item)? % DAY) / 60.0)),
        _ => item.flat_value(),
    };
    let entries = table.and_then(|table| table.table(Table::entries)).into_iter().flatten();
    entries.filter_map(|item| Some((item.key().into(), value(item)?))).collect()
}
