//! Which schedules have been played, and how. It has only names, so it outlives packs as it is.

use std::collections::BTreeMap;

use crate::pack::stored::stored;

/// How a schedule joins the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Policy {
    /// It replaces the current schedule, and the additives apply with it.
    Standard,
    /// It joins the overlay, until it is ended.
    Additive,
    /// It replaces the current schedule, and suspends the additives that are not persistent until the next standard one.
    Solo,
    /// It overlays the current schedule, which is meant to be a solo one, until a standard or a solo one is played.
    Temporary,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Agenda {
    /// Under a solo schedule, it is what comes back if that is ended.
    standard: Option<String>,
    solo: Option<String>,
    /// The oldest first.
    additives: Vec<String>,
    temporaries: Vec<String>,
    /// For each schedule that has times: the last edge of those that has been acted on.
    pub(super) edges: BTreeMap<String, u64>,
}

stored! { Agenda { standard, solo, additives, temporaries, edges } }

impl Agenda {
    pub(super) fn play(&mut self, name: &str, policy: Policy) {
        let overlay = match policy {
            Policy::Additive => &mut self.additives,
            Policy::Temporary => &mut self.temporaries,
            Policy::Standard => {
                self.solo = None;
                return self.pass_to(Some(name));
            }
            Policy::Solo => {
                self.solo = Some(name.into());
                return self.temporaries.clear();
            }
        };
        if !overlay.iter().any(|played| played == name) {
            overlay.push(name.into());
        }
    }

    /// Replaces the standard schedule, and leaves a solo one as it is.
    pub(super) fn pass_to(&mut self, standard: Option<&str>) {
        self.standard = standard.map(String::from);
        if self.solo.is_none() {
            self.temporaries.clear();
        }
    }

    /// Returns whether it had been played.
    pub(super) fn end(&mut self, name: &str) -> bool {
        let was_played = self.played().any(|(played, _)| played == name);
        self.end_additive(name);
        self.temporaries.retain(|played| played != name);
        if self.standard.as_deref() == Some(name) {
            self.pass_to(None);
        }
        if self.solo.take_if(|solo| solo == name).is_some() {
            self.temporaries.clear();
        }
        was_played
    }

    pub(super) fn end_additive(&mut self, name: &str) {
        self.additives.retain(|played| played != name);
    }

    /// All of them, suspended or not. Each overlays those before it.
    pub(super) fn played(&self) -> impl Iterator<Item = (&str, Policy)> {
        let lists = [
            (self.standard.as_slice(), Policy::Standard),
            (self.solo.as_slice(), Policy::Solo),
            (&self.additives, Policy::Additive),
            (&self.temporaries, Policy::Temporary),
        ];
        lists.into_iter().flat_map(|(names, policy)| names.iter().map(move |name| (name.as_str(), policy)))
    }
}
