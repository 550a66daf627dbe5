//! Reads the steps that mount packs and request their roots.

use std::sync::Arc;

use cellstream::glam::DAffine3;
use cellstream::pack::gameplay::Gameplay;
use cellstream::pack::{Kind, NestedPack, Pack, RootId, RootInfo};
use cellstream::{AssetId, MountId, Provider, Supply};
use cellstream_cook::table::{Item, Table, read_placement};

use super::Reader;
use super::directory::Directory;
use crate::error::Result;
use crate::script::{Stage, Step};

/// A pack at a place.
pub(super) struct Mount {
    /// Its name in the script and its id in the scratch world; `None` for the base pack.
    guest: Option<(String, MountId)>,
    /// The name that sets the ids of its assets apart from the base pack's, unless it is that pack.
    scope: Option<String>,
    pack: Arc<dyn Provider>,
    pub at: DAffine3,
    pub actors: Directory,
}

impl Mount {
    pub(super) fn base(stage: Stage) -> Self {
        Self {
            guest: None,
            scope: None,
            at: DAffine3::IDENTITY,
            pack: stage.provider(),
            actors: Directory::of(stage),
        }
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.guest.as_ref().map(|(name, _)| &**name)
    }

    pub(super) fn gameplay(&self) -> &Gameplay {
        &self.pack.settings().gameplay
    }

    fn scope(&self) -> Option<&str> {
        self.scope.as_deref()
    }

    fn roots(&self, kind: Kind) -> impl Iterator<Item = RootInfo<'_>> {
        let all = (0..self.pack.counts().roots as u32).map(|root| self.pack.root(RootId(root)));
        all.filter(move |root| root.id == AssetId::of(kind, root.name))
    }
}

impl Reader<'_> {
    pub(super) fn mount(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let name = step.required("name").and_then(|item| Some((item, item.name()?)));
        let pack = step.required("pack");
        let at = read_placement(step);

        let (item, name) = name?;
        let is_free = self.mounts.iter().all(|mount| mount.name() != Some(name));
        if !is_free {
            item.error(format!("`{name}` is mounted already"))
                .help("unmount it first, or choose another name");
        }
        let Some((pack, id)) = pack.filter(|_| is_free).and_then(|path| self.rehearse_mount(path, at)) else {
            self.has_failed_mount = true;
            return None;
        };
        Some(self.record_mount((name.into(), id), pack, at))
    }

    /// The steps that stand for the `[[mount]]` entries of the base pack.
    pub(super) fn mount_declared(&mut self) -> Result<Vec<Step>> {
        let base = self.mounts[0].actors.stage.clone();
        let mount = |nested: &NestedPack| {
            let pack = Arc::new(base.open_nested(nested)?);
            let id = self.scratch.mount(pack.clone(), nested.at)?;
            Ok(self.record_mount((nested.name.clone(), id), pack, nested.at))
        };
        base.provider().settings().mounts.iter().map(mount).collect()
    }

    fn record_mount(&mut self, (name, id): (String, MountId), pack: Arc<Pack>, at: DAffine3) -> Step {
        let any = AssetId::named("");
        let scope = (self.scratch.asset_in(id, any) != Some(any)).then(|| pack.settings().name.clone());
        self.mounts.push(Mount {
            guest: Some((name.clone(), id)),
            scope,
            at,
            ..Mount::base(Stage::Packed(pack.clone()))
        });
        Step::Mount { name, pack, at }
    }

    fn rehearse_mount(&mut self, path: Item<'_>, at: DAffine3) -> Option<(Arc<Pack>, MountId)> {
        let pack = Pack::open(self.folder.join(path.name()?)).map(Arc::new).inspect_err(|error| {
            path.error(error.to_string()).help("the path is relative to the script");
        });
        let pack = pack.ok()?;
        let id = self.scratch.mount(pack.clone(), at).inspect_err(|error| _ = path.error(error.to_string()));
        Some((pack, id.ok()?))
    }

    pub(super) fn unmount(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let gone = self.mounts.remove(self.known_mount(step.required("name")?)?);
        if self.mounts.iter().all(|mount| mount.scope() != gone.scope()) {
            self.requested.retain(|_, scope| scope.as_deref() != gone.scope());
        }
        let (name, id) = gone.guest?;
        self.scratch.unmount(id);
        self.scratch.settle(|_, _| {});
        Some(Step::Unmount { name })
    }

    /// The world counts requests, but a script is one requester.
    pub(super) fn request(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (item, root, scope) = self.root(step)?;
        let Mount { pack, .. } = self.mounts.iter().find(|mount| mount.scope == scope)?;
        let own = pack.root(pack.find_root(scope.as_ref().map_or(root, |pack| root.in_pack(pack)))?);
        if matches!(pack.supply(own.group), Supply::Absent) {
            item.error(format!("the root `{}` is not installed", own.name))
                .help("sync it, or a set that has it");
        }
        self.requested.insert(root, scope).is_none().then_some(Step::Request(root))
    }

    pub(super) fn release(&mut self, step: &mut Table<'_>) -> Option<Step> {
        let (item, root, _) = self.root(step)?;
        if self.requested.remove(&root).is_none() {
            self.diagnostics
                .warning(item.location(), "this root is not requested here, so nothing is released");
            return None;
        }
        Some(Step::Release(root))
    }

    /// Where a root is named, its id in the world, and the scope of its pack.
    fn root<'t>(&self, step: &mut Table<'t>) -> Option<(Item<'t>, AssetId, Option<String>)> {
        let mounts = self.searched(step.optional("mount"));
        let (item, kind, lack) = match step.optional("prefab") {
            None => (step.required("asset")?, Kind::Entry, "there is no root asset"),
            Some(prefab) => {
                if let Some(asset) = step.optional("asset") {
                    asset.error("a step takes `asset` or `prefab`, not both").help("write two steps");
                }
                (prefab, Kind::Prefab, "there is no spawnable prefab")
            }
        };
        let mounts = mounts?;
        let find = |name| {
            let id = AssetId::of(kind, name);
            let scope = mounts.iter().find(|mount| mount.pack.find_root(id).is_some())?.scope();
            Some((item, scope.map_or(id, |pack| id.in_pack(pack)), scope.map(String::from)))
        };
        self.resolve(
            item,
            lack,
            find,
            mounts.iter().flat_map(|mount| mount.roots(kind)).map(|root| root.name),
        )
    }
}
