//! Cooks small worlds with transformers, builders and proxies, and reads the packs back.

mod builders;
mod incremental;
mod minimap;
mod proxies;
mod site;
mod styles;
mod transformers;
