//! Runs the `tda` binary as a user would.

#![allow(dead_code, reason = "the subcommands' tests are still to come")]

mod diagram;
mod distance;
mod help;
mod names;
mod resume;
mod rings;

mod sandbox;

mod solitons;
mod survey;
