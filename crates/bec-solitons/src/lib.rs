//! Find dark solitons in images of Bose-Einstein condensates.
