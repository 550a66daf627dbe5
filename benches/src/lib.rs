//! Workloads shared by the scoreboard and the criterion benchmarks.
