//! Reads the files of `actors/`: actors, terrains and scatters.

use cellstream::jobs::Scheduler;

use super::draft::{ACTOR, Draft, DraftReader};
use super::files::Files;
use super::landscape::Feature;
use super::names::Lost;
use super::scan::TomlFile;
use super::sections::{self, Batch, Entry};
use super::table::Table;
use crate::diagnostic::{Diagnostics, Location};
use crate::store::{Inputs, Store};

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

/// Keeps the actors of each batch in the cache, under its text and all that gives that text its meaning.
#[derive(Debug)]
pub(super) struct Parsed<'a> {
    pub store: &'a Store,
    pub meaning: Inputs,
}

impl Parsed<'_> {
    fn batch(
        &self,
        at: Location,
        diagnostics: &Diagnostics,
        parse: &dyn Fn() -> Batch<Written>,
    ) -> Batch<Written> {
        let key = self.meaning.clone().text(diagnostics.text(at)).key();
        if let Some((was_at, mut drafts)) = self.store.get_value::<(Location, Vec<Draft>)>(&key) {
            drafts.iter_mut().flat_map(Draft::locations).for_each(|it| *it = it.moved(was_at, at));
            let entries = drafts.into_iter().map(Written::Actor).collect();
            return Batch { entries, lost: Lost::default(), has_errors: false };
        }
        let (reported, batch) = (diagnostics.reported(), parse());
        // Whatever is said of a batch has to be said again in the next cook. It may be another's, which only costs time.
        let is_clean = !batch.has_errors && diagnostics.reported() == reported;
        let drafts =
            batch.entries.iter().map(|it| if let Written::Actor(draft) = it { Some(draft) } else { None });
        if let Some(drafts) = drafts.collect::<Option<Vec<_>>>().filter(|_| is_clean) {
            self.store.note_value(&key, &(at, drafts));
        }
        batch
    }
}

impl Contents {
    pub(super) fn read(
        toml: &[TomlFile],
        reader: DraftReader<'_>,
        parsed: Option<Parsed<'_>>,
        files: &mut Files<'_>,
        jobs: &Scheduler,
    ) -> Self {
        let read = |top: &mut Table<'_>| {
            let features = Feature::read_all(top, reader.declared).into_iter().map(Box::new);
            let drafts = reader.read_top_level(top, &Feature::KEYS).into_iter();
            drafts.map(Written::Actor).chain(features.map(Written::Feature)).collect()
        };
        let (batches, lost) = sections::read_through(toml, jobs, reader.diagnostics, read, |at, parse| {
            parsed.as_ref().map_or_else(parse, |parsed| parsed.batch(at, reader.diagnostics, parse))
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
