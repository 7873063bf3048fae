//! Reads an input as its filtration needs, and makes the library's call.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use ndarray::{Array2, ArrayD, ArrayRef};
use tda_core::Scalar;
use tda_filtrations::annotated::{AnnotatedDiagram, Annotator};
use tda_filtrations::cubical::{Axes, CubicalBuffers, CubicalError};
use tda_filtrations::rips::{RipsBuffers, RipsError};
use tda_filtrations::{Cubical, Rips};
use tda_io::{Content, ReadError, Reader, Sparse, Volume};

use super::filtration::{FiltrationArgs, Kind};
use crate::inputs::Opened;

pub(super) struct Engine<'a> {
    pub(super) args: &'a FiltrationArgs,
    pub(super) cubical: Cubical,
    pub(super) rips: Rips,
    pub(super) mask: Option<ArrayD<bool>>,
}

#[derive(Default)]
pub(super) struct Buffers {
    cubical: CubicalBuffers,
    rips: RipsBuffers,
}

/// One input.
pub(super) enum Data {
    /// An image, points or distances.
    Table(Array2<f64>),
    Volume(Volume),
    Sparse(Sparse),
}

impl Engine<'_> {
    pub(super) fn content(&self) -> Content {
        match self.args.filtration {
            Kind::Sublevel | Kind::Superlevel => Content::Image,
            Kind::Rips => Content::Points,
            Kind::Distances | Kind::Sparse => Content::Distances,
        }
    }

    pub(super) fn dimensions(&self) -> usize {
        self.args.max_dimension() + 1
    }

    pub(super) fn locates(&self) -> bool {
        self.args.locations || self.args.cycles
    }

    pub(super) fn open(&self, reader: &Reader, path: &Path) -> Result<Opened<Data>, ReadError> {
        let sparse = || Ok(Opened::one(Data::Sparse(reader.read_sparse(path)?)));
        match self.args.filtration {
            _ if self.args.volume => Ok(Opened::one(Data::Volume(reader.read_volume(path)?))),
            Kind::Sparse => sparse(),
            kind => match reader.open(path) {
                Err(error)
                    if kind == Kind::Distances && matches!(error.cause(), ReadError::Sparse) =>
                {
                    sparse()
                }
                frames => Ok(Opened::frames(frames?, |frame| Data::Table(frame.values))),
            },
        }
    }

    pub(super) fn annotator(&self) -> Annotator {
        Annotator::lifespan_above(self.args.min_lifespan)
    }

    pub(super) fn compute(&self, data: Data, buffers: &mut Buffers) -> Result<AnnotatedDiagram> {
        let Buffers { cubical, rips } = buffers;
        let computed = match data {
            Data::Table(image) if self.content() == Content::Image => {
                self.of_array(&image, cubical)
            }
            Data::Table(values) => self.of_cloud(&values, rips),
            Data::Sparse(matrix) => self.of_sparse(matrix),
            Data::Volume(Volume::U8(volume)) => self.of_array(&volume, cubical),
            Data::Volume(Volume::I16(volume)) => self.of_array(&volume, cubical),
            Data::Volume(Volume::U16(volume)) => self.of_array(&volume, cubical),
            Data::Volume(Volume::F32(volume)) => self.of_array(&volume, cubical),
            Data::Volume(Volume::F64(volume)) => self.of_array(&volume, cubical),
        };
        computed.map_err(|error| match (error.downcast_ref(), error.downcast_ref()) {
            (Some(CubicalError::NanPixel { .. } | CubicalError::NanVoxel { .. }), _) => {
                anyhow!("{error} (--mask-nan)")
            }
            (_, Some(RipsError::Diagonal { .. })) => {
                anyhow!("{error} (add --diagonal if it holds the values at which the points enter)")
            }
            _ => error,
        })
    }

    fn of_array<A: Scalar, D: Axes>(
        &self,
        array: &ArrayRef<A, D>,
        buffers: &mut CubicalBuffers,
    ) -> Result<AnnotatedDiagram> {
        let mut cubical = self.cubical.clone().periodic(self.args.periodic_axes(array.shape()));
        let is_nan = |value: &A| value.as_().is_nan();
        if self.args.mask_nan && array.iter().any(is_nan) {
            tda_core::memory::check(2.0 * array.len() as f64)?;
            let mut mask = self.mask.clone().unwrap_or_else(|| ArrayD::default(array.shape()));
            mask.iter_mut().zip(array).for_each(|(is_masked, value)| *is_masked |= is_nan(value));
            cubical = cubical.mask(&mask);
        } else if let Some(mask) = &self.mask {
            cubical = cubical.mask(mask);
        }
        match (self.args.cycles, self.args.locations) {
            (true, _) => Ok(self.annotator().cubical_cycles(cubical.cycles(array)?)?),
            (false, true) => Ok(self.annotator().located(cubical.locate(array)?)?),
            (false, false) => Ok(self.annotator().plain(cubical.persistence_with(array, buffers)?)),
        }
    }

    fn of_cloud(
        &self,
        values: &Array2<f64>,
        buffers: &mut RipsBuffers,
    ) -> Result<AnnotatedDiagram> {
        let mut rips = self.rips.clone();
        if self.args.diagonal {
            rips = rips.vertex_values(values.diag());
        }
        let plain = |diagram| Ok(self.annotator().plain(diagram));
        match (self.content() == Content::Points, self.locates()) {
            (true, false) => plain(rips.persistence_with(values, buffers)?),
            (false, false) => plain(rips.persistence_of_distances_with(values, buffers)?),
            (true, true) => self.describe(rips.locate(values)?),
            (false, true) => self.describe(rips.locate_in_distances(values)?),
        }
    }

    fn of_sparse(&self, Sparse { size, entries, .. }: Sparse) -> Result<AnnotatedDiagram> {
        // As in a full matrix, so that similarities are not taken for distances.
        let value = entries.iter().find(|&&(row, col, value)| row == col && value != 0.0);
        if let Some(&(row, _, value)) = value {
            ensure!(
                self.args.diagonal || self.args.vertex_values.is_some(),
                RipsError::Diagonal { row, value }
            );
        }
        match self.locates() {
            true => self.describe(self.rips.locate_in_triplets(size, entries)?),
            false => Ok(self.annotator().plain(self.rips.persistence_of_triplets(size, entries)?)),
        }
    }

    fn describe(&self, located: tda_filtrations::rips::LocatedDiagram) -> Result<AnnotatedDiagram> {
        if self.args.cycles {
            Ok(self.annotator().rips_cycles(located)?)
        } else {
            Ok(self.annotator().located(located)?)
        }
    }
}
