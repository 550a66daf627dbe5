//! Runs the binary as its users do.

mod cooking;
mod demo;
mod output;
mod profile;
mod sandbox;
mod script_mistakes;
mod scripts;
mod traces;
