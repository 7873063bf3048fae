//! Figures as pixels.

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Path, PathBuilder, Pixmap, PixmapPaint, Stroke, StrokeDash,
    Transform,
};

use crate::colour::Colour;
use crate::error::PlotError;
use crate::font::{self, FACE};
use crate::mark::{Anchor, Area, DASHES, Layer, Mark, Paint, Position, Text};

const LONGEST_SIDE: f32 = 16384.0;

pub(crate) fn encode(pixels: &Pixmap) -> Result<Vec<u8>, PlotError> {
    pixels.encode_png().map_err(|error| PlotError::Encode(error.to_string()))
}

pub(crate) fn paint(size: [f32; 2], layers: &[Layer], scale: f32) -> Result<Pixmap, PlotError> {
    let blank = |size: [f32; 2]| {
        let [width, height] = size.map(|side| (side * scale).ceil());
        let fits = width <= LONGEST_SIDE && height <= LONGEST_SIDE;
        let pixels = fits.then(|| Pixmap::new(width as u32, height as u32));
        pixels.flatten().ok_or(PlotError::PngSize { width, height })
    };
    let mut page = blank(size)?;
    page.fill(Color::WHITE);
    for layer in layers {
        let mut canvas =
            Canvas { pixels: blank(layer.area.size)?, zoom: Transform::from_scale(scale, scale) };
        for mark in &layer.marks {
            match mark {
                Mark::Paths(lines, paint) => canvas.paths(lines, *paint),
                Mark::Text(text) => canvas.text(text),
                Mark::Raster(pixels, area) => canvas.raster(pixels, *area),
            }
        }
        let [x, y] = layer.area.corner.map(|at| (at * scale).round() as i32);
        let over = PixmapPaint::default();
        page.draw_pixmap(x, y, canvas.pixels.as_ref(), &over, Transform::identity(), None);
    }
    Ok(page)
}

struct Canvas {
    pixels: Pixmap,
    zoom: Transform,
}

impl Canvas {
    /// Each line is drawn alone: one path of many overlapping lines is far slower to fill.
    fn paths(&mut self, lines: &[Vec<Position>], paint: Paint) {
        let paths: Vec<Path> = match paint {
            Paint::Dots(_, diameter) => {
                let disc = |&[x, y]: &Position| PathBuilder::from_circle(x, y, diameter / 2.0);
                lines.iter().flatten().filter_map(disc).collect()
            }
            _ => lines.iter().filter_map(|line| polyline(line)).collect(),
        };
        for path in paths {
            match paint {
                Paint::Fill(colour) | Paint::Dots(colour, _) => self.fill(&path, colour, self.zoom),
                Paint::Line(colour, width) => self.stroke(&path, colour, width, None),
                Paint::Dashes(colour, width) => {
                    self.stroke(&path, colour, width, StrokeDash::new(DASHES.into(), 0.0));
                }
            }
        }
    }

    fn fill(&mut self, path: &Path, colour: Colour, transform: Transform) {
        self.pixels.fill_path(path, &solid(colour), FillRule::Winding, transform, None);
    }

    fn stroke(&mut self, path: &Path, colour: Colour, width: f32, dash: Option<StrokeDash>) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, dash, ..Stroke::default() };
        self.pixels.stroke_path(path, &solid(colour), &stroke, self.zoom, None);
    }

    fn text(&mut self, text: &Text) {
        let before_anchor = match text.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => 0.5,
            Anchor::End => 1.0,
        };
        let baseline = (self.zoom.pre_translate(text.position[0], text.position[1]))
            .pre_rotate(if text.upwards { -90.0 } else { 0.0 })
            .pre_scale(text.size, -text.size);
        let unit = f32::from(FACE.units_per_em()).recip();
        let mut pen = -before_anchor * font::width(&text.content);
        for (glyph, advance) in text.content.chars().map(font::glyph) {
            let mut outline = Outline(PathBuilder::new());
            FACE.outline_glyph(glyph, &mut outline);
            if let Some(path) = outline.0.finish() {
                self.fill(
                    &path,
                    text.colour,
                    baseline.pre_translate(pen, 0.0).pre_scale(unit, unit),
                );
            }
            pen += advance;
        }
    }

    fn raster(&mut self, pixels: &Pixmap, Area { corner: [x, y], size: [width, height] }: Area) {
        let stretch = (self.zoom.pre_translate(x, y))
            .pre_scale(width / pixels.width() as f32, height / pixels.height() as f32);
        self.pixels.draw_pixmap(0, 0, pixels.as_ref(), &PixmapPaint::default(), stretch, None);
    }
}

fn solid(Colour { r, g, b }: Colour) -> tiny_skia::Paint<'static> {
    let mut paint = tiny_skia::Paint::default();
    paint.set_color_rgba8(r, g, b, u8::MAX);
    paint
}

fn polyline(positions: &[Position]) -> Option<Path> {
    let (&[x, y], rest) = positions.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    path.finish()
}

struct Outline(PathBuilder);

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
