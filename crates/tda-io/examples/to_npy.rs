//! Converts any file that tda-io reads into a `.npy` stack, and prints how it lies on the sky.
//!
//! ```console
//! cargo run -p tda-io --features all-formats --example to_npy -- image.fits image.npy
//! ```

use std::error::Error;
use std::fs::File;

use tda_io::{Content, NpyWriter, Reader};

const USAGE: &str = "usage: to_npy INPUT OUTPUT [points|distances]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let (input, output, content) = match &arguments[..] {
        [input, output] => (input, output, Content::Image),
        [input, output, kind] if kind == "points" => (input, output, Content::Points),
        [input, output, kind] if kind == "distances" => (input, output, Content::Distances),
        _ => return Err(USAGE.into()),
    };
    let mut frames = Reader::new().content(content).open(input)?;
    let first = frames.next().ok_or("the file has no frames")??;
    let (rows, cols) = first.values.dim();
    let mut writer = NpyWriter::new(File::create_new(output)?, &[frames.total(), rows, cols])?;
    writer.append(&first.values)?;
    for frame in frames {
        let values = frame?.values;
        if values.dim() != (rows, cols) {
            return Err("the frames differ in shape".into());
        }
        writer.append(&values)?;
    }
    writer.finish()?;
    println!("{:?}", first.sky);
    Ok(())
}
