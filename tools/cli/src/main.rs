//! The `cellstream` command, with the built-in transformers and builders alone.

fn main() -> std::process::ExitCode {
    cellstream_cli::run(std::env::args_os(), |cooker| cooker)
}
