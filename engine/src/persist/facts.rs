//! Named values that belong to the whole world, and the news of their changes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::changes::{Unsavable, check_value};
use super::words::{Word, Words};
use crate::pack::Value;
use crate::pack::codec::identical;

/// How many values the first write after a snapshot copies.
const PAGE: usize = 64;

/// Stands for the name of a fact for as long as its world lives, through removals and loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FactId(Word);

/// Named values that belong to the whole world, such as the stage of a quest. A clone shares their memory.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    names: Words,
    pages: Vec<Arc<[Option<Value>; PAGE]>>,
    /// The facts that were written since the host last heard of them, each with the value that it knows.
    untold: VecDeque<(FactId, Option<Value>)>,
    /// Whether each fact is among those.
    is_untold: Vec<bool>,
}

impl Facts {
    /// The value of the fact of this name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.value(self.id(name)?)
    }

    /// The id of a name that has ever been set.
    pub fn id(&self, name: &str) -> Option<FactId> {
        self.names.find(name).map(FactId)
    }

    /// The name of a fact of this world.
    pub fn name(&self, id: FactId) -> &str {
        self.names.text(id.0)
    }

    /// The value of a fact, unless it has been removed.
    pub fn value(&self, id: FactId) -> Option<&Value> {
        self.pages.get(id.0.index() / PAGE)?[id.0.index() % PAGE].as_ref()
    }

    /// Gives a fact a value. If it has that value already, nothing changes.
    pub fn set(&mut self, name: &str, value: Value) -> Result<FactId, Unsavable> {
        check_value(&value)?;
        let id = FactId(self.names.intern(name));
        self.put(id, Some(value));
        Ok(id)
    }

    /// Removes a fact, and returns whether there was one.
    pub fn remove(&mut self, name: &str) -> bool {
        self.id(name).is_some_and(|id| self.put(id, None))
    }

    /// Every fact, in the order in which their names were first set.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.names.iter().filter_map(|(word, name)| Some((name, self.value(FactId(word))?)))
    }

    /// The present values, with no news.
    pub(crate) fn snapshot(&self) -> Self {
        Self { names: self.names.clone(), pages: self.pages.clone(), ..Self::default() }
    }

    /// Each fact that may differ from an `earlier` snapshot of these, with its value. Pages that the two share are passed over.
    #[cfg(feature = "net")]
    pub(crate) fn changes_since<'a>(
        &'a self,
        earlier: &'a Self,
    ) -> impl Iterator<Item = (&'a str, Option<&'a Value>)> {
        let is_written =
            |&at: &usize| earlier.pages.get(at).is_none_or(|page| !Arc::ptr_eq(page, &self.pages[at]));
        let ids = (0..self.pages.len())
            .filter(is_written)
            .flat_map(|at| at * PAGE..((at + 1) * PAGE).min(self.names.len()));
        let changed = ids.map(|id| FactId(Word(id as u32))).filter(|&id| !earlier.holds(id, self.value(id)));
        changed.map(|id| (self.name(id), self.value(id)))
    }

    /// Takes on the values of `other`, with news of each difference. Ids keep their names.
    pub(crate) fn replace(&mut self, other: &Self) {
        for (word, name) in self.names.clone().iter() {
            self.put(FactId(word), other.get(name).cloned());
        }
        for (name, value) in other.iter() {
            if self.id(name).is_none() {
                let id = FactId(self.names.intern(name));
                self.put(id, Some(value.clone()));
            }
        }
    }

    /// Whether some fact's value is not the one that the host last heard of.
    pub(crate) fn has_news(&self) -> bool {
        self.untold.iter().any(|(id, told)| !self.holds(*id, told.as_ref()))
    }

    /// The first such fact.
    pub(crate) fn take_news(&mut self) -> Option<FactId> {
        while let Some((id, told)) = self.untold.pop_front() {
            self.is_untold[id.0.index()] = false;
            if !self.holds(id, told.as_ref()) {
                return Some(id);
            }
        }
        None
    }

    fn holds(&self, id: FactId, value: Option<&Value>) -> bool {
        match (self.value(id), value) {
            (Some(held), Some(value)) => identical(held, value),
            (held, value) => held.is_none() && value.is_none(),
        }
    }

    /// Returns whether that was a change.
    fn put(&mut self, id: FactId, value: Option<Value>) -> bool {
        if self.holds(id, value.as_ref()) {
            return false;
        }
        self.pages.resize_with(self.names.len().div_ceil(PAGE), || Arc::new([const { None }; PAGE]));
        self.is_untold.resize(self.names.len(), false);
        let at = id.0.index();
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.pages[at / PAGE])[at % PAGE], value);
        if !std::mem::replace(&mut self.is_untold[at], true) {
            self.untold.push_back((id, old));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn news(facts: &mut Facts) -> Vec<String> {
        let had_news = facts.has_news();
        let ids: Vec<_> = std::iter::from_fn(|| facts.take_news()).collect();
        assert_eq!(had_news, !ids.is_empty());
        ids.into_iter().map(|id| facts.name(id).to_owned()).collect()
    }

    #[test]
    fn news_is_what_differs_from_what_the_host_last_heard() -> Result<(), Unsavable> {
        let mut facts = Facts::default();
        facts.set("stage", Value::U32(1))?;
        facts.set("odds", Value::F32(f32::NAN))?;
        facts.set("stage", Value::U32(2))?;
        assert_eq!(news(&mut facts), ["stage", "odds"]);

        facts.set("odds", Value::F32(f32::NAN))?;
        facts.set("stage", Value::U32(3))?;
        facts.set("stage", Value::U32(2))?;
        facts.set("fleeting", Value::Bool(true))?;
        assert!(facts.remove("fleeting") && !facts.remove("fleeting"));
        assert_eq!(news(&mut facts), [""; 0]);

        facts.remove("stage");
        assert_eq!(news(&mut facts), ["stage"]);
        assert_eq!(facts.set("deep", Value::List(vec![Value::List(vec![])])), Err(Unsavable::NestedList));
        Ok(())
    }

    #[test]
    fn a_snapshot_keeps_its_values_and_loading_it_tells_each_difference() -> Result<(), Unsavable> {
        let mut facts = Facts::default();
        for number in 0..200 {
            facts.set(&format!("f{number}"), Value::I32(number))?;
        }
        let mut saved = facts.snapshot();
        saved.set("only saved", Value::Bool(true))?;
        let id = facts.set("f150", Value::I32(-1))?;
        facts.set("later", Value::Bool(true))?;
        facts.remove("f3");
        news(&mut facts);

        facts.replace(&saved);
        assert_eq!(news(&mut facts), ["f3", "f150", "later", "only saved"]);
        assert_eq!((facts.name(id), facts.value(id)), ("f150", Some(&Value::I32(150))));
        assert!(facts.iter().eq(saved.iter()));
        Ok(())
    }
}
