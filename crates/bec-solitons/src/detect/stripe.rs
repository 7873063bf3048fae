//! A dip of a profile, measured along its own line.

mod length;
mod tilt;

use std::f64::consts::{PI, SQRT_2};

use super::field::samples;
use super::hole::Hole;
use super::section::{Dip, Section};
use super::{Kind, Soliton};
use crate::SolitonError;
use crate::numeric::{half_turn_degrees, interpolate, sine_between, vertex};
use length::Length;
pub(super) use tilt::MOST_SLOPE;

/// Past a ridge, the levelled profile falls by this many σ from one bin to the next.
const RIDGE: f64 = 2.0;

/// A stripe with this span is dark from end to end.
const WHOLE: f64 = 0.85;

/// What is measured of a dip. Positions and lengths are those of the caller's image.
#[derive(Clone, Debug)]
pub(super) struct Stripe {
    pub(super) line: Line,
    /// Its depth below the background and the lifespan of its bar, in σ of the noise.
    pub(super) significance: f64,
    pub(super) lifespan: f64,
    /// The size of what else disturbs the profile, in the same unit: sound waves, and the marks
    /// that imperfect optics leave.
    pub(super) ripple: f64,
    /// The profile's background there, over its peak.
    pub(super) level: f64,
    /// The share of that background which is missing in the smoothed profile.
    pub(super) contrast: f64,
    /// See [`Length`].
    pub(super) span: f64,
    pub(super) core: f64,
    pub(super) balance: f64,
    /// How many vortices lie on it.
    pub(super) vortices: usize,
    /// Two positions on its line, between which most of the atoms are missing.
    dark_part: [(f64, f64); 2],
    /// With no smoothing: on average, and in its darker half.
    depths: [f64; 2],
    depth_error: f64,
    position_error: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    /// Where it crosses the cloud's axis.
    place: (f64, f64),
    /// In radians.
    pub(super) normal: f64,
    sin_cos: (f64, f64),
    /// The full width at half depth.
    pub(super) width: f64,
    /// The σ of the smoothing with which it was found.
    blur: f64,
}

impl Line {
    fn distance(&self, (row, col): (f64, f64)) -> f64 {
        let (sin, cos) = self.sin_cos;
        ((row - self.place.0) * sin + (col - self.place.1) * cos).abs()
    }

    /// The ends of the stretch of `row` that is within `reach` of the line.
    pub(super) fn columns_within(&self, reach: f64, row: f64) -> [f64; 2] {
        // The cosine of an `f64` is never quite 0.
        let (sin, cos) = self.sin_cos;
        let end = |distance: f64| self.place.1 + (distance - (row - self.place.0) * sin) / cos;
        [-reach, reach].map(|reach| end(reach * cos.signum()))
    }

    pub(super) fn covers(&self, place: (f64, f64)) -> bool {
        self.distance(place) <= 0.5 * self.width + self.blur
    }

    /// Whether measuring `dip` would give this line again.
    pub(super) fn is_same(&self, section: &Section, dip: &Dip) -> bool {
        let (field, axes) = (section.field, section.axes);
        let place = field.in_pixels(axes.place(dip.bin as f64 - section.middle, 0.0));
        let drift = 0.5 * section.half_width * field.side * sine_between(self.normal, axes.angle);
        self.distance(place) <= 0.5 * self.width && drift <= self.blur
    }
}

impl Stripe {
    /// `None` if the dip is gone once the section is turned to its line.
    pub(super) fn measure(
        section: &Section,
        dip: &Dip,
        vortices: &[Hole],
        is_clear: impl Fn(&Dip) -> bool,
    ) -> Result<Option<Self>, SolitonError> {
        let (bin, slope) = tilt::darkest_line(section, dip);
        let turned = Section::new(section.field, section.axes.angle - slope.atan(), section.sign)?;
        let flip = (turned.axes.angle - section.axes.angle).cos().signum();
        let bin = turned.middle + flip * (bin - section.middle) / slope.hypot(1.0);
        let is_near = |dip: &&Dip| (dip.bin as f64 - bin).abs() <= 2.0 * section.field.sigma;
        let nearest = turned
            .dips
            .iter()
            .filter(is_near)
            .max_by(|a, b| a.bar.lifespan().total_cmp(&b.bar.lifespan()));
        Ok(nearest.map(|dip| {
            let ripple =
                turned.ripple(turned.dips.iter().filter(|other| is_clear(other)).chain([dip]));
            Self::across(&turned, dip, ripple, vortices)
        }))
    }

    /// `section` runs at right angles to the stripe.
    fn across(section: &Section, dip: &Dip, ripple: f64, vortices: &[Hole]) -> Self {
        let field = section.field;
        let background = section.background_without(dip.bin);
        let lack = |bin: usize| {
            section.sign * (1.0 - section.profile[bin] / background[bin].max(f64::EPSILON))
        };
        // On a slope, the greatest share of the atoms is missing a little way from the most atoms.
        let around = |bin: usize| [bin.saturating_sub(1), bin, (bin + 1).min(background.len() - 1)];
        let darker = |bin: usize| {
            around(bin).into_iter().fold(bin, |a, b| if lack(b) > lack(a) { b } else { a })
        };
        let bin = darker(darker(dip.bin));
        let [before, lack, after] = around(bin).map(lack);
        let centre = bin as f64 + vertex(before, lack, after);
        let (along, noise) =
            (centre - section.middle, section.noise[dip.bin] / section.background[dip.bin]);
        // The rule takes the first background, which gives a broad terrace less depth.
        let contrast = section.contrast(bin).max(dip.contrast);

        let (depth, width) = sharp_depth_and_width(section, &background, centre, contrast);
        let line = Line {
            place: field.in_pixels(on_axis(section, along)),
            normal: section.axes.angle,
            sin_cos: (section.axes.sin, section.axes.cos),
            width: field.side * width,
            blur: field.side * field.sigma,
        };
        let Length { span, core, balance, darker_half, dark_part } =
            Length::new(section, centre, width);
        // Noise can flatten the floor, but no dip is blunter than a parabola of its width.
        let curvature = (2.0 * lack - before - after).max(contrast / (width * width));
        let most = if section.sign > 0.0 { 1.0 } else { f64::INFINITY };
        Self {
            line,
            significance: contrast / noise,
            lifespan: dip.bar.lifespan(),
            ripple,
            level: section.background[dip.bin] / section.peak(),
            contrast,
            span,
            core,
            balance,
            vortices: vortices.iter().filter(|hole| line.covers(hole.place())).count(),
            dark_part: dark_part.map(|aside| field.in_pixels(section.axes.place(along, aside))),
            depths: [1.0, darker_half].map(|share| (share * depth).min(most)),
            // Smoothing divides the variance of white noise by 2√π·σ, and leaves its slope with
            // 1/2σ² of the variance that remains.
            depth_error: noise * (2.0 * PI.sqrt() * field.sigma).sqrt(),
            position_error: field.side * noise / (SQRT_2 * field.sigma * curvature),
        }
    }

    /// A stripe shows again at other scales, blurred in directions close to its own, and as one of
    /// its two arms if it is bent.
    pub(super) fn is_seen_again_in(&self, other: &Self) -> bool {
        let lies_on = |a: &Self, b: &Self| a.dark_part.iter().all(|&place| b.line.covers(place));
        let is_arm = other.span < WHOLE && self.line.covers(other.line.place);
        lies_on(self, other) || lies_on(other, self) || is_arm
    }

    /// Its position and its lengths in µm are left for the caller.
    pub(super) fn soliton(&self, kind: Kind) -> Soliton {
        let partial = kind == Kind::Partial;
        let depth = self.depths[usize::from(partial)];
        Soliton {
            kind,
            row: self.line.place.0,
            col: self.line.place.1,
            position: 0.0,
            position_error: self.position_error,
            depth,
            depth_error: self.depth_error * if partial { SQRT_2 } else { 1.0 },
            width: self.line.width,
            angle: half_turn_degrees(self.line.normal),
            significance: self.significance,
            lifespan: self.lifespan,
            partial,
            micrometres: None,
        }
    }
}

/// The depth at the bin `centre`, which is at least the smoothed `contrast`, and the full width at
/// half of it, in the image as it was before the smoothing.
fn sharp_depth_and_width(
    section: &Section,
    background: &[f64],
    centre: f64,
    contrast: f64,
) -> (f64, f64) {
    let half = section.half_width as i32;
    let weights = Vec::from_iter((-half..=half).map(|aside| section.weight(aside.into())));
    let (scale, axes) = (section.total_weight() / weights.iter().sum::<f64>(), section.axes);
    let sum_at = |bin: f64| {
        let start = axes.place(bin - section.middle, f64::from(-half));
        let line = samples(&section.field.density, start, (axes.cos, -axes.sin));
        scale * weights.iter().zip(line).map(|(weight, density)| weight * density).sum::<f64>()
    };
    // Sampling between pixels blurs with a variance of 1/6, which the second difference undoes.
    let depth_of = |[before, at, after]: [f64; 3], bin: f64| {
        let sharp = at - (before + after - 2.0 * at) / 12.0;
        section.sign * (1.0 - sharp / interpolate(background, bin).max(f64::EPSILON))
    };
    let [left, middle, right] = [-1.0, 0.0, 1.0].map(|step| sum_at(centre + step));
    let depth = depth_of([left, middle, right], centre).max(contrast);

    // A side ends at half depth, or failing that on the ridge before the next dip.
    let half_width = |step: f64, mut sums: [f64; 2]| {
        let (mut distance, mut inner) = (0.0, depth);
        loop {
            let bin = centre + step * (distance + 1.0);
            let further = sum_at(bin + step);
            let outer = depth_of([sums[0], sums[1], further], bin);
            if outer <= 0.5 * depth {
                return distance + (inner - 0.5 * depth) / (inner - outer);
            }
            let score = |bin: f64| interpolate(&section.levelled, bin);
            let falls_again = distance > 1.0 && score(bin) < score(bin - step) - RIDGE;
            if falls_again || distance >= section.window as f64 {
                return distance;
            }
            (distance, inner, sums) = (distance + 1.0, outer, [sums[1], further]);
        }
    };
    (depth, (half_width(-1.0, [middle, left]) + half_width(1.0, [middle, right])).max(1.0))
}

/// Where the line `along` the section crosses the cloud's axis: the long one, unless the cloud is
/// round or the line does not lie across it. Then it is the line's point nearest the centre.
fn on_axis(section: &Section, along: f64) -> (f64, f64) {
    let cloud = &section.field.cloud;
    let turn = cloud.angle.to_radians() - section.axes.angle;
    let has_axis = cloud.long_radius > 1.03 * cloud.short_radius && turn.cos().abs() > 0.7;
    section.axes.place(along, if has_axis { along * turn.tan() } else { 0.0 })
}
