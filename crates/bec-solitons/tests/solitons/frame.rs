use approx::assert_abs_diff_eq;
use bec_solitons::frame::{optical_density, random_angle, rotate};
use bec_solitons::ndarray::{Array2, array};
use bec_solitons::{DarkSoliton, Simulator, ThomasFermi};

use crate::{CLOUD, SHAPE, noise};

#[test]
fn optical_density_undoes_absorption() {
    let (density, dark) = (CLOUD.image(SHAPE), noise(SHAPE, 2.0, 0) + 100.0);
    let light = noise(SHAPE, 50.0, 1) + 3000.0;
    let atoms = &light * density.mapv(|density| (-density).exp()) + &dark;
    let recovered = optical_density(&atoms, &(light + &dark), &dark).unwrap();
    assert!((recovered - density).iter().all(|error| error.abs() < 1e-12));

    let error = optical_density(&atoms, &atoms, &Array2::zeros((2, 3))).unwrap_err().to_string();
    assert!(error.contains("dark frame has shape (2, 3)"), "{error}");
}

#[test]
fn rotation_turns_from_columns_towards_rows() {
    let turned = rotate(&array![[1, 2, 3], [4, 5, 6]], 90.0).mapv(f64::round);
    assert_eq!(turned, array![[4.0, 1.0], [5.0, 2.0], [6.0, 3.0]]);
    let cloud = ThomasFermi::new().fit(&rotate(&CLOUD.image(SHAPE), 40.0)).unwrap();
    assert_abs_diff_eq!(&[cloud.angle, cloud.long_radius][..], &[65.0, 62.0][..], epsilon = 0.05);

    let quadrant = |index| (random_angle(5, index) / 90.0) as usize;
    assert!((0..4).all(|wanted| (0..200).filter(|&index| quadrant(index) == wanted).count() > 30));
}

#[test]
fn a_crop_is_centred_and_aligned() {
    let cloud = ThomasFermi::new().fit(&CLOUD.crop(&CLOUD.image(SHAPE), (101, 141))).unwrap();
    let found = [cloud.row, cloud.col, cloud.long_radius, cloud.angle.to_radians().sin()];
    assert_abs_diff_eq!(&found[..], &[50.0, 70.0, 62.0, 0.0][..], epsilon = 0.05);
}

#[test]
fn a_solitons_power_and_energy_are_integrals_of_its_profile() {
    let (background, velocity) = (2.0, -0.6);
    let soliton = DarkSoliton::new(background, velocity).unwrap();
    let missing = |step: i32| background - soliton.density(f64::from(step) * 0.01, 1.5);
    let integral = |power| (-2000..2000).map(|step| 0.01 * missing(step).powi(power)).sum::<f64>();
    assert_abs_diff_eq!(soliton.power(), integral(1), epsilon = 1e-9);
    // The kinetic and the interaction energy are each half of the integral of the square.
    assert_abs_diff_eq!(soliton.energy(), integral(2), epsilon = 1e-9);
    assert_abs_diff_eq!(soliton.density(velocity * 1.5, 1.5), 0.36, epsilon = 1e-12);
    assert_abs_diff_eq!(
        DarkSoliton::with_depth(2.0, 0.82).unwrap().velocity(),
        0.6,
        epsilon = 1e-12
    );
    assert!(DarkSoliton::new(1.0, 1.0).is_err() && DarkSoliton::with_depth(1.0, 0.0).is_err());
}

#[test]
fn a_shot_depends_on_its_seed_and_its_index() {
    let shot = |seed, index| Simulator::new().seed(seed).shot(index).unwrap();
    assert_eq!(shot(1, 2), shot(1, 2));
    assert!(shot(1, 2) != shot(2, 1) && shot(1, 2) != shot(1, 3) && shot(1, 2) != shot(0, 3));
}
