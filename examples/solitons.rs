//! Finds the solitons in a few simulated condensates, then compares the three sets of features.
//!
//! `cargo run --release --example solitons`

use std::error::Error;

use bec_solitons::{Detector, Evaluator, FeatureSet, Features, Shot, Simulator};

fn main() -> Result<(), Box<dyn Error>> {
    let simulator = Simulator::new().seed(1).rotate(true);
    let shots = (0..200).map(|index| simulator.shot(index)).collect::<Result<Vec<Shot>, _>>()?;

    for (index, shot) in shots.iter().enumerate().take(4) {
        let found = Detector::new().detect(&shot.image)?.solitons;
        println!("simulated image {index}: {} drawn, {} found", shot.solitons.len(), found.len());
        for soliton in found {
            println!(
                "  at ({:.1}, {:.1}), {:.0}% deep, {:.1} pixels wide, normal at {:.0}°, {:.0}σ",
                soliton.row,
                soliton.col,
                100.0 * soliton.depth,
                soliton.width,
                soliton.angle,
                soliton.significance,
            );
        }
    }

    println!("\nmacro-F1 on clouds at random angles, trained on half of {} images:", shots.len());
    let images = Vec::from_iter(shots.iter().map(|shot| shot.image.view()));
    let labels = Vec::from_iter(shots.iter().map(Shot::class));
    for set in [FeatureSet::Profile, FeatureSet::Loops, FeatureSet::Dips] {
        let features = Features::new(set).of_each(&images);
        let features = features.into_iter().collect::<Result<Vec<_>, _>>()?;
        let evaluation = Evaluator::new().train_fraction(0.5).evaluate(&features, &labels)?;
        println!("  {set:8}{:.2}", evaluation.confusion.macro_f1());
    }
    Ok(())
}
