//! `run` on a world folder, and `--watch`.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::sandbox::{PATIENCE, PLAYER, REPORT, SETTLE, Sandbox};

#[test]
fn a_world_folder_plays_as_its_pack_does() {
    let sandbox = Sandbox::cooked();
    let follow = "do = 'source', name = 'miller', follow = 'mill', at = [500, 0, 0]";
    let steps =
        [PLAYER, follow, "do = 'request', asset = 'boss'", SETTLE, REPORT, "do = 'explain', actor = 'tower'"];
    let packed = sandbox.play(&steps, "--json").exits(0).json::<2>();
    let unpacked = sandbox.run("run world --script script.toml --json --jobs 1").exits(0).json::<2>();
    for key in ["activated", "loaded", "assets", "resident_bytes"] {
        assert_eq!(unpacked[0][key], packed[0][key], "{key}");
    }
    assert_eq!(
        (&unpacked[0]["activated"], &unpacked[1]),
        (&json!(["bench", "chair", "mill", "well"]), &packed[1])
    );
}

struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn lines(from: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        BufReader::new(from).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    receiver
}

#[test]
fn watching_reloads_an_edit_outlives_a_bad_one_and_starts_again_on_new_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("script.toml", format!("step = [{{ {PLAYER} }}, {{ {SETTLE} }}, {{ {REPORT} }}]"));
    let mut command = sandbox.command("run world --script script.toml --json --watch");
    let mut child = Watching(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let (out, err) = (lines(child.0.stdout.take().unwrap()), lines(child.0.stderr.take().unwrap()));
    let next = || serde_json::from_str::<Value>(&out.recv_timeout(PATIENCE).unwrap()).unwrap();
    let hear = |words: &str| while !err.recv_timeout(PATIENCE).unwrap().contains(words) {};
    // As an editor saves: the file is never seen half written.
    let save = |name: &str, text: &str| {
        sandbox.write("draft", text);
        std::fs::rename(sandbox.path("draft"), sandbox.path(name)).unwrap();
    };
    assert_eq!(next()["activated"], json!(["bench", "chair", "well"]));

    save("world/actors/new.toml", "id = 'cart'\nposition = [40, 0, 0]");
    assert_eq!(next(), json!({ "left": 0, "arrived": 1 }));
    assert_eq!(next()["activated"], json!(["bench", "cart", "chair", "well"]));

    save("world/actors/new.toml", "id = 'cart'\npostion = [40, 0, 0]");
    hear("postion");
    hear("the last good version stays");
    save("world/actors/new.toml", "id = 'wagon'\nposition = [40, 0, 0]");
    assert_eq!(next(), json!({ "left": 1, "arrived": 1 }));
    assert_eq!(next()["activated"], json!(["bench", "chair", "wagon", "well"]));

    let settings = std::fs::read_to_string(sandbox.path("world/world.toml")).unwrap();
    save("world/world.toml", &settings.replace("loading_range = 50", "loading_range = 600"));
    hear("the grids have changed");
    assert_eq!(next()["activated"], json!(["bench", "chair", "mill", "wagon", "well"]));
}
