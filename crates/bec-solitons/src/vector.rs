//! The vector instructions that the crate's kernels run on.

use fearless_simd::Level;

/// The best level that the processor has, unless a test has chosen another.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = tests::CHOSEN.get() {
        return level;
    }
    Level::new()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use tda_filtrations::VectorLevel;

    use super::Level;
    use crate::{CloudFitter, Detector, FeatureSet, Features, Shape, Simulator, Trap, frame};

    thread_local! {
        pub(super) static CHOSEN: Cell<Option<Level>> = const { Cell::new(None) };
    }

    #[test]
    fn every_vector_level_gives_the_same_results() {
        let simulator = Simulator::new().solitons(2).vortices(2).thermal(0.2);
        let [plain, boxed] = [Trap::Harmonic, Trap::Box]
            .map(|trap| simulator.clone().trap(trap).shot(0).unwrap().image);
        let filled_corners =
            frame::rotate(&plain, 20.0).mapv(|x| if x.is_nan() { -1.0 } else { x });
        for (image, shape) in
            [(plain, Shape::Bimodal), (boxed, Shape::Flat), (filled_corners, Shape::Thermal)]
        {
            let features = |set| Features::new(set).offset(0.0).of_image(&image).unwrap();
            let results = || {
                let fit = CloudFitter::new().shape(shape).fit(&image).unwrap();
                let found = Detector::new().detect(&image).unwrap();
                (fit, found, [FeatureSet::Profile, FeatureSet::Loops].map(features))
            };
            let best = results();
            for level in VectorLevel::available() {
                CHOSEN.set(Some(level.into()));
                assert_eq!(results(), best, "{shape} on {}", level.name());
            }
            CHOSEN.set(None);
        }
    }
}
