//! Every call that differs between operating systems.

/// The most physical memory that this process has held, in bytes, where Linux's `/proc` tells it.
pub(crate) fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = figure.strip_suffix("kB")?.trim().parse().ok()?;
    Some(kibibytes << 10)
}
