//! Why an input has no Rips diagram.

use tda_core::{ComplexError, DiagramError, InvalidOption, OutOfMemory};

/// Why an input has no Rips diagram.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum RipsError {
    /// The points are not the rows of a table with one or more columns.
    #[error("the array has shape {shape:?}, but points need 2 axes: one point a row")]
    PointsShape { shape: Vec<usize> },
    /// A coordinate is NaN or infinite.
    #[error("the coordinate at row {row}, column {col} is {value}; it must be finite")]
    InvalidCoordinate { row: usize, col: usize, value: f64 },
    /// The distances are not a square matrix.
    #[error("the array has shape {shape:?}, but a distance matrix is square")]
    NotSquare { shape: Vec<usize> },
    /// An entry of a matrix, or a value of the caller's metric, is negative or NaN.
    #[error("the distance at row {row}, column {col} is {value}; it must be zero or more")]
    InvalidDistance { row: usize, col: usize, value: f64 },
    /// An entry of a matrix differs from its mirror image by more than 1e-3 of the larger.
    #[error(
        "the matrix is not symmetric: it has {value} at row {row}, column {col}, \
         but {mirrored} at row {col}, column {row}"
    )]
    Asymmetric { row: usize, col: usize, value: f64, mirrored: f64 },
    /// An entry on the diagonal is more than 1e-3 of the median distance in its row.
    #[error("the distance at row {row}, column {row} is {value}, but a point is 0 from itself")]
    Diagonal { row: usize, value: f64 },
    /// A graph's edge has a negative or NaN weight.
    #[error("the edge from node {from} to node {to} has weight {value}; it must be zero or more")]
    InvalidWeight { from: usize, to: usize, value: f64 },
    /// An option is out of its range.
    #[error(transparent)]
    InvalidOption(#[from] InvalidOption),
    /// An entry of a sparse matrix lies outside it.
    #[error("there is an entry at row {row}, column {col}, but the matrix has {size} rows")]
    Outside { row: usize, col: usize, size: usize },
    /// A point is zero, under the cosine metric.
    #[error("the point at row {row} is zero, so it has no direction for the cosine metric")]
    NoDirection { row: usize },
    /// There is not one vertex value for each point.
    #[error("{values} vertex value(s) were given for {points} point(s)")]
    VertexCount { values: usize, points: usize },
    /// A vertex value is NaN.
    #[error("the vertex value of row {row} is NaN")]
    NanVertex { row: usize },
    /// A point has too few edges for the distance to measure.
    #[error(
        "row {row} has too few finite distances for a distance to measure over {neighbours} \
         neighbours, of which it is one itself"
    )]
    FewNeighbours { row: usize, neighbours: usize },
    /// The dimension is too high for so many points and edges.
    #[error("H{dimension} was asked for, but for this input the limit is H{limit}")]
    Dimension { dimension: usize, limit: usize },
    /// A bar would end at a distance that `f64` cannot hold.
    #[error("the distance between rows {first} and {second} overflows; use a larger unit")]
    TooFar { first: usize, second: usize },
    /// The work would not fit in memory.
    #[error(
        "{points} points would need about {gigabytes:.0} GB, which is more than the limit or than \
         is free; set a maximum scale that leaves each point fewer neighbours, or take a sample"
    )]
    TooLarge { points: usize, gigabytes: f64 },
    /// The explicit complex is too large to list.
    #[error(
        "the explicit complex has more than {limit} simplices; \
         lower the maximum scale or the maximum dimension"
    )]
    TooManySimplices { limit: usize },
    /// The explicit complex could not be built.
    #[error(transparent)]
    Complex(#[from] ComplexError),
    /// The diagram lacks the dimension that was asked for.
    #[error(transparent)]
    Diagram(#[from] DiagramError),
    /// Memory ran out during the work.
    #[error("{0}; lower the maximum scale or the maximum dimension, or take a sample")]
    OutOfMemory(OutOfMemory),
}

impl From<OutOfMemory> for RipsError {
    fn from(error: OutOfMemory) -> Self {
        Self::OutOfMemory(error)
    }
}

impl RipsError {
    pub(super) fn too_large(points: usize, bytes: f64) -> Self {
        Self::TooLarge { points, gigabytes: (bytes / 1e9).ceil() }
    }
}
