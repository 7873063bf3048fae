//! Keyword arguments, with one shape of error for a value of the wrong kind.

use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{Error, Result};

/// The `**options` of a call.
pub(crate) type Keywords<'py> = Bound<'py, PyDict>;

/// Options that are taken one by one. `None` stands for the default of any of them.
pub(crate) struct Options<'a, 'py> {
    given: Option<&'a Keywords<'py>>,
    known: Vec<&'static str>,
}

/// A type that an option can have.
pub(crate) trait Setting: for<'py> FromPyObjectOwned<'py> {
    const EXPECTED: &str;
}

macro_rules! settings {
    ($($setting:ty: $expected:literal,)*) => {
        $(impl Setting for $setting { const EXPECTED: &str = $expected; })*
    };
}

settings! {
    bool: "True or False",
    f64: "a number",
    usize: "a whole number, zero or more",
    u32: "a whole number from 0 to 4294967295",
    u64: "a whole number, zero or more",
    String: "text",
    [f64; 2]: "two numbers",
    [usize; 2]: "two whole numbers",
    [[usize; 2]; 2]: "the rows and then the columns, counted from the start, as in np.s_[10:90, 20:]",
    Vec<f64>: "a list of numbers",
    Vec<bool>: "True, False, or one of them for each axis",
    Vec<String>: "a list of names",
}

/// The argument `name` as a `T`.
pub(crate) fn setting<T: Setting>(name: &str, value: &Bound<'_, PyAny>) -> Result<T> {
    value.extract().map_err(|_| refusal(name, T::EXPECTED, value))
}

/// The same for an argument that may be left out.
pub(crate) fn optional<T: Setting>(
    name: &str,
    value: Option<&Bound<'_, PyAny>>,
) -> Result<Option<T>> {
    value.map(|value| setting(name, value)).transpose()
}

fn refusal(name: &str, expected: &str, value: &Bound<'_, PyAny>) -> Error {
    Error::value(format_args!("{name} must be {expected}, but it is {:.60}", format!("{value:?}")))
}

/// The one of `choices` that `text` names, in any letter case.
pub(crate) fn choose<T: Clone>(name: &str, text: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text));
    chosen.map(|choice| choice.1.clone()).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.0));
        Error::value(format_args!("{name} must be one of {names:?}, but it is {text:?}"))
    })
}

impl<'a, 'py> Options<'a, 'py> {
    pub(crate) fn new(given: Option<&'a Keywords<'py>>) -> Self {
        Self { given, known: Vec::new() }
    }

    #[inline]
    pub(crate) fn object(&mut self, name: &'static str) -> Result<Option<Bound<'py, PyAny>>> {
        let Some(given) = self.given else { return Ok(None) };
        self.known.push(name);
        Ok(given.get_item(name)?.filter(|value| !value.is_none()))
    }

    #[inline]
    pub(crate) fn get<T: Setting>(&mut self, name: &'static str) -> Result<Option<T>> {
        optional(name, self.object(name)?.as_ref())
    }

    #[inline]
    pub(crate) fn flag(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    pub(crate) fn choice<T: Clone>(
        &mut self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>> {
        self.get::<String>(name)?.map(|text| choose(name, &text, choices)).transpose()
    }

    /// An option that is text, as `parse` reads it.
    pub(crate) fn parsed_by<T, E: std::fmt::Display>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let parsed = self.get::<String>(name)?.map(|text| parse(&text)).transpose();
        parsed.map_err(|error| Error::value(format_args!("{name}: {error}")))
    }

    pub(crate) fn parsed<T: FromStr<Err: std::fmt::Display>>(
        &mut self,
        name: &'static str,
    ) -> Result<Option<T>> {
        self.parsed_by(name, str::parse)
    }

    /// Refuses any option that was not taken, as Python does for a function of its own.
    #[inline]
    pub(crate) fn finish(self) -> Result<()> {
        for key in self.given.into_iter().flat_map(|given| given.keys()) {
            if !self.known.iter().any(|known| key.eq(known).unwrap_or(false)) {
                let known = self.known.join(", ");
                let message = format!("there is no option {key:?} here; the options are {known}");
                return Err(PyTypeError::new_err(message).into());
            }
        }
        Ok(())
    }
}
