//! The built-in font, DejaVu Sans, and text that is safe to show.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

pub(crate) static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid"));

/// The glyph of a character, or a box if the font has none, and its width in ems.
pub(crate) fn glyph(character: char) -> (GlyphId, f32) {
    let glyph = FACE.glyph_index(character).unwrap_or_default();
    let advance = FACE.glyph_hor_advance(glyph).unwrap_or_default();
    (glyph, f32::from(advance) / f32::from(FACE.units_per_em()))
}

/// The width of a text in ems.
pub(crate) fn width(text: &str) -> f32 {
    text.chars().map(|character| glyph(character).1).sum()
}

/// Spells out, as in `\n`, the characters that XML forbids or that would move other text.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders || matches!(character, '\u{fffe}' | '\u{ffff}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Fits a text into `room` ems. Both ends stay, since a path's last part tells most.
pub(crate) fn shorten(text: String, room: f32) -> String {
    if width(&text) <= room {
        return text;
    }
    let take = |characters: &mut dyn Iterator<Item = char>, mut room: f32| {
        Vec::from_iter(characters.take_while(|&character| {
            room -= glyph(character).1;
            room >= 0.0
        }))
    };
    let room = room - width("…");
    let (start, end) =
        (take(&mut text.chars(), 0.3 * room), take(&mut text.chars().rev(), 0.7 * room));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}
