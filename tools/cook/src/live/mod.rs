//! Plays a world unpacked: planned as a cook would plan it, with each group made when it is first wanted.
//! `docs/unpacked.md` is the manual.

mod maker;
mod snapshot;
mod spool;
mod unpacked;

use std::path::PathBuf;
use std::sync::Arc;

use snapshot::Snapshot;
pub use unpacked::Unpacked;

use crate::{CookError, Cooker, Shard};

/// A world folder that is being played and edited. [`Cooker::live`] opens one.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let harbour = folder.path();
/// # std::fs::write(harbour.join("world.toml"), "")?;
/// let jobs = cellstream::jobs::Scheduler::builder().build()?;
/// let mut live = cellstream_cook::Cooker::new(&jobs).live(harbour)?;
/// let mut world = cellstream::World::builder(&jobs).build(live.current())?;
///
/// // Now and then:
/// match live.refresh() {
///     Ok(Some(edited)) => world.reload(edited)?,
///     Ok(None) => {}
///     Err(mistakes) => eprintln!("{mistakes}"),
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct LiveWorld<'a> {
    cooker: Cooker<'a>,
    path: PathBuf,
    current: Arc<Unpacked>,
    /// The version before. A world lets go of it in a frame, which must not be the one to free it.
    _previous: Option<Arc<Unpacked>>,
    /// Whether the files had mistakes when they were last read.
    was_bad: bool,
    /// The files as they were when they were last read, whether or not that went well.
    seen: Snapshot,
}

impl<'a> LiveWorld<'a> {
    pub(crate) fn open(cooker: Cooker<'a>, path: PathBuf) -> Result<Self, CookError> {
        let mut seen = Snapshot::take(&path, cooker.cache.as_deref(), &[]);
        let current = Unpacked::new(cooker.plan(&path, None, Shard::ALL)?, None, cooker.jobs)?;
        seen.extend(current.named_files());
        Ok(Self { cooker, path, current: current.into(), _previous: None, was_bad: false, seen })
    }

    /// The last version that had no mistakes.
    pub fn current(&self) -> Arc<Unpacked> {
        self.current.clone()
    }

    /// Reads the world again if any of its files has changed, and returns the new version, unless that
    /// follows a good one and is the same.
    ///
    /// An edit with mistakes is reported once, and leaves [`Self::current`] as it was. This looks at every file
    /// and blocks while it reads, so a game that must not hitch calls it from another thread.
    pub fn refresh(&mut self) -> Result<Option<Arc<Unpacked>>, CookError> {
        let now = Snapshot::take(&self.path, self.cooker.cache.as_deref(), self.seen.elsewhere());
        if std::mem::replace(&mut self.seen, now) == self.seen {
            return Ok(None);
        }
        let was_bad = std::mem::replace(&mut self.was_bad, true);
        let planned = self.cooker.plan(&self.path, None, Shard::ALL)?;
        let next = Unpacked::new(planned, Some(&self.current), self.cooker.jobs)?;
        self.seen.extend(next.named_files());
        self.was_bad = false;
        if !was_bad && next.is_like(&self.current) {
            return Ok(None);
        }
        self._previous = Some(std::mem::replace(&mut self.current, next.into()));
        Ok(Some(self.current()))
    }
}
