//! The states of the runtime layers, and the cap that they put on a cell.

use crate::pack::{LayerId, LayerLogic, Settings, State};

#[derive(Clone, Copy, Debug)]
struct Entry {
    parent: Option<usize>,
    own: State,
    /// The lowest of its own state and its ancestors'.
    effective: State,
}

#[derive(Debug)]
pub(crate) struct Layers {
    logic: LayerLogic,
    entries: Vec<Entry>,
    pub(super) changed: bool,
}

impl Layers {
    pub(super) fn new(settings: &Settings) -> Self {
        let entries = settings.layers.iter().map(|layer| Entry {
            parent: layer.parent,
            own: layer.initial,
            effective: layer.initial,
        });
        let mut layers = Self { logic: settings.layer_logic, entries: entries.collect(), changed: false };
        layers.inherit_from(0);
        layers
    }

    pub(crate) fn set(&mut self, layer: LayerId, state: State) {
        self.entries[layer.index()].own = state;
        self.inherit_from(layer.index());
        self.changed = true;
    }

    pub(crate) fn effective(&self, layer: LayerId) -> State {
        self.entries[layer.index()].effective
    }

    /// The highest state that a cell on these layers can have.
    pub(super) fn cap(&self, layers: &[LayerId]) -> State {
        let states = layers.iter().map(|&layer| self.effective(layer));
        match self.logic {
            LayerLogic::Or => states.max(),
            LayerLogic::And => states.min(),
        }
        .unwrap_or(State::Activated)
    }

    /// Every layer comes after its parent, so one pass is enough.
    fn inherit_from(&mut self, first: usize) {
        for at in first..self.entries.len() {
            let Entry { parent, own, .. } = self.entries[at];
            self.entries[at].effective = parent.map_or(own, |parent| own.min(self.entries[parent].effective));
        }
    }
}
