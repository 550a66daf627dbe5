//! The `cellstream` command, as a function that a studio can wrap with its own importers, transformers and builders.
//! It uses the libraries as any host would, through their public API.
#![forbid(unsafe_code)]

mod commands;
mod console;
mod demo;
mod error;
mod host;
#[cfg(doctest)]
mod manual;
mod minimap;
mod options;
mod order;
mod os;
mod output;
mod progress;
mod report;
mod script;
mod trace;
mod venue;

use std::ffi::OsString;
use std::process::ExitCode;

use cellstream_cook::Cooker;
use clap::Parser;

use commands::Command;
use console::{Format, tell};

/// Cooks open worlds into packs, and streams them.
#[derive(Debug, Parser)]
#[command(name = "cellstream", version, max_term_width = 110)]
#[command(after_help = "Start with `cellstream demo`, or with `cellstream new DIR`.\n\
    Exit status: 0 done, 1 the input or the pack is at fault, 2 the command line is.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON, one value a line; messages stay on standard error
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
///
/// `cook`, `check`, `find` and `run` pass their cooker through `extend`. `examples/studio.rs` is a whole program.
///
/// ```
/// let status = cellstream_cli::run(["cellstream", "--version"], |cooker| cooker);
/// assert_eq!(status, std::process::ExitCode::SUCCESS);
/// ```
pub fn run(
    arguments: impl IntoIterator<Item: Into<OsString> + Clone>,
    extend: impl Fn(Cooker<'_>) -> Cooker<'_>,
) -> ExitCode {
    let Arguments { command, json } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(answer) => {
            // A failure here has nowhere to be reported.
            let _ = answer.print();
            return ExitCode::from(answer.exit_code() as u8);
        }
    };
    match command.run(if json { Format::Json } else { Format::Text }, &extend) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell::failure(&error);
            ExitCode::FAILURE
        }
    }
}
