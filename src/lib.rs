//! Fast, exact persistent homology for physics.
