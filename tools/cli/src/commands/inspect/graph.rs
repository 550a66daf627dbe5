//! `inspect --groups`.

use std::collections::BTreeMap;

use cellstream::jobs::Scheduler;
use cellstream::pack::{AssetId, GroupId, Kind, Object, Pack};
use serde::Serialize;

use crate::console::{Outcome, row, sample, size};
use crate::error::{Error, Result};
use crate::progress;

#[derive(Debug, Serialize)]
pub(super) struct Graph<'a> {
    groups: Vec<Group>,
    roots: BTreeMap<&'a str, u32>,
    /// Apart from `roots`, because a prefab and an asset may have one name.
    prefabs: BTreeMap<&'a str, u32>,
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
    pub(super) fn read(pack: &'a Pack, jobs: &Scheduler) -> Result<Self> {
        let bar = progress::bar("Reading", pack.groups().len() as u64);
        let groups = pack.scan(jobs, |group, objects| {
            bar.inc(1);
            Group::of(pack, group, objects)
        });
        let [roots, prefabs] = [AssetId::named, AssetId::prefab].map(|id_of| {
            let of_kind = pack.roots().map(|root| pack.root(root)).filter(|root| root.id == id_of(root.name));
            of_kind.map(|root| (root.name, root.group.0)).collect()
        });
        Ok(Self { groups: groups.map_err(Error::Damage)?, roots, prefabs })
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
            [("root", &self.roots), ("prefab", &self.prefabs)].into_iter().flat_map(|(label, all)| {
                all.iter().map(|(name, group)| row(label, format_args!("{name} is in group {group}")))
            });
        groups.chain(roots).collect()
    }
}
