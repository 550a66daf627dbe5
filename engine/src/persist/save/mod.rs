//! A snapshot of all that persists, and its files. `docs/saves.md` describes both forms.

mod binary;
mod checkpoints;
mod error;
mod file;
#[cfg(feature = "json")]
mod json;
mod saver;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

pub use checkpoints::{Checkpoint, Checkpoints};
pub use error::{BadSave, SaveError};
pub use saver::{SaveId, Saver};

use super::{Changes, Facts, Store, Unsavable};
use crate::pack::{ActorId, State};

/// The version of both forms.
const VERSION: u32 = 1;

/// All that persists of a world, at one moment. It needs no pack to be read or edited, and a clone shares its
/// memory.
///
/// ```
/// use cellstream::persist::{Changes, Fate, Save};
///
/// let mut save = Save::default();
/// save.set_actor(&Changes { name: "mill_door".into(), fate: Fate::Destroyed, ..Changes::default() })?;
///
/// let read = Save::from_bytes(&save.to_bytes())?;
/// assert_eq!(read.actor(cellstream::ActorId::named("mill_door")).unwrap().fate, Fate::Destroyed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Save {
    /// What generated tiles and random events derive from.
    pub seed: u64,
    /// The game's time.
    pub clock: Duration,
    /// Each layer's own state, by its name.
    pub layers: BTreeMap<String, State>,
    /// The world's named values.
    pub facts: Facts,
    /// The host's own data, by name. It is kept as it is.
    pub blocks: BTreeMap<String, Arc<[u8]>>,
    pub(crate) sections: BTreeMap<String, Arc<dyn Section>>,
    pub(crate) actors: Store,
}

/// The state of one of the engine's systems, which gives its bytes a version of its own.
pub(crate) trait Section: Debug + Send + Sync {
    /// A background save calls this on its own thread, so a snapshot can leave all encoding until then.
    fn bytes(&self) -> Cow<'_, [u8]>;
}

impl Section for Vec<u8> {
    fn bytes(&self) -> Cow<'_, [u8]> {
        self.into()
    }
}

impl Save {
    /// How many actors have changes.
    pub fn actor_count(&self) -> usize {
        self.actors.len()
    }

    /// The changes of each, by ascending id.
    pub fn actors(&self) -> impl Iterator<Item = Changes> {
        self.actors.iter().map(|(_, record)| record.to_changes())
    }

    /// The changes of one, if it has any.
    pub fn actor(&self, id: ActorId) -> Option<Changes> {
        Some(self.actors.get(id)?.to_changes())
    }

    /// Replaces an actor's changes. Those that change nothing are not kept.
    pub fn set_actor(&mut self, changes: &Changes) -> Result<(), Unsavable> {
        changes.check().map(|()| self.actors.insert(changes))
    }

    /// Forgets an actor's changes, and returns whether it had any.
    pub fn remove_actor(&mut self, id: ActorId) -> bool {
        self.actors.remove(id)
    }

    /// The name and state of each of the engine's own systems, such as far agents, sorted by name.
    pub fn sections(&self) -> impl ExactSizeIterator<Item = (&str, Cow<'_, [u8]>)> {
        self.sections.iter().map(|(name, section)| (name.as_str(), section.bytes()))
    }

    /// The state of one of them.
    pub fn section(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        Some(self.sections.get(name)?.bytes())
    }

    /// The binary form, for a host with storage of its own. Equal state gives equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        binary::encode(self)
    }

    /// The editable form, which holds exactly what the binary one does.
    #[cfg(feature = "json")]
    pub fn to_json(&self) -> String {
        json::encode(self)
    }

    /// Reads either form, and checks all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BadSave> {
        match Form::of(bytes)? {
            Form::Binary => binary::decode(bytes),
            #[cfg(feature = "json")]
            Form::Json => json::decode(bytes),
            #[cfg(not(feature = "json"))]
            Form::Json => Err(BadSave::NoJson),
        }
    }

    /// The facts by name, which is an order that does not depend on their history.
    fn sorted_facts(&self) -> BTreeMap<&str, &crate::pack::Value> {
        self.facts.iter().collect()
    }
}

/// What editors on Windows put before UTF-8.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Binary,
    Json,
}

impl Form {
    /// That of a save which begins with `start`.
    fn of(start: &[u8]) -> Result<Self, BadSave> {
        if start.iter().zip(binary::MAGIC).all(|(&found, magic)| found == magic) {
            return Ok(Self::Binary);
        }
        match start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).trim_ascii_start() {
            [] | [b'{', ..] => Ok(Self::Json),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(BadSave::Utf16),
            _ => Err(BadSave::NotASave),
        }
    }
}
