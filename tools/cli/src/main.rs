//! The `cellstream` command. It uses the libraries as any host would, through their public API.
#![forbid(unsafe_code)]

mod commands;
mod console;
mod demo;
mod error;
mod host;
mod options;
mod os;
mod progress;
mod script;
mod trace;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use console::{Format, tell};

/// Cooks open worlds into packs, and streams them.
#[derive(Debug, Parser)]
#[command(name = "cellstream", version, max_term_width = 110)]
#[command(after_help = "Start with `cellstream demo`.\n\
    Exit status: 0 done, 1 the input or the pack is at fault, 2 the command line is.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON, one value a line; messages stay on standard error
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    match command.run(if json { Format::Json } else { Format::Text }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell::failure(&error);
            ExitCode::FAILURE
        }
    }
}
