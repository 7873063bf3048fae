//! Tables that give each image its class or its time.

mod matching;
mod table;

use std::path::{Path, PathBuf};

use crate::error::some_names;
use crate::stream::Stream;
use crate::text::{self, columns::stem, grid::Grid, with_text};
use crate::{Content, ReadError, Reader};
use table::{Finder, Header, Row};

/// `label_v1` is the column of NIST's roster that its first paper used.
const LABEL_NAMES: [&str; 2] = ["label", "label_v1"];
const TIME_NAMES: [&str; 2] = ["time", "t"];

/// The roster of a folder laid out as NIST's "Dark solitons in BECs" dataset is. The folder is the
/// one that holds `data_info` and `data_files`, or one of the two levels below it.
pub fn nist_roster(folder: impl AsRef<Path>) -> Option<PathBuf> {
    let folder = folder.as_ref();
    let parents = ["", "data", "..", "../.."].into_iter();
    parents
        .map(|parent| folder.join(parent).join("data_info/data_roster.csv"))
        .find(|path| path.is_file())
}

/// A table of whole-number labels, whose rows name their images by `file`, by `index` or by both.
///
/// ```
/// use std::path::Path;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("labels.csv");
/// std::fs::write(&path, "file,label\nb.npy,2\na.npy,0\n")?;
///
/// let images = ["shots/a.npy", "shots/b.npy", "shots/c.npy"].map(|file| (Path::new(file), 0));
/// let labels = tda_io::Labels::read(&path, None)?;
/// assert_eq!(labels.of_each(images)?, [Some(0), Some(2), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    column: String,
    rows: Vec<Row>,
}

impl Labels {
    /// Reads the labels in `column`, which by default is `label` or else `label_v1`.
    ///
    /// # Errors
    /// A [`ReadError`] that names the missing column, or the line that cannot be read.
    pub fn read(path: impl AsRef<Path>, column: Option<&str>) -> Result<Self, ReadError> {
        let wanted = column.as_ref().map_or(&LABEL_NAMES[..], std::slice::from_ref);
        let find = |names: &[String]| table::position(names, wanted);
        read(path.as_ref(), |text| {
            let header = Header::find(text, &find);
            let header = header.ok_or_else(|| table::no_header(text, &find, wanted[0]))?;
            Ok(Self { rows: filled_rows(&header, text, true)?, column: header.column().into() })
        })
    }

    /// The name of the column that was read.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// The label of each image, given as its file and its index in that file. It is `None` for an
    /// image with no row or an empty label.
    ///
    /// Files are matched by the longest common end of their paths, and `index` is then a frame in
    /// a stack. With no `file` column, `index` counts all the images, from 0.
    ///
    /// # Errors
    /// [`ReadError::Unmatched`] if no image has a row, or if a row could be that of two images or
    /// an image could have two labels.
    pub fn of_each<'a>(
        &self,
        images: impl IntoIterator<Item = (&'a Path, usize)>,
    ) -> Result<Vec<Option<i64>>, ReadError> {
        let labels = of_each(&self.rows, images)?.into_iter();
        Ok(labels.map(|label| label.map(|label| label as i64)).collect())
    }
}

/// A table of the times at which images were taken, in any unit.
///
/// Its rows name their images as those of [`Labels`] do. Or they name none, and then there is one
/// for each image, in order.
///
/// ```
/// use std::path::Path;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("times.csv");
/// std::fs::write(&path, "file,time (ms)\nb.npy,12.5\na.npy,0\n")?;
///
/// let images = ["a.npy", "b.npy"].map(|file| (Path::new(file), 0));
/// assert_eq!(tda_io::Times::read(&path, None)?.of_each(images)?, [Some(0.0), Some(12.5)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Times {
    rows: Vec<Row>,
}

impl Times {
    /// Reads the times in `column`. By default that is the one named `time` or `t`, with any unit
    /// after the name, or else the table's only column of numbers.
    ///
    /// # Errors
    /// As [`Labels::read`].
    pub fn read(path: impl AsRef<Path>, column: Option<&str>) -> Result<Self, ReadError> {
        let find = |names: &[String]| match column {
            Some(column) => table::position(names, &[column]),
            None => {
                let stems = Vec::from_iter(names.iter().map(|name| stem(name).to_owned()));
                table::position(names, &TIME_NAMES).or_else(|| table::position(&stems, &TIME_NAMES))
            }
        };
        read(path.as_ref(), |text| {
            if let Some(header) = Header::find(text, &find) {
                return Ok(Self { rows: filled_rows(&header, text, false)? });
            }
            // A first 0 is a time. If it is pandas' header, there is one row too many.
            let times =
                series(text, Reader::new().content(Content::Points).header(false), &find, column)?;
            let row = |time| Row { line: 0, file: None, index: None, value: Some(time) };
            match times.iter().find(|time| !time.is_finite()) {
                Some(time) => Err(ReadError::format("text", format!("a time is {time}"))),
                None => Ok(Self { rows: times.into_iter().map(row).collect() }),
            }
        })
    }

    /// The time of each image, which is finite, as [`Labels::of_each`] gives its label.
    ///
    /// # Errors
    /// As [`Labels::of_each`], and if rows that name no images are too many or too few.
    pub fn of_each<'a>(
        &self,
        images: impl IntoIterator<Item = (&'a Path, usize)>,
    ) -> Result<Vec<Option<f64>>, ReadError> {
        of_each(&self.rows, images)
    }
}

fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, ReadError>) -> Result<T, ReadError> {
    Stream::open(path).and_then(|file| with_text(file, parse)).map_err(|error| error.in_file(path))
}

/// The column that `find` picks by its name. Unless one was `asked` for, a table's only row or
/// column of numbers will do.
fn series(
    text: &str,
    reader: Reader,
    find: Finder,
    asked: Option<&str>,
) -> Result<Vec<f64>, ReadError> {
    let names = match text::header::take(&mut Grid::parse(text, &reader)?, &reader) {
        // Here one name does mean one column.
        Err(ReadError::MaybeDecimalComma { .. }) => {
            return series(text, reader.decimal_comma(true), find, asked);
        }
        names => names?,
    };
    let chosen = find(&names).map(|col| col.to_string()).or(asked.map(str::to_owned));
    let values = text::table(text, &reader.columns(chosen))?;
    match values.shape().contains(&1) {
        true => Ok(values.into_iter().collect()),
        false => Err(ReadError::NoColumn { name: TIME_NAMES[0].into(), found: some_names(names) }),
    }
}

fn filled_rows(header: &Header, text: &str, is_whole: bool) -> Result<Vec<Row>, ReadError> {
    let rows = header.rows(text, is_whole)?;
    match rows.iter().any(|row| row.value.is_some()) {
        true => Ok(rows),
        false => {
            Err(ReadError::format("text", format!("its column {:?} is empty", header.column())))
        }
    }
}

fn of_each<'a>(
    rows: &[Row],
    images: impl IntoIterator<Item = (&'a Path, usize)>,
) -> Result<Vec<Option<f64>>, ReadError> {
    matching::values(rows, &Vec::from_iter(images)).map_err(|cause| ReadError::Unmatched { cause })
}
