//! Reads a whole pack, or one group of it, for tools. Games stream it through a `World` instead.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use cellstream_jobs::Scheduler;
use foldhash::{HashMap, HashSet};

use super::block::BLOCK;
use super::folder::{INDEX, segment_name};
use super::group::Group;
use super::index::SegmentRecord;
use super::sections::{AlignedBytes, Malformed, require};
use super::{ActorId, AssetId, CellColumns, ContentHash, GroupId, Kind, Object, Pack, PackError, VALIDATED};

/// What [`Pack::verify`] keeps of a group, to check the links between groups.
struct Outline {
    /// `None` unless it is a cell's.
    actors: Option<Vec<ActorId>>,
    objects: Vec<AssetId>,
    links: Vec<AssetId>,
}

impl Pack {
    /// Checks every byte of every segment, and returns what `visit` makes of each group's objects, in the
    /// order of [`Self::groups`]. A group that is not installed has none. Fails with one error for each
    /// segment that is missing or damaged.
    pub fn scan<R: Send>(
        &self,
        jobs: &Scheduler,
        visit: impl Fn(GroupId, &[Object<'_>]) -> R + Sync,
    ) -> Result<Vec<R>, Vec<PackError>> {
        let mut segments = Vec::from_iter(self.index.segments.iter().map(|record| (record, Vec::new())));
        let (mut results, mut errors) = (Vec::with_capacity(self.groups().len()), Vec::new());
        for (group, record) in self.groups().zip(&self.index.groups) {
            match record.is_installed() {
                true => segments[record.segment as usize].1.push(group),
                false => results.push((group, visit(group, &[]))),
            }
        }
        for segment in jobs.map(&segments, |(record, groups)| self.scan_segment(record, groups, &visit)) {
            match segment {
                Ok(groups) => results.extend(groups),
                Err(error) => errors.push(error),
            }
        }
        results.sort_by_key(|&(group, _)| group);
        if errors.is_empty() {
            Ok(results.into_iter().map(|(_, result)| result).collect())
        } else {
            Err(errors)
        }
    }

    /// Reads and checks one group, which must be installed, and returns what `visit` makes of its objects.
    pub fn read<R>(&self, group: GroupId, visit: impl FnOnce(&[Object<'_>]) -> R) -> Result<R, PackError> {
        if !self.is_installed(group) {
            return Err(PackError::NotInstalled { path: self.folder.clone() });
        }
        let info = self.group(group);
        let path = &self.folder.join(segment_name(self.index.segments[info.file.0 as usize].hash));
        let mut stored = vec![0; info.stored_len() as usize];
        let read = File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::Start(info.offset))?;
            file.read_exact(&mut stored)
        });
        read.map_err(PackError::unreadable(path))?;
        self.decode(group, &stored, visit).map_err(PackError::damaged(path))
    }

    /// Does a [`Self::scan`], and checks that every link, cell, root and actor leads where the index says.
    /// `progress` is told of each group as it is done.
    pub fn verify(&self, jobs: &Scheduler, progress: impl Fn(GroupId) + Sync) -> Result<(), Vec<PackError>> {
        let outlines = self.scan(jobs, |group, objects| {
            progress(group);
            Outline {
                actors: objects
                    .first()
                    .filter(|object| object.kind == Kind::Cell)
                    .map(|cell| CellColumns::open(cell.bytes).expect(VALIDATED).ids.to_vec()),
                objects: objects
                    .iter()
                    .filter(|object| object.kind != Kind::Cell)
                    .map(|object| object.id)
                    .collect(),
                links: objects.iter().flat_map(|object| object.links).copied().collect(),
            }
        })?;
        let path = self.folder.join(INDEX);
        self.verify_links(&outlines).map_err(|cause| vec![PackError::damaged(&path)(cause)])?;
        let is_true = self.pages_agree_with(&outlines).map_err(|error| vec![error])?;
        require(is_true, "an actor is not in the cell that is listed for it")
            .map_err(|cause| vec![PackError::damaged(&path)(cause)])
    }

    /// Whether the pages list the actors of each installed cell for it, and no others.
    fn pages_agree_with(&self, outlines: &[Outline]) -> Result<bool, PackError> {
        let pages = &self.index.pages;
        if pages.is_empty() || !pages.iter().all(|page| self.is_installed(page.group)) {
            return Ok(true);
        }
        let held = |cell| outlines[self.cell(cell).group.index()].actors.as_deref();
        let ids = self.actor_ids()?;
        let mut installed = 0;
        for (id, cell) in ids.iter().zip(self.locate(&ids)?) {
            match cell.map(held) {
                Some(Some(held)) if held.binary_search(id).is_ok() => installed += 1,
                Some(None) => {}
                _ => return Ok(false),
            }
        }
        let all = self.cells().filter(|&cell| !self.is_proxy(cell)).filter_map(held).map(<[_]>::len);
        Ok(ids.is_sorted_by(|before, after| before < after) && installed == all.sum::<usize>())
    }

    fn verify_links(&self, outlines: &[Outline]) -> Result<(), Malformed> {
        let mut homes = HashMap::default();
        let imports: HashSet<_> = self.imports().map(|import| (import.group, import.id)).collect();
        for (group, outline) in self.groups().zip(outlines) {
            let unique = outline.objects.iter().all(|&id| homes.insert(id, group).is_none());
            require(unique, "an asset is stored twice")?;
            let reached: HashSet<_> = self.group(group).needs.iter().chain([&group]).collect();
            let leads_home = |link: &AssetId| {
                homes.get(link).map_or(!self.settings().left_out.is_empty(), |home| reached.contains(home))
                    || imports.contains(&(group, *link))
            };
            require(outline.links.iter().all(leads_home), "a link leads outside the groups that are needed")?;
        }
        let mut cells = self.index.cells.iter().filter(|cell| self.is_installed(cell.group));
        require(
            cells.all(|cell| outlines[cell.group.index()].actors.is_some()),
            "a cell's group holds no cell",
        )?;
        let chains = self.details().chunk_by(|one, other| one.asset == other.asset);
        let mut levels = chains.flat_map(|levels| (1..=u8::MAX).zip(levels));
        require(
            levels.all(|(nth, it)| {
                !self.is_installed(it.group) || homes.get(&it.asset.detail(nth)) == Some(&it.group)
            }),
            "a level of detail is not in its group",
        )?;
        let roots = self.index.roots.iter().map(|root| (root.id, root.group));
        let listed = roots.chain(self.index.homes.iter().map(|home| (home.id, home.group)));
        let mut listed = listed.filter(|&(_, group)| self.is_installed(group));
        require(listed.all(|(id, group)| homes.get(&id) == Some(&group)), "a root is not in its group")
    }

    fn scan_segment<R>(
        &self,
        &SegmentRecord { hash, len }: &SegmentRecord,
        groups: &[GroupId],
        visit: impl Fn(GroupId, &[Object<'_>]) -> R,
    ) -> Result<Vec<(GroupId, R)>, PackError> {
        let path = &self.folder.join(segment_name(hash));
        let (unreadable, damaged) = (PackError::unreadable(path), PackError::damaged(path));
        require(fs::metadata(path).map_err(&unreadable)?.len() == len, "it has the wrong size")
            .map_err(&damaged)?;
        let stored = fs::read(path).map_err(&unreadable)?;
        let intact = ContentHash::of(&stored) == hash;
        require(intact && stored.len() as u64 == len, "its bytes do not match its name").map_err(&damaged)?;

        let scan_group = |&id: &GroupId| {
            self.decode(id, &stored[self.group(id).offset as usize..], |it| (id, visit(id, it)))
        };
        groups.iter().map(scan_group).collect::<Result<_, _>>().map_err(&damaged)
    }

    /// Checks a group whose blocks are at the start of `stored`, and gives its objects to `visit`.
    fn decode<R>(
        &self,
        id: GroupId,
        stored: &[u8],
        visit: impl FnOnce(&[Object<'_>]) -> R,
    ) -> Result<R, Malformed> {
        let info = self.group(id);
        let mut bytes = AlignedBytes::zeroed(info.len);
        for ((block, offset, _), into) in info.placed_blocks().zip(bytes.chunks_mut(BLOCK)) {
            block.decode(&stored[(offset - info.offset) as usize..][..block.len as usize], into)?;
        }
        require(ContentHash::of(&bytes) == self.group_hash(id), "a group does not match its hash")?;
        let group = Group::open(&bytes)?;
        group.validate(self.settings())?;
        let objects: Result<Vec<_>, _> = (0..group.len()).map(|position| group.object(position)).collect();
        Ok(visit(&objects?))
    }
}
