//! The libraries' errors as `ValueError`, `MemoryError` and `OSError`.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use bec_solitons::{ClassifierError, SolitonError};
use bh_rings::RingError;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use tda_core::{ComplexError, CycleError, DiagramError, OutOfMemory};
use tda_filtrations::smoothing::SmoothingError;
use tda_filtrations::{CubicalError, EmbeddingError, RipsError};
use tda_io::ReadError;
use tda_plot::PlotError;
use tda_summaries::SummaryError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// An exception to be, which can be made and read without the GIL.
#[derive(Debug)]
pub(crate) struct Error(Box<(Cause, Option<PathBuf>)>);

#[derive(Debug)]
enum Cause {
    Value(String),
    Memory(String),
    System(io::Error),
    Python(PyErr),
}

impl Error {
    pub(crate) fn value(message: impl Display) -> Self {
        Cause::Value(message.to_string()).into()
    }

    /// Names the file at fault. A row of a batch has the name already, so only an exception shows it.
    pub(crate) fn in_file(mut self, path: Option<PathBuf>) -> Self {
        self.0.1 = self.0.1.or(path);
        self
    }

    /// Says which input of a batch is at fault.
    pub(crate) fn in_batch(mut self, index: usize) -> Self {
        match &mut self.0.0 {
            Cause::Value(text) | Cause::Memory(text) => *text = format!("input {index}: {text}"),
            Cause::System(_) | Cause::Python(_) => {}
        }
        self
    }
}

/// Fails with a `ValueError` unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        match $holds {
            true => {}
            false => return Err($crate::error::Error::value(format_args!($($message)+))),
        }
    };
}
pub(crate) use ensure;

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.0 {
            Cause::Value(text) | Cause::Memory(text) => f.write_str(text),
            Cause::System(error) => error.fmt(f),
            Cause::Python(error) => error.fmt(f),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let (cause, path) = *error.0;
        let named = |text: &dyn Display| match &path {
            Some(path) => format!("{}: {text}", path.display()),
            None => text.to_string(),
        };
        match cause {
            Cause::Value(text) => PyValueError::new_err(named(&text)),
            Cause::Memory(text) => PyMemoryError::new_err(named(&text)),
            // pyo3 picks the subclass of `OSError`, such as `FileNotFoundError`, by the kind.
            Cause::System(error) if error.raw_os_error().is_some() => {
                io::Error::new(error.kind(), named(&error)).into()
            }
            Cause::System(error) => PyOSError::new_err(named(&error)),
            Cause::Python(error) => error,
        }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(Box::new((cause, None)))
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Python::attach(|py| {
            // Our own Python sources raise these, and a batch must be able to number them.
            match error.get_type(py).is(py.get_type::<PyValueError>()) {
                true => Self::value(error.value(py)),
                false => Cause::Python(error).into(),
            }
        })
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Cause::System(error).into()
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        let option = match error {
            ReadError::File { path, cause } => return Self::from(*cause).in_file(Some(path)),
            ReadError::Io(error) => return error.into(),
            ReadError::OutOfMemory { .. } => return Cause::Memory(error.to_string()).into(),
            ReadError::Colour => "channel=\"red\", \"green\" or \"blue\"",
            ReadError::SeveralDatasets { .. } => {
                "dataset= (or a soliton shot's three with frames=)"
            }
            ReadError::MaybeHeader { .. } => "header=True or False",
            ReadError::MaybeIndex => "index_column=True or False",
            ReadError::MaybeDecimalComma { .. } => "decimal_comma=True or False",
            ReadError::MaybePerseus | ReadError::MaybePixels => "columns=",
            _ => return Self::value(error),
        };
        Self::value(format_args!("{error} with {option}"))
    }
}

impl From<PlotError> for Error {
    fn from(error: PlotError) -> Self {
        match error {
            PlotError::Write { path, cause } => Self::from(cause).in_file(Some(path)),
            _ => Self::value(error),
        }
    }
}

trait Shortage {
    /// Whether the cause is a lack of memory.
    fn is_shortage(&self) -> bool;
}

/// Each error is a `MemoryError` where its arms say so, and otherwise a `ValueError`.
macro_rules! errors {
    ($($error:ty { $($arm:pat => $is_shortage:expr),* })*) => {$(
        impl Shortage for $error {
            fn is_shortage(&self) -> bool {
                #[allow(unreachable_patterns, reason = "some errors are always a shortage")]
                match self {
                    $($arm => $is_shortage,)*
                    _ => false,
                }
            }
        }

        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                let cause = if error.is_shortage() { Cause::Memory } else { Cause::Value };
                cause(with_sources(&error)).into()
            }
        }
    )*};
}

errors! {
    OutOfMemory { _ => true }
    DiagramError {}
    SummaryError {}
    ClassifierError {}
    serde_json::Error {}
    ComplexError { Self::OutOfMemory(_) => true }
    CycleError { Self::OutOfMemory(_) => true }
    EmbeddingError { Self::OutOfMemory(_) => true }
    SmoothingError { Self::OutOfMemory(_) => true }
    CubicalError { Self::OutOfMemory(_) => true, Self::Complex(cause) => cause.is_shortage() }
    RipsError {
        Self::OutOfMemory(_) | Self::TooLarge { .. } => true,
        Self::Complex(cause) => cause.is_shortage()
    }
    RingError {
        Self::Cubical(cause) => cause.is_shortage(),
        Self::Rips(cause) => cause.is_shortage(),
        Self::Smoothing(cause) => cause.is_shortage()
    }
    SolitonError {
        Self::Cubical(cause) => cause.is_shortage(),
        Self::Smoothing(cause) => cause.is_shortage()
    }
}

fn with_sources(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
