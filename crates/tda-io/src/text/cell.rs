//! What one cell of a table holds.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cell {
    Empty,
    Number(f64, Spelling),
    /// A name or a note.
    Word,
    /// Stands where a number was meant: `n/a`, `#DIV/0!`, `1.2.3`, `5mm`.
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    /// With no decimal mark.
    Plain,
    Point,
    Comma,
    /// Such as `1,234`, whose comma may part the thousands.
    DoubtfulComma,
}

pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let errors =
        ["#N/A", "#DIV/0", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"];
    errors.iter().any(|error| text.starts_with(error))
}

/// Whether the text is a whole number with no decimal mark or exponent.
pub(super) fn is_bare(text: &str) -> bool {
    text.parse::<i64>().is_ok()
}

/// Whether the text is a usual way to say that there is no value.
pub(crate) fn is_missing(text: &str) -> bool {
    let marks = ["", "na", "n/a", "nan", "<na>", "null", "none", "missing"];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

impl Cell {
    #[inline]
    pub(crate) fn parse(text: &str) -> Self {
        match text.parse() {
            Ok(number) if text.bytes().any(|byte| byte == b'.') => {
                Self::Number(number, Spelling::Point)
            }
            Ok(number) => Self::Number(number, Spelling::Plain),
            Err(_) if text.is_empty() => Self::Empty,
            Err(_) => Self::parse_unusual(text),
        }
    }

    /// Decimal commas, typeset minus signs and Fortran's exponents.
    fn parse_unusual(text: &str) -> Self {
        let usual = |c| match c {
            ',' => '.',
            '−' => '-',
            'D' | 'd' => 'e',
            other => other,
        };
        if let Ok(number) = text.chars().map(usual).collect::<String>().parse() {
            let spelling = match text.trim_start_matches(['-', '+', '−']).split_once(',') {
                Some((whole, part)) if part.len() == 3 && (1..=3).contains(&whole.len()) => {
                    if whole.starts_with('0') { Spelling::Comma } else { Spelling::DoubtfulComma }
                }
                Some(_) => Spelling::Comma,
                None if text.contains('.') => Spelling::Point,
                None => Spelling::Plain,
            };
            return Self::Number(number, spelling);
        }
        let first = text.chars().find(|c| c.is_alphanumeric());
        let is_word = first.is_some_and(char::is_alphabetic) || text == "#";
        match is_word && !is_missing(text) && !is_spreadsheet_error(text) {
            true => Self::Word,
            false => Self::Broken,
        }
    }
}

/// The start of a cell, quoted for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(40)])
}
