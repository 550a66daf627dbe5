//! The program itself: its screenshots, and what it says of bad input.

use std::fs;
use std::process::Command;

use cellstream::jobs::Scheduler;
use cellstream_cook::Cooker;

use crate::studio::{FRONT, Hue, MIDDLE, Studio};

/// Runs in the studio's folder with no display, and returns whether it succeeded and what it said.
fn run(studio: &Studio, arguments: &str) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cellstream-viewer"));
    command.current_dir(studio.path("")).args(arguments.split_whitespace()).env_remove("DISPLAY");
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

fn cooked() -> Studio {
    let studio = Studio::with_box("layer = [{ name = 'fair' }]", "");
    Cooker::new(&Scheduler::builder().build().unwrap()).cook(studio.path(""), studio.path("pack")).unwrap();
    studio
}

#[test]
fn a_pack_a_folder_and_a_model_are_each_in_view_with_no_flags() {
    let studio = cooked();
    for (world, file) in [("pack", "a.png"), (".", "b.jpg"), ("red.obj", "a.png")] {
        let (is_done, said) = run(&studio, &format!("{world} --size 100x96 --screenshot {file}"));
        assert!(is_done, "{said}");
        let picture = image::open(studio.path(file)).unwrap().into_rgb8();
        assert_eq!((picture.dimensions(), Hue::at(&picture, MIDDLE)), ((100, 96), Hue::Red), "{world}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_an_old_screenshot_alone() {
    let studio = cooked();
    studio.write("old.png", "old");
    studio.write("broken/world.toml", "gird = 1");
    for (arguments, cause) in [
        ("nowhere", "nowhere"),
        ("broken", "gird"),
        ("pack --layer fare", "no layer `fare`; the world has `fair`"),
        ("pack --schedule night", "no schedule `night`; the world has none"),
        ("pack --preset inside", "no preset `inside`"),
        ("pack --at 1,2", "three numbers"),
        ("pack --look 1,NaN,3", "three numbers"),
        ("pack --size 0x5", "above zero"),
        ("pack --size 4000000x5", "smaller `--size`"),
        ("pack --memory 0", "MiB above zero"),
        ("pack --walk --at 500,0,0", "nothing to stand on"),
    ] {
        let (is_done, said) = run(&studio, &format!("{arguments} --screenshot old.png"));
        assert!(!is_done && said.contains(cause) && !said.contains("panicked"), "{arguments}: {said}");
    }
    assert_eq!(fs::read(studio.path("old.png")).unwrap(), b"old");
}

#[test]
fn a_picture_with_nowhere_to_go_is_an_error_and_leaves_no_file() {
    let studio = cooked();
    fs::create_dir_all(studio.path("out/folder.png")).unwrap();
    for (flags, cause) in [
        ("--screenshot out/a.gif", ".png or .jpg"),
        ("--screenshot out/missing/a.png", "cannot write `out/missing/a.png`"),
        ("--screenshot out/folder.png", "cannot write `out/folder.png`"),
        #[cfg(target_os = "linux")]
        ("", "`--screenshot` needs none"),
    ] {
        let (is_done, said) = run(&studio, &format!("pack --size 8x8 {flags}"));
        assert!(!is_done && said.contains(cause), "{flags}: {said}");
    }
    assert_eq!(fs::read_dir(studio.path("out")).unwrap().count(), 1);
}

#[test]
fn a_damaged_pack_gives_a_picture_and_an_error() {
    let studio = cooked();
    for (segment, bytes) in cellstream::pack::Pack::open(studio.path("pack")).unwrap().segments() {
        fs::write(segment, vec![0; bytes as usize]).unwrap();
    }
    let (is_done, said) = run(&studio, &format!("pack {FRONT} --size 96x96 --screenshot a.png"));
    assert!(!is_done && said.contains("the picture lacks them"), "{said}");
    assert_eq!(Hue::at(&image::open(studio.path("a.png")).unwrap().into_rgb8(), MIDDLE), Hue::Sky);
}
