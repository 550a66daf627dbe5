//! Publishes packs and installs them, from folders and from a server on the loopback interface.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod interruptions;
mod network;
mod patches;
mod server;
mod sets;
mod shop;
mod trust;
