//! The commands, each in a file with its arguments and its result.

mod check;
mod cook;
mod demo;
mod inspect;
mod profile;
mod run;
mod verify;

use clap::Subcommand;

use crate::console::Format;
use crate::error::Result;

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    Cook(cook::Cook),
    Check(check::Check),
    Inspect(inspect::Inspect),
    Verify(verify::Verify),
    Run(run::Run),
    Profile(profile::Profile),
}

impl Command {
    pub(crate) fn run(self, format: Format) -> Result {
        match self {
            Self::Demo(command) => command.run(format),
            Self::Cook(command) => command.run(format),
            Self::Check(command) => command.run(format),
            Self::Inspect(command) => command.run(format),
            Self::Verify(command) => command.run(format),
            Self::Run(command) => command.run(format),
            Self::Profile(command) => command.run(format),
        }
    }
}
