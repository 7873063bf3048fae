//! The `tda` command.

fn main() -> std::process::ExitCode {
    tda_cli::run(std::env::args_os()).into()
}
