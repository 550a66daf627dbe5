//! The `cellstream` command line.

fn main() {}
