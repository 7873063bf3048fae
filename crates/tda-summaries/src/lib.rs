//! Summaries, vectorisations and distances of persistence diagrams.
