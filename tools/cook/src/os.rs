//! Every call that differs between operating systems.

use std::fs::Metadata;
use std::io;
use std::path::PathBuf;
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

#[cfg(target_os = "linux")]
pub(crate) type Scratch = std::fs::File;
#[cfg(not(target_os = "linux"))]
pub(crate) type Scratch = tempfile::NamedTempFile;

/// A temporary file, and a path at which this process can open it again. It has no name, so it goes even if the
/// process is killed.
#[cfg(target_os = "linux")]
pub(crate) fn scratch_with_path() -> io::Result<(Scratch, PathBuf)> {
    let file = tempfile::tempfile()?;
    let path = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
    Ok((file, path.into()))
}

/// A temporary file, and a path at which this process can open it again.
#[cfg(not(target_os = "linux"))]
pub(crate) fn scratch_with_path() -> io::Result<(Scratch, PathBuf)> {
    let file = Scratch::with_prefix("cellstream-")?;
    let path = file.path().into();
    Ok((file, path))
}
