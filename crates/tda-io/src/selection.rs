//! Which arrays of a file a reader's options call for.

use crate::error::some_names;
use crate::planes::Planes;
use crate::{Frames, ReadError, Reader, Stokes};

/// One array that a format is asked for. What is not named is left to the file.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) stokes: Option<Stokes>,
}

impl Wanted<'_> {
    /// Fails if this is a polarisation that a plain array lacks.
    pub(crate) fn check_unpolarised(self) -> Result<(), ReadError> {
        match self.stokes {
            None | Some(Stokes::I) => Ok(()),
            Some(stokes) => Err(ReadError::NoStokes(stokes)),
        }
    }
}

impl Reader {
    /// The numbers of a shot's pages, if that is how [`Reader::frames`] gives them.
    pub(crate) fn pages(&self) -> Option<Vec<usize>> {
        let pages = self.frames.iter().map(|page| page.parse().ok());
        pages.collect::<Option<Vec<_>>>().filter(|pages| !pages.is_empty())
    }

    pub(crate) fn pages_per_shot(&self) -> Option<usize> {
        self.pages()?.into_iter().max()?.checked_add(1)
    }

    /// The names of a shot's arrays, if that is how [`Reader::frames`] gives them.
    pub(crate) fn names(&self) -> &[String] {
        if self.pages().is_some() { &[] } else { &self.frames }
    }

    /// Fails if one option would undo another.
    pub(crate) fn check(&self) -> Result<(), ReadError> {
        let pages = self.pages().unwrap_or_default();
        let cause = if has_repeat(&self.frames) || has_repeat(&pages) {
            "a frame of the shot is named twice"
        } else if !self.names().is_empty() && self.dataset.is_some() {
            "the frames are named, so no other dataset can be"
        } else if self.polarisation && !self.frames.is_empty() {
            "a shot's frames cannot be read with polarisation"
        } else if self.polarisation && self.stokes.is_some_and(|stokes| stokes != Stokes::I) {
            "polarisation is read from all the Stokes planes, so no one of them can be chosen"
        } else {
            return Ok(());
        };
        Err(ReadError::Options { cause })
    }

    /// The frames of a file, from a way to open any one of its arrays.
    pub(crate) fn select(
        &self,
        mut open: impl FnMut(Wanted) -> Result<Planes, ReadError>,
    ) -> Result<Frames, ReadError> {
        let (name, stokes) = (self.dataset.as_deref(), self.stokes);
        if self.polarisation {
            let mut plane = |stokes| open(Wanted { name, stokes: Some(stokes) });
            let intensity = Frames::from(plane(Stokes::I)?);
            let linear = intensity.beside(plane(Stokes::Q)?)?.beside(plane(Stokes::U)?)?;
            return match plane(Stokes::V) {
                Err(ReadError::NoStokes(_)) => Ok(linear),
                circular => linear.beside(circular?),
            };
        }
        let mut array = |name| open(Wanted { name, stokes });
        match self.names() {
            [] => Ok(array(name)?.into()),
            [first, rest @ ..] => {
                let frames = array(Some(first))?.into();
                rest.iter().try_fold(frames, |all: Frames, name| all.beside(array(Some(name))?))
            }
        }
    }

    /// Fails if the options call for several arrays, in a format that has one with no name.
    pub(crate) fn check_no_names(&self) -> Result<(), ReadError> {
        if self.names().is_empty() { Ok(()) } else { Err(ReadError::NoNames) }
    }

    /// Passes on the frames of a format that has neither names nor polarisation.
    pub(crate) fn unpolarised(
        &self,
        frames: Result<Frames, ReadError>,
    ) -> Result<Frames, ReadError> {
        let frames = frames?;
        self.check_no_names()?;
        let stokes = if self.polarisation { Some(Stokes::Q) } else { self.stokes };
        Wanted { name: None, stokes }.check_unpolarised().and(Ok(frames))
    }
}

fn has_repeat<T: PartialEq>(items: &[T]) -> bool {
    (0..items.len()).any(|index| items[..index].contains(&items[index]))
}

/// The index of the one path that is `name`, or else of the one that ends in it.
pub(crate) fn find_named<'a>(
    paths: impl Iterator<Item = &'a str> + Clone,
    name: &str,
) -> Result<usize, ReadError> {
    if let Some(index) = paths.clone().position(|path| path == name.trim_start_matches('/')) {
        return Ok(index);
    }
    let tail = format!("/{name}");
    let fitting = paths.clone().enumerate().filter(|(_, path)| path.ends_with(&tail));
    match Vec::from_iter(fitting)[..] {
        [] => Err(ReadError::NoDataset { name: name.to_owned(), found: some_names(paths) }),
        [(only, _)] => Ok(only),
        ref several => {
            let found = some_names(several.iter().map(|&(_, path)| path));
            Err(ReadError::SeveralNamed { name: name.to_owned(), found })
        }
    }
}

pub(crate) fn long_axes(shape: &[usize]) -> usize {
    shape.iter().filter(|&&len| len > 1).count()
}

/// Picks from a file's arrays, which come with their shapes: the one that is named, or else the
/// one that stands out from the scalars and lists beside it.
pub(crate) fn choose(
    arrays: &[(String, Vec<usize>)],
    name: Option<&str>,
) -> Result<usize, ReadError> {
    if let Some(name) = name {
        return find_named(arrays.iter().map(|(path, _)| &**path), name);
    }
    let sieves: [fn(&[usize]) -> bool; 3] =
        [|shape| long_axes(shape) >= 1, |shape| shape.len() >= 2, |shape| long_axes(shape) >= 2];
    let mut left = Vec::from_iter(0..arrays.len());
    for sieve in sieves {
        if left.iter().any(|&index| sieve(&arrays[index].1)) {
            left.retain(|&index| sieve(&arrays[index].1));
        }
    }
    match left[..] {
        [] => Err(ReadError::NoArray),
        [only] => Ok(only),
        _ => {
            let found = some_names(left.iter().map(|&index| &arrays[index].0));
            Err(ReadError::SeveralDatasets { found })
        }
    }
}
