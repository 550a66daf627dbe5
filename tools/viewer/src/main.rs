//! `cellstream-viewer`: shows a world in a window, or takes a picture of it.
#![forbid(unsafe_code)]

use std::process::ExitCode;

use cellstream_cook::CookError;
use cellstream_viewer::{Error, Options};
use clap::Parser;

fn main() -> ExitCode {
    match cellstream_viewer::run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // A world's mistakes come with labels of their own.
            let label = if matches!(error, Error::Cook(CookError::Authoring(_))) { "" } else { "error: " };
            eprintln!("{label}{error}");
            ExitCode::FAILURE
        }
    }
}
