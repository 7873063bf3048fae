//! Runs the `tda` binary as a user would.

#![allow(dead_code, reason = "the subcommands' tests are still to come")]

mod rings;

mod sandbox;

mod solitons;
