//! `cellstream report`.

use std::path::PathBuf;

use cellstream::pack::Pack;
use serde::Serialize;

use crate::console::{Format, Outcome, row};
use crate::error::Result;
use crate::minimap::Minimap;
use crate::{output, report, trace};

/// Turn what a game's `Recorder` has dumped into a page
#[derive(Debug, clap::Args)]
pub(crate) struct Report {
    /// A file that `Dump::write` has written
    dump: PathBuf,
    /// The page to write [default: DUMP, with the extension html]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Draw the map over this pack's minimap
    #[arg(long, value_name = "PACK")]
    pack: Option<PathBuf>,
}

impl Report {
    pub(super) fn run(self, format: Format) -> Result {
        let minimap = self.pack.map(|pack| Minimap::of(&Pack::open(pack)?)).transpose()?.flatten();
        let page = report::render(&trace::contents(&self.dump)?, &self.dump, minimap)?;
        let beside = || {
            Some(self.dump.with_extension("html"))
                .filter(|path| *path != self.dump)
                .unwrap_or(self.dump.with_added_extension("html"))
        };
        let path = self.out.unwrap_or_else(beside);
        output::write(&path, page)?;
        format.print(&Written { report: path.display().to_string() })
    }
}

#[derive(Debug, Serialize)]
struct Written {
    report: String,
}

impl Outcome for Written {
    fn lines(&self) -> Vec<String> {
        vec![row("report", &self.report)]
    }
}
