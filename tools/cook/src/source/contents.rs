//! Reads the files of `actors/`: actors, terrains and scatters.

use cellstream::jobs::Scheduler;

use super::draft::{ACTOR, Draft, DraftReader};
use super::files::Files;
use super::landscape::Feature;
use super::names::Lost;
use super::scan::TomlFile;
use super::sections::{self, Entry};

#[derive(Debug)]
pub(super) struct Contents {
    /// In order, in batches that can be freed one by one.
    pub drafts: Vec<Vec<Draft>>,
    pub features: Vec<Feature>,
    pub lost: Lost,
}

#[expect(clippy::large_enum_variant, reason = "nearly every entry is an actor")]
enum Written {
    Actor(Draft),
    Feature(Box<Feature>),
}

impl Entry for Written {
    const KEY: &str = ACTOR;

    fn doubt(&mut self) {
        if let Self::Actor(draft) = self {
            draft.doubtful = true;
        }
    }
}

impl Contents {
    pub(super) fn read(
        toml: &[TomlFile],
        reader: DraftReader<'_>,
        files: &mut Files<'_>,
        jobs: &Scheduler,
    ) -> Self {
        let (batches, lost) = sections::read(toml, jobs, reader.diagnostics, |top| {
            let features = Feature::read_all(top, reader.declared).into_iter().map(Box::new);
            let drafts = reader.read_top_level(top, &Feature::KEYS).into_iter();
            drafts.map(Written::Actor).chain(features.map(Written::Feature)).collect()
        });
        let mut features = Vec::new();
        let mut sort = |written| match written {
            Written::Actor(mut draft) => {
                draft.find_models(files);
                Some(draft)
            }
            Written::Feature(feature) => {
                features.push(*feature);
                None
            }
        };
        let drafts = batches.into_iter().map(|batch| batch.into_iter().filter_map(&mut sort).collect());
        Self { drafts: drafts.collect(), features, lost }
    }
}
