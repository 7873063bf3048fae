//! `tda solitons`.
