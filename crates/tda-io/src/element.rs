//! Turns stored numbers of any width and byte order into `f64`.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// How one number is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Element {
    kind: Kind,
    size: usize,
    big_endian: bool,
}

impl Element {
    /// `None` if no number of that kind has `size` bytes.
    pub(crate) fn new(kind: Kind, size: usize, big_endian: bool) -> Option<Self> {
        let exists = matches!(size, 2 | 4 | 8) || (size == 1 && kind != Kind::Float);
        exists.then_some(Self { kind, size, big_endian })
    }

    pub(crate) fn size(self) -> usize {
        self.size
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Vec<f64> {
        macro_rules! each {
            ($stored:ty, $convert:expr) => {{
                let chunks = bytes.as_chunks().0.iter();
                if self.big_endian {
                    chunks.map(|&chunk| <$stored>::from_be_bytes(chunk)).map($convert).collect()
                } else {
                    chunks.map(|&chunk| <$stored>::from_le_bytes(chunk)).map($convert).collect()
                }
            }};
        }
        match (self.kind, self.size) {
            (Kind::Signed, 1) => each!(i8, f64::from),
            (Kind::Signed, 2) => each!(i16, f64::from),
            (Kind::Signed, 4) => each!(i32, f64::from),
            (Kind::Signed, _) => each!(i64, |value| value as f64),
            (Kind::Unsigned, 1) => each!(u8, f64::from),
            (Kind::Unsigned, 2) => each!(u16, f64::from),
            (Kind::Unsigned, 4) => each!(u32, f64::from),
            (Kind::Unsigned, _) => each!(u64, |value| value as f64),
            (Kind::Float, 2) => each!(u16, half_precision),
            (Kind::Float, 4) => each!(f32, f64::from),
            (Kind::Float, _) => each!(f64, |value| value),
        }
    }
}

fn half_precision(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
