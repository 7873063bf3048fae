//! A pair of axes, and what is drawn between them in the data's own coordinates.

use crate::colour::{Colour, GREY, INK};
use crate::figure::Figure;
use crate::font;
use crate::mark::{Anchor, Mark, Paint, Position, TEXT, Text, markers};
use crate::scale::Scale;

/// The side of a square panel.
pub(crate) const SIDE: f32 = 300.0;
/// The margins around the axes.
pub(crate) const TOP: f32 = 32.0;
const LEFT: f32 = 68.0;
const RIGHT: f32 = 18.0;
const BOTTOM: f32 = 48.0;
const TICK: f32 = 4.0;
const LEGEND_ROW: f32 = 19.0;
/// More markers than this are drawn small.
pub(crate) const CROWD: usize = 200;

pub(crate) struct Panel {
    x: Scale,
    y: Scale,
    pub(crate) size: [f32; 2],
    pub(crate) marks: Vec<Mark>,
    /// Symbols about the origin, each with its meaning.
    legend: Vec<(Mark, String)>,
}

impl Panel {
    pub(crate) fn new(x: Scale, y: Scale, size: [f32; 2]) -> Self {
        let (across, up) = (Vec::from_iter(x.slots()), Vec::from_iter(y.slots()));
        let mut panel = Self { x, y, size, marks: Vec::new(), legend: Vec::new() };
        let upright = across.iter().map(|&(x, _)| panel.position([x, 0.0])[0]);
        let level = up.iter().map(|&(y, _)| panel.position([0.0, y])[1]);
        let lines = (upright.map(|x| vec![[x, 0.0], [x, size[1]]]))
            .chain(level.map(|y| vec![[0.0, y], [size[0], y]]));
        panel.marks.push(Mark::Paths(lines.collect(), Paint::Dashes(GREY, 1.0)));
        panel
    }

    pub(crate) fn position(&self, [x, y]: [f64; 2]) -> Position {
        // Only a point that is far out of sight is moved, which keeps every length finite.
        let share = |scale: &Scale, value| scale.share(value).clamp(-50.0, 50.0) as f32;
        [share(&self.x, x) * self.size[0], (1.0 - share(&self.y, y)) * self.size[1]]
    }

    /// A line through the points, with a break at each NaN.
    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, paint: Paint) {
        let positions = Vec::from_iter(points.into_iter().map(|point| self.position(point)));
        let pieces = positions.split(|[x, y]| x.is_nan() || y.is_nan()).map(Vec::from);
        self.marks.push(Mark::Paths(pieces.collect(), paint));
    }

    /// A line with a thin border, which shows against any part of an image.
    pub(crate) fn cased_line(
        &mut self,
        points: impl IntoIterator<Item = [f64; 2]> + Clone,
        paint: Paint,
        border: Colour,
    ) {
        let casing = match paint {
            Paint::Fill(_) => paint,
            Paint::Dots(_, diameter) => Paint::Dots(border, diameter + 1.4),
            Paint::Line(_, width) => Paint::Line(border, width + 1.4),
            Paint::Dashes(_, width) => Paint::Dashes(border, width + 1.4),
        };
        self.line(points.clone(), casing);
        self.line(points, paint);
    }

    /// Markers, less those that would be all but hidden, so that the panel bounds their number.
    pub(crate) fn scatter(&mut self, series: usize, points: impl Iterator<Item = [f64; 2]>) {
        const CELL: f32 = 1.5;
        let [cols, rows] = self.size.map(|side| (side / CELL) as usize + 1);
        let mut cells = vec![None; rows * cols];
        let mut count = 0;
        for [x, y] in points.map(|point| self.position(point)) {
            count += 1;
            if (0.0..=self.size[0]).contains(&x) && (0.0..=self.size[1]).contains(&y) {
                cells[(y / CELL) as usize * cols + (x / CELL) as usize].get_or_insert([x, y]);
            }
        }
        let radius = if count > CROWD { 1.7 } else { 3.2 };
        self.marks.push(markers(series, radius, cells.into_iter().flatten()));
    }

    /// Adds the marker of a series to the legend.
    pub(crate) fn explain_markers(&mut self, series: usize, meaning: &str) {
        self.legend.push((markers(series, 3.6, [[0.0; 2]].into_iter()), meaning.into()));
    }

    /// Adds a stretch of line, or a patch of a fill, to the legend.
    pub(crate) fn explain(&mut self, paint: Paint, meaning: &str) {
        let symbol = match paint {
            Paint::Fill(_) => vec![[-6.0, -6.0], [6.0, -6.0], [6.0, 6.0], [-6.0, 6.0]],
            Paint::Dots(..) => vec![[0.0; 2]],
            _ => vec![[-7.0, 0.0], [7.0, 0.0]],
        };
        self.legend.push((Mark::Paths(vec![symbol], paint), meaning.into()));
    }

    /// Draws the axes, with the heading above and the legend below.
    pub(crate) fn finish(self, heading: &str) -> Figure {
        let [width, height] = self.size;
        let left = LEFT.max(upright_axis(&self.y, 0.0, height, -1.0).1);
        let (foot, middle) = (TOP + height, left + width / 2.0);
        let room = width + 2.0 * RIGHT;
        let mut marks = vec![
            outline([left, TOP], self.size),
            Text::new(heading, [middle, TOP - 14.0], Anchor::Middle, 13.0).within(room).into(),
        ];
        let (label, ticks) = self.x.label_and_ticks(f64::from(width / 45.0).max(2.5));
        for (value, text) in ticks {
            let x = left + self.position([value, 0.0])[0];
            marks.push(rule(vec![[x, foot], [x, foot + TICK]]));
            marks.push(Text::new(&text, [x, foot + 14.0], Anchor::Middle, TEXT - 1.0).into());
        }
        marks.push(
            Text::new(&label, [middle, foot + 34.0], Anchor::Middle, TEXT).within(room).into(),
        );
        marks.extend(upright_axis(&self.y, left, height, -1.0).0);

        let size = [left + width + RIGHT, foot + BOTTOM];
        let contents = Figure::new(self.size, self.marks);
        let panel = Figure::new(size, Vec::new()).overlay(contents, [left, TOP]);
        let panel = panel.overlay(Figure::new(size, marks), [0.0; 2]);
        panel.overlay(legend(self.legend, width + RIGHT), [left, size[1]])
    }
}

/// Points round an ellipse, whose first radius is turned by `degrees` from x towards y.
pub(crate) fn ellipse(
    [x, y]: [f64; 2],
    radii: [f64; 2],
    degrees: f64,
) -> impl Iterator<Item = [f64; 2]> + Clone {
    let (sin, cos) = degrees.to_radians().sin_cos();
    (0..=120).map(move |step| {
        let (across, along) = f64::from(3 * step).to_radians().sin_cos();
        let (along, across) = (radii[0] * along, radii[1] * across);
        [x + along * cos - across * sin, y + along * sin + across * cos]
    })
}

fn rule(positions: Vec<Position>) -> Mark {
    Mark::Paths(vec![positions], Paint::Line(INK, 1.0))
}

pub(crate) fn outline([x, y]: Position, [width, height]: [f32; 2]) -> Mark {
    rule(vec![[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y]])
}

/// The ticks and label of an upright axis at `x`: to its left if `side` is −1, and right if 1.
/// With them comes the width that they take.
pub(crate) fn upright_axis(scale: &Scale, x: f32, height: f32, side: f32) -> (Vec<Mark>, f32) {
    let (label, ticks) = scale.label_and_ticks(f64::from(height / 40.0).max(2.5));
    let anchor = if side < 0.0 { Anchor::End } else { Anchor::Start };
    let (mut marks, mut widest) = (Vec::new(), 0f32);
    for (value, text) in ticks {
        let y = TOP + height * (1.0 - scale.share(value) as f32);
        let text = Text::new(&text, [x + side * (TICK + 3.0), y], anchor, TEXT - 1.0);
        widest = widest.max(font::width(&text.content) * text.size);
        marks.extend([rule(vec![[x, y], [x + side * TICK, y]]), text.into()]);
    }
    let position = [x + side * (widest + 17.0) + 0.36 * TEXT, TOP + height / 2.0];
    let label = Text::new(&label, position, Anchor::Middle, TEXT).within(height + 2.0 * TOP);
    marks.push(Text { position, upwards: true, ..label }.into());
    (marks, (widest + 28.0).ceil())
}

/// The entries in rows of at most this width.
fn legend(entries: Vec<(Mark, String)>, width: f32) -> Figure {
    const SYMBOL: f32 = 21.0;
    let (mut marks, mut rows, mut x) = (Vec::new(), 0.0, f32::INFINITY);
    for (mut symbol, meaning) in entries {
        let length = SYMBOL + font::width(&meaning) * (TEXT - 1.0);
        if x + length > width {
            (rows, x) = (rows + 1.0, 0.0);
        }
        let y = (rows - 0.5) * LEGEND_ROW;
        if let Mark::Paths(lines, _) = &mut symbol {
            lines.iter_mut().flatten().for_each(|at| *at = [at[0] + x + 9.0, at[1] + y]);
        }
        let text = Text::new(&meaning, [x + SYMBOL, y], Anchor::Start, TEXT - 1.0);
        marks.extend([symbol, text.within(width - SYMBOL).into()]);
        x += length + 12.0;
    }
    Figure::new([width, rows * LEGEND_ROW + 4.0], marks)
}
