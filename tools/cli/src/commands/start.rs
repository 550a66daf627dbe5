//! `cellstream new`, `cellstream schemas` and `cellstream completions`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde::Serialize;

use crate::console::{Format, Outcome, row};
use crate::error::{Error, Result};
use crate::output::{self, Provisional};

macro_rules! files {
    ($folder:literal: $($name:literal),+) => { [$(($name, include_str!(concat!("../", $folder, "/", $name)))),+] };
}

const STARTER: [(&str, &str); 7] = files!("starter":
    "world.toml", "actors/village.toml", "actors/tower.toml", "prefabs/house.toml", "models/house.obj", "models/block.obj", "tour.toml");
const SCHEMAS: [(&str, &str); 6] = files!("schemas": "world.json", "actors.json", "assets.json", "prefab.json", "layers.json", "definitions.json");
const TAPLO: &str = include_str!("../schemas/taplo.toml");

/// Write a small world with comments, which cooks and runs
#[derive(Debug, clap::Args)]
pub(crate) struct New {
    /// A folder that is empty, or not there yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

/// Write or update the JSON Schemas that give editors completion for a world's files
///
/// They go in WORLD/.schemas. A new WORLD/.taplo.toml tells editors which is for which files.
#[derive(Debug, clap::Args)]
pub(crate) struct Schemas {
    /// A folder with a world.toml
    world: PathBuf,
}

/// Print a script that gives a shell completion for these commands
#[derive(Debug, clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl New {
    pub(super) fn run(self, format: Format) -> Result {
        let made = match fs::read_dir(&self.folder).map(|mut entries| entries.next()) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => vec![self.folder.clone()],
            Ok(None) => {
                let tops = STARTER.iter().filter_map(|(name, _)| name.split('/').next()).chain([
                    ".gitignore",
                    ".schemas",
                    ".taplo.toml",
                ]);
                tops.map(|name| self.folder.join(name)).collect()
            }
            Ok(Some(_)) => {
                return Err(Error::file(&self.folder)(io::Error::other(
                    "it is not empty; name a new folder",
                )));
            }
            Err(cause) => return Err(Error::file(&self.folder)(cause)),
        };
        let made = Vec::from_iter(made.into_iter().map(Provisional::new));
        for (name, content) in STARTER.iter().chain(&[(".gitignore", ".cellstream-cache/\n")]) {
            output::write_into(&self.folder, name, content)?;
        }
        write_schemas(&self.folder)?;
        made.into_iter().for_each(Provisional::keep);
        let next = "in it, try `cellstream run . --script tour.toml --report tour.html`";
        format.print(&Written { world: self.folder.display().to_string(), next })
    }
}

impl Schemas {
    pub(super) fn run(self, format: Format) -> Result {
        let settings = self.world.join("world.toml");
        fs::metadata(&settings).map_err(Error::file(&settings))?;
        write_schemas(&self.world)?;
        format.print(&Written {
            world: self.world.display().to_string(),
            next: "open it in an editor that uses Taplo",
        })
    }
}

fn write_schemas(world: &Path) -> Result {
    let (folder, taplo) = (world.join(".schemas"), world.join(".taplo.toml"));
    fs::create_dir_all(&folder).map_err(Error::file(&folder))?;
    SCHEMAS.iter().try_for_each(|(name, schema)| output::write(&folder.join(name), schema))?;
    if taplo.exists() { Ok(()) } else { output::write(&taplo, TAPLO) }
}

impl Completions {
    pub(super) fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "cellstream", &mut script);
        io::stdout().write_all(&script).map_err(Error::Output)
    }
}

#[derive(Debug, Serialize)]
struct Written {
    world: String,
    #[serde(skip)]
    next: &'static str,
}

impl Outcome for Written {
    fn lines(&self) -> Vec<String> {
        vec![row("world", &self.world), row("next", self.next)]
    }
}
