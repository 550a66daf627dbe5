//! Opens a pack whose index is the input.

use std::fs::File;
use std::hint::black_box;
use std::io::{Seek, Write};

use cellstream::pack::{Pack, Selection, Settings};
use cellstream::{ActorId, AssetId, Provider};
use tempfile::TempDir;

use crate::sample::{INDEX, Sample};

/// A folder that holds nothing but an index.
#[derive(Debug)]
pub struct IndexHarness {
    folder: TempDir,
    file: File,
    /// The magic number and the version.
    preamble: Vec<u8>,
}

impl Default for IndexHarness {
    fn default() -> Self {
        let folder = TempDir::new().unwrap();
        let file = File::create(folder.path().join(INDEX)).unwrap();
        Self { folder, file, preamble: Sample::write().preamble }
    }
}

impl IndexHarness {
    /// Returns whether `body`, which is all that follows an index's header, is accepted.
    pub fn run(&mut self, body: &[u8]) -> bool {
        let bytes = [&self.preamble[..], &crc32fast::hash(body).to_le_bytes(), body].concat();
        self.file.rewind().unwrap();
        self.file.write_all(&bytes).unwrap();
        self.file.set_len(bytes.len() as u64).unwrap();
        match Pack::open(self.folder.path()) {
            Ok(pack) => walk(&pack),
            Err(error) => {
                assert!(!error.to_string().contains("checksum"), "the input never reached the validator");
                return false;
            }
        }
        true
    }
}

fn walk(pack: &Pack) {
    _ = black_box((pack.totals(), pack.bounds(), pack.counts(), pack.placeless_cells()));
    walk_settings(pack.settings());
    crate::gameplay::walk(pack.settings());
    walk_groups(pack);
    walk_cells(pack);
    for set in &pack.settings().sets {
        black_box(pack.presence(&Selection::nothing().set(&set.name)).unwrap());
    }
    for id in pack.roots() {
        let root = pack.root(id);
        assert_eq!(pack.find_root(root.id), Some(id));
        black_box(pack.group(root.group));
    }
    for import in pack.imports() {
        black_box((pack.group(import.group), pack.find_export(import.id).map(|group| pack.group(group))));
    }
    black_box(
        ["1", "300000"].map(|name| pack.find_home(AssetId::named(name)).map(|group| pack.group(group))),
    );
    // The segments are not there, so this gets as far as choosing a page.
    assert!(pack.locate(&[ActorId::named("a")]).ok().is_none_or(|found| found == [None]));
    assert!(pack.stand_ins().iter().all(|pair| pack.cell(pair.cell).layers == pack.cell(pair.proxy).layers));
}

fn walk_settings(settings: &Settings) {
    assert!(settings.grids.iter().all(|grid| settings.find_grid(&grid.name).is_some()));
    assert!(settings.layers.iter().enumerate().all(|(at, layer)| layer.parent < Some(at)));
    assert!(settings.renames.is_sorted_by(|before, after| before.from < after.from));
    for component in &settings.components {
        let size = component.row_size();
        assert!(component.layout().all(|(_, offset)| offset < size));
    }
}

fn walk_groups(pack: &Pack) {
    let segments = Vec::from_iter(pack.segments());
    for id in pack.groups() {
        let group = pack.group(id);
        assert!(group.needs.iter().all(|&need| need < id));
        assert!(group.stored_len() <= group.len as u64);
        if pack.is_installed(id) {
            assert!(group.stored_len() > 0 && group.needs.iter().all(|&need| pack.is_installed(need)));
            assert!(group.offset + group.stored_len() <= segments[group.file.0 as usize].1);
        }
        black_box(pack.group_hash(id));
    }
}

fn walk_cells(pack: &Pack) {
    for id in pack.cells() {
        let cell = pack.cell(id);
        black_box((cell.name(pack.settings()).to_string(), pack.group(cell.group)));
        let Some(place) = cell.place else { continue };
        black_box(place.centre(pack.settings()));
        // Past what any cooked world reaches, rounding is coarser than a cell, and a search only has to end.
        let origin = pack.settings().grids[place.grid.index()].origin;
        let lengths = [origin, place.centre(pack.settings()), cell.bounds.min, cell.bounds.max];
        let scale = place.side(pack.settings()) * 1e9;
        let is_exact = scale > 1.0 && lengths.iter().all(|corner| corner.abs().max_element() < scale);
        for corner in [cell.bounds.min, cell.bounds.max] {
            let mut visits = 0;
            Provider::for_each_near(pack, place.grid, corner, 0.0, &mut |near, _| {
                visits += usize::from(near == id);
            });
            assert!(visits == 1 || visits == 0 && !is_exact, "{visits} visits to {cell:?}");
        }
    }
}
