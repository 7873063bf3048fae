//! Figures as SVG.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::error::PlotError;
use crate::mark::{Anchor, Area, DASHES, Layer, Mark, Paint, Position, Text};
use crate::png;

pub(crate) fn write(size: [f32; 2], layers: &[Layer]) -> Result<String, PlotError> {
    let [width, height] = size;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<rect width="{width}" height="{height}" fill="white"/>
"#
    );
    for layer in layers {
        // A nested `svg` element both moves and clips what it holds.
        svg += &format!("<svg {}>\n", attributes(layer.area));
        for mark in &layer.marks {
            svg += &match mark {
                Mark::Paths(lines, paint) => paths(lines, *paint),
                Mark::Text(label) => text(label),
                Mark::Raster(pixels, area) => format!(
                    r#"<image {} preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>"#,
                    attributes(*area),
                    STANDARD.encode(png::encode(pixels)?)
                ),
            };
            svg.push('\n');
        }
        svg += "</svg>\n";
    }
    Ok(svg + "</svg>\n")
}

fn attributes(Area { corner: [x, y], size: [width, height] }: Area) -> String {
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn paths(lines: &[Vec<Position>], paint: Paint) -> String {
    let mut data = String::new();
    for line in lines {
        for (index, [x, y]) in line.iter().enumerate() {
            data += &match (paint, index) {
                // A line of no length is drawn as its round ends.
                (Paint::Dots(..), _) => format!("M{x:.1} {y:.1}h0"),
                (_, 0) => format!("M{x:.1} {y:.1}"),
                _ => format!("L{x:.1} {y:.1}"),
            };
        }
    }
    let stroke =
        |colour, width| format!(r##"fill="none" stroke="#{colour:x}" stroke-width="{width}""##);
    let [dash, gap] = DASHES;
    let paint = match paint {
        Paint::Fill(colour) => format!(r##"fill="#{colour:x}""##),
        Paint::Line(colour, width) | Paint::Dots(colour, width) => stroke(colour, width),
        Paint::Dashes(colour, width) => {
            format!(r#"{} stroke-dasharray="{dash} {gap}""#, stroke(colour, width))
        }
    };
    format!(r#"<path {paint} d="{data}"/>"#)
}

fn text(Text { content, position: [x, y], anchor, size, colour, upwards }: &Text) -> String {
    let anchor = match anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    let turn =
        if *upwards { format!(r#" transform="rotate(-90 {x:.1} {y:.1})""#) } else { String::new() };
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!(
        r##"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="#{colour:x}"{turn}>{content}</text>"##
    )
}
