//! SVG and PNG figures of persistence diagrams, rings and solitons.
