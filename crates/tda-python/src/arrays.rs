//! NumPy's arrays, borrowed in their own type and strides.

use ndarray::{Array2, Array3, ArrayViewD, Axis, CowArray, Dimension, Ix2, IxDyn};
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;
use tda_core::{Scalar, memory};

use crate::diagram::PyDiagram;
use crate::error::{Error, Result, ensure};
use crate::threads::Threads;

/// No input has more, and the numpy crate panics at 33.
const MAX_AXES: usize = 8;

/// A NumPy `bool`, whose byte need not be 0 or 1 as Rust's must.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Flag(u8);

impl Scalar for Flag {
    #[inline(always)]
    fn as_(self) -> f64 {
        (self.0 != 0).into()
    }
}

/// An array that Rust can borrow: real, aligned, and in the machine's byte order.
pub(crate) struct Array<'py> {
    array: Bound<'py, PyUntypedArray>,
    kind: Kind,
}

macro_rules! kinds {
    ($($name:ident: $element:ty = $code:pat,)*) => {
        #[derive(Clone, Copy)]
        enum Kind { Bool, $($name,)* }

        /// The elements of an [`Array`], which can be read without the GIL.
        pub(crate) enum View<'a> {
            Bool(ArrayViewD<'a, Flag>),
            $($name(ArrayViewD<'a, $element>),)*
        }

        impl Kind {
            #[inline]
            fn of(array: &Bound<'_, PyUntypedArray>) -> Option<Self> {
                let dtype = array.dtype();
                let is_native = array.is_aligned() && dtype.is_native_byteorder() != Some(false);
                match (dtype.kind(), dtype.itemsize()) {
                    _ if !is_native => None,
                    (b'b', 1) => Some(Self::Bool),
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        impl Array<'_> {
            #[inline]
            pub(crate) fn view(&self) -> View<'_> {
                let array = &self.array;
                // SAFETY: `Kind::of` saw this type, aligned and in our byte order, and `self` keeps
                // the memory alive. As for any extension that releases the GIL, no other thread may
                // write to it meanwhile, or change its type or shape. A `Flag` is a transparent byte.
                unsafe {
                    match self.kind {
                        Kind::Bool => {
                            let bytes = array.cast_unchecked::<PyArrayDyn<u8>>().as_raw_array();
                            View::Bool(bytes.cast::<Flag>().deref_into_view())
                        }
                        $(Kind::$name => {
                            View::$name(array.cast_unchecked::<PyArrayDyn<$element>>().as_array())
                        })*
                    }
                }
            }
        }
    };
}

kinds! {
    F64: f64 = (b'f', 8),
    F32: f32 = (b'f', 4),
    U8: u8 = (b'u', 1),
    U16: u16 = (b'u', 2),
    U32: u32 = (b'u', 4),
    U64: u64 = (b'u', 8),
    I8: i8 = (b'i', 1),
    I16: i16 = (b'i', 2),
    I32: i32 = (b'i', 4),
    I64: i64 = (b'i', 8),
}

/// Evaluates `$body` with `$array` as the `ArrayViewD` of a `&View`, whatever its type.
macro_rules! with_view {
    ($view:expr, $array:ident => $body:expr) => {
        $crate::arrays::with_view!(@ $view, $array, $body, Bool F64 F32 U8 U16 U32 U64 I8 I16 I32 I64)
    };
    (@ $view:expr, $array:ident, $body:expr, $($kind:ident)*) => {
        match $view {
            $($crate::arrays::View::$kind($array) => $body,)*
        }
    };
}
pub(crate) use with_view;

/// Calls a function of `_arrays.py`, which makes plain arrays of whatever else users bring.
pub(crate) fn convert<'py>(
    py: Python<'py>,
    function: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> Result<Bound<'py, PyAny>> {
    Ok(py.import("tda_physics._arrays")?.call_method1(function, arguments)?)
}

/// The items of a list, a stack or any other iterable.
pub(crate) fn items<'py>(batch: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
    // Its items would be its dimensions.
    ensure!(!batch.is_instance_of::<PyDiagram>(), "a batch is a list of diagrams; give [diagram]");
    let refusal = |_| Error::value(format_args!("a batch must be a list or a stack of inputs"));
    Ok(batch.try_iter().map_err(refusal)?.collect::<PyResult<_>>()?)
}

impl<'py> Array<'py> {
    /// `values` as they are, if they are a plain array that can be borrowed.
    #[inline]
    pub(crate) fn borrowed(values: &Bound<'py, PyAny>) -> Option<Self> {
        let array =
            values.cast_exact::<PyUntypedArray>().ok().filter(|it| it.ndim() <= MAX_AXES)?;
        Some(Self { kind: Kind::of(array)?, array: array.clone() })
    }

    /// An array that `_arrays.py` has made.
    pub(crate) fn converted(values: &Bound<'py, PyAny>) -> Result<Self> {
        Self::borrowed(values).ok_or_else(|| Error::value("the array has too many axes"))
    }

    /// `values`, and the second result of the `_arrays.py` function that they may need first.
    #[inline]
    pub(crate) fn split(
        values: &Bound<'py, PyAny>,
        function: &str,
    ) -> Result<(Self, Option<Bound<'py, PyAny>>)> {
        if let Some(array) = Self::borrowed(values) {
            return Ok((array, None));
        }
        let parts = convert(values.py(), function, (values,))?;
        let parts = parts.cast::<PyTuple>().map_err(PyErr::from)?;
        let rest = Some(parts.get_item(1)?).filter(|rest| !rest.is_none());
        Ok((Self::converted(&parts.get_item(0)?)?, rest))
    }

    /// `values`, with `fill` where they are masked.
    pub(crate) fn filled(values: &Bound<'py, PyAny>, fill: f64) -> Result<Self> {
        match Self::borrowed(values) {
            Some(array) => Ok(array),
            None => Self::converted(&convert(values.py(), "filled", (values, fill))?),
        }
    }

    pub(crate) fn shape(&self) -> &[usize] {
        self.array.shape()
    }
}

impl View<'_> {
    pub(crate) fn shape(&self) -> &[usize] {
        with_view!(self, array => array.shape())
    }

    /// The elements as `f64`, which are copied only if they have another type.
    pub(crate) fn floats<D: Dimension>(&self, what: &str) -> Result<CowArray<'_, f64, D>> {
        let floats = self.floats_of(None)?;
        let (shape, axes) = (self.shape(), D::NDIM.unwrap_or_default());
        floats.into_dimensionality().map_err(|_| {
            Error::value(format_args!("{what} must have {axes} axes, but the shape is {shape:?}"))
        })
    }

    /// The number of images in a stack, which is 1 for an image.
    pub(crate) fn pages(&self) -> Result<usize> {
        match *self.shape() {
            [_, _] => Ok(1),
            [pages, _, _] => Ok(pages),
            ref shape => Err(Error::value(format_args!(
                "the array has shape {shape:?}, but an image has 2 axes and a stack 3"
            ))),
        }
    }

    /// Image number `index` of a stack, or the one image.
    pub(crate) fn page(&self, index: usize) -> Result<CowArray<'_, f64, Ix2>> {
        let pages = self.pages()?;
        ensure!(index < pages, "a stack of {pages} has no image {index}");
        let page = self.floats_of(Some(index).filter(|_| self.shape().len() == 3))?;
        Ok(page.into_dimensionality().unwrap_or_else(|_| Array2::zeros((0, 0)).into()))
    }

    fn floats_of(&self, page: Option<usize>) -> Result<CowArray<'_, f64, IxDyn>> {
        fn part<'a, A>(array: &'a ArrayViewD<A>, page: Option<usize>) -> ArrayViewD<'a, A> {
            page.map_or(array.view(), |index| array.index_axis(Axis(0), index))
        }
        if let Self::F64(array) = self {
            return Ok(part(array, page).into());
        }
        with_view!(self, array => {
            let part = part(array, page);
            memory::check(8.0 * part.len() as f64)?;
            Ok(part.mapv(Scalar::as_).into())
        })
    }
}

/// The pages that `draw` gives for each number below `count`, as one stack, and all else that it
/// gives. `shape` is that of one number's pages.
pub(crate) fn stack<T: Send>(
    py: Python<'_>,
    count: usize,
    shape: (usize, usize, usize),
    draw: impl Fn(usize) -> Result<(Vec<Array2<f64>>, T)> + Sync,
) -> Result<(Array3<f64>, Vec<T>)> {
    let (pages, rows, cols) = shape;
    let mut pixels = memory::filled(count.saturating_mul(pages * rows * cols), 0.0)?;
    let rest = Threads::default().run(py, |stop| {
        let fill = |(index, part): (usize, &mut [f64])| {
            stop.check()?;
            let (pages, rest) = draw(index)?;
            part.iter_mut().zip(pages.iter().flatten()).for_each(|(to, &pixel)| *to = pixel);
            Ok(rest)
        };
        pixels.par_chunks_mut(pages * rows * cols).enumerate().map(fill).collect()
    })?;
    Ok((Array3::from_shape_vec((count * pages, rows, cols), pixels).map_err(Error::value)?, rest))
}
