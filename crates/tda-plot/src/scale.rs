//! An axis: how values map to a side of a panel, and how they are labelled.

/// The share of an axis that is set aside for an infinite value, which sits in its middle.
const SLOT: f64 = 0.1;

#[derive(Clone, Debug)]
pub(crate) struct Scale {
    /// The values at the left or bottom, and at the right or top. They are finite and differ.
    pub(crate) ends: [f64; 2],
    quantity: String,
    unit: String,
    /// The labels of −∞ and of ∞, where they have a slot. Only rising scales have slots.
    infinities: [Option<String>; 2],
    ticks: Ticks,
}

#[derive(Clone, Debug)]
enum Ticks {
    /// Round numbers, at least this far apart.
    Round(f64),
    Named(Vec<(f64, String)>),
}

/// The least and the greatest of the finite values, or 0 and 1 if there are none.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let finite = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
    finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0])
}

impl Scale {
    /// A scale between finite ends, which are moved apart if they are too close to tell apart.
    pub(crate) fn new([start, end]: [f64; 2], quantity: &str, unit: &str) -> Self {
        let ends = if (end - start).abs() > (1e-14 * start.abs()).max(1e-300) {
            [start, end]
        } else {
            let reach = if start.abs() > 1e-300 { start.abs() / 2.0 } else { 1.0 };
            [(start - reach).max(f64::MIN), (start + reach).min(f64::MAX)]
        };
        let (quantity, unit) = (quantity.into(), unit.into());
        Self { ends, quantity, unit, infinities: [None, None], ticks: Ticks::Round(0.0) }
    }

    /// Leaves room for markers at the ends of a rising scale.
    pub(crate) fn padded(self) -> Self {
        let [start, end] = self.ends;
        let margin = 0.04 * end - 0.04 * start;
        Self { ends: [(start - margin).max(f64::MIN), (end + margin).min(f64::MAX)], ..self }
    }

    /// Puts ticks at whole numbers alone.
    pub(crate) fn whole(self) -> Self {
        Self { ticks: Ticks::Round(1.0), ..self }
    }

    pub(crate) fn named_ticks(self, ticks: Vec<(f64, String)>) -> Self {
        Self { ticks: Ticks::Named(ticks), ..self }
    }

    pub(crate) fn infinities(self, infinities: [Option<String>; 2]) -> Self {
        Self { infinities, ..self }
    }

    /// The infinite values that have a slot, with their labels.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (f64, String)> {
        let slots = [f64::NEG_INFINITY, f64::INFINITY].into_iter().zip(self.infinities.clone());
        slots.filter_map(|(value, label)| Some((value, label?)))
    }

    /// How far along the axis a value is, from 0 to 1 for those on it.
    pub(crate) fn share(&self, value: f64) -> f64 {
        if value.is_infinite() {
            return 0.5 + value.signum() * (0.5 - SLOT / 2.0);
        }
        let [before, after] = [0, 1].map(|end| SLOT * f64::from(self.infinities[end].is_some()));
        // Halves cannot overflow when they are subtracted.
        let [start, end] = self.ends.map(|end| end / 2.0);
        before + (1.0 - before - after) * ((value / 2.0 - start) / (end - start))
    }

    /// The axis's label, and up to about `most` ticks. A common offset or power of ten moves from
    /// the ticks to the label.
    pub(crate) fn label_and_ticks(&self, most: f64) -> (String, Vec<(f64, String)>) {
        let (mut quantity, mut unit) = (self.quantity.clone(), self.unit.clone());
        let mut ticks = match &self.ticks {
            Ticks::Named(ticks) => ticks.clone(),
            Ticks::Round(least_step) => {
                let [low, high] = extent(self.ends.into_iter());
                let ticks = |most: f64| {
                    let (step, power) = round_step((high / most - low / most).max(*least_step));
                    (step, power, (low / step).ceil() as i64, (high / step).floor() as i64)
                };
                // One tick gives no scale. A step of a fifth rounds up to at most a half.
                let (step, step_power, first, last) = match ticks(most) {
                    (.., first, last) if first >= last => ticks(most.max(5.0)),
                    enough => enough,
                };
                let origin = if first.abs().min(last.abs()) > 10_000 { first } else { 0 };
                if origin != 0 {
                    let offset = origin as f64 * step;
                    let digits = (offset.abs().log10().floor() as i32 - step_power) as usize;
                    let offset: f64 = format!("{offset:.digits$e}").parse().unwrap_or(offset);
                    quantity +=
                        &format!(" {} {:e}", if origin > 0 { '−' } else { '+' }, offset.abs());
                }
                let largest = (first - origin).abs().max((last - origin).abs()).max(1);
                let power = match (largest as f64 * step).log10().floor() as i32 {
                    -2..=4 => 0,
                    power => power,
                };
                if power != 0 {
                    unit = format!("10{} {unit}", superscript(power)).trim_end().into();
                }
                let decimals = (power - step_power).max(0) as usize;
                let shown_step = step / 10f64.powi(power);
                let text = |k: i64| format!("{:.decimals$}", (k - origin) as f64 * shown_step);
                (first..=last).map(|k| (k as f64 * step, text(k).replace('-', "−"))).collect()
            }
        };
        ticks.extend(self.slots());
        (if unit.is_empty() { quantity } else { format!("{quantity} ({unit})") }, ticks)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`, and that power.
fn round_step(rough: f64) -> (f64, i32) {
    let power = rough.log10().floor() as i32;
    let unit = 10f64.powi(power);
    match [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough) {
        Some(factor) => (factor * unit, power),
        None => (10.0 * unit, power + 1),
    }
}

fn superscript(number: i32) -> String {
    let raised = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |sign: char| sign.to_digit(10).map_or('⁻', |digit| raised[digit as usize]);
    number.to_string().chars().map(raise).collect()
}

#[cfg(test)]
mod tests {
    use super::Scale;

    #[test]
    fn a_short_axis_has_at_least_two_ticks() {
        for length in (0..200).map(|power| 1e-3 * 1.05f64.powi(power)) {
            for start in [-0.5 * length, 0.0, 0.31] {
                for most in [2.5, 4.5] {
                    let scale = Scale::new([start, start + length], "", "");
                    let count = scale.label_and_ticks(most).1.len();
                    assert!((2..=6).contains(&count), "{count} ticks on {:?}", scale.ends);
                }
            }
        }
    }
}
