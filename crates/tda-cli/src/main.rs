//! The `tda` command.

fn main() {}
