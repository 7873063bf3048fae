//! Read images, point clouds and distance matrices from scientific file formats.
