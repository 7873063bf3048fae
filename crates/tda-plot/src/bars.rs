//! Persistence diagrams and barcodes.

use tda_core::{Diagram, Direction, Interval};

use crate::colour::{GREY, series};
use crate::figure::Figure;
use crate::mark::{Mark, Paint};
use crate::panel::{CROWD, Panel, SIDE};
use crate::scale::{Scale, extent};

/// The most bars in a barcode, over all dimensions.
const MOST_BARS: usize = 100;

/// The persistence diagram: each bar as a point, with death against birth.
///
/// `unit` is that of the filtration's values, or `""`. Bars that never die sit on a dashed line
/// marked ∞, or marked `>s` if the diagram was cut off at the scale s. The legend counts the bars.
/// In a dimension of over 200 bars, only the five longest get markers of full size.
pub fn diagram(diagram: &Diagram, unit: &str) -> Figure {
    let mut panel = diagram_panel(diagram, unit);
    for (dimension, bars) in diagram.dimensions().enumerate() {
        panel.explain_markers(dimension, &format!("H{dimension}: {}", counted(bars.len(), "bar")));
    }
    panel.finish("Persistence diagram")
}

/// The barcode: each bar as a line from its birth to its death, longest first.
///
/// `unit` is that of the filtration's values, or `""`. Bars that never die end in an arrow. At most
/// 100 bars are drawn, shared between the dimensions, and the legend says if some are left out.
pub fn barcode(diagram: &Diagram, unit: &str) -> Figure {
    barcode_panel(diagram, unit).finish("Barcode")
}

pub(crate) fn barcode_panel(diagram: &Diagram, unit: &str) -> Panel {
    let filled = diagram.dimensions().filter(|bars| !bars.is_empty()).count();
    let quota = (MOST_BARS / filled.max(1)).max(1);
    let shown = Vec::from_iter(diagram.dimensions().map(|bars| longest(bars, quota)));
    // A blank row follows each dimension's bars.
    let rows = (shown.iter().map(Vec::len).sum::<usize>() + filled).max(1) as f64;
    let x =
        value_scale(diagram, shown.iter().flatten(), "Scale", unit, |bar| [bar.birth, bar.death]);
    let mut row = 0.0;
    let mut ticks = Vec::new();
    for (dimension, bars) in shown.iter().enumerate().filter(|(_, bars)| !bars.is_empty()) {
        ticks.push((row + (bars.len() + 1) as f64 / 2.0, format!("H{dimension}")));
        row += (bars.len() + 1) as f64;
    }
    let y = Scale::new([rows + 0.02 * rows, -0.02 * rows], "", "").named_ticks(ticks);
    let mut panel = Panel::new(x, y, [SIDE; 2]);

    let thickness = (0.55 * SIDE / rows as f32).clamp(1.0, 3.0);
    row = 0.0;
    for ((dimension, all), bars) in diagram.dimensions().enumerate().zip(&shown) {
        let (mut lines, mut arrows) = (Vec::new(), Vec::new());
        for bar in bars {
            row += 1.0;
            lines.push(vec![panel.position([bar.birth, row]), panel.position([bar.death, row])]);
            for end in [bar.birth, bar.death].into_iter().filter(|end| end.is_infinite()) {
                let ([x, y], outwards) = (panel.position([end, row]), end.signum() as f32);
                arrows.push(vec![[x, y - 4.0], [x + 9.0 * outwards, y], [x, y + 4.0]]);
            }
        }
        row += f64::from(!bars.is_empty());
        let paint = Paint::Line(series(dimension), thickness);
        panel.marks.push(Mark::Paths(lines, paint));
        panel.marks.push(Mark::Paths(arrows, Paint::Fill(series(dimension))));
        let cut = if bars.len() < all.len() {
            format!("longest {} of ", bars.len())
        } else {
            String::new()
        };
        panel.explain(paint, &format!("H{dimension}: {cut}{}", counted(all.len(), "bar")));
    }
    panel
}

/// The diagonal and the bars, with dimension k as series k.
pub(crate) fn diagram_panel(diagram: &Diagram, unit: &str) -> Panel {
    let bars = || diagram.dimensions().flatten();
    let x = value_scale(diagram, bars(), "Birth", unit, |bar| [bar.birth]);
    let y = value_scale(diagram, bars(), "Death", unit, |bar| [bar.death]);
    let diagonal = x.ends.map(|end| [end, end]);
    let mut panel = Panel::new(x, y, [SIDE; 2]);
    panel.line(diagonal, Paint::Line(GREY, 1.0));
    for (dimension, bars) in diagram.dimensions().enumerate() {
        panel.scatter(dimension, bars.iter().map(|bar| [bar.birth, bar.death]));
    }
    for (dimension, bars) in diagram.dimensions().enumerate().filter(|(_, bars)| bars.len() > CROWD)
    {
        panel.scatter(dimension, longest(bars, 5).iter().map(|bar| [bar.birth, bar.death]));
    }
    panel
}

/// A scale over all finite ends of the bars, with a slot for each infinity among the `plotted`.
fn value_scale<'a, const N: usize>(
    diagram: &Diagram,
    bars: impl Iterator<Item = &'a Interval>,
    quantity: &str,
    unit: &str,
    plotted: impl Fn(&Interval) -> [f64; N],
) -> Scale {
    let infinities = [f64::NEG_INFINITY, f64::INFINITY];
    let mut occurs = [false; 2];
    let ends = bars.flat_map(|bar| {
        occurs = [0, 1].map(|end| occurs[end] || plotted(bar).contains(&infinities[end]));
        [bar.birth, bar.death]
    });
    let range = extent(ends.chain(diagram.max_scale()));
    let mut labels = ["−∞".to_owned(), "∞".to_owned()];
    if let Some(scale) = diagram.max_scale() {
        let scale = three_figures(scale);
        match diagram.direction() {
            Direction::Rising => labels[1] = format!(">{scale}"),
            Direction::Falling => labels[0] = format!("<{scale}"),
        }
    }
    let slots = [0, 1].map(|end| occurs[end].then(|| labels[end].clone()));
    Scale::new(range, quantity, unit).padded().infinities(slots)
}

fn longest(bars: &[Interval], count: usize) -> Vec<Interval> {
    let mut bars = bars.to_vec();
    if bars.len() > count {
        bars.select_nth_unstable_by(count, Interval::cmp_longest_first);
        bars.truncate(count);
    }
    bars.sort_unstable_by(Interval::cmp_longest_first);
    bars
}

/// As in "1 bar" and "2 bars".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A number rounded to three significant figures, with an exponent if it is far from 1.
pub(crate) fn three_figures(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-3..1e5).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }.replace('-', "−")
}
