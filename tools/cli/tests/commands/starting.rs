//! `new`, `schemas`, `completions`, colours, Ctrl-C, and the commands of the manual.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

#[test]
fn every_command_of_getting_started_runs_without_a_warning() {
    let (sandbox, page) = (Sandbox::new(), include_str!("../../../../docs/getting-started.md"));
    let lines = page
        .lines()
        .filter_map(|line| line.strip_prefix("cellstream ").filter(|rest| !rest.starts_with('=')))
        .map(|line| line.split('#').next().unwrap().trim());
    let ran = Vec::from_iter(lines.map(|line| sandbox.run(line).exits(0)));
    assert!(ran.len() >= 7 && ran.iter().all(|ran| !ran.err.contains("warning")));
    assert!(ran.iter().any(|ran| ran.out.contains("inn/door: true") && ran.out.contains("fair activated")));
    assert!(fs::read_to_string(sandbox.path("tour.html")).unwrap().contains("inn/walls"));
}

#[test]
fn new_fills_an_empty_folder_and_refuses_any_other() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.run("new empty").exits(0);
    sandbox.run("check empty").exits(0);
    sandbox.write("taken/notes.txt", "mine");
    sandbox.run("new taken").exits(1).says("it is not empty");
    sandbox.run("new taken/notes.txt").exits(1).says("notes.txt");
    sandbox.run("schemas taken").exits(1).says("world.toml");
    assert_eq!(fs::read_dir(sandbox.path("taken")).unwrap().count(), 1);
}

#[test]
fn the_schemas_have_exactly_the_keys_that_the_reader_takes() {
    // Each definition, with a file that has an unknown key, `@`, in such a table.
    let world = [
        ("world", "@"),
        ("grid", "grid = [{ @ }]"),
        ("layer", "layer = [{ @ }]"),
        ("proxy_layer", "proxy_layer = [{ @ }]"),
        ("preset", "preset = [{ @ }]"),
        ("shape", "preset = [{ shapes = [{ @ }] }]"),
        ("mount", "mount = [{ @ }]"),
        ("set", "set = [{ @ }]"),
        ("region", "set = [{ regions = [{ @ }] }]"),
        ("schedule", "schedule = [{ @ }]"),
        ("window", "schedule = [{ times.@ }]"),
        ("smart_object", "smart_object = [{ @ }]"),
        ("slot", "smart_object = [{ slot = [{ @ }] }]"),
        ("condition", "smart_object = [{ when.@ }]"),
        ("transformer", "transformer = [{ kind = 'batch', @ }]"),
        ("component", "component.a.@"),
        ("field", "component.a.fields.b.@"),
        ("detail", "detail.@"),
        ("check", "check.@"),
        ("minimap", "minimap.@"),
        ("calendar", "calendar.@"),
        ("nav", "nav.@"),
        ("nav_size", "nav.size = [{ @ }]"),
        ("nav_area", "nav.area = [{ @ }]"),
    ];
    let actors = [
        ("actors", "actor = []\n@"),
        ("actor", "actor = [{ id = 'a', @ }]"),
        ("override", "id = 'a'\nprefab = 'house'\noverrides.door.@"),
        ("marker", "id = 'a'\nmarker.@"),
        ("spawner", "id = 'a'\nspawner.@"),
        ("portal", "id = 'a'\nportal.@"),
        ("collider", "id = 'a'\ncollider.@"),
        ("terrain", "terrain = [{ @ }]"),
        ("scatter", "scatter = [{ @ }]"),
    ];
    let others =
        [("assets/a.toml", ("asset", "asset = [{ @ }]")), ("prefabs/a.toml", ("prefab", "actor = []\n@"))];
    let sandbox = Sandbox::new();
    sandbox.run("new w").exits(0);
    let schema: Value =
        serde_json::from_slice(&fs::read(sandbox.path("w/.schemas/definitions.json")).unwrap()).unwrap();
    for (file, (name, text)) in actors
        .map(|it| ("actors/a.toml", it))
        .into_iter()
        .chain(others)
        .chain(world.map(|it| ("world.toml", it)))
    {
        sandbox.write(&format!("w/{file}"), text.replace('@', "zzzzzzzzzz = 1"));
        let [checked] = sandbox.run("check w --json").exits(1).json();
        let unknown = checked["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["message"].as_str().unwrap().contains("zzzzzzzzzz"));
        let taken =
            BTreeSet::from_iter(unknown.unwrap()["help"].as_str().unwrap().split('`').skip(1).step_by(2));
        let listed =
            schema["definitions"][name]["properties"].as_object().unwrap().keys().map(String::as_str);
        assert_eq!(BTreeSet::from_iter(listed), taken, "{name}");
        fs::remove_file(sandbox.path(&format!("w/{file}"))).unwrap();
    }
}

#[test]
fn each_shell_gets_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).exits(0).out;
        assert!(script.contains("inspect") && script.contains("minimap"), "{shell}");
    }
}

#[test]
fn no_color_wins_over_what_would_colour() {
    let sandbox = Sandbox::new();
    for line in ["check nowhere", "--help", "cook"] {
        let is_coloured = |no_color| {
            let mut command = sandbox.command(line);
            command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
            let Ran { out, err, .. } = Ran::of(command);
            (out + &err).contains('\x1b')
        };
        assert_eq!(["", "1"].map(is_coloured), [true, false], "{line}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_nothing_half_written() {
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::cooked();
    sandbox.write("out/page.html", "the last report");
    sandbox.write("long.toml", "step = [{ do = 'frames', count = 5_000_000 }]");
    let count = |path: &Path| walkdir::WalkDir::new(path).into_iter().count();
    for line in [
        "demo",
        "demo --out out/demo",
        "run pack --script long.toml --report out/page.html --trace out/trace.json",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellstream"));
        command.args(line.split(' ')).current_dir(sandbox.path(""));
        let mut running = command.env("TMPDIR", sandbox.path("out")).stdout(Stdio::null()).spawn().unwrap();
        while count(&sandbox.path("out")) < if line.starts_with("demo") { 12 } else { 4 } {
            assert!(running.try_wait().unwrap().is_none(), "{line}");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", running.id())])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(running.wait().unwrap().code(), Some(130), "{line}");
        let _ = fs::remove_dir(sandbox.path("out/demo"));
        assert_eq!(
            (count(&sandbox.path("out")), fs::read_to_string(sandbox.path("out/page.html")).unwrap()),
            (2, "the last report".into()),
            "{line}"
        );
    }
}
