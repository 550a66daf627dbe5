//! A temporary folder with a small world, in which the binary runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

/// Turns a hang into a failure.
pub(crate) const PATIENCE: Duration = Duration::from_secs(400);

pub(crate) const PLAYER: &str = "do = 'source', name = 'player', at = [0, 0, 0]";
pub(crate) const SETTLE: &str = "do = 'settle'";
pub(crate) const REPORT: &str = "do = 'report'";

const SETTINGS: &str = r#"
name = "harbour"
grid = [{ name = "main", cell_size = 32, loading_range = 50 }, { name = "inside", cell_size = 8, loading_range = 20 }]
layer = [{ name = "market" }]
preset = [{ name = "indoors", grids = ["inside"] }]
"#;
const ACTORS: &str = r#"actor = [
    { id = "well", position = [1, 0, 1], assets = ["splash"] },
    { id = "bench", position = [2, 0, 2] },
    { id = "stall", position = [3, 0, 3], layers = ["market"] },
    { id = "chair", position = [4, 0, 4], grid = "inside" },
    { id = "mill", position = [500, 9, 1] },
    { id = "tower", position = [1000, 0, 1] },
]"#;
const ASSETS: &str = r#"asset = [
    { id = "splash", file = "splash.ogg" },
    { id = "boss", file = "boss.bin", root = true, links = ["roar"], debug_links = ["notes"] },
    { id = "menu", file = "menu.bin", root = true },
    { id = "roar", file = "roar.ogg" },
    { id = "notes", file = "notes.txt" },
]"#;

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// With the folder `world`, in which each asset's file holds its own name.
    pub(crate) fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("world/world.toml", SETTINGS);
        sandbox.write("world/actors/all.toml", ACTORS);
        sandbox.write("world/assets/all.toml", ASSETS);
        for name in ["splash.ogg", "boss.bin", "menu.bin", "roar.ogg", "notes.txt"] {
            sandbox.write(&format!("world/{name}"), name);
        }
        sandbox
    }

    /// With the folder `pack` too.
    pub(crate) fn cooked() -> Self {
        let sandbox = Self::new();
        sandbox.run("cook world -o pack").exits(0);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn segments(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.path("pack")).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|extension| extension == "segment")).collect()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellstream"));
        command.current_dir(&self.0).args(line.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        Ran::of(self.command(line))
    }

    /// Plays inline tables, one on each line of the script.
    pub(crate) fn play(&self, steps: &[&str], flags: &str) -> Ran {
        self.write("script.toml", format!("step = [{{ {} }}]", steps.join(" },\n{ ")));
        self.run(&format!("run pack --script script.toml {flags}"))
    }
}

impl Ran {
    pub(crate) fn of(command: Command) -> Self {
        let output = assert_cmd::Command::from_std(command).timeout(PATIENCE).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.err.contains(words), "`{words}` is not in:\n{}", self.err);
        self
    }

    /// Standard output, which must be exactly `N` lines of JSON.
    #[track_caller]
    pub(crate) fn json<const N: usize>(&self) -> [Value; N] {
        let values: Vec<Value> = self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        values.try_into().unwrap()
    }
}
