//! The density of each shape, and its derivatives, in the cloud's own axes.
//!
//! A shape's parameters are one or two triples of a peak and the logarithms of two lengths: along
//! the first axis and across it.

use super::Shape;
use crate::numeric::larger;

/// The most parameters of a shape's own.
pub(super) const MOST_PARAMETERS: usize = 6;

/// The density at one position, with its derivatives by that position and by each parameter.
#[derive(Clone, Copy, Default)]
pub(super) struct Slopes {
    pub(super) density: f64,
    pub(super) by_along: f64,
    pub(super) by_across: f64,
    pub(super) by_parameter: [f64; MOST_PARAMETERS],
}

/// A shape with its parameters in the form that is quickest to evaluate.
#[derive(Clone, Copy)]
pub(super) enum Profile {
    ThomasFermi(Part),
    Thermal(Part),
    Bimodal(Part, Part),
    /// `peak`/(1 + ρ^`steepness`), where ρ^`power` = |u|^`power` + |v|^`power`: an ellipse at a
    /// power of 2, and a rectangle at a large one.
    Flat {
        part: Part,
        power: f64,
        steepness: f64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    peak: f64,
    per_along: f64,
    per_across: f64,
}

/// Beyond these the corners and the walls of a box are sharper than any pixel.
const MOST_POWER: f64 = 40.0;
const MOST_STEEPNESS: f64 = 400.0;

impl Profile {
    /// A flat shape has, after its triple, the logits of its power and its steepness.
    pub(super) fn new(shape: Shape, own: &[f64]) -> Self {
        let part = |own: &[f64]| Part {
            peak: own[0],
            per_along: (-own[1]).exp(),
            per_across: (-own[2]).exp(),
        };
        let between = |most: f64, logit: f64| 1.0 + (most - 1.0) / (1.0 + (-logit).exp());
        match shape {
            Shape::ThomasFermi => Self::ThomasFermi(part(own)),
            Shape::Thermal => Self::Thermal(part(own)),
            Shape::Bimodal => Self::Bimodal(part(own), part(&own[3..])),
            Shape::Flat => Self::Flat {
                part: part(own),
                power: between(MOST_POWER, own[3]),
                steepness: between(MOST_STEEPNESS, own[4]),
            },
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, along: f64, across: f64) -> Slopes {
        let mut slopes = Slopes::default();
        match *self {
            Self::ThomasFermi(part) => {
                part.add_elliptic(&mut slopes, 0, (along, across), thomas_fermi)
            }
            Self::Thermal(part) => part.add_elliptic(&mut slopes, 0, (along, across), gaussian),
            Self::Bimodal(condensate, thermal) => {
                condensate.add_elliptic(&mut slopes, 0, (along, across), thomas_fermi);
                thermal.add_elliptic(&mut slopes, 3, (along, across), gaussian);
            }
            Self::Flat { part, power, steepness } => {
                slopes = part.flat((along, across), power, steepness)
            }
        }
        slopes
    }
}

/// Each gives its value and its derivative at the square of the scaled radius.
#[inline(always)]
fn thomas_fermi(square: f64) -> (f64, f64) {
    let inside = larger(1.0 - square, 0.0);
    (inside * inside.sqrt(), -1.5 * inside.sqrt())
}

/// A short series for a 64th of the exponent is squared six times, which unlike `exp` runs in vector
/// code. It is right to 1e-12 of the peak.
#[inline(always)]
fn gaussian(square: f64) -> (f64, f64) {
    let exponent = larger(square * (-0.5 / 64.0), -1.0);
    let series =
        (1..=8).rev().fold(1.0, |sum, power| 1.0 + sum * (exponent * (1.0 / f64::from(power))));
    let value = (0..6).fold(series, |value, _| value * value);
    (value, -0.5 * value)
}

impl Part {
    #[inline(always)]
    fn add_elliptic(
        &self,
        slopes: &mut Slopes,
        first: usize,
        (along, across): (f64, f64),
        radial: impl Fn(f64) -> (f64, f64),
    ) {
        let (u, v) = (along * self.per_along, across * self.per_across);
        let (value, slope) = radial(u * u + v * v);
        let (by_u, by_v) = (2.0 * self.peak * slope * u, 2.0 * self.peak * slope * v);
        slopes.density += self.peak * value;
        slopes.by_along += by_u * self.per_along;
        slopes.by_across += by_v * self.per_across;
        slopes.by_parameter[first..first + 3].copy_from_slice(&[value, -by_u * u, -by_v * v]);
    }

    fn flat(&self, (along, across): (f64, f64), power: f64, steepness: f64) -> Slopes {
        let off_axis = |length: f64| length + 1e-9_f64.copysign(length);
        let (along, across) = (off_axis(along), off_axis(across));
        let (log_u, log_v) =
            ((along.abs() * self.per_along).ln(), (across.abs() * self.per_across).ln());
        let lesser = (-power * (log_u - log_v).abs()).exp();
        let log_radius = log_u.max(log_v) + lesser.ln_1p() / power;
        // The derivative of the radius's logarithm by that of u.
        let share = if log_u > log_v { 1.0 } else { lesser } / (1.0 + lesser);
        let value = 1.0 / (1.0 + (steepness * log_radius).min(50.0).exp());
        let fall = -self.peak * value * (1.0 - value);
        let (by_log_u, by_log_v) = (fall * steepness * share, fall * steepness * (1.0 - share));
        let by_power =
            (by_log_u * log_u + by_log_v * log_v - fall * steepness * log_radius) / power;
        let by_logit = |value: f64, most: f64| (value - 1.0) * (most - value) / (most - 1.0);
        Slopes {
            density: self.peak * value,
            by_along: by_log_u / along,
            by_across: by_log_v / across,
            by_parameter: [
                value,
                -by_log_u,
                -by_log_v,
                by_power * by_logit(power, MOST_POWER),
                fall * log_radius * by_logit(steepness, MOST_STEEPNESS),
                0.0,
            ],
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_gaussian_equals_exp() {
        for square in (0..2000).map(|step| 0.1 * f64::from(step)) {
            assert_abs_diff_eq!(gaussian(square).0, (-0.5 * square).exp(), epsilon = 1e-12);
        }
    }

    #[test]
    fn derivatives_equal_finite_differences() {
        let own = [1.3, 3.0, 2.6, -2.0, -3.1, 2.9];
        for shape in [Shape::ThomasFermi, Shape::Thermal, Shape::Bimodal, Shape::Flat] {
            for (along, across) in [(0.02, 0.03), (15.0, -7.0), (-9.0, 11.0)] {
                let at = |own: &[f64], along, across| Profile::new(shape, own).at(along, across);
                let (slopes, step) = (at(&own, along, across), 1e-7);
                let change = |moved: Slopes| (moved.density - slopes.density) / step;
                assert_abs_diff_eq!(
                    change(at(&own, along + step, across)),
                    slopes.by_along,
                    epsilon = 1e-4
                );
                assert_abs_diff_eq!(
                    change(at(&own, along, across + step)),
                    slopes.by_across,
                    epsilon = 1e-4
                );
                for (index, slope) in slopes.by_parameter.into_iter().enumerate() {
                    let mut moved = own;
                    moved[index] += step;
                    assert_abs_diff_eq!(change(at(&moved, along, across)), slope, epsilon = 1e-4);
                }
            }
        }
    }
}
