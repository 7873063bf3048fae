use approx::assert_abs_diff_eq;
use bec_solitons::Class::{NoSoliton, OneSoliton, Other};
use bec_solitons::{
    Class, Classes, ClassifierError, Confusion, Evaluator, FeatureVector, Features, Simulator,
    Split, Trainer,
};

/// Thirty images whose classes overlap. The last feature is constant.
fn examples() -> (Vec<FeatureVector>, Vec<Class>) {
    let feature = |i: usize, j: usize| match j {
        5 => 0.1,
        _ => (i * (j + 3) * 7 % 11) as f64 / 5.0 + (i % 3 * j) as f64 / 4.0,
    };
    (0..30).map(|i| (std::array::from_fn(|j| feature(i, j)), Class::of_count(i % 3))).unzip()
}

/// The expected values are from scikit-learn 1.9.1's `StandardScaler` and `LogisticRegression`.
#[test]
fn probabilities_equal_scikit_learns() {
    let (features, labels) = examples();
    for (trainer, expected) in [
        (Trainer::new(), &[0.121445, 0.628682, 0.249873][..]),
        (Trainer::new().columns([0, 2]), &[0.159525, 0.336579, 0.503896]),
        (Trainer::new().classes(Classes::Two), &[0.123522, 0.876478]),
    ] {
        let prediction = trainer.train(&features, &labels).unwrap().predict(&features[4]);
        assert_abs_diff_eq!(&prediction.probabilities[..], expected, epsilon = 2e-6);
        assert!(expected[prediction.class.label()] > 0.5);
    }
}

#[test]
fn training_converges_on_hard_sets() {
    let labels = Vec::from_iter((0..3000).map(|image| Class::of_count(image % 3)));
    let separable = Vec::from_iter(labels.iter().map(|class| [1e9 + class.label() as f64; 6]));
    let classifier = Trainer::new().train(&separable, &labels).unwrap();
    assert!((0..3).all(|image| classifier.predict(&separable[image]).class == labels[image]));

    let blind = Trainer::new().train(&[[0.0; 6]; 3000], &labels).unwrap().predict(&[0.0; 6]);
    assert_abs_diff_eq!(&blind.probabilities[..], &[1.0 / 3.0; 3][..], epsilon = 1e-9);
}

#[test]
fn a_split_is_seeded_and_keeps_the_classes_shares() {
    let labels = [vec![OneSoliton; 330], vec![NoSoliton; 117], vec![Other; 153]].concat();
    let split = |seed| Split::stratified(&labels, 0.05, seed).unwrap();
    let Split { train, test } = split(1);
    let count = |class| train.iter().filter(|&&image| labels[image] == class).count();
    assert_eq!([NoSoliton, OneSoliton, Other].map(count), [6, 16, 8]);
    assert!(test.len() == 570 && train.iter().all(|image| !test.contains(image)));
    assert!(split(1) == split(1) && split(1) != split(2));
}

#[test]
fn scores_follow_from_the_counts() {
    let verdicts = [(0, 0), (0, 0), (0, 1), (1, 1), (2, 1), (2, 0)]
        .map(|(a, b)| (Class::of_count(a), Class::of_count(b)));
    let confusion = Confusion::new(Classes::Three, verdicts);
    assert_eq!(
        [NoSoliton, OneSoliton, Other].map(|class| confusion.f1(class)),
        [2.0 / 3.0, 0.5, 0.0]
    );
    assert_eq!((confusion.precision(Other), confusion.accuracy()), (0.0, 0.5));
    assert_abs_diff_eq!(confusion.macro_f1(), 7.0 / 18.0, epsilon = 1e-15);
    assert_eq!(Confusion::new(Classes::Two, verdicts).count(OneSoliton, OneSoliton), 2);
}

#[test]
fn bad_examples_are_named() {
    let (mut features, labels) = examples();
    let error =
        |evaluator: Evaluator, features: &[_]| evaluator.evaluate(features, &labels).unwrap_err();
    let half = || Evaluator::new().train_fraction(0.5);
    assert!(error(Evaluator::new(), &features).to_string().starts_with("too few training images"));
    assert!(matches!(
        error(half().train_fraction(0.99), &features),
        ClassifierError::NothingToTest { .. }
    ));
    assert!(error(half().train_fraction(5.0), &features).to_string().ends_with("but it is 5"));
    assert!(matches!(error(half(), &features[1..]), ClassifierError::LabelCount { .. }));
    assert!(matches!(
        error(half().trainer(Trainer::new().columns([6])), &features),
        ClassifierError::InvalidOption(_)
    ));
    features[7][2] = f64::NAN;
    assert_eq!(error(half(), &features).to_string(), "feature 2 of image 7 is NaN");
}

#[test]
fn dips_classify_turned_clouds() {
    let example = |index| {
        let shot = Simulator::new().seed(4).rotate(true).shot(index).unwrap();
        (Features::default().of_image(&shot.image).unwrap(), shot.class())
    };
    let (features, labels): (Vec<_>, Vec<_>) = (0..300).map(example).unzip();
    let score = |seed| {
        let evaluator = Evaluator::new().train_fraction(0.5).seed(seed);
        evaluator.evaluate(&features, &labels).unwrap().confusion.macro_f1()
    };
    let mean = (0..10).map(score).sum::<f64>() / 10.0;
    assert!(mean >= 0.96, "{mean}");
}

#[cfg(feature = "serde")]
mod saved {
    use bec_solitons::{FeatureSet, Model, Region, ThomasFermi};

    use super::*;

    const VERSION_1: &str = include_str!("model_v1.json");

    #[test]
    fn a_model_comes_back_bit_for_bit() {
        let (examples, labels) = examples();
        let fit = ThomasFermi::new().offset(0.1 + 0.2).region(Region { rows: 1..90, cols: 5..70 });
        let features = Features::new(FeatureSet::Loops).thomas_fermi(fit).cutoff(1e-3).crop(true);
        for trainer in [Trainer::new(), Trainer::new().classes(Classes::Two).columns([0, 2])] {
            let classifier = trainer.train(&examples, &labels).unwrap();
            let model = Model { features: features.clone(), classifier };
            assert_eq!(Model::from_json(&model.to_json()).unwrap(), model);
        }
    }

    #[test]
    fn a_version_1_model_still_classifies() {
        let model = Model::from_json(VERSION_1).unwrap();
        for count in 0..4 {
            let shot = Simulator::new().seed(9).solitons(count).shot(0).unwrap();
            assert_eq!(model.classify(&shot.image).unwrap().class, shot.class());
        }
    }

    #[test]
    fn a_damaged_model_is_refused() {
        for (from, to, cause) in [
            ("\"format\": 1", "\"format\": 2", "format 2"),
            ("\"three\"", "\"two\"", "21 weights, and needs 7"),
            ("\"column\": 5", "\"column\": 6", "from 0 to 5, but it is 6"),
            ("\"scale\": ", "\"scale\": -", "has the scale"),
            ("\"dips\"", "\"bumps\"", "bumps"),
            ("}", "", "line"),
        ] {
            let error = Model::from_json(&VERSION_1.replace(from, to)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
