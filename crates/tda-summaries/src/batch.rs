//! Lists of diagrams, owned or borrowed.

use std::borrow::Borrow;

use tda_core::Diagram;

use crate::error::SummaryError;

/// A slice, `Vec` or array of diagrams, or of references to them.
///
/// ```
/// use tda_summaries::{Diagram, Direction, Landscape};
///
/// let all = vec![Diagram::new(Direction::Rising, vec![vec![(0.0, 1.0).into()]])?; 10];
/// let training: Vec<&Diagram> = all.iter().step_by(2).collect();
/// let landscape = Landscape::new().fit(&training, 0)?;
/// assert_eq!(landscape.feature_matrix(&[&all[1], &all[3]])?.nrows(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Batch {
    /// The diagrams, in order.
    fn diagrams(&self) -> Vec<&Diagram>;
}

impl<B: Batch + ?Sized> Batch for &B {
    fn diagrams(&self) -> Vec<&Diagram> {
        (**self).diagrams()
    }
}

impl<D: Borrow<Diagram>> Batch for [D] {
    fn diagrams(&self) -> Vec<&Diagram> {
        self.iter().map(Borrow::borrow).collect()
    }
}

impl<D: Borrow<Diagram>> Batch for Vec<D> {
    fn diagrams(&self) -> Vec<&Diagram> {
        self[..].diagrams()
    }
}

impl<const N: usize> Batch for [Diagram; N] {
    fn diagrams(&self) -> Vec<&Diagram> {
        self[..].diagrams()
    }
}

// The length 0 is left out, so that `&[]` has only one type that it can be.
macro_rules! arrays_of_references {
    ($($length:literal)*) => {$(
        impl Batch for [&Diagram; $length] {
            fn diagrams(&self) -> Vec<&Diagram> {
                self.to_vec()
            }
        }
    )*};
}
arrays_of_references!(1 2 3 4 5 6 7 8 9 10 11 12);

/// `job` of each diagram, or the first error with the index of its diagram.
pub(crate) fn try_each<'a, T>(
    diagrams: &[&'a Diagram],
    job: impl Fn(&'a Diagram) -> Result<T, SummaryError>,
) -> Result<Vec<T>, SummaryError> {
    diagrams.iter().zip(0..).map(|(one, index)| job(one).map_err(|e| e.in_batch(index))).collect()
}
