//! Each representative is a cycle that is there at its bar's birth and is filled at its death.

use std::collections::HashMap;

use ndarray::{Array2, array};
use proptest::prelude::*;
use tda_core::{BoundaryMatrix, Direction, Reduction};
use tda_filtrations::Cubical;
use tda_filtrations::cubical::Construction;

use crate::conformance::{config, images};

type Pixel = (usize, usize);

/// The pixels as vertices, in a complex built without the library: as squares, pixels that touch
/// span simplices; as vertices, they span the sides and faces of a grid.
struct Nerve {
    matrix: BoundaryMatrix,
    edges: HashMap<[Pixel; 2], usize>,
}

impl Nerve {
    fn new(image: &Array2<f64>, construction: Construction, periodic: [bool; 2]) -> Self {
        let (rows, cols) = image.dim();
        let mut nerve =
            Self { matrix: BoundaryMatrix::new(Direction::Rising), edges: HashMap::new() };
        image.iter().for_each(|&value| _ = nerve.matrix.push(0, value, []));
        for row in 0..rows - usize::from(!periodic[0]) {
            for col in 0..cols - usize::from(!periodic[1]) {
                let (below, right) = ((row + 1) % rows, (col + 1) % cols);
                let [a, b, c, d] = [(row, col), (row, right), (below, right), (below, col)];
                let faces = match construction {
                    Construction::Squares => {
                        vec![vec![a, b, c], vec![a, b, d], vec![a, c, d], vec![b, c, d]]
                    }
                    Construction::Vertices => vec![vec![a, b, c, d]],
                };
                faces.iter().for_each(|corners| nerve.add_face(image, corners));
            }
        }
        nerve
    }

    fn add_face(&mut self, image: &Array2<f64>, corners: &[Pixel]) {
        let sides = Vec::from_iter((0..corners.len()).map(|i| {
            let (a, b) = (corners[i], corners[(i + 1) % corners.len()]);
            let ends = [a, b].map(|(row, col)| row * image.ncols() + col);
            let edge = self.edges.entry([a.min(b), a.max(b)]);
            *edge.or_insert_with(|| self.matrix.push(1, image[a].max(image[b]), ends))
        }));
        let value = corners.iter().map(|&corner| image[corner]).fold(f64::NEG_INFINITY, f64::max);
        self.matrix.push(2, value, sides);
    }

    /// Whether a disk that is glued to the walks at `level` closes a void, as it does if they are
    /// a boundary. The reducer refuses the disk if they are not there yet or not closed.
    fn bounds(&self, walks: &[Vec<Pixel>], level: f64) -> bool {
        let steps = walks.iter().flat_map(|walk| walk.windows(2));
        let edges = steps.map(|step| self.edges[&[step[0].min(step[1]), step[0].max(step[1])]]);
        let mut matrix = self.matrix.clone();
        let disk = matrix.push(2, level, edges);
        Reduction::new(&matrix).unwrap().pairs(2).iter().any(|pair| pair.birth == disk)
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_cycle_lives_exactly_as_long_as_its_bar(
        image in images((3..10usize, 3..10usize)),
        periodic in any::<[bool; 2]>(),
    ) {
        for construction in [Construction::Squares, Construction::Vertices] {
            let nerve = Nerve::new(&image, construction, periodic);
            let options = |cubical: Cubical| cubical.construction(construction).periodic(periodic);
            let cycles = options(Cubical::sublevel()).cycles(&image).unwrap();
            let mirrored = options(Cubical::superlevel()).cycles(&-&image).unwrap();
            let bars = cycles.located().diagram().bars(1).unwrap();
            for (index, bar) in bars.iter().enumerate() {
                let walks = cycles.cycle(index).unwrap();
                assert!(!nerve.bounds(&walks, bar.birth));
                assert!(!nerve.bounds(&walks, bar.death.next_down()));
                assert!(bar.death == f64::INFINITY || nerve.bounds(&walks, bar.death));
                assert_eq!(mirrored.cycle(index), Some(walks));
            }
            assert_eq!(cycles.cycle(bars.len()), None);
        }
    }
}

#[test]
fn a_periodic_line_is_one_loop() {
    let cycles = Cubical::sublevel().periodic([true]).cycles(&array![4, 1, 3]).unwrap();
    let mut walk = cycles.cycle(0).unwrap().concat();
    assert_eq!(walk.pop(), Some(walk[0]));
    walk.sort_unstable();
    assert_eq!(walk, [(0, 0), (0, 1), (0, 2)]);
}

#[test]
fn the_two_loops_of_a_flat_torus_are_not_alike() {
    let image = Array2::zeros((4, 5));
    for construction in [Construction::Squares, Construction::Vertices] {
        let options = Cubical::sublevel().construction(construction).periodic([true; 2]);
        let cycles = options.cycles(&image).unwrap();
        let both = [0, 1].map(|bar| cycles.cycle(bar).unwrap()).concat();
        assert!(!Nerve::new(&image, construction, [true; 2]).bounds(&both, 1.0));
    }
}

#[test]
fn cycles_need_h1() {
    assert!(Cubical::sublevel().max_dimension(0).cycles(&array![[1, 2], [3, 4]]).is_err());
}
