//! Saves that are written in the background.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_save_that_stops_at_any_step_leaves_the_last_good_one_or_the_new() {
    use std::fs;

    use cellstream::persist::{Save, Saver};
    use cellstream_tests::{Fate, interrupt, noise};

    let versions = [1, 2].map(|seed| {
        let mut save = Save::default();
        save.blocks.insert("bag".into(), noise(seed, 100_000).into());
        save
    });
    let folder = tempfile::tempdir().unwrap();
    let (path, files) = (folder.path().join("slot.sav"), || fs::read_dir(&folder).unwrap().count());
    for fate in [Fate::Killed, Fate::FullDisk] {
        let mut seen = Vec::new();
        for steps in 0.. {
            versions[0].write(&path).unwrap();
            assert_eq!(files(), 1, "a good save left what a killed one wrote");
            let (is_met, result) = interrupt(steps, fate, || {
                let mut saver = Saver::default();
                saver.write(versions[1].clone(), &path);
                saver.wait();
                saver.poll().unwrap().1
            });
            assert_eq!(result.is_err(), is_met, "{fate:?} after {steps}");
            assert!(fate == Fate::Killed || files() == 1, "a failed save left a file after {steps}");
            let found = Save::read(&path).unwrap();
            seen.push(versions.iter().position(|it| it.blocks == found.blocks).unwrap());
            if !is_met {
                break;
            }
        }
        // Create, write, flush, rename and flush the folder, of which the rename takes no room.
        let before = if fate == Fate::Killed { 4 } else { 3 };
        assert_eq!(seen, [vec![0; before], vec![1; 2]].concat(), "{fate:?}");
    }
}
