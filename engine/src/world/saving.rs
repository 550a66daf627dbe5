//! When a [`World`] takes its snapshots, and how they reach the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cellstream_io::BackendKind;

use super::{Event, World};
use crate::persist::{Checkpoints, Ownerless, Save, SaveError, SaveId, Saver};

#[derive(Debug, Default)]
pub(super) struct Saving {
    pub blocks: BTreeMap<String, Arc<[u8]>>,
    /// The saves whose snapshot is yet to be taken.
    asked: Vec<(SaveId, PathBuf)>,
    /// A reason for each hold.
    holds: Vec<&'static str>,
    saver: Saver,
}

impl Saving {
    /// Whether no save is due, being written or yet to be told of. One that is held back does not count.
    pub(super) fn is_settled(&self) -> bool {
        !self.is_due() && self.saver.is_idle()
    }

    pub(super) fn next_event(&mut self) -> Option<Event> {
        Some(match self.saver.poll()? {
            (id, Ok(())) => Event::Saved(id),
            (id, Err(error)) => Event::SaveFailed(id, error.into()),
        })
    }

    fn is_due(&self) -> bool {
        !self.asked.is_empty() && self.holds.is_empty()
    }
}

/// Saving. `docs/saves.md` describes the files.
impl World {
    /// Saves in the background, and then raises [`Event::Saved`] or [`Event::SaveFailed`].
    ///
    /// The [snapshot](Self::snapshot) is taken as this frame ends, which is when the next `update` or wait begins, or as
    /// the first frame ends that [holds](Self::hold_saves) nothing back. A name that ends in `.json` gets the editable form.
    ///
    /// ```
    /// # fn frame(world: &mut cellstream::World, wants_save: bool, inventory: Vec<u8>) {
    /// if wants_save {
    ///     world.save("saves/quick.sav");
    /// }
    /// // Last in each frame:
    /// if world.is_save_due() {
    ///     world.blocks_mut().insert("inventory".into(), inventory.into());
    /// }
    /// # }
    /// ```
    pub fn save(&mut self, path: impl Into<PathBuf>) -> SaveId {
        let id = self.saving.saver.reserve();
        self.saving.asked.push((id, path.into()));
        id
    }

    /// The same, to the checkpoint of this name.
    pub fn save_checkpoint(&mut self, checkpoints: &Checkpoints, name: &str) -> Result<SaveId, SaveError> {
        Ok(self.save(checkpoints.path(name)?))
    }

    /// Saves the world as it is now, after every earlier save, and blocks until it is on the disk.
    /// It raises no event, and fails while saves are [held back](Self::hold_saves).
    pub fn save_now(&mut self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        if let Some(reason) = self.save_holds().next() {
            return Err(SaveError::Held { path: path.as_ref().into(), reason });
        }
        self.finish_saves();
        self.snapshot().write(path)
    }

    /// Takes the snapshot of any save that is due, and blocks until every save that has one has ended.
    /// Their events follow. Dropping a world does the same.
    pub fn finish_saves(&mut self) {
        self.start_saves();
        self.saving.saver.wait();
    }

    /// [Loads](Self::load) a file, once the saves that might replace it are [finished](Self::finish_saves).
    /// If it is refused, the world is as it was.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Ownerless>, SaveError> {
        self.finish_saves();
        let path = path.as_ref();
        self.load(Save::read(path)?)
            .map_err(|cause| SaveError::Unsuited { path: path.into(), cause: cause.into() })
    }

    /// The same, for the checkpoint of this name.
    pub fn load_checkpoint(
        &mut self,
        checkpoints: &Checkpoints,
        name: &str,
    ) -> Result<Vec<Ownerless>, SaveError> {
        self.load_file(checkpoints.path(name)?)
    }

    /// Holds back the snapshots of saves while the game's state is not valid, as in the middle of a trade, until
    /// [`allow_saves`](Self::allow_saves) is given the same reason. Holds add up.
    pub fn hold_saves(&mut self, reason: &'static str) {
        self.saving.holds.push(reason);
    }

    /// Ends one hold, and returns whether there was one for this reason.
    pub fn allow_saves(&mut self, reason: &str) -> bool {
        let holds = &mut self.saving.holds;
        holds.iter().position(|&held| held == reason).map(|at| holds.remove(at)).is_some()
    }

    /// The reason for each hold, the oldest first.
    pub fn save_holds(&self) -> impl Iterator<Item = &'static str> {
        self.saving.holds.iter().copied()
    }

    /// Whether a snapshot will be taken as this frame ends. That is the time to bring the blocks up to date.
    pub fn is_save_due(&self) -> bool {
        self.saving.is_due()
    }

    /// The host's own data, by name. Each save holds all of it, and a load replaces all of it.
    pub fn blocks(&self) -> &BTreeMap<String, Arc<[u8]>> {
        &self.saving.blocks
    }

    /// The same, to change.
    pub fn blocks_mut(&mut self) -> &mut BTreeMap<String, Arc<[u8]>> {
        &mut self.saving.blocks
    }

    /// Hands one snapshot to all the saves that are due.
    pub(super) fn start_saves(&mut self) {
        if !self.saving.is_due() {
            return;
        }
        let save = self.snapshot();
        let Saving { asked, saver, .. } = &mut self.saving;
        asked.drain(..).for_each(|(id, path)| saver.write_as(id, save.clone(), path));
        // A replay must meet the event in the same frame.
        if self.backend() == BackendKind::Simulated {
            self.saving.saver.wait();
        }
    }

    /// Comes before a load. A save that was asked of the old state gets that state, or none.
    pub(super) fn close_saves(&mut self) {
        self.start_saves();
        let Saving { asked, holds, saver, .. } = &mut self.saving;
        asked.drain(..).for_each(|(id, path)| saver.fail(id, SaveError::Held { path, reason: holds[0] }));
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // A panic may have left the game's state half changed.
        if !std::thread::panicking() {
            self.start_saves();
        }
    }
}
