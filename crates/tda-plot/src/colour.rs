//! The colours. Series use Okabe and Ito's palette, which colour-blind readers can tell apart.

pub(crate) use colorous::Color as Colour;

const fn hex(code: u32) -> Colour {
    let [_, r, g, b] = code.to_be_bytes();
    Colour { r, g, b }
}

pub(crate) const WHITE: Colour = hex(0xffffff);
pub(crate) const INK: Colour = hex(0x222222);
pub(crate) const GREY: Colour = hex(0x8c8c8c);
pub(crate) const PALE: Colour = hex(0xe9e9e9);

/// Blue, vermilion, green, purple, orange and sky blue, and then the same again.
pub(crate) const fn series(index: usize) -> Colour {
    hex([0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9][index % 6])
}
