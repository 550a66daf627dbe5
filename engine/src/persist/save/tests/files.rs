use std::collections::BTreeSet;
use std::fs::{self, File};

use tempfile::tempdir;

use super::*;
use crate::pack::folder::list;

#[test]
fn an_error_names_the_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("slot.sav");
    assert!(matches!(Save::read(&path), Err(SaveError::Unreadable { .. })));
    fs::write(&path, "hello").unwrap();
    assert!(Save::read(&path).unwrap_err().to_string().ends_with("slot.sav`: it is not a save"));
    assert!(sample(0).write(folder.path()).unwrap_err().to_string().ends_with("it is not a plain file"));
    assert!(sample(0).write(path.join("inner")).unwrap_err().to_string().contains("inner`"));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = tempdir().unwrap();
    let [link, target] = ["link", "synced/slot"].map(|name| folder.path().join(name));
    sample(0).write(&target).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    sample(1).write(&link).unwrap();
    assert!(link.is_symlink() && Save::read(target).unwrap().seed == sample(1).seed);
}

#[test]
fn a_save_sweeps_up_after_dead_writers_only() {
    let folder = tempdir().unwrap();
    let names = [".cellstream-dead.unfinished", ".cellstream-live.unfinished", "notes.unfinished"];
    let files = names.map(|name| File::create(folder.path().join(name)).unwrap());
    files[1].lock().unwrap();
    sample(0).write(folder.path().join("slot")).unwrap();
    assert!(BTreeSet::from_iter(list(folder.path()).unwrap()).iter().eq([names[1], names[2], "slot"]));
}

#[test]
fn writers_of_one_file_do_not_disturb_each_other() {
    let folder = tempdir().unwrap();
    let path = &folder.path().join("slot");
    std::thread::scope(|scope| {
        for save in (0..4).map(sample) {
            scope.spawn(move || (0..10).for_each(|_| drop(save.write(path).and(Save::read(path)).unwrap())));
        }
    });
    assert_eq!(list(folder.path()).unwrap(), ["slot"]);
}

#[derive(Debug)]
struct Panicking;

impl Section for Panicking {
    fn bytes(&self) -> Cow<'_, [u8]> {
        panic!("a bug in the game")
    }
}

#[test]
fn a_saver_writes_in_order_reports_every_result_and_finishes_when_dropped() {
    let folder = tempdir().unwrap();
    let (path, mut saver, mut buggy) = (folder.path().join("slot"), Saver::default(), sample(0));
    buggy.sections.insert("bug".into(), Arc::new(Panicking));
    let queue = [(sample(0), &*path), (sample(1), folder.path()), (sample(2), &path), (buggy, &path)];
    let ids = queue.map(|(save, path)| saver.write(save, path));
    saver.wait();
    assert!(!saver.is_idle());
    let results = std::iter::from_fn(|| saver.poll()).map(|(id, result)| (id, result.is_ok()));
    assert!(results.eq(ids.into_iter().zip([true, false, true, false])) && saver.is_idle());
    assert_eq!(shown(&Save::read(&path).unwrap()), shown(&sample(2)));

    for seed in 3..8 {
        saver.write(sample(seed), &path);
    }
    drop(saver);
    assert_eq!(shown(&Save::read(&path).unwrap()), shown(&sample(7)));
}

#[test]
fn any_name_has_a_checkpoint_of_its_own_within_the_folder() {
    let root = tempdir().unwrap();
    let folder = root.path().join("saves/ann");
    let checkpoints = Checkpoints::at(&folder);
    assert_eq!(checkpoints.list().unwrap(), []);

    let longest = "🚪".repeat(20);
    let names = [
        "", "a", "A", "%41", "..", "../out", "/abs", "c:\\x", "nul", "\0", "é", "e\u{301}", "a.json",
        &longest,
    ];
    let paths = names.map(|name| checkpoints.path(name).unwrap());
    assert!(paths.iter().all(|path| path.parent() == Some(&folder)));
    assert_eq!(
        BTreeSet::from_iter(paths.iter().map(|path| path.to_str().unwrap().to_lowercase())).len(),
        names.len()
    );
    paths.iter().rev().for_each(|path| Save::default().write(path).unwrap());
    for stranger in ["notes.txt", "at-%61.sav", "at-%zz.sav", "at-%ff.sav"] {
        fs::write(folder.join(stranger), "").unwrap();
    }
    assert_eq!(Vec::from_iter(checkpoints.list().unwrap().into_iter().map(|it| it.name)), names);

    assert!(checkpoints.remove("A").unwrap() && !checkpoints.remove("A").unwrap());
    assert_eq!(checkpoints.list().unwrap().len(), names.len() - 1);
    assert!(matches!(checkpoints.path(&longest.repeat(2)), Err(SaveError::NameTooLong { .. })));
}
