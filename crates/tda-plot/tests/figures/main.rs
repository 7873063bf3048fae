//! Draws every figure from ordinary and awkward input, and reads the SVG back.
//!
//! Each figure is also saved in `target/tmp/figures`, to be looked at.

mod diagrams;
#[cfg(feature = "rings")]
mod rings;
#[cfg(feature = "solitons")]
mod solitons;

use std::path::Path;

use tda_plot::Figure;
use tiny_skia::Pixmap;

struct Drawn {
    /// Each text, with its place in its panel.
    texts: Vec<(String, [f32; 2])>,
    pixels: Pixmap,
}

/// Saves both formats, and checks that they are well formed and of a bounded size.
fn draw(name: &str, figure: Figure) -> Drawn {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("figures");
    std::fs::create_dir_all(&folder).unwrap();
    let [svg, png] = ["svg", "png"].map(|extension| folder.join(name).with_extension(extension));
    let figure = figure.png_scale(1.0);
    figure.save(&svg).unwrap();
    figure.save(&png).unwrap();

    let svg = std::fs::read_to_string(svg).unwrap();
    assert!(svg.len() < 3_000_000, "{name} takes {} bytes", svg.len());
    let document = roxmltree::Document::parse(&svg).unwrap();
    for attribute in document.descendants().flat_map(|node| node.attributes()) {
        let is_finite = !["NaN", "inf"].iter().any(|bad| attribute.value().contains(bad));
        assert!(is_finite || attribute.name() == "href", "{name} has {attribute:?}");
    }
    let texts = document.descendants().filter(|node| node.has_tag_name("text")).map(|node| {
        let place = ["x", "y"].map(|axis| node.attribute(axis).unwrap().parse().unwrap());
        (node.text().unwrap_or_default().to_owned(), place)
    });
    Drawn { texts: texts.collect(), pixels: Pixmap::load_png(png).unwrap() }
}

impl Drawn {
    #[track_caller]
    fn place_of(&self, wanted: &str) -> [f32; 2] {
        let found = self.texts.iter().find(|(text, _)| text == wanted);
        found.unwrap_or_else(|| panic!("no {wanted:?} in {:?}", self.texts)).1
    }

    #[track_caller]
    fn shows(&self, wanted: &[&str]) {
        for text in wanted {
            self.place_of(text);
        }
    }

    /// The mean place of the pixels of one colour within the first pair of square axes.
    fn centre_of(&self, colour: [u8; 3]) -> [f32; 2] {
        let inside = (68..368).flat_map(|x| (32..332).map(move |y| [x, y]));
        let places = Vec::from_iter(inside.filter(|&[x, y]| {
            self.pixels.pixel(x, y).is_some_and(|p| [p.red(), p.green(), p.blue()] == colour)
        }));
        [0, 1].map(|axis| {
            places.iter().map(|at| at[axis] as f32 + 0.5).sum::<f32>() / places.len() as f32
        })
    }
}
