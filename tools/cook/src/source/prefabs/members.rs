//! Checks that the ids which must lie within a prefab do, whether or not it is ever placed.

use foldhash::HashSet;

use super::{PrefabIndex, Prefabs};
use crate::diagnostic::{nearest, quoted};
use crate::source::draft::Draft;
use crate::source::names::{Name, splits};

/// The innermost prefab that a search for an id reached, and how many bytes of the id led there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reached(PrefabIndex, usize);

impl Prefabs<'_> {
    /// Whether `id` is that of a descendant of `prefab`, or might be but for an error.
    pub(in crate::source) fn may_hold(&self, prefab: PrefabIndex, id: &str) -> bool {
        self.search(prefab, id).is_ok()
    }

    /// Reports each override of `draft` that names no descendant of its prefab.
    pub(in crate::source) fn check_overrides(&self, draft: &Draft) {
        let Some((prefab, _)) = draft.prefab.filter(|&(prefab, _)| self.get(prefab).is_some()) else {
            return;
        };
        draft.overrides.iter().for_each(|each| self.require(prefab, &each.child, None));
    }

    /// Reports each hard reference, `parent` and override in `prefab` that leads out of it.
    pub(super) fn check_members(&self, prefab: PrefabIndex) {
        const REFERENCE: &str = "a hard reference cannot leave a prefab: make it a soft one, \
            or set it in the `overrides` of an instance";
        const PARENT: &str = "a child can be attached only within its prefab: attach the instance instead";
        for child in &self.list[prefab.0].children {
            let references = child.all_keys().flat_map(|keys| keys.hard_targets());
            references.for_each(|target| self.require(prefab, target, Some(REFERENCE)));
            child.parent.iter().for_each(|parent| self.require(prefab, parent, Some(PARENT)));
            self.check_overrides(child);
        }
    }

    /// `remedy` is for an id that is no slip of a known one.
    fn require(&self, prefab: PrefabIndex, id: &Name, remedy: Option<&str>) {
        let Err(Reached(inner, start)) = self.search(prefab, &id.text) else { return };
        let (dictionary, (path, rest)) = (self.list[inner.0].ids.dictionary(), id.text.split_at(start));
        let heads = [(rest, "")].into_iter().chain(rest.find('/').map(|slash| rest.split_at(slash)));
        let mut slips = heads.filter_map(|(head, tail)| {
            let meant = nearest(head, dictionary.candidates(head)).filter(|&meant| meant != head)?;
            Some(format!("did you mean {}?", quoted(&format!("{path}{meant}{tail}"))))
        });
        let (prefab, child) = (quoted(&self.list[prefab.0].name), quoted(&id.text));
        self.diagnostics
            .error(id.at, format!("the prefab {prefab} has no actor {child}"))
            .maybe_help(slips.next().or(remedy.map(String::from)).or_else(|| dictionary.suggestion(rest)));
    }

    /// An id may itself hold `/`, so each one in it may or may not be a step into a nested prefab.
    fn search(&self, prefab: PrefabIndex, id: &str) -> Result<(), Reached> {
        let mut deepest = Reached(prefab, 0);
        let (mut open, mut seen) = (vec![deepest], HashSet::default());
        while let Some(reached @ Reached(prefab, start)) = open.pop() {
            let (prefab, rest) = (&self.list[prefab.0], &id[start..]);
            if prefab.ids.get(rest).is_some() || prefab.ids.is_lost(rest) {
                return Ok(());
            }
            if start > deepest.1 {
                deepest = reached;
            }
            for (instance, child) in splits(rest) {
                let nested = prefab.ids.get(instance).and_then(|(place, _)| prefab.children[place].prefab);
                let Some((nested, _)) = nested else { continue };
                if self.get(nested).is_none() {
                    return Ok(());
                }
                open.extend(Some(Reached(nested, id.len() - child.len())).filter(|&next| seen.insert(next)));
            }
        }
        Err(deepest)
    }
}
