//! Find and measure rings in black-hole images.
