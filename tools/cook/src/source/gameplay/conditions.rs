//! Reads `when`.

use cellstream::pack::gameplay::{Comparison, Condition, Test, Times};

use super::times::read_windows;
use super::{Rules, possible};
use crate::diagnostic::quoted;
use crate::source::table::{Item, Table};

impl Rules<'_> {
    /// Reads a table's `when`, and joins it to `outer`. One that can then never hold is reported, and left out.
    pub(super) fn read_when(&self, table: &mut Table<'_>, outer: Option<&Condition>) -> Option<Condition> {
        let written =
            table.optional("when").and_then(|item| Some((item, self.condition(item, Condition::MAX_DEPTH)?)));
        let Some((item, own)) = written else { return outer.cloned() };
        let condition = match outer {
            Some(outer) => Condition::All(vec![outer.clone(), own]),
            None => own,
        };
        let place = |name: &str| self.schedules.get(name).map(|(place, _)| place);
        let may_hold = possible::may_hold(&condition, place, &self.inherits);
        if !may_hold {
            item.error("this condition can never hold").help(
                "all the keys of one table must hold together, and a schedule is in force whenever one that inherits it is; \
                 for alternatives, use `any`",
            );
        }
        may_hold.then_some(condition)
    }

    /// `None` if any part of it is at fault. Each table takes up to two levels: for its keys together, and for one of them.
    fn condition(&self, item: Item<'_>, levels: usize) -> Option<Condition> {
        let Some(levels) = levels.checked_sub(2).filter(|&left| left > 0) else {
            item.error(format!("conditions nest over the limit of {}", (Condition::MAX_DEPTH - 1) / 2));
            return None;
        };
        let parts = item.table(|table| {
            let list = |list: Item<'_>| {
                let parts = list.list(|item| Some(self.condition(item, levels)));
                parts.into_iter().collect::<Option<Vec<_>>>().filter(|_| list.is_list())
            };
            let tests = [
                table
                    .optional("schedule")
                    .map(|it| self.schedules.read(it).and(it.name()).map(|it| Test::Schedule(it.into()))),
                table
                    .optional("game")
                    .map(|it| self.conditions.read(it).and(it.name()).map(|it| Test::Game(it.into()))),
                read_windows(table).map(|windows| windows.map(Times::new).map(Test::Time)),
            ];
            let tests =
                tests.into_iter().flatten().chain(read_fact(table)).map(|test| test.map(Condition::Test));
            let mut parts = Vec::from_iter(tests);
            parts.extend(table.optional("all").map(|it| list(it).map(Condition::All)));
            parts.extend(table.optional("any").map(|it| list(it).map(Condition::Any)));
            parts.extend(
                table.optional("not").map(|it| self.condition(it, levels).map(Box::new).map(Condition::Not)),
            );
            parts
        });
        let mut parts = parts?.into_iter().collect::<Option<Vec<_>>>()?;
        if parts.len() == 1 { parts.pop() } else { Some(Condition::All(parts)) }
    }
}

/// A test for each comparison, or `None` for one that is at fault.
fn read_fact(table: &mut Table<'_>) -> Vec<Option<Test>> {
    let (fact, keys @ [is, at_least, at_most]) =
        (table.optional("fact"), ["is", "at_least", "at_most"].map(|key| table.optional(key)));
    let Some(fact) = fact else {
        let stray = keys.into_iter().flatten().map(|item| {
            item.error(format!("{} compares a fact, and there is none here", quoted(item.key())))
                .help("add `fact = \"NAME\"`");
            None
        });
        return stray.collect();
    };
    let comparisons = [
        is.map(|it| it.flat_value().map(Comparison::Is)),
        at_least.map(|it| it.number().map(Comparison::AtLeast)),
        at_most.map(|it| it.number().map(Comparison::AtMost)),
        keys.iter().all(Option::is_none).then_some(Some(Comparison::IsTrue)),
    ];
    let name = fact.name();
    comparisons.into_iter().flatten().map(|comparison| Some(Test::Fact(name?.into(), comparison?))).collect()
}
