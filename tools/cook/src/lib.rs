//! Imports, partitions and packages worlds for cellstream.
#![forbid(unsafe_code)]

mod diagnostic;
mod model;
mod source;

pub use diagnostic::{Diagnostic, Diagnostics, Location, Place, Report, Severity, Style};
pub use source::table;
