//! A work-stealing job system for game engines.
