//! What a host asks of a [`World`].

use std::sync::Arc;

use glam::DAffine3;

use super::World;
use crate::gameplay::Director;
use crate::pack::{AssetId, CellId, LayerId, State};
use crate::stream::{Motion, MountError, MountId, Provider, RequestError, Source, SourceError, SourceId};

/// What is wanted. Changes take effect in the next update.
impl World {
    /// Adds a source.
    pub fn add_source(&mut self, source: Source) -> Result<SourceId, SourceError> {
        self.streamer.sources.add(source)
    }

    /// Moves a source, near or far: to a position, or by a [`Motion`] with a velocity and a facing.
    pub fn move_source(&mut self, id: SourceId, motion: impl Into<Motion>) -> Result<(), SourceError> {
        self.streamer.sources.apply(id, motion.into())
    }

    /// Replaces all of a source's settings.
    pub fn set_source(&mut self, id: SourceId, source: Source) -> Result<(), SourceError> {
        self.streamer.sources.replace(id, source)
    }

    /// Removes a source, and returns it if it was there.
    pub fn remove_source(&mut self, id: SourceId) -> Option<Source> {
        self.streamer.sources.remove(id)
    }

    /// A source's settings.
    pub fn source(&self, id: SourceId) -> Option<&Source> {
        self.streamer.sources.get(id)
    }

    /// Gives a source a destination, in place of any that it had. The destination's cells load and stay hidden,
    /// beside the source's own, until [`Self::commit_source`]. This is a teleport, a door or an airlock:
    ///
    /// ```
    /// # use cellstream::{SourceError, SourceId, Watch, World};
    /// # fn enter(world: &mut World, player: SourceId) -> Result<(), SourceError> {
    /// # let handle = |_: &mut World, _| {};
    /// let interior = world.settings().find_preset("interior").expect("world.toml declares it");
    /// let inside = world.source(player).ok_or(SourceError::Unknown)?.clone().preset(interior);
    /// world.prepare_source(player, inside)?;
    /// world.wait_for(Watch::Destination(player), handle)?; // Or `watch` it, and play on.
    /// world.commit_source(player)?;
    /// world.wait_for(Watch::Source(player), handle)?; // Only swaps are left. Then open the door.
    /// # Ok(()) }
    /// ```
    pub fn prepare_source(&mut self, id: SourceId, destination: Source) -> Result<(), SourceError> {
        self.streamer.sources.prepare(id, Some(destination)).map(drop)
    }

    /// Replaces a source by its destination, whether or not that has loaded.
    pub fn commit_source(&mut self, id: SourceId) -> Result<(), SourceError> {
        let destination = self.cancel_destination(id)?;
        self.set_source(id, destination)
    }

    /// Takes away a source's destination, and returns it.
    pub fn cancel_destination(&mut self, id: SourceId) -> Result<Source, SourceError> {
        self.streamer.sources.prepare(id, None)?.ok_or(SourceError::NotPrepared)
    }

    /// Sets a layer's own state. [`Settings::find_layer`](crate::pack::Settings::find_layer) gives its id. A
    /// [schedule](Self::schedule) may ask for a higher one.
    ///
    /// # Panics
    /// If this world has no such layer.
    pub fn set_layer(&mut self, layer: LayerId, state: State) {
        self.streamer.layers.set(layer, state);
        self.direct(Director::catch_up);
    }

    /// What [`Self::set_layer`] or a save has made a layer's own state.
    ///
    /// # Panics
    /// If this world has no such layer.
    pub fn own_layer_state(&self, layer: LayerId) -> State {
        self.streamer.layers.own(layer)
    }

    /// The higher of a layer's own state and what schedules ask of it, or that of an ancestor if it is lower.
    ///
    /// # Panics
    /// If this world has no such layer.
    pub fn layer_state(&self, layer: LayerId) -> State {
        self.streamer.layers.effective(layer)
    }

    /// Asks for a root asset and all that it requires, until a matching [`Self::release`]. Requests are
    /// counted, and outrank every cell but those that are not spatial.
    ///
    /// [`Event::RootReady`](crate::Event::RootReady) follows unless the root [is ready](Self::is_ready) already.
    pub fn request(&mut self, root: AssetId) -> Result<(), RequestError> {
        self.streamer.request(root)
    }

    /// Ends one request, and returns whether there was one.
    pub fn release(&mut self, root: AssetId) -> bool {
        self.streamer.release(root)
    }

    /// Tries again every cell and root that has failed, such as when a drive is back.
    pub fn retry_failures(&mut self) {
        self.streamer.retry_failures();
    }

    /// Keeps a cell that has begun to arrive from being shown, such as until its uploads have ended.
    /// The hold ends with [`Self::allow_activation`], or when the cell has left.
    pub fn hold_activation(&mut self, cell: CellId) {
        self.streamer.hold_activation(cell, true);
    }

    /// Ends a hold.
    pub fn allow_activation(&mut self, cell: CellId) {
        self.streamer.hold_activation(cell, false);
    }
}

/// Other packs.
impl World {
    /// Mounts a pack in this world, `at` a place: an add-on at the identity, or another world anywhere.
    ///
    /// It streams on its own grids, from the same sources and under the same budget. A grid, layer or component
    /// with the name of one of this world's is the same one; the others are added to [`Self::settings`], and
    /// stay there. Its assets have ids of their own: see [`AssetId::in_pack`]. A pack that is mounted several
    /// times loads them once.
    ///
    /// This takes time in proportion to the pack's index and to the actors that have moved; and to all that have changed, if
    /// it brings a `renamed_from`.
    ///
    /// [`Pack::open`](crate::pack::Pack::open) reads the disk, and can run on any thread.
    pub fn mount(&mut self, pack: impl Provider + 'static, at: DAffine3) -> Result<MountId, MountError> {
        self.streamer.mount(None, Arc::new(pack), at).inspect(|_| self.owners_changed())
    }

    /// [Mounts](Self::mount) a pack under a name of the host's choice, by which saves know its actors.
    pub fn mount_as(
        &mut self,
        name: &str,
        pack: impl Provider + 'static,
        at: DAffine3,
    ) -> Result<MountId, MountError> {
        self.streamer.mount(Some(name), Arc::new(pack), at).inspect(|_| self.owners_changed())
    }

    /// A mount's name, which is the owner of its actors: that of `world.toml` or [`Self::mount_as`]; or else its pack's,
    /// followed by `@X,Y,Z` if it is away from the origin.
    pub fn mount_name(&self, id: MountId) -> Option<&str> {
        self.streamer.catalog.mount_with(Some(id)).map(|mount| &*mount.name)
    }

    /// Starts to replace the base pack with another version of it: one that has been updated, had more
    /// installed, or been edited.
    ///
    /// Whatever is the same in both stays resident, keeps its [`CellId`], and raises no event. The rest leaves,
    /// and nothing new starts to load until it has. Then [`Event::Reloaded`](crate::Event::Reloaded) comes, and
    /// the new cells follow. Sources, layers, mounts and the requests for roots that still exist carry over.
    ///
    /// The versions must declare the same grids, layers, components, presets and mounts. This takes time in
    /// proportion to the index.
    pub fn reload(&mut self, base: impl Provider + 'static) -> Result<(), MountError> {
        self.streamer.reload(Arc::new(base))
    }

    /// The mount that `world.toml` declares under this name.
    pub fn find_mount(&self, name: &str) -> Option<MountId> {
        self.settings()
            .mounts
            .iter()
            .zip(&self.declared)
            .find_map(|(nested, &id)| (nested.name == name).then_some(id))
    }

    /// The world's id for what a mounted pack calls `asset`: that of [`AssetId::in_pack`], unless the pack is the
    /// base pack mounted again, which keeps its ids.
    pub fn asset_in(&self, mount: MountId, asset: AssetId) -> Option<AssetId> {
        self.streamer.catalog.asset_in(mount, asset)
    }

    /// Starts to unload a mount, and returns whether it was there. [`Event::Unmounted`](crate::Event::Unmounted)
    /// follows its last event. With a pack's last mount, the requests for its roots end too.
    pub fn unmount(&mut self, id: MountId) -> bool {
        let was_mounted = self.streamer.unmount(id);
        self.owners_changed();
        was_mounted
    }
}
