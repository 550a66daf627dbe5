//! Imports, partitions and packages worlds for cellstream.
#![forbid(unsafe_code)]

mod source;
