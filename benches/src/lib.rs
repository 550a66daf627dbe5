//! The workloads that the scoreboard and the criterion benchmarks share. `docs/performance.md` has the method.

pub mod contest;
pub mod idle;
pub mod inputs;
pub mod mips;
pub mod os;
pub mod profiler_cost;
mod roots;
pub mod rows;
pub mod tiny_groups;
