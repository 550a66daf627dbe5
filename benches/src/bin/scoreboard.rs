//! Runs cellstream and a peer on the same input, in turn, and prints their medians.

use std::process::ExitCode;

use cellstream_benches::contest::{Row, Score};
use cellstream_benches::rows::ROWS;
use clap::Parser;
use clap::builder::PossibleValuesParser;

/// The allocator that suits the peers best: rayon allocates for every job that it spawns.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs cellstream and a peer on the same input. A ratio above 1 is in cellstream's favour.
#[derive(Parser)]
struct Arguments {
    /// The rows to run [default: all]
    #[arg(value_name = "ROW", value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    rows: Vec<String>,
    /// Print one JSON object for each row
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    let Arguments { rows, json } = Arguments::parse();
    if !json {
        println!("{:<17}{:>11}{:>11} {:<5}{:>7}{:>7}", "row", "ours", "peer", "unit", "ratio", "target");
    }
    let mut status = ExitCode::SUCCESS;
    for row in ROWS.iter().filter(|row| rows.is_empty() || rows.iter().any(|name| name == row.name)) {
        match row.score() {
            Ok(score) => print(row, score, json),
            Err(error) => {
                eprintln!("error: {}: {error:#}", row.name);
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

fn print(&Row { name, unit, target, .. }: &Row, Score { ours, peer, ratio }: Score, json: bool) {
    if json {
        let unit = unit.to_string();
        println!(
            "{}",
            serde_json::json!({ "row": name, "ours": ours, "peer": peer, "unit": unit, "ratio": ratio })
        );
    } else {
        let verdict = if ratio < target { "  short" } else { "" };
        println!("{name:<17}{ours:>11.2}{peer:>11.2} {unit:<5}{ratio:>7.2}{target:>7}{verdict}");
    }
}
