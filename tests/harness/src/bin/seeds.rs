//! Writes the inputs that each fuzz target starts from, into `tests/fuzz/corpus`.

use std::path::Path;
use std::{fs, io};

use cellstream_harness::{Sample, SaveHarness, messages};

fn main() -> io::Result<()> {
    let (sample, corpus) = (Sample::write(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/corpus"));
    let [binary, json] = SaveHarness::samples();
    let inputs = [("index", sample.index), ("group", sample.group), ("save", binary), ("save", json)];
    for (nth, (target, bytes)) in
        inputs.into_iter().chain(messages::samples().into_iter().map(|bytes| ("message", bytes))).enumerate()
    {
        fs::create_dir_all(corpus.join(target))?;
        fs::write(corpus.join(target).join(format!("sample-{nth}")), bytes)?;
    }
    Ok(())
}
