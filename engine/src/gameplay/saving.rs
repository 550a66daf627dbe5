//! The section of a save that has what gameplay remembers, beside actors' records.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::agenda::Agenda;
use super::characters::Memory;
use super::objects::SavedClaim;
use super::{ClaimEnd, Director, Scene};
use crate::pack::ActorId;
use crate::pack::codec::{Put, Reader};
use crate::pack::stored::{Stored, stored};
use crate::persist::{BadSave, EndReason, Ownerless, Section};

const SECTION: &str = "gameplay";
const VERSION: u32 = 1;

type Sections = BTreeMap<String, Arc<dyn Section>>;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Remembered {
    agenda: Agenda,
    characters: BTreeMap<ActorId, Memory>,
    claims: Vec<SavedClaim>,
}

stored! { Remembered { agenda, characters, claims } }

impl Remembered {
    /// Takes its section out of a save's. This is the part of a load that can fail.
    pub(crate) fn take_from(sections: &mut Sections) -> Result<Self, BadSave> {
        let Some(section) = sections.remove(SECTION) else { return Ok(Self::default()) };
        let bytes = section.bytes();
        let mut from = Reader(&bytes);
        let (version, checksum): (u32, u32) = (from.plain()?, from.plain()?);
        if version > VERSION {
            return Err(BadSave::Newer { found: version });
        }
        // The JSON form has none of its own.
        crate::pack::sections::require(crc32fast::hash(from.0) == checksum, "it fails its checksum")?;
        Ok(Self::from_bytes(from.0)?)
    }

    /// Adds its section, unless it has nothing to say.
    pub(crate) fn put_into(&self, sections: &mut Sections) {
        if *self != Self::default() {
            let (body, mut bytes) = (self.to_bytes(), Vec::new());
            bytes.plain(&[VERSION, crc32fast::hash(&body)]);
            sections.insert(SECTION.into(), Arc::new([bytes, body].concat()));
        }
    }
}

impl Director {
    pub(crate) fn snapshot(&mut self, scene: &mut Scene<'_>) -> Remembered {
        self.catch_up(scene);
        Remembered {
            agenda: self.story.schedules.agenda().clone(),
            characters: self.characters.memories(),
            claims: self.claims.save(&self.gazetteer, &self.stock),
        }
    }

    /// Comes before the actors of a save are loaded.
    pub(crate) fn close(&mut self, scene: &mut Scene<'_>) {
        self.claims.gather(&self.gazetteer, &mut self.stock, scene.state);
        self.claims.end_all(
            ClaimEnd::Agent(EndReason::SaveLoaded),
            &mut (&self.gazetteer, &self.stock, scene.state),
        );
    }

    /// Comes after all else of the save has been. Returns the schedules that no pack declares.
    pub(crate) fn load(&mut self, saved: Remembered, scene: &mut Scene<'_>) -> Vec<Ownerless> {
        self.story.schedules.load(saved.agenda, scene.clock, &mut scene.streamer.layers);
        self.characters.remember(renamed(saved.characters, scene));
        self.claims.load(saved.claims, &self.gazetteer, &self.stock);
        self.follow_all(scene);
        let schedules = &self.story.schedules;
        let unknown = schedules.agenda().played().filter(|(name, _)| !schedules.is_declared(name));
        unknown.map(|(name, _)| Ownerless::Schedule { name: name.into() }).collect()
    }
}

/// The same memories, with the ids that their characters and spawners have now.
pub(super) fn renamed(memories: BTreeMap<ActorId, Memory>, scene: &Scene<'_>) -> BTreeMap<ActorId, Memory> {
    let mut renames = foldhash::HashMap::default();
    for mount in scene.streamer.catalog.staying().filter(|_| !memories.is_empty()) {
        let id = |name| ActorId::owned(&mount.name, name);
        renames.extend(mount.settings().renames.iter().map(|rename| (id(&rename.from), id(&rename.to))));
    }
    let now = |id| renames.get(&id).copied().unwrap_or(id);
    memories
        .into_iter()
        .map(|(id, memory)| (now(id), Memory { spawner: memory.spawner.map(now), ..memory }))
        .collect()
}
