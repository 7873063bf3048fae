//! `tda rings`.
