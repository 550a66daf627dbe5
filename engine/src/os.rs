//! Every call that differs between operating systems.

use std::io;
use std::path::Path;

/// Makes the renames in `folder` outlast a power cut. Windows has no such call, and journals them in order.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
}
