//! The trait of everything that turns an input into a diagram.

use crate::{Diagram, batch};

/// A way to get a persistence diagram from an `Input`.
///
/// ```
/// use tda_core::{ComplexError, Diagram, FilteredComplex, Filtration, SimplicialComplex};
///
/// /// Sublevel sets of samples taken around a circle.
/// struct Circular;
///
/// impl Filtration<Vec<f64>> for Circular {
///     type Error = ComplexError;
///
///     fn persistence(&self, samples: &Vec<f64>) -> Result<Diagram, ComplexError> {
///         let simplices = (0..samples.len()).flat_map(|i| {
///             let next = (i + 1) % samples.len();
///             [(vec![i], samples[i]), (vec![i, next], samples[i].max(samples[next]))]
///         });
///         SimplicialComplex::new(simplices)?.diagram()
///     }
/// }
///
/// let diagram = Circular.persistence(&vec![0.0, 3.0, 1.0, 4.0])?;
/// assert_eq!(diagram.betti_numbers(4.0), [1, 1]);
/// # Ok::<(), ComplexError>(())
/// ```
pub trait Filtration<Input: ?Sized> {
    /// Why an input can be refused.
    type Error: std::error::Error;

    /// The diagram of `input`.
    fn persistence(&self, input: &Input) -> Result<Diagram, Self::Error>;

    /// The diagram of each input, in order. With the `rayon` feature they run in parallel.
    fn persistence_of_each(&self, inputs: &[Input]) -> Vec<Result<Diagram, Self::Error>>
    where
        Self: Sync,
        Self::Error: Send,
        Input: Sized + Sync,
    {
        batch::map(inputs, |input| self.persistence(input))
    }
}
