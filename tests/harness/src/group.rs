//! Streams in a cell and a root whose group is the input.

use std::io::{Seek, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use cellstream::glam::DVec3;
use cellstream::io::{Backend, FileId, SimulatedDisk};
use cellstream::jobs::Scheduler;
use cellstream::pack::{
    Bounds, CellInfo, CellPlace, GridId, GroupId, GroupInfo, RootId, RootInfo, Settings, StoredBlock,
};
use cellstream::{AssetId, CellId, Counts, Event, Provider, Source, World};
use tempfile::NamedTempFile;

use crate::sample::{ROOT, settings};
use crate::views;

/// Every input is cut or padded to this many bytes, and followed by its own CRC-32.
const CONTENT: usize = 8188;
const LEN: usize = CONTENT + size_of::<u32>();
/// The CRC-32 of any bytes that end in their own. So one provider and one world serve every input.
const RESIDUE: u32 = 0x2144_df1c;

/// A world of one group, whose file each run overwrites.
#[derive(Debug)]
pub struct GroupHarness {
    world: World,
    file: NamedTempFile,
}

impl Default for GroupHarness {
    fn default() -> Self {
        let jobs = Scheduler::builder().workers(0).background_workers(0).build().unwrap();
        let file = NamedTempFile::new().unwrap();
        let block = bytemuck::cast([LEN as u32, RESIDUE]);
        let world = World::builder(&jobs)
            .io(Backend::Simulated(SimulatedDisk::new(Duration::ZERO, 1)))
            .memory_budget(1 << 20)
            .batch_size(NonZero::new(2).unwrap())
            .build(OneGroup { settings: settings(), path: file.path().into(), block });
        Self { world: world.unwrap(), file }
    }
}

impl GroupHarness {
    /// Returns whether `group` loads both as a cell and as a root.
    pub fn run(&mut self, group: &[u8]) -> bool {
        let mut bytes = group.to_vec();
        bytes.resize(CONTENT, 0);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        self.file.rewind().unwrap();
        self.file.write_all(&bytes).unwrap();

        let (world, root) = (&mut self.world, AssetId::named(ROOT));
        let camera = world.add_source(Source::at(DVec3::ZERO)).unwrap();
        world.request(root).unwrap();
        world.settle(read);
        world.assets().for_each(views::asset);
        let loaded = world.cells().count() + usize::from(world.is_ready(root));
        assert_eq!(loaded + world.failures().count(), 2, "each either loads or fails");

        world.remove_source(camera);
        world.release(root);
        world.settle(read);
        assert_eq!((world.assets().count(), world.stats().resident_bytes), (0, 0));
        loaded == 2
    }
}

fn read(world: &mut World, event: Event) {
    match event {
        Event::AssetReady(id) | Event::RootReady(id) => views::asset(world.asset(id).unwrap()),
        Event::Arrived(batch) | Event::Left(batch) => {
            assert_eq!(world.actors(batch).len(), batch.rows().len());
            views::actors(world, world.actors(batch));
            if let Event::Arrived(_) = event {
                world.entities_of(batch).for_each(|entity| views::entity(world, entity));
            }
        }
        Event::Failed(failure) => {
            assert!(!failure.to_string().contains("checksum"), "the input never reached the validator");
        }
        _ => {}
    }
}

#[derive(Debug)]
struct OneGroup {
    settings: Settings,
    path: PathBuf,
    block: StoredBlock,
}

impl Provider for OneGroup {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn counts(&self) -> Counts {
        Counts::default().cells(1).groups(1).roots(1).assets(14)
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn cell(&self, _: CellId) -> CellInfo<'_> {
        let place = Some(CellPlace { grid: GridId(0), level: 0, y: 0, z: 0, x: 0 });
        CellInfo {
            place,
            layers: &[],
            bounds: Bounds::point(DVec3::ZERO),
            group: GroupId(0),
            client_only: false,
        }
    }

    fn placeless_cells(&self) -> Vec<CellId> {
        Vec::new()
    }

    fn for_each_near(&self, grid: GridId, _: DVec3, _: f64, visit: &mut dyn FnMut(CellId, &Bounds)) {
        if grid == GridId(0) {
            visit(CellId(0), &Bounds::point(DVec3::ZERO));
        }
    }

    fn group(&self, _: GroupId) -> GroupInfo<'_> {
        GroupInfo {
            class: Default::default(),
            needs: &[],
            len: LEN,
            file: FileId(0),
            offset: 0,
            blocks: std::slice::from_ref(&self.block),
        }
    }

    fn find_root(&self, id: AssetId) -> Option<RootId> {
        (id == AssetId::named(ROOT)).then_some(RootId(0))
    }

    fn root(&self, _: RootId) -> RootInfo<'_> {
        RootInfo { id: AssetId::named(ROOT), name: ROOT, group: GroupId(0) }
    }
}
