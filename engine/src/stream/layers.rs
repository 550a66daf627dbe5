//! The states of the runtime layers, and the terms that they set for a cell.

use crate::pack::{LayerId, LayerLogic, Settings, State};

#[derive(Clone, Copy, Debug)]
struct Entry {
    parent: Option<usize>,
    priority: i32,
    blocking: bool,
    /// What the host has set, and what schedules ask.
    own: State,
    scheduled: State,
    /// The lowest of what is asked of it and of its ancestors.
    effective: State,
    /// The effective state that the host last heard of.
    told: State,
}

impl Entry {
    fn asked(&self) -> State {
        self.own.max(self.scheduled)
    }
}

/// What a cell's layers say of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    /// The highest state that it can have.
    pub cap: State,
    pub priority: i32,
    pub blocking: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Layers {
    entries: Vec<Entry>,
    /// The host has heard of the state of every layer before this one.
    untold: usize,
    pub(super) changed: bool,
    /// It rises whenever a state may have changed.
    version: u64,
}

impl Layers {
    /// Adds those of the world's layers that are new, in their initial states.
    pub(super) fn extend(&mut self, settings: &Settings) {
        for layer in &settings.layers[self.entries.len()..] {
            let (own, effective) = (layer.initial, self.capped(layer.initial, layer.parent));
            let (parent, priority, blocking) = (layer.parent, layer.priority, layer.blocking);
            let scheduled = State::Unloaded;
            self.entries.push(Entry {
                parent,
                priority,
                blocking,
                own,
                scheduled,
                effective,
                told: effective,
            });
        }
    }

    pub(crate) fn set(&mut self, layer: LayerId, state: State) {
        self.entries[layer.index()].own = state;
        self.pass_down(layer.index());
    }

    /// Replaces what schedules ask of each layer by what `ask` makes of it.
    pub(crate) fn schedule(&mut self, ask: impl Fn(LayerId, State) -> State) {
        let mut first_changed = None;
        for (layer, entry) in (0..).map(LayerId).zip(&mut self.entries) {
            let asked = ask(layer, entry.scheduled);
            if std::mem::replace(&mut entry.scheduled, asked) != asked {
                first_changed.get_or_insert(layer.index());
            }
        }
        first_changed.into_iter().for_each(|first| self.pass_down(first));
    }

    /// Every layer comes after its parent, so one pass is enough.
    fn pass_down(&mut self, first: usize) {
        for at in first..self.entries.len() {
            self.entries[at].effective = self.capped(self.entries[at].asked(), self.entries[at].parent);
        }
        (self.changed, self.untold, self.version) = (true, self.untold.min(first), self.version + 1);
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// The highest state that an actor on these layers can have.
    pub(crate) fn cap(&self, layers: &[LayerId], logic: LayerLogic) -> State {
        self.terms(layers, logic).cap
    }

    pub(crate) fn own(&self, layer: LayerId) -> State {
        self.entries[layer.index()].own
    }

    pub(crate) fn effective(&self, layer: LayerId) -> State {
        self.entries[layer.index()].effective
    }

    /// The layer at or above `layer` of which the least is asked.
    pub(super) fn limiting(&self, layer: LayerId) -> LayerId {
        let line = std::iter::successors(Some(layer.index()), |&at| self.entries[at].parent);
        LayerId(line.min_by_key(|&at| self.entries[at].asked()).unwrap_or_default() as u32)
    }

    pub(super) fn terms(&self, layers: &[LayerId], logic: LayerLogic) -> Terms {
        let entries = || layers.iter().map(|layer| &self.entries[layer.index()]);
        let cap = match logic {
            LayerLogic::Or => entries().map(|entry| entry.effective).max(),
            LayerLogic::And => entries().map(|entry| entry.effective).min(),
        };
        Terms {
            cap: cap.unwrap_or(State::Activated),
            priority: entries().map(|entry| entry.priority).max().unwrap_or(0),
            blocking: entries().any(|entry| entry.blocking),
        }
    }

    /// Whether some layer's effective state is not the one that the host last heard of.
    pub(super) fn has_news(&self) -> bool {
        self.entries[self.untold..].iter().any(|entry| entry.told != entry.effective)
    }

    /// The first such layer.
    pub(super) fn take_news(&mut self) -> Option<(LayerId, State)> {
        while let Some(entry) = self.entries.get_mut(self.untold) {
            self.untold += 1;
            if std::mem::replace(&mut entry.told, entry.effective) != entry.effective {
                return Some((LayerId(self.untold as u32 - 1), entry.effective));
            }
        }
        None
    }

    fn capped(&self, own: State, parent: Option<usize>) -> State {
        parent.map_or(own, |parent| own.min(self.entries[parent].effective))
    }
}
