//! The commands, each in a file with its arguments and its result.

mod check;
mod cook;
mod demo;
mod diff;
mod find;
mod inspect;
mod nav;
mod online;
mod profile;
mod publish;
mod report;
mod run;
mod save;
mod start;
mod sync;
mod trim;
mod verify;
mod why;

use cellstream_cook::Cooker;
use clap::Subcommand;

use crate::console::Format;
use crate::error::Result;

/// Gives a cooker the transformers and builders of the program that wraps the command line.
type Extend<'a> = &'a dyn Fn(Cooker<'_>) -> Cooker<'_>;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    New(start::New),
    Cook(cook::Cook),
    Check(check::Check),
    Find(find::Find),
    Inspect(inspect::Inspect),
    Why(why::Why),
    Diff(diff::Diff),
    Verify(verify::Verify),
    Publish(publish::Publish),
    Sync(sync::Sync),
    Keygen(publish::Keygen),
    Run(run::Run),
    Serve(online::Serve),
    Join(online::Join),
    Nav(nav::Nav),
    #[command(subcommand)]
    Save(save::SaveCommand),
    Report(report::Report),
    Profile(profile::Profile),
    Trim(trim::Trim),
    Schemas(start::Schemas),
    Completions(start::Completions),
}

impl Command {
    pub(crate) fn run(self, format: Format, extend: Extend<'_>) -> Result {
        match self {
            Self::Demo(command) => command.run(format),
            Self::Cook(command) => command.run(format, extend),
            Self::Check(command) => command.run(format, extend),
            Self::Find(command) => command.run(format, extend),
            Self::Inspect(command) => command.run(format),
            Self::Why(command) => command.run(format),
            Self::Diff(command) => command.run(format),
            Self::Verify(command) => command.run(format),
            Self::Publish(command) => command.run(format),
            Self::Sync(command) => command.run(format),
            Self::Keygen(command) => command.run(format),
            Self::Run(command) => command.run(format, extend),
            Self::Serve(command) => command.run(format),
            Self::Join(command) => command.run(format),
            Self::Nav(command) => command.run(format),
            Self::Save(command) => command.run(format),
            Self::New(command) => command.run(format),
            Self::Schemas(command) => command.run(format),
            Self::Completions(command) => command.run(),
            Self::Report(command) => command.run(format),
            Self::Trim(command) => command.run(format),
            Self::Profile(command) => command.run(format),
        }
    }
}
