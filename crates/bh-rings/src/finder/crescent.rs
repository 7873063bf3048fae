//! Open arcs.
//!
//! An arc encloses no pixels, and one of less than 240° has no Rips bar either, since its gap is
//! wider than the √3·R at which a circle's hole dies. So the centre comes from a circle fitted to
//! the bright pixels, and rays from there find how much of that circle is lit.

use super::background::{Background, DETECTION};
use super::circle::{Circle, Point};
use super::holes::Basin;
use super::rays::{Crest, DIRECTIONS, RAYS, Rays};
use super::ridge::Ridge;

/// A ridge ends where it fades below this share of its brightest crest.
pub(super) const FAINTEST: f64 = 0.1;

/// It also ends where it strays from its circle by this share of the radius.
const STRAY: f64 = 0.3;

/// The most that its crests may scatter, as a share of the radius.
const ROUND: f64 = 0.12;

/// The brightest that a dark centre may be, as a share of the ridge's median.
const DARK: f64 = 0.6;

pub(super) struct Arc {
    pub(super) ridge: Ridge,
    pub(super) degrees: f64,
}

/// The longest round ridge about a dark centre. `basin` is a hole too faint to be a ring's.
pub(super) fn longest_arc(rays: &Rays, basin: Option<&Basin>) -> Option<Arc> {
    let of_hole = basin.map(|basin| Circle { centre: basin.centre, radius: 1.5 * basin.radius });
    let seeds = [circle_of_bright_pixels(rays), of_hole].into_iter().flatten();
    seeds.filter_map(|seed| follow(rays, seed)).max_by(|a, b| a.degrees.total_cmp(&b.degrees))
}

fn circle_of_bright_pixels(rays: &Rays) -> Option<Circle> {
    let (frame, background) = (rays.frame, rays.background);
    let height = frame.peak - background.level;
    let cut = f64::max(background.level + 0.25 * height, background.above(4.0));
    let mut points = Vec::new();
    for (row, pixels) in frame.values().chunks_exact(frame.pixels.ncols()).enumerate() {
        for (col, pixel) in pixels.iter().enumerate().filter(|&(_, &pixel)| pixel > cut) {
            points.push((Point::of_pixel(frame, (row, col)), (pixel - cut) / height));
        }
    }
    Circle::fit(points.iter().copied())
}

/// Refits the circle to the ridge that it shows, and keeps that if it is round with a dark centre.
fn follow(rays: &Rays, mut circle: Circle) -> Option<Arc> {
    // The first circle is rough: that of a thick arc's pixels is too small.
    let mut ridge = lit_arc(rays, circle, f64::INFINITY)?;
    for _ in 0..3 {
        // The fading ends of an arc curl inwards, so they count for little.
        circle = ridge.circle(|crest| (crest.brightness / rays.frame.peak).powi(2))?;
        ridge = lit_arc(rays, circle, STRAY)?;
    }
    let typical = ridge.median_brightness();
    let centre = rays.central_mean(ridge.centre, ridge.radius);
    let Background { level, noise } = rays.background;
    let is_dark =
        centre - level <= DARK * (typical - level) && typical - centre >= DETECTION * noise;
    (is_dark && ridge.roughness() <= ROUND).then(|| {
        // Blur draws the ends out as it widens the ridge; two spots would pass for a half circle.
        let width = ridge.width(rays);
        let is_open = ridge.crests.len() < RAYS;
        let blur = if is_open { (0.5 * width / ridge.radius).to_degrees() } else { 0.0 };
        Arc { degrees: f64::max(ridge.arc() - blur, 0.0), ridge }
    })
}

/// The longest run of rays whose crests stand above the circle's centre and above the noise.
fn lit_arc(rays: &Rays, Circle { centre, radius }: Circle, stray: f64) -> Option<Ridge> {
    let (rows, cols) = rays.frame.pixels.dim();
    if radius > Point::of_pixel(rays.frame, (rows, cols)).norm() {
        return None;
    }
    let span = [0.25 * radius, 1.75 * radius + 1.0];
    let mut crests = DIRECTIONS.map(|direction| rays.crest(centre, direction, span, f64::INFINITY));
    let brightest = crests.iter().flatten().map(|crest| crest.brightness).reduce(f64::max)?;
    let floor = rays.central_mean(centre, radius).max(rays.background.level);
    let least = floor + f64::max(FAINTEST * (brightest - floor), 3.0 * rays.background.noise);

    let is_lit = |crest: &Option<Crest>| {
        crest.is_some_and(|it| it.brightness > least && (it.radius / radius - 1.0).abs() <= stray)
    };
    let first_dark = crests.iter().position(|crest| !is_lit(crest));
    crests.rotate_left(first_dark.unwrap_or(0));
    let run = crests.split(|crest| !is_lit(crest)).max_by_key(|run| run.len())?;
    Ridge::new(centre, run.iter().flatten().copied().collect())
}
