//! Writes a pack so that, killed at any moment, it leaves the old pack or the new one whole.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::folder::{self, INDEX, Lock, READERS_LOCK, WRITER_LOCK};
use super::index::{CellRecord, GroupRecord, HomeRecord, Index, NamedRecord, SegmentRecord, Totals};
use super::sections::Span;
use super::segment::{SegmentWriter, StoredGroup, WrittenSegment, require_size};
use super::table::PageInfo;
use super::{
    CellInfo, ClassId, ContentHash, DetailInfo, GroupId, Import, Pack, PackError, RootInfo, Savings,
    Settings, StandIn,
};
use crate::os;

/// What an index says besides where the groups are.
#[derive(Debug)]
pub struct Contents<'a> {
    /// The world's declarations.
    pub settings: &'a Settings,
    /// The cells, sorted by place.
    pub cells: Vec<CellInfo<'a>>,
    /// Each cell that has a proxy, with that proxy.
    pub stand_ins: Vec<StandIn>,
    /// What a game may request.
    pub roots: Vec<RootInfo<'a>>,
    /// For an add-on: each link to its base pack, once for every group that has it.
    pub imports: Vec<Import<'a>>,
    /// The groups that are in no segment, in order. The others are numbered around them.
    pub left_out: Vec<GroupId>,
    /// By group. Those past its end have none.
    pub classes: Vec<ClassId>,
    /// The finer levels of textures and meshes, sorted.
    pub details: Vec<DetailInfo>,
    /// Those of an [`ActorTable`](super::write::ActorTable), in order, as their groups must be. With none, no actor can be located.
    pub pages: Vec<PageInfo>,
    /// Actors, in all cells.
    pub actors: u64,
    /// Triangles, as placed.
    pub triangles: u64,
    /// What the cook left out.
    pub savings: Savings,
}

impl<'a> Contents<'a> {
    /// Those of a pack with nothing in it.
    pub fn empty(settings: &'a Settings) -> Self {
        let (cells, stand_ins, roots, imports, left_out, classes, details, savings) = Default::default();
        Self {
            settings,
            cells,
            stand_ins,
            roots,
            imports,
            left_out,
            classes,
            details,
            savings,
            pages: Vec::new(),
            actors: 0,
            triangles: 0,
        }
    }
}

/// The one writer of a pack's folder. Nothing that it does shows until [`Self::commit`].
#[derive(Debug)]
pub struct PackWriter {
    folder: PathBuf,
    readers: Lock,
    _exclusive: Lock,
}

impl PackWriter {
    /// Starts to write a new pack, or to update one. Games may keep it mounted meanwhile.
    pub fn new(folder: &Path) -> Result<Self, PackError> {
        if folder.is_file() {
            return Err(PackError::NotAFolder { path: folder.into() });
        }
        let unwritable = PackError::unwritable(folder);
        fs::create_dir_all(folder).map_err(&unwritable)?;
        let open = |name| File::options().write(true).create(true).truncate(false).open(folder.join(name));
        let (readers, exclusive) =
            (open(READERS_LOCK).map_err(&unwritable)?, open(WRITER_LOCK).map_err(&unwritable)?);
        match exclusive.try_lock() {
            Ok(()) => Ok(Self { folder: folder.into(), readers: Lock(readers), _exclusive: Lock(exclusive) }),
            Err(TryLockError::WouldBlock) => Err(PackError::Busy { path: folder.into() }),
            Err(TryLockError::Error(cause)) => Err(unwritable(cause)),
        }
    }

    /// Puts a segment on the disk, unless it is there already and undamaged. Jobs can call this side by side.
    pub fn write(&self, segment: SegmentWriter) -> Result<WrittenSegment, PackError> {
        let record = SegmentRecord { hash: ContentHash::of(&segment.bytes), len: segment.bytes.len() as u64 };
        self.replace(&folder::segment_name(record.hash), &segment.bytes)?;
        Ok(WrittenSegment { record, groups: segment.groups })
    }

    /// Switches the pack to `segments` in one step, then deletes the others unless a game has it open.
    pub fn commit(self, segments: &[WrittenSegment], contents: &Contents<'_>) -> Result<(), PackError> {
        self.switch_to(&index_of(segments, contents)).map(drop)
    }

    /// Returns the size of the index's file.
    pub(crate) fn switch_to(self, index: &Index) -> Result<u64, PackError> {
        index.validate().map_err(PackError::damaged(&self.folder.join(INDEX)))?;
        let bytes = index.encode();
        require_size(bytes.len(), || "the world's index".into())?;

        let unwritable = PackError::unwritable(&self.folder);
        os::sync_folder(&self.folder).map_err(&unwritable)?;
        self.replace(INDEX, &bytes)?;
        os::sync_folder(&self.folder).map_err(&unwritable)?;
        self.delete_all_but(&index.segments, folder::is_disposable).map_err(&unwritable)?;
        Ok(bytes.len() as u64)
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<(), PackError> {
        folder::replace(&self.folder, name, bytes)
            .map(drop)
            .map_err(PackError::unwritable(&self.folder.join(name)))
    }

    fn delete_all_but(&self, live: &[SegmentRecord], is_litter: fn(&str) -> bool) -> io::Result<()> {
        let live: HashSet<_> = live.iter().map(|segment| folder::segment_name(segment.hash)).collect();
        let is_unread = self.readers.0.try_lock().is_ok();
        let goes = |name: &String| match folder::is_segment(name) {
            true => is_unread && !live.contains(name),
            false => is_litter(name),
        };
        folder::list(&self.folder)?
            .into_iter()
            .filter(goes)
            .try_for_each(|name| fs::remove_file(self.folder.join(name)))
    }
}

impl Pack {
    /// Deletes the segments that cooks and syncs had to leave in `folder` because the pack was open. A game that
    /// syncs while it plays calls this before it opens the pack. It does nothing while any program has that open.
    pub fn tidy(folder: impl AsRef<Path>) -> Result<(), PackError> {
        let folder = folder.as_ref();
        drop(Self::open(folder)?);
        let writer = match PackWriter::new(folder) {
            Err(PackError::Busy { .. }) => return Ok(()),
            writer => writer?,
        };
        let live = Self::open(folder)?.index.segments.clone();
        // What an interrupted sync has downloaded stays.
        writer.delete_all_but(&live, |_| false).map_err(PackError::unwritable(folder))
    }
}

fn index_of(segments: &[WrittenSegment], contents: &Contents<'_>) -> Index {
    let Contents { actors, triangles, savings, .. } = *contents;
    let mut totals = Totals { actors, triangles, savings, assets: 0 };
    let (mut groups, mut blocks, mut needs, mut homes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut left_out = contents.left_out.iter().peekable();
    let mut skip_left_out = |groups: &mut Vec<GroupRecord>| {
        while left_out.next_if(|group| group.index() == groups.len()).is_some() {
            groups.push(GroupRecord::left_out(groups.last()));
        }
    };
    skip_left_out(&mut groups);
    for (segment, written) in (0..).zip(segments) {
        for group in &written.groups {
            let StoredGroup { hash, offset, len, .. } = *group;
            let blocks = Span::append(&mut blocks, group.blocks.iter().copied());
            let needs = Span::append(&mut needs, group.needs.iter().copied());
            let id = GroupId(groups.len() as u32);
            homes.extend(group.homes.iter().map(|&home| HomeRecord { group: id, ..home }));
            groups.push(GroupRecord { hash, offset, segment, len, blocks, needs });
            totals.assets += group.assets as u64;
            skip_left_out(&mut groups);
        }
    }

    homes.sort_unstable_by_key(|home| (home.id, home.group));

    let (mut cell_layers, mut names) = (Vec::new(), Vec::new());
    let cell = |cell: &CellInfo<'_>| {
        CellRecord::new(cell, Span::append(&mut cell_layers, cell.layers.iter().copied()))
    };
    let cells = contents.cells.iter().map(cell).collect();
    let (mut roots, mut imports, mut stand_ins) =
        (contents.roots.clone(), contents.imports.clone(), contents.stand_ins.clone());
    roots.sort_unstable_by_key(|root| root.id);
    imports.sort_unstable_by_key(|import| (import.group, import.id));
    stand_ins.sort_unstable();
    let mut named = |id, name: &str, group| NamedRecord {
        id,
        name: Span::append(&mut names, name.bytes()),
        group,
        reserved: 0,
    };
    let roots = roots.into_iter().map(|root| named(root.id, root.name, root.group)).collect();
    let imports = imports.into_iter().map(|import| named(import.id, import.name, import.group)).collect();

    let (settings, segments) = (contents.settings.clone(), segments.iter().map(|each| each.record).collect());
    let mut classes = contents.classes.clone();
    classes.resize(groups.len(), ClassId::NONE);
    Index {
        classes,
        details: contents.details.clone(),
        pages: contents.pages.clone(),
        settings,
        totals,
        segments,
        groups,
        blocks,
        needs,
        cells,
        cell_layers,
        roots,
        imports,
        names,
        homes,
        stand_ins,
        serial: 0,
    }
}
