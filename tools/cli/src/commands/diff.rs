//! `cellstream diff`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use cellstream::install::Patch;
use cellstream::jobs::Scheduler;
use cellstream::pack::{AssetId, GroupId, Kind, Object, Pack};
use serde::Serialize;

use crate::console::{Format, Outcome, counted, kind_name, row, sample, size};
use crate::error::Result;
use crate::options::Threads;

/// The most objects that are listed for people, of each sort of change.
const LISTED: usize = 20;

/// Say what changed between two packs, and how large the patch is
///
/// Only the groups that differ are read.
#[derive(Debug, clap::Args)]
pub(crate) struct Diff {
    /// The pack that players have
    old: PathBuf,
    /// The pack that replaces it
    new: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

impl Diff {
    pub(super) fn run(self, format: Format) -> Result {
        let (old, new, jobs) = (Pack::open(&self.old)?, Pack::open(&self.new)?, self.threads.for_batch()?);
        let (gone, fresh) = (groups_only_in(&old, &new), groups_only_in(&new, &old));
        let (mut before, after) = (outline(&old, &gone, &jobs)?, outline(&new, &fresh, &jobs)?);
        let [mut added, mut changed] = [Vec::new(), Vec::new()];
        for (id, now) in after {
            match before.remove(&id) {
                None => added.push(now),
                Some(then) if then.digest != now.digest => changed.push(now),
                Some(_) => {}
            }
        }
        let [added, removed, changed] = [added, before.into_values().collect(), changed].map(|mut list| {
            list.sort_unstable();
            list
        });
        let [old_roots, new_roots] =
            [&old, &new].map(|pack| BTreeSet::from_iter(pack.roots().map(|root| pack.root(root).name)));
        let patch = Patch::between(&old, &new);
        format.print(&Changes {
            added,
            removed,
            changed,
            added_roots: new_roots.difference(&old_roots).copied().collect(),
            removed_roots: old_roots.difference(&new_roots).copied().collect(),
            settings_changed: old.settings() != new.settings(),
            added_groups: fresh.len(),
            removed_groups: gone.len(),
            patch_bytes: patch.bytes,
            index_bytes: patch.index_bytes,
            bytes: new.segments().map(|(_, len)| len).sum(),
        })
    }
}

fn groups_only_in(pack: &Pack, other: &Pack) -> Vec<GroupId> {
    let shared: HashSet<_> = other.groups().map(|group| other.group_hash(group)).collect();
    pack.groups().filter(|&group| !shared.contains(&pack.group_hash(group))).collect()
}

fn outline(pack: &Pack, groups: &[GroupId], jobs: &Scheduler) -> Result<BTreeMap<AssetId, Outline>> {
    let outline = |objects: &[Object<'_>]| {
        // A page changes only with the cells that it lists.
        Vec::from_iter(objects.iter().filter(|it| it.kind != Kind::Page).map(|it| (it.id, Outline::of(it))))
    };
    let mut all = BTreeMap::new();
    let installed = Vec::from_iter(groups.iter().copied().filter(|&group| pack.is_installed(group)));
    for group in jobs.map(&installed, |&group| pack.read(group, outline)) {
        all.extend(group?);
    }
    Ok(all)
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Outline {
    name: String,
    kind: String,
    bytes: usize,
    #[serde(skip)]
    digest: u64,
}

impl Outline {
    fn of(&Object { kind, name, links, bytes, .. }: &Object<'_>) -> Self {
        let mut hasher = DefaultHasher::new();
        (kind, links, bytes).hash(&mut hasher);
        Self { name: name.into(), kind: kind_name(kind), bytes: bytes.len(), digest: hasher.finish() }
    }
}

#[derive(Debug, Serialize)]
struct Changes<'a> {
    added: Vec<Outline>,
    removed: Vec<Outline>,
    /// In bytes or links. An object that has only moved to another group is in no list.
    changed: Vec<Outline>,
    added_roots: Vec<&'a str>,
    removed_roots: Vec<&'a str>,
    settings_changed: bool,
    added_groups: usize,
    removed_groups: usize,
    /// What a sync would download, and how much of that is for the index.
    patch_bytes: u64,
    index_bytes: u64,
    /// Of the new pack's segments.
    bytes: u64,
}

impl Outcome for Changes<'_> {
    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (label, list) in [("added", &self.added), ("removed", &self.removed), ("changed", &self.changed)]
        {
            lines.extend(list.iter().take(LISTED).map(|Outline { name, kind, bytes, .. }| {
                row(label, format_args!("{kind} {name} ({})", size(*bytes)))
            }));
            let more = list.len().saturating_sub(LISTED);
            lines.extend((more > 0).then(|| row(label, counted(more, "more object"))));
        }
        for (label, roots) in [("added roots", &self.added_roots), ("removed roots", &self.removed_roots)] {
            lines.extend((!roots.is_empty()).then(|| row(label, sample(roots))));
        }
        lines.extend(self.settings_changed.then(|| row("changed", "the settings")));
        lines.push(row(
            "groups",
            format_args!("{} added, {} removed", self.added_groups, self.removed_groups),
        ));
        lines.push(row(
            "patch",
            format_args!("{}, for a pack of {}", size(self.patch_bytes), size(self.bytes)),
        ));
        lines
    }
}
