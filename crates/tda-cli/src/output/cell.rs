//! One value of a table or CSV row.

use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Empty,
    Count(u64),
    Number(f64),
    Text(String),
}

macro_rules! cell_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

cell_from!(f64 => Number, u64 => Count, u32 => Count, u8 => Count, &str => Text, String => Text);

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Text(flag.to_string())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// The characters with which a spreadsheet's formulas start.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

impl Cell {
    /// A file's name. One that looks like a formula gets `./` before it, and so is still a path.
    pub(crate) fn path(name: &str) -> Self {
        let prefix = if name.trim_start().starts_with(FORMULA_STARTS) { "./" } else { "" };
        Self::Text(format!("{prefix}{}", printable(name)))
    }

    /// The cell in a table, with numbers to six significant digits.
    pub(super) fn rounded(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Count(count) => count.to_string().into(),
            Self::Number(number) => {
                let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(*number);
                match rounded.abs() {
                    0.0 | 1e-3..1e6 => rounded.to_string().into(),
                    _ => format!("{rounded:e}").into(),
                }
            }
            Self::Text(text) => printable(text),
        }
    }

    /// The cell in CSV: on one line, exact, and never a formula.
    pub(super) fn write_csv(&self, out: &mut Vec<u8>) {
        match self {
            Self::Empty => {}
            Self::Count(count) => write_number(count, out),
            Self::Number(number) if number.is_finite() => write_number(number, out),
            Self::Number(number) => out.extend(number.to_string().bytes()),
            Self::Text(text) => {
                let guard = if text.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" };
                let quote = if text.contains([',', ';', '"']) { "\"" } else { "" };
                let text = printable(text).replace('"', "\"\"");
                for part in [quote, guard, &text, quote] {
                    out.extend_from_slice(part.as_bytes());
                }
            }
        }
    }
}

/// The same digits as in JSON output.
fn write_number(number: &impl serde::Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, number).expect("a vector takes any number");
}

/// The text with its control characters spelt out, so that it cannot steer a terminal.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let spell = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(spell).collect::<String>().into()
}
