//! What one cell of a table holds.

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Kind {
    Empty,
    /// Signs alone, such as `-` or `%` in a row of units.
    Symbol,
    /// A name or a note.
    Word,
    /// Stands where a number was meant: `n/a`, `#DIV/0!`, `1.2.3`, `5mm`.
    Broken,
    /// A number that `f64` cannot hold.
    Inexact,
    /// Digits alone.
    Whole,
    /// Such as `1e-5` or `nan`.
    Unmarked,
    Point,
    /// Such as `1.234`, whose point may part the thousands.
    DoubtfulPoint,
    Comma,
    /// Such as `1,234`, whose comma may part the thousands.
    DoubtfulComma,
}

impl Kind {
    pub(crate) fn is_number(&self) -> bool {
        *self >= Self::Inexact
    }
}

/// Up to here, `f64` holds every whole number.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let errors =
        ["#N/A", "#DIV/0", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"];
    errors.iter().any(|error| text.starts_with(error))
}

/// Whether the text is a usual way to say that there is no value.
pub(crate) fn is_missing(text: &str) -> bool {
    let marks = ["", "na", "n/a", "nan", "<na>", "null", "none", "missing"];
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// A cell's value, which is NaN for all but numbers, and its kind.
#[inline]
pub(crate) fn parse(text: &str) -> (f64, Kind) {
    let number = short_decimal(text).or_else(|| usual_number(text)).or_else(|| local_number(text));
    number.unwrap_or_else(|| match text.chars().find(|c| c.is_alphanumeric()) {
        None if text.is_empty() => (f64::NAN, Kind::Empty),
        None => (f64::NAN, Kind::Symbol),
        Some(first) if first.is_numeric() || is_missing(text) || is_spreadsheet_error(text) => {
            (f64::NAN, Kind::Broken)
        }
        Some(_) => (f64::NAN, Kind::Word),
    })
}

/// Most cells: up to 15 bytes of digits, with a point or a comma among them or not. The digits and the
/// power of ten are then exact, so that one division rounds correctly (Clinger 1990).
#[inline]
fn short_decimal(text: &str) -> Option<(f64, Kind)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let is_negative = text.starts_with('-');
    let bytes = &text.as_bytes()[usize::from(is_negative)..];
    (1..=POWERS.len()).contains(&bytes.len()).then_some(())?;
    let (mut digits, mut mark) = (0i64, None);
    for (offset, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            b'.' | b',' if mark.is_none() && 0 < offset && offset + 1 < bytes.len() => {
                mark = Some(offset);
            }
            _ => return None,
        }
    }
    let decimals = mark.map_or(0, |mark| bytes.len() - mark - 1);
    let may_group = decimals == 3 && bytes.len() <= 7 && digits >= 1000;
    let kind = match (mark.map(|mark| bytes[mark]), may_group) {
        (None, _) => Kind::Whole,
        (Some(b'.'), false) => Kind::Point,
        (Some(b'.'), true) => Kind::DoubtfulPoint,
        (_, false) => Kind::Comma,
        (_, true) => Kind::DoubtfulComma,
    };
    let size = digits as f64 / POWERS[decimals];
    Some((if is_negative { -size } else { size }, kind))
}

#[inline]
fn usual_number(text: &str) -> Option<(f64, Kind)> {
    let value: f64 = text.parse().ok()?;
    let digits = text.trim_start_matches(['-', '+']);
    let whole = digits.bytes().take_while(u8::is_ascii_digit).count();
    let kind = match &digits.as_bytes()[whole..] {
        [] if value.abs() < EXACT => Kind::Whole,
        [] if format!("{:.0}", value.abs()) == digits.trim_start_matches('0') => Kind::Whole,
        [] => Kind::Inexact,
        _ if value.is_infinite() && whole > 0 => Kind::Inexact,
        [b'.', b'0'..=b'9', b'0'..=b'9', _] if whole <= 3 && value.abs() >= 1.0 => {
            Kind::DoubtfulPoint
        }
        [b'.', ..] => Kind::Point,
        _ => Kind::Unmarked,
    };
    Some((value, kind))
}

/// Decimal commas, thousands in groups, typeset signs and digits, and Fortran's exponents.
fn local_number(text: &str) -> Option<(f64, Kind)> {
    let usual = |c| match c {
        '−' => '-',
        'D' | 'd' => 'e',
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '’' => '\'',
        '！'..='～' => char::from((c as u32 - 0xfee0) as u8),
        other => other,
    };
    let may_be_number = text.ends_with(char::is_numeric)
        && !text.starts_with(|c: char| c == ',' || c.is_alphabetic());
    let mut text = may_be_number.then(|| String::from_iter(text.chars().map(usual)))?;
    // The last mark is the decimal one, unless it is there twice.
    let mark = text.rfind(['.', ',']).filter(|&at| !text[..at].contains(&text[at..=at]));
    let (whole, part) = text.split_at(mark.unwrap_or(text.len()));
    let mut groups = whole.trim_start_matches(['-', '+']).split(['.', ',', '\'']);
    let may_lead = groups.next().is_some_and(|first| first.len() <= 3 && first >= "1");
    groups.all(|group| may_lead && group.len() == 3).then_some(())?;
    let is_comma = part.starts_with(',');
    if let Some(at) = mark {
        text.replace_range(at..=at, ".");
    }
    let mut offsets = 0..;
    text.retain(|c| offsets.next() == mark || !matches!(c, '.' | ',' | '\''));
    let (value, kind) = usual_number(&text)?;
    match kind {
        Kind::Point if is_comma => Some((value, Kind::Comma)),
        Kind::DoubtfulPoint if is_comma => Some((value, Kind::DoubtfulComma)),
        _ => Some((value, kind)),
    }
}

/// The start of a cell, quoted for a message.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(40)])
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::{local_number, short_decimal, usual_number};

    #[test]
    fn a_short_decimal_equals_the_general_reading() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let mut compared = 0;
        for _ in 0..100_000 {
            let len = random.random_range(1..18);
            let byte = |_| char::from(b"001234567899.,-"[random.random_range(0..15)]);
            let text = String::from_iter((0..len).map(byte));
            let Some((value, kind)) = short_decimal(&text) else { continue };
            let general = usual_number(&text).or_else(|| local_number(&text)).unwrap();
            assert!((value.to_bits(), kind) == (general.0.to_bits(), general.1), "{text}");
            compared += 1;
        }
        assert!(compared > 20_000, "{compared}");
    }
}
