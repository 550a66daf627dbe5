//! Every call that differs between operating systems.

use std::fs::Metadata;
use std::time::Duration;

/// When a file's content or name last changed, which no program can set, and its inode.
#[cfg(unix)]
pub(crate) fn change_and_identity(file: &Metadata) -> (Option<Duration>, u64) {
    use std::os::unix::fs::MetadataExt;
    let changed =
        u64::try_from(file.ctime()).ok().map(|seconds| Duration::new(seconds, file.ctime_nsec() as u32));
    (changed, file.ino())
}

/// The standard library tells neither here.
#[cfg(not(unix))]
pub(crate) fn change_and_identity(_: &Metadata) -> (Option<Duration>, u64) {
    (None, 0)
}
