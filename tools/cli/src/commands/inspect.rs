//! `cellstream inspect`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use cellstream::jobs::Scheduler;
use cellstream::pack::{GroupId, Kind, Object, Pack};
use indicatif::HumanCount;
use serde::Serialize;

use crate::console::{Format, Outcome, row, sample, size};
use crate::error::{Error, Result};
use crate::options::Threads;
use crate::progress;

/// Summarise a pack, or list its groups
///
/// The summary comes from the index alone. Listing the groups reads the whole pack.
#[derive(Debug, clap::Args)]
pub(crate) struct Inspect {
    /// A folder that `cook` has written
    pack: PathBuf,
    /// List each group with its assets and the groups that it needs, and the group of each root
    #[arg(long)]
    groups: bool,
    #[command(flatten)]
    threads: Threads,
}

impl Inspect {
    pub(super) fn run(self, format: Format) -> Result {
        let pack = Pack::open(&self.pack)?;
        if self.groups {
            format.print(&Graph::read(&pack, &self.threads.for_batch()?)?)
        } else {
            format.print(&Summary::of(&pack))
        }
    }
}

/// What a pack holds in all.
#[derive(Debug, Serialize)]
pub(super) struct Summary {
    pub name: String,
    pub actors: u64,
    pub cells: usize,
    pub groups: usize,
    pub roots: usize,
    /// Of the segments.
    pub bytes: u64,
    pub triangles: u64,
    pub bounds: Option<[[f64; 3]; 2]>,
}

impl Summary {
    pub(super) fn of(pack: &Pack) -> Self {
        let bounds = pack.bounds();
        Self {
            name: pack.settings().name.clone(),
            actors: pack.totals().actors,
            cells: pack.cells().len(),
            groups: pack.groups().len(),
            roots: pack.roots().len(),
            bytes: pack.segments().map(|(_, len)| len).sum(),
            triangles: pack.totals().triangles,
            bounds: (!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()]),
        }
    }
}

impl Outcome for Summary {
    fn lines(&self) -> Vec<String> {
        vec![
            row("world", &self.name),
            row("actors", HumanCount(self.actors)),
            row("cells", HumanCount(self.cells as u64)),
            row("groups", HumanCount(self.groups as u64)),
            row("roots", HumanCount(self.roots as u64)),
            row("triangles", HumanCount(self.triangles)),
            row("size", size(self.bytes)),
            row("bounds", self.bounds.map_or("none".into(), |[min, max]| format!("{min:.2?} to {max:.2?}"))),
        ]
    }
}

#[derive(Debug, Serialize)]
struct Graph<'a> {
    groups: Vec<Group>,
    roots: BTreeMap<&'a str, u32>,
}

#[derive(Debug, Serialize)]
struct Group {
    hash: String,
    /// As stored.
    bytes: u64,
    assets: Vec<String>,
    needs: Vec<u32>,
}

impl<'a> Graph<'a> {
    fn read(pack: &'a Pack, jobs: &Scheduler) -> Result<Self> {
        let bar = progress::bar("Reading", pack.groups().len() as u64);
        let groups = pack.scan(jobs, |group, objects| {
            bar.inc(1);
            Group::of(pack, group, objects)
        });
        let roots = pack.roots().map(|root| pack.root(root)).map(|root| (root.name, root.group.0)).collect();
        Ok(Self { groups: groups.map_err(Error::Damage)?, roots })
    }
}

impl Group {
    fn of(pack: &Pack, group: GroupId, objects: &[Object<'_>]) -> Self {
        let entries = objects.iter().filter(|object| object.kind == Kind::Entry);
        let mut assets: Vec<_> = entries.map(|entry| entry.name.to_owned()).collect();
        assets.sort_unstable();
        let info = pack.group(group);
        let needs = info.needs.iter().map(|need| need.0).collect();
        Self { hash: pack.group_hash(group).to_string(), bytes: info.stored_len(), assets, needs }
    }
}

impl Outcome for Graph<'_> {
    fn lines(&self) -> Vec<String> {
        let groups = self.groups.iter().enumerate().map(|(index, Group { hash, bytes, assets, needs })| {
            let (size, needs, assets) = (size(*bytes), sample(needs), sample(assets));
            row(
                &format!("group {index}"),
                format_args!("{hash} {size:>10}  needs: {needs}; assets: {assets}"),
            )
        });
        let roots =
            self.roots.iter().map(|(name, group)| row("root", format_args!("{name} is in group {group}")));
        groups.chain(roots).collect()
    }
}
