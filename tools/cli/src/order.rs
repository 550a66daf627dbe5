//! The order in which a run first used its assets, as a file: a JSON list of their names.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use cellstream::Asset;

use crate::error::{Error, Result};
use crate::output;

#[derive(Debug, Default)]
pub(crate) struct Order {
    names: Vec<String>,
    known: HashSet<String>,
}

impl Order {
    pub(crate) fn note(&mut self, asset: Option<Asset<'_>>) {
        if let Some(asset) = asset.filter(|asset| !self.known.contains(asset.name())) {
            self.known.insert(asset.name().into());
            self.names.push(asset.name().into());
        }
    }

    pub(crate) fn save(&self, path: &Path) -> Result {
        let text = serde_json::to_string_pretty(&self.names).expect("a list of names is JSON");
        output::write(path, text + "\n")
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<String>> {
    serde_json::from_slice(&fs::read(path).map_err(Error::file(path))?).map_err(|cause| {
        let remedy = "it must be a JSON list of names, as `run --record` writes";
        Error::file(path)(std::io::Error::other(format!("{cause}; {remedy}")))
    })
}
