//! What the id of an asset means: one of the world's own, or else one of its base pack's.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use cellstream::pack::{AssetId, Kind};

use super::base::Base;
use super::descriptor::{Actor, Asset, AssetIndex};
use super::names::{Name, Names};
use super::table::Item;
use crate::diagnostic::{Diagnostics, Location, quoted, suggestion};

#[derive(Debug)]
pub(super) struct AssetIds<'d> {
    /// That of an asset with no file means `None`.
    own: Names<'d, Option<AssetIndex>>,
    own_count: u32,
    base: Option<&'d Base>,
    /// Those of the base, each with the first place to name it. They are numbered on from the world's own as
    /// jobs meet them, until [`Self::add_borrowed`].
    borrowed: Mutex<BTreeMap<String, (AssetIndex, Location)>>,
    diagnostics: &'d Diagnostics,
}

impl<'d> AssetIds<'d> {
    pub(super) fn new(
        own: Names<'d, Option<AssetIndex>>,
        own_count: u32,
        base: Option<&'d Base>,
        diagnostics: &'d Diagnostics,
    ) -> Self {
        Self { own, own_count, base, borrowed: Mutex::default(), diagnostics }
    }

    /// Reads an id and resolves it.
    pub(super) fn read(&self, item: Item<'_>) -> Option<AssetIndex> {
        let found = self.look_up(item.name()?, item.location(), None);
        if found.is_none() {
            item.reject();
        }
        found?
    }

    /// The target of a link from the asset `from`.
    pub(super) fn resolve(&self, link: &Name, from: &str) -> Option<AssetIndex> {
        self.look_up(&link.text, link.at, Some(from))?
    }

    /// Whether the world itself has this asset; `None` if an error that is already reported hides that.
    pub(super) fn has_own(&self, id: &str) -> Option<bool> {
        match self.own.get(id) {
            Some((index, _)) => index.map(|_| true),
            None => (!self.own.is_lost(id)).then_some(false),
        }
    }

    /// The target of a streaming link. An add-on cannot make a root of what is in its base.
    pub(super) fn resolve_as_root(&self, link: &Name, from: &str) -> Option<AssetIndex> {
        let target = self.resolve(link, from)?;
        if let Some(base) = self.base.filter(|_| target.0 >= self.own_count)
            && base.pack.find_root(AssetId::named(&link.text)).is_none()
        {
            self.diagnostics
                .error(link.at, format!("{} is not a root of the base pack", quoted(&link.text)))
                .help("stream an asset of the add-on that has it among its `links`");
        }
        Some(target)
    }

    /// Adds the base's assets that were named, in order of id, so that no index depends on the jobs.
    pub(super) fn add_borrowed(&self, assets: &mut Vec<Asset>, actors: &mut [&mut Actor]) {
        let Some(base) = self.base else { return };
        let borrowed = std::mem::take(&mut *self.borrowed.lock().unwrap_or_else(PoisonError::into_inner));
        let mut renumbered = Vec::from_iter((0..self.own_count + borrowed.len() as u32).map(AssetIndex));
        for (id, (met, at)) in borrowed {
            renumbered[met.index()] = AssetIndex(assets.len() as u32);
            let (file, [links, streaming_links, debug_links]) =
                (base.file(Name { text: id.clone(), at }), Default::default());
            assets.push(Asset {
                id,
                file,
                product: None,
                class: Default::default(),
                root: false,
                links,
                streaming_links,
                debug_links,
            });
        }
        let links =
            assets.iter_mut().flat_map(|it| [&mut it.links, &mut it.streaming_links, &mut it.debug_links]);
        for list in links.chain(actors.iter_mut().map(|actor| &mut actor.assets)) {
            list.iter_mut().for_each(|asset| *asset = renumbered[asset.index()]);
            list.sort_unstable();
        }
    }

    /// An unknown id is reported.
    fn look_up(&self, id: &str, at: Location, from: Option<&str>) -> Option<Option<AssetIndex>> {
        if let Some((own, _)) = self.own.get(id) {
            return Some(own);
        }
        if self.base.is_some_and(|base| base.has(Kind::Entry, id)) {
            let mut borrowed = self.borrowed.lock().unwrap_or_else(PoisonError::into_inner);
            let next = AssetIndex(self.own_count + borrowed.len() as u32);
            let (index, first) = borrowed.entry(id.into()).or_insert((next, at));
            *first = at.min(*first);
            return Some(Some(*index));
        }
        if !self.own.is_lost(id) {
            let (fault, remedy) = match self.base {
                None => ("unknown asset", self.own.dictionary().suggestion(id)),
                Some(base) => {
                    let known = [self.own.dictionary().candidates(id), base.candidates(Kind::Entry, id)];
                    ("neither the add-on nor its base pack has the asset", suggestion(id, &known.concat()))
                }
            };
            let linker = from.map(|from| format!(", which {} links to", quoted(from))).unwrap_or_default();
            self.diagnostics.error(at, format!("{fault} {}{linker}", quoted(id))).maybe_help(remedy);
        }
        None
    }
}
