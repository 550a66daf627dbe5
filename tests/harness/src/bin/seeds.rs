//! Writes the input that each fuzz target starts from, into `tests/fuzz/corpus`.

use std::path::Path;
use std::{fs, io};

use cellstream_harness::Sample;

fn main() -> io::Result<()> {
    let (sample, corpus) = (Sample::write(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/corpus"));
    for (target, bytes) in [("index", sample.index), ("group", sample.group)] {
        fs::create_dir_all(corpus.join(target))?;
        fs::write(corpus.join(target).join("sample"), bytes)?;
    }
    Ok(())
}
