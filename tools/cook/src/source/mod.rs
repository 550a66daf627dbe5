//! Reads a world folder into descriptors, with every name resolved.

mod descriptor;
