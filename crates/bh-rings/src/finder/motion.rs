//! The brightness around the mean ring of a movie, against time.

use ndarray::{Array2, ArrayBase, Data, Ix2};
use tda_core::Scalar;
use tda_core::options::check_range;

use super::rays::Rays;
use super::{Ring, RingFinder, pattern};
use crate::background::Background;
use crate::numeric::median;
use crate::{RingError, Unit};

/// The samples around the ring.
const ANGLES: usize = 180;

/// Each is a mean over these radii, in widths from the ridge.
const ACROSS: [f64; 3] = [-0.2, 0.0, 0.2];

/// With fewer frames, nothing that moves is left once the means are gone.
const MIN_FRAMES: usize = 3;

/// How the pattern on a ring turns, by the method of Conroy et al. (2023).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Motion {
    /// Degrees per unit of time, positive from north through east. `None` if nothing changes.
    pub pattern_speed: Option<f64>,
    /// Its standard error, by the jackknife over stretches of the movie. `None` if some stretch
    /// cannot be spared, so that the speed is not to be trusted.
    pub pattern_speed_error: Option<f64>,
    /// The correlation of each frame's pattern with the next one's, once that is turned back. Near
    /// 0 the frames are too far apart, or too noisy, for the speed to mean anything.
    pub correlation: Option<f64>,
    /// The number of frames.
    pub frames: usize,
    /// The median time between them.
    pub frame_time: f64,
    /// The unit of the ring's lengths.
    pub unit: Unit,
    /// The ring of the mean image.
    pub ring: Ring,
    /// What the speed was measured on. It is for drawing, and is not saved.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub cylinder: Cylinder,
}

/// The brightness around a ring against time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cylinder {
    /// The frames' times, in rising order.
    pub times: Vec<f64>,
    /// The brightness above the sky, with a row for each time and a column for every 2° east of
    /// north, from 0.
    pub brightness: Array2<f64>,
    /// The part that moves: its logarithm, less the mean along each axis. Where a pattern adds to a
    /// fixed bright side, it is the brightness over its peak, less those means.
    pub fluctuation: Array2<f64>,
}

impl RingFinder {
    /// The motion of the pattern on the ring of these images, whose `times` may be in any order.
    ///
    /// ```
    /// use bh_rings::RingFinder;
    /// use bh_rings::simulate::{Scene, Shape};
    ///
    /// let times = Vec::from_iter((0..24).map(f64::from));
    /// let ring = |time| Shape::ring(30.0, 6.0).dipole(0.4).orientation(15.0 * time);
    /// let images = times.iter().map(|time| Scene::new(48, 48).shape(ring(time)).render());
    /// let motion = RingFinder::new().motion(&images.collect::<Result<Vec<_>, _>>()?, &times)?;
    /// assert!((motion.pattern_speed.unwrap() - 15.0).abs() < 0.1);
    /// # Ok::<(), bh_rings::RingError>(())
    /// ```
    ///
    /// # Errors
    /// As [`find`](Self::find); for fewer than three images, or images of several shapes; unless
    /// each has a time of its own; and if their mean shows no ring or crescent and the finder has
    /// neither a [`centre`](Self::centre) nor [`diameters`](Self::diameters).
    pub fn motion<A: Scalar, S: Data<Elem = A>>(
        &self,
        images: &[ArrayBase<S, Ix2>],
        times: &[f64],
    ) -> Result<Motion, RingError> {
        if images.len() != times.len() {
            return Err(RingError::Times { frames: images.len(), times: times.len() });
        }
        self.motion_of_stream(|| times.iter().zip(images).map(|(&t, it)| Ok((Some(t), it.view()))))
    }

    /// As [`motion`](Self::motion), for a movie that is too long to hold.
    ///
    /// `frames` is called twice, and gives each frame with its time. If none has a time, they are
    /// one unit apart.
    ///
    /// # Errors
    /// As [`motion`](Self::motion), or the first error of `frames`.
    pub fn motion_of_stream<A, S, E, I>(&self, frames: impl Fn() -> I) -> Result<Motion, E>
    where
        A: Scalar,
        S: Data<Elem = A>,
        E: From<RingError>,
        I: Iterator<Item = Result<(Option<f64>, ArrayBase<S, Ix2>), E>>,
    {
        self.check()?;
        let (mut mean, mut times) = (MeanImage::default(), Vec::new());
        for frame in frames() {
            let (time, image) = frame?;
            mean.add(&image)?;
            times.push(time);
        }
        let (order, times) = in_order(&times)?;
        let verdict = self.find(&(mean.sums / mean.counts))?;
        let is_fixed = self.centre.is_some() || self.diameters.is_some();
        let ring = verdict.rings.first().or(verdict.candidate.as_ref().filter(|_| is_fixed));
        let ring = ring.ok_or(RingError::NoMeanRing { reason: verdict.reason })?;

        let mut rows = Vec::new();
        for frame in frames() {
            let frame = self.frame(&frame?.1)?;
            let background = Background::at(verdict.evidence.sky_level);
            rows.push(around(&Rays::new(&frame, background), ring));
        }
        if rows.len() != times.len() {
            return Err(RingError::Times { frames: rows.len(), times: times.len() }.into());
        }
        let brightness = Array2::from_shape_fn((rows.len(), ANGLES), |(t, at)| rows[order[t]][at]);
        let frame_time = median(times.windows(2).map(|pair| pair[1] - pair[0])).unwrap_or(1.0);
        let (fluctuation, moving) =
            pattern::moving_part(&brightness, verdict.evidence.noise, &times, frame_time);
        Ok(Motion {
            pattern_speed: moving.map(|it| it.speed),
            pattern_speed_error: moving.and_then(|it| it.error),
            correlation: moving.map(|it| it.correlation),
            frames: times.len(),
            frame_time,
            unit: verdict.unit,
            ring: ring.clone(),
            cylinder: Cylinder { times, brightness, fluctuation },
        })
    }
}

/// For each pixel, the sum and the number of the values that are not blank.
#[derive(Default)]
struct MeanImage {
    sums: Array2<f64>,
    counts: Array2<f64>,
}

impl MeanImage {
    fn add<A: Scalar>(&mut self, image: &ndarray::ArrayRef2<A>) -> Result<(), RingError> {
        if self.sums.is_empty() {
            (self.sums, self.counts) = (Array2::zeros(image.dim()), Array2::zeros(image.dim()));
        }
        if image.dim() != self.sums.dim() {
            return Err(RingError::Shapes { first: self.sums.dim(), other: image.dim() });
        }
        ndarray::azip!((sum in &mut self.sums, count in &mut self.counts, pixel in image) {
            let pixel: f64 = pixel.as_();
            if !pixel.is_nan() {
                (*sum, *count) = (*sum + pixel, *count + 1.0);
            }
        });
        Ok(())
    }
}

/// The frames' indices in order of time, and those times.
fn in_order(given: &[Option<f64>]) -> Result<(Vec<usize>, Vec<f64>), RingError> {
    let (frames, mut times) = (given.len(), Vec::from_iter(given.iter().flatten().copied()));
    if frames < MIN_FRAMES {
        return Err(RingError::ShortMovie { frames, least: MIN_FRAMES });
    } else if times.is_empty() {
        times.extend((0..frames).map(|frame| frame as f64));
    } else if times.len() < frames {
        return Err(RingError::Times { frames, times: times.len() });
    }
    times.iter().try_for_each(|&time| check_range("a time", time, -1e100..=1e100).map(drop))?;
    let mut order = Vec::from_iter(0..frames);
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    times.sort_by(f64::total_cmp);
    match times.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(RingError::SameTime { time: pair[0] }),
        None => Ok((order, times)),
    }
}

fn around(rays: &Rays, ring: &Ring) -> [f64; ANGLES] {
    let centre = rays.of_input((ring.row, ring.col));
    let radii = ACROSS.map(|widths| (0.5 * ring.diameter + widths * ring.width) / rays.unit());
    std::array::from_fn(|angle| {
        let direction = rays.towards(360.0 * angle as f64 / ANGLES as f64);
        rays.at_each::<3>(|circle| centre + direction * radii[circle]).iter().sum::<f64>() / 3.0
    })
}
