//! Small numerical routines that the filtrations and the tools share.

/// A Gaussian's full width at half maximum, in standard deviations.
pub const FWHM_PER_SIGMA: f64 = 2.354_820_045_030_949;

/// The least of `values` that a `share` of them do not exceed, as NumPy's `inverted_cdf` method
/// gives it. `None` if there are no values. Reorders them.
///
/// ```
/// let mut values = [4.0, 1.0, 9.0, 2.0];
/// let quantiles = [0.0, 0.6, 1.0].map(|share| tda_core::numeric::quantile(&mut values, share));
/// assert_eq!(quantiles, [Some(1.0), Some(4.0), Some(9.0)]);
/// ```
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let count = (values.len() as f64 * share).ceil() as usize;
    let rank = count.saturating_sub(1).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The middle value, or the lower of the middle two. `None` if there are no values.
///
/// ```
/// assert_eq!(tda_core::numeric::median([4.0, 1.0, 9.0, 2.0]), Some(2.0));
/// ```
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(&mut Vec::from_iter(values), 0.5)
}

/// Where the parabola through three samples at −1, 0 and 1 turns, kept within that range. It is 0
/// for samples on a line.
///
/// ```
/// let [before, at, after] = [-1.0, 0.0, 1.0].map(|x: f64| (x - 0.25).powi(2));
/// assert_eq!(tda_core::numeric::parabola_vertex(before, at, after), 0.25);
/// ```
#[inline]
pub fn parabola_vertex(before: f64, at: f64, after: f64) -> f64 {
    let shift = 0.5 * (before - after) / (before - 2.0 * at + after);
    if shift.is_finite() { shift.clamp(-1.0, 1.0) } else { 0.0 }
}
