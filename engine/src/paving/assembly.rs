//! Commits changes to the meshes in a background job, one batch at a time.

use std::sync::Arc;

use cellstream_io::Pin;
use cellstream_jobs::Scheduler;

use crate::nav::{
    Editor, Link, LinkId, Mesh, MeshReader, NavError, NavSettings, Roads, SizeId, Tile, TileKey,
};
use crate::stream::Lanes;

#[derive(Debug)]
pub(super) enum Change {
    /// One for each size, or none.
    Tiles(TileKey, Vec<Arc<Tile>>),
    Link(LinkId, Option<Link>),
    /// The rows of those of one size.
    Roads(usize, Option<Vec<Pin>>),
}

/// The editors, their meshes and the first fault.
type Committed = (Vec<Editor>, Vec<Mesh>, Option<NavError>);

/// All is by size.
#[derive(Debug)]
pub(super) struct Assembly {
    pub changes: Vec<Change>,
    pub meshes: Vec<Mesh>,
    pub readers: Vec<MeshReader>,
    /// `None` while the job has them.
    editors: Option<Vec<Editor>>,
    /// The meshes before those, for the next job to drop.
    spent: Vec<Mesh>,
    lanes: Lanes<(), Committed>,
}

impl Assembly {
    pub(super) fn new(settings: &NavSettings, jobs: &Scheduler) -> Self {
        let editor = |size| Editor::new(settings, SizeId(size)).expect("the settings have been checked");
        let mut editors = Vec::from_iter((0..settings.sizes.len() as u8).map(editor));
        let (meshes, readers) = editors.iter_mut().map(|editor| (editor.commit(), editor.reader())).unzip();
        Self {
            changes: Vec::new(),
            meshes,
            readers,
            editors: Some(editors),
            spent: Vec::new(),
            lanes: Lanes::new(jobs),
        }
    }

    /// Returns a fault of the job that has ended.
    pub(super) fn update(&mut self) -> Option<NavError> {
        let fault = self.lanes.take(|()| true).and_then(|((), (editors, meshes, fault))| {
            (self.editors, self.spent) = (Some(editors), std::mem::replace(&mut self.meshes, meshes));
            fault
        });
        if let Some(mut editors) = self.editors.take_if(|_| !self.changes.is_empty()) {
            let (changes, spent) = (std::mem::take(&mut self.changes), std::mem::take(&mut self.spent));
            self.lanes.start((), move || {
                drop(spent);
                let faults = changes.into_iter().filter_map(|change| apply(change, &mut editors).err());
                let fault = faults.reduce(|first, _| first);
                let meshes = editors.iter_mut().map(Editor::commit).collect();
                (editors, meshes, fault)
            });
        }
        fault
    }

    pub(super) fn is_busy(&self) -> bool {
        self.editors.is_none() || !self.changes.is_empty()
    }
}

fn apply(change: Change, editors: &mut [Editor]) -> Result<(), NavError> {
    match change {
        Change::Tiles(key, tiles) if tiles.is_empty() => {
            editors.iter_mut().for_each(|editor| _ = editor.remove(key));
        }
        Change::Tiles(_, tiles) => {
            editors.iter_mut().zip(tiles).try_for_each(|(editor, tile)| editor.insert(tile))?;
        }
        Change::Link(id, link) => editors.iter_mut().try_for_each(|editor| editor.set_link(id, link))?,
        Change::Roads(size, rows) => {
            let mesh = editors[size].reader().mesh();
            let roads = rows.map(|rows| Roads::from_bytes(&mesh, rows.iter().map(|row| &row[..])));
            editors[size].set_roads(roads.transpose()?)?;
        }
    }
    Ok(())
}
