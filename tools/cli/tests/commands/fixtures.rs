//! What the first release has written, in `tests/fixtures`, which every later one must open whole.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// With a copy of the fixtures, since opening a pack writes its lock.
fn sandbox() -> Sandbox {
    let (sandbox, fixtures) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/1"));
    for file in
        walkdir::WalkDir::new(&fixtures).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file())
    {
        sandbox.write(
            file.path().strip_prefix(&fixtures).unwrap().to_str().unwrap(),
            fs::read(file.path()).unwrap(),
        );
    }
    sandbox
}

/// Whether `now` has all that `then` had. Later releases may add fields.
fn has_all(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| has_all(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| has_all(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn the_pack_the_site_and_the_world_each_play_both_saves_as_they_did() {
    let sandbox = sandbox();
    sandbox.run("verify village.pack").exits(0);
    sandbox.run("sync site synced.pack").exits(0);
    sandbox.run("cook village -o cooked.pack").exits(0);
    let expected: Value = serde_json::from_slice(&fs::read(sandbox.path("expected.json")).unwrap()).unwrap();
    let script = fs::read_to_string(sandbox.path("resume.toml")).unwrap();
    for (pack, save) in ["village.pack", "synced.pack", "cooked.pack"]
        .into_iter()
        .flat_map(|pack| [(pack, "game.sav"), (pack, "game.json")])
    {
        sandbox.write("resume.toml", script.replace("game.sav", save));
        let ran = sandbox.run(&format!("run {pack} --script resume.toml --json")).exits(0);
        let printed =
            Value::from_iter(ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        assert!(
            has_all(&printed, &expected) && !ran.err.contains("not here"),
            "{pack} with {save}: {printed}"
        );
    }
}

#[test]
fn the_dump_makes_a_report() {
    let sandbox = sandbox();
    sandbox.run("report dump.json").exits(0);
    assert!(fs::read_to_string(sandbox.path("dump.html")).unwrap().contains("inn/door"));
}
