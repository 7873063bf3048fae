//! What holds alike in every library crate.

use bec_solitons::{
    BrightDetector, ClassifierError, CloudFitter, Detector, Evaluator, Features, SolitonError,
    ThomasFermi, Tracker, Trainer,
};
use bh_rings::paper::{GridScan, Metronizer};
use bh_rings::{RingError, RingFinder};
use ndarray::{Array3, Axis, array, s};
use tda_core::{DiagramError, Direction};
use tda_filtrations::smoothing::{Border, SmoothingError, gaussian};
use tda_filtrations::{Cubical, CubicalError, EmbeddingError, Rips, RipsError, delay_embedding};
use tda_summaries::{
    BettiCurve, Diagram, Distance, Landscape, PersistenceImage, Selection, Silhouette,
    SummaryError, p_norm,
};

/// Each result is that error's `InvalidOption`, for the value −3 or 0.
macro_rules! assert_refused {
    ($error:ident: $($result:expr),+ $(,)?) => {$(
        let Err($error::InvalidOption(option)) = $result else { panic!("{}", stringify!($result)) };
        assert!([-3.0, 0.0].contains(&option.value), "{option}");
    )+};
}

#[test]
fn a_bad_option_has_one_shape_and_needs_no_input_to_be_found() {
    let too_high = Cubical::sublevel().max_dimension(65).check();
    assert!(matches!(too_high, Err(CubicalError::InvalidOption(option)) if option.value == 65.0));
    assert_refused!(RipsError: Rips::new().max_scale(-3.0).check(), Rips::new().distance_to_measure(0).check());
    assert_refused!(SmoothingError: gaussian(&array![1.0], [-3.0], Border::Zero));
    assert_refused!(EmbeddingError: delay_embedding(&array![1.0], 0, 1));
    assert_refused!(SummaryError:
        Selection::new().birth(0.0..-3.0).check(),
        Distance::wasserstein().tolerance(-3.0).check(),
        BettiCurve::new().range(3.0..=0.0).check(),
        Landscape::new().layers(0).check(),
        Silhouette::new().weight_power(-3.0).check(),
        PersistenceImage::new().bandwidth(0.0).check(),
        p_norm(&[], 0.0),
    );
    assert_refused!(RingError:
        RingFinder::new().noise(-3.0).check(),
        Metronizer::new().grid(0).check(),
        GridScan::new().min_run(0).check(),
        bh_rings::simulate::Scene::new(9, 9).noise(-3.0).check(),
    );
    assert_refused!(SolitonError:
        Detector::new().width(-3.0).check(),
        BrightDetector::new().width(-3.0).check(),
        CloudFitter::new().pixel_size(0.0).check(),
        Features::default().cutoff(-3.0).check(),
        Tracker::new().pixel_size(0.0).check(),
        bec_solitons::Simulator::new().noise(-3.0).check(),
    );
    assert!(matches!(
        ThomasFermi::new().offset(f64::NAN).check(),
        Err(SolitonError::InvalidOption(_))
    ));
    assert_refused!(ClassifierError:
        Trainer::new().columns([]).check(),
        Evaluator::new().train_fraction(0.0).check(),
    );
}

#[test]
fn a_dimension_that_was_not_computed_is_one_error() {
    let ring = array![[true, true, true], [true, false, true], [true, true, true]];
    let located = Cubical::superlevel().cycles(&ring).unwrap();
    let diagram = located.diagram();
    assert_eq!(diagram.bars(1).unwrap().to_array(), array![[1.0, 0.0]]);

    let missing = DiagramError::NotComputed { dimension: 2, computed: 2 };
    assert_eq!(diagram.bars(2).unwrap_err(), missing);
    assert_eq!(located.bars(2).err(), Some(missing.clone()));
    assert!(located.representative(2, 0).unwrap_err().to_string().contains("H2 was not computed"));
    let missing = SummaryError::Diagram(missing);
    assert_eq!(Distance::bottleneck().between(diagram, diagram, 2), Err(missing.clone()));
    let in_batch = SummaryError::InBatch { index: 0, cause: Box::new(missing) };
    assert_eq!(Landscape::new().fit(&[diagram], 2), Err(in_batch));

    // A dimension that was asked for is there, also where the input can have no such bar.
    assert!(Cubical::sublevel().max_dimension(3).persistence(&ring).unwrap().bars(3).is_ok());
    assert!(Rips::new().max_dimension(3).persistence(&array![[0.0]]).unwrap().bars(3).is_ok());
}

#[test]
fn a_batch_gives_one_result_for_each_input() {
    fn are_ok<T, E>(results: Vec<Result<T, E>>) -> Vec<bool> {
        results.iter().map(Result::is_ok).collect()
    }
    let image = bec_solitons::Simulator::new().shot(0).unwrap().image;
    let mut stack = Array3::from_elem((2, image.nrows(), image.ncols()), f64::INFINITY);
    stack.index_axis_mut(Axis(0), 1).assign(&image);
    stack[(0, 0, 0)] = f64::NAN;
    let images = || stack.outer_iter();
    let diagrams = [vec![], vec![array![[0.0, 1.0]]]]
        .map(|arrays| Diagram::from_arrays(Direction::Rising, &arrays).unwrap());
    let training: Vec<&Diagram> = vec![&diagrams[1]];
    for found in [
        are_ok(Cubical::sublevel().persistence_of_each(images())),
        are_ok(Rips::new().persistence_of_each(stack.slice(s![.., ..9, ..2]).outer_iter())),
        are_ok(RingFinder::new().find_each(images())),
        are_ok(GridScan::new().scan_each(images())),
        are_ok(Detector::new().detect_each(images())),
        are_ok(BrightDetector::new().detect_each(images())),
        are_ok(ThomasFermi::new().fit_each(images())),
        are_ok(CloudFitter::new().fit_each(images())),
        are_ok(Features::default().of_each(images())),
        are_ok(BettiCurve::new().fit(&training, 0).unwrap().of_each(&diagrams)),
    ] {
        assert_eq!(found, [false, true]);
    }
}
