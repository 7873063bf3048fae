//! Our side of `compare.py`: `timer FILE.npy TASK...`.
//!
//! The file's first axis counts inputs, and its name's first word is their kind. A task is a
//! variant to time, for which the milliseconds an input are printed; `memory`, which prints the
//! megabytes that the plain call adds to the peak, on Linux; or `dump=OUT.npy`, which writes rows of input, dimension, birth and death.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::{Duration, Instant};

use ndarray::{Array2, ArrayD, ArrayView2, ArrayViewD, Axis};
use tda_filtrations::cubical::{Construction, CubicalBuffers};
use tda_filtrations::rips::RipsBuffers;
use tda_filtrations::{Cubical, Diagram, Rips, Scalar, VectorLevel};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let file = arguments.next().ok_or("usage: timer FILE.npy TASK...")?;
    let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
    let kind = name.split('_').next().unwrap_or_default();
    let stack: ArrayD<f64> = ndarray_npy::read_npy(&file)?;
    // A line is an image of one row, as it is within the library.
    let stack = if stack.ndim() == 2 { stack.insert_axis(Axis(1)) } else { stack };
    let inputs = views(stack.view())?;
    for task in arguments {
        if let Some(out) = task.strip_prefix("dump=") {
            dump(kind, &inputs, out)?;
        } else if task == "memory" {
            std::fs::write("/proc/self/clear_refs", "5")?;
            let before = peak_megabytes()?;
            black_box(plain(kind, &inputs[0])?);
            println!("{}", peak_megabytes()? - before);
        } else {
            println!("{}", time(kind, &stack, &task)?);
        }
    }
    Ok(())
}

fn peak_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    Ok(kilobytes.ok_or("no VmHWM")?.parse::<f64>()? / 1024.0)
}

fn views<A>(stack: ArrayViewD<A>) -> Result<Vec<ArrayView2<A>>> {
    Ok(stack.into_dimensionality::<ndarray::Ix3>()?.into_outer_iter().collect())
}

fn plain(kind: &str, input: &ArrayView2<f64>) -> Result<Diagram> {
    Ok(match kind {
        "points" => Rips::new().persistence(input)?,
        "matrix" => Rips::new().persistence_of_distances(input)?,
        _ => Cubical::sublevel().persistence(input)?,
    })
}

fn dump(kind: &str, inputs: &[ArrayView2<f64>], out: &str) -> Result<()> {
    let mut rows = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        for (dimension, bars) in plain(kind, input)?.dimensions().enumerate() {
            rows.extend(
                bars.iter().map(|bar| [index as f64, dimension as f64, bar.birth, bar.death]),
            );
        }
    }
    Ok(ndarray_npy::write_npy(out, &Array2::from(rows))?)
}

fn time(kind: &str, stack: &ArrayD<f64>, variant: &str) -> Result<f64> {
    let inputs = views(stack.view())?;
    let sublevel = Cubical::sublevel();
    let (low, high) = stack.fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)));
    let fraction = |x: f64| (x - low) / (high - low);
    if let Some(level) = VectorLevel::available().into_iter().find(|level| level.name() == variant)
    {
        // As in the plain calls, only the cubical buffers are kept between inputs.
        let rips = || RipsBuffers::with_vector_level(level);
        let mut cubical = CubicalBuffers::with_vector_level(level);
        return match kind {
            "points" => each(&inputs, |x| Ok(Rips::new().persistence_with(x, &mut rips())?)),
            "matrix" => {
                each(&inputs, |x| Ok(Rips::new().persistence_of_distances_with(x, &mut rips())?))
            }
            _ => each(&inputs, |x| Ok(sublevel.persistence_with(x, &mut cubical)?)),
        };
    }
    match variant {
        "plain" => each(&inputs, |input| plain(kind, input)),
        "f32" => cubical(&sublevel, &stack.mapv(|x| x as f32)),
        "u8" => cubical(&sublevel, &stack.mapv(|x| (255.0 * fraction(x)).round() as u8)),
        "u16" => cubical(&sublevel, &stack.mapv(|x| (65535.0 * fraction(x)).round() as u16)),
        "superlevel" => cubical(&Cubical::superlevel(), stack),
        "vertices" => cubical(&sublevel.construction(Construction::Vertices), stack),
        "located" => each(&inputs, |input| Ok(sublevel.locate(input)?)),
        "fortran" => {
            let swapped =
                stack.view().permuted_axes(vec![0, 2, 1]).as_standard_layout().into_owned();
            cubical(&sublevel, &swapped.permuted_axes(vec![0, 2, 1]))
        }
        _ => {
            let threads = variant.strip_prefix("threads=").ok_or("unknown task")?.parse()?;
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let inputs = inputs.repeat(16usize.div_ceil(inputs.len()));
            let batch = match kind {
                "points" => best_batch(&pool, || Rips::new().persistence_of_each(&inputs)),
                _ => best_batch(&pool, || sublevel.persistence_of_each(&inputs)),
            };
            Ok(batch / inputs.len() as f64)
        }
    }
}

/// Milliseconds until the results are there, in the best of twenty runs.
fn best_batch<R: Send>(pool: &rayon::ThreadPool, job: impl Fn() -> R + Sync) -> f64 {
    let run = |_| {
        let start = Instant::now();
        let _results = black_box(pool.install(&job));
        1e3 * start.elapsed().as_secs_f64()
    };
    (0..20).map(run).fold(f64::INFINITY, f64::min)
}

fn cubical<A: Scalar>(options: &Cubical, stack: &ArrayD<A>) -> Result<f64> {
    each(&views(stack.view())?, |input| Ok(options.persistence(input)?))
}

/// Milliseconds an input in the best pass, under the rule that `peers.py` applies to the peers.
fn each<I, R>(inputs: &[I], mut job: impl FnMut(&I) -> Result<R>) -> Result<f64> {
    let begun = Instant::now();
    let mut best = Duration::MAX;
    for pass in 1.. {
        let start = Instant::now();
        for input in inputs {
            black_box(job(black_box(input))?);
        }
        best = best.min(start.elapsed());
        if best.as_secs() >= 2 || (pass >= 3 && begun.elapsed().as_millis() >= 200) {
            break;
        }
    }
    Ok(1e3 * best.as_secs_f64() / inputs.len() as f64)
}
