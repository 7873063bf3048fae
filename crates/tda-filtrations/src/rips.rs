//! Vietoris-Rips persistence.
