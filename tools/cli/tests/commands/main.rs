//! Runs the binary as its users do.

mod caching;
mod cooking;
mod demo;
mod explaining;
mod find;
mod fixtures;
mod gameplay;
mod inspect_at;
mod installing;
mod navigating;
mod online;
mod ordering;
mod output;
mod profile;
mod report;
mod sandbox;
mod saves;
mod script_generation;
mod script_mistakes;
mod script_mounts;
mod script_sources;
mod script_state;
mod scripts;
mod starting;
mod traces;
mod unpacked;
