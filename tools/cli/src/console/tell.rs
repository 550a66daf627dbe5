//! Messages on standard error, coloured on a terminal.

use std::fmt::Display;
use std::io::Write;

use cellstream::World;
use cellstream_cook::{Diagnostics, Style};
use clap::builder::styling::AnsiColor;

use super::printable;
use crate::error::Error;

pub(crate) fn error(message: impl Display) {
    labelled("error", AnsiColor::BrightRed, message);
}

pub(crate) fn note(message: impl Display) {
    labelled("note", AnsiColor::BrightCyan, message);
}

/// Why a command failed: each fault, then their sum.
pub(crate) fn failure(failure: &Error) {
    match failure {
        Error::Mistakes(all) => diagnostics(all),
        Error::Damage(all) => all.iter().for_each(error),
        _ => {}
    }
    error(failure);
}

pub(crate) fn diagnostics(all: &Diagnostics) {
    all.iter().for_each(|diagnostic| line(&(diagnostic.render(Style::Coloured) + "\n")));
}

/// Says so if the world reads through threads because it has to.
pub(crate) fn fallback(world: &World) {
    if let Some(cause) = world.backend_fallback() {
        note(format_args!("io_uring cannot be used here ({cause}), so a thread pool reads the pack"));
    }
}

fn labelled(label: &str, colour: AnsiColor, message: impl Display) {
    let style = colour.on_default().bold();
    line(&format!("{style}{label}{style:#}: {}", printable(&message.to_string())));
}

fn line(text: &str) {
    // A failure here has nowhere to be reported.
    let _ = writeln!(anstream::stderr(), "{text}");
}
